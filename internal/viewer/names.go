package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// lookUpEvery is the time for which a Kubernetes cluster's DNS lets its answers be cached.
const lookUpEvery = 5 * time.Second

// A name is a DNS name that a monitor follows. It is one instance, dialled by that
// name, until it has several addresses of one family. From then on it is spread: each
// address has an instance. Its fields are guarded by the monitor's lock.
type name struct {
	id      ID
	target  client.Target
	placed  chan struct{} // closed after the first look-up
	stop    context.CancelFunc
	members []*instance // never empty

	spread bool
	ipv6   bool // the family that is followed; a dual-stack host has an address in each
	joined int  // how many members it has had
}

// A seat is an instance's place in a name.
type seat struct {
	of  *name
	pin *discovery.Pin
}

func (m *Monitor) followNameLocked(id ID, t client.Target, fleet int) error {
	if n := m.names[id]; n != nil {
		n.target = t
		for _, in := range n.members {
			m.retargetLocked(in, client.Pinned(t, in.seat.pin))
		}
		return nil
	}
	n := &name{id: id, target: t, placed: make(chan struct{})}
	if err := m.joinLocked(n, netip.Addr{}, fleet); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(m.ctx)
	m.names[id], n.stop = n, stop
	m.running.Go(func() {
		m.lookUp(ctx, n, t.Name())
		close(n.placed)
		for ticks := time.Tick(lookUpEvery); ; {
			select {
			case <-ticks:
				m.lookUp(ctx, n, t.Name())
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}

// joinLocked gives n another instance: at an address, or else by name.
func (m *Monitor) joinLocked(n *name, addr netip.Addr, fleet int) error {
	in := &instance{id: n.id, seat: &seat{n, discovery.NewPin(m.options.Resolver, n.placed)}}
	if n.joined++; addr.IsValid() {
		in.id = ID(fmt.Sprintf("%s#%d", n.id, n.joined))
		in.seat.pin.Fix(addr, true)
	}
	in.target = client.Pinned(n.target, in.seat.pin)
	err := m.addLocked(in, fleet)
	if err == nil {
		n.members = append(n.members, in)
	}
	return err
}

func (m *Monitor) dropNameLocked(n *name) {
	n.stop()
	delete(m.names, n.id)
	for _, in := range n.members {
		m.removeLocked(in)
	}
}

func (m *Monitor) lookUp(life context.Context, n *name, host string) {
	ctx, cancel := context.WithTimeout(life, cmp.Or(m.options.Timeout, client.DefaultTimeout))
	defer cancel()
	found, err := cmp.Or(m.options.Resolver, net.DefaultResolver).LookupNetIP(ctx, "ip", host)
	failure, _ := errors.AsType[*net.DNSError](err)
	known := err == nil || failure != nil && failure.IsNotFound // a resolver that fails says nothing of who has left
	for i := range found {
		found[i] = found[i].Unmap()
	}
	only := m.options.Only
	found = slices.DeleteFunc(found, func(a netip.Addr) bool { return only != nil && !slices.Contains(only, a) })
	slices.SortFunc(found, netip.Addr.Compare)

	m.mu.Lock()
	defer m.mu.Unlock()
	if life.Err() != nil {
		return
	}
	if !n.spread {
		n.spreadOver(found, only)
	}
	// Where only the other family has answered, the query for this one may have failed.
	if listed := inFamily(found, n.ipv6); n.spread && known && (len(listed) > 0 || len(found) == 0) {
		m.seatLocked(n, listed)
	}
}

func inFamily(addrs []netip.Addr, ipv6 bool) []netip.Addr {
	return slices.Compact(slices.DeleteFunc(slices.Clone(addrs), func(a netip.Addr) bool { return a.Is6() != ipv6 }))
}

// spreadOver ties n's one instance to an address, if there are now several, or only some are wanted.
func (n *name) spreadOver(found, only []netip.Addr) {
	pin, v4, v6 := n.members[0].seat.pin, inFamily(found, false), inFamily(found, true)
	if max(len(v4), len(v6)) < 2 && only == nil {
		return
	}
	if len(v6) > len(v4) {
		found = v6
	}
	first := pin.Addr() // it stays with the agent that it has reached
	if !first.IsValid() {
		first = slices.Concat(found, only)[0]
	}
	n.spread, n.ipv6 = true, first.Is6()
	pin.Fix(first, slices.Contains(found, first))
}

// seatLocked gives each listed address an instance. One that has left the list is
// followed for as long as its connection lasts, since a pod that is too sick to be
// ready leaves it too. Then it has ended, and a newcomer may take over its history.
func (m *Monitor) seatLocked(n *name, listed []netip.Addr) {
	for _, in := range n.members {
		addr := in.seat.pin.Addr()
		i := slices.Index(listed, addr)
		if in.seat.pin.Fix(addr, i >= 0); i < 0 {
			continue
		}
		if listed = slices.Delete(listed, i, i+1); in.ended() {
			m.retargetLocked(in, in.target)
		}
	}
	fleet := len(m.instances) + len(listed)
	for _, addr := range listed {
		if i := slices.IndexFunc(n.members, (*instance).ended); i >= 0 {
			n.members[i].seat.pin.Fix(addr, true)
			m.retargetLocked(n.members[i], n.members[i].target)
		} else if err := m.joinLocked(n, addr, fleet); err != nil {
			break // the monitor is full, and the next look-up tries again
		}
	}
	for _, in := range slices.Clone(n.members) {
		if in.ended() && len(n.members) > 1 && (in.latest == nil || time.Since(in.since) > keepEnded) {
			n.members = slices.DeleteFunc(n.members, func(other *instance) bool { return other == in })
			m.removeLocked(in)
		}
	}
	relabel(m.instances)
}

// withoutTwins leaves out the addresses of a name that lead to an agent which is
// there already, as those of a host with two interfaces or of a load balancer do.
func withoutTwins(instances []*instance) []*instance {
	kept := make(map[*instance]bool, len(instances))
	for _, in := range distinct(instances) {
		kept[in] = true
	}
	return slices.DeleteFunc(slices.Clone(instances), func(in *instance) bool { return !kept[in] && in.seat != nil && in.seat.of.spread })
}

func (m *Monitor) isTwinLocked(in *instance) bool {
	return !slices.Contains(withoutTwins(m.instances), in)
}
