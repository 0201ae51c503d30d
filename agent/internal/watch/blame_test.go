package watch

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestANeighboursLateTroubleIsBlamedOnATrialOnlyIfThatIsCredible(t *testing.T) {
	var (
		orders   = traffic{rate: 50, run: 200 * ms}
		requests = traffic{rate: 50, run: 20 * ms, deadline: 250 * ms}
		outage   = traffic{rate: 50, run: 20 * ms, failing: 1}
	)
	for _, tt := range []struct {
		name             string
		orders           traffic
		connections      int // that the two share
		after            time.Duration
		ordersThen, then traffic
		want             protocol.ChangeStatus
	}{
		{name: "an outage of its own", orders: orders, after: 35 * time.Second, then: outage, want: protocol.OnTrial},
		{name: "its own dependency hangs", orders: orders, after: 35 * time.Second, then: traffic{rate: 50, run: time.Hour, deadline: 250 * ms}, want: protocol.OnTrial},
		{name: "the tried pool is idle", after: time.Second, then: outage, want: protocol.OnTrial},
		{name: "the new workers come into use", orders: orders, connections: 16, after: 35 * time.Second, ordersThen: traffic{rate: 200, run: 200 * ms}, want: protocol.Undone},
		{name: "what they share slows down", orders: orders, connections: 16, after: 35 * time.Second, ordersThen: traffic{rate: 50, run: 600 * ms}, want: protocol.Undone},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(tt.name, "/", seed), func(t *testing.T) {
				withRig(t, pool.Fixed(4, 50), func(r *rig) {
					own, other := tt.orders, requests
					if tt.connections > 0 {
						own.shared = make(chan struct{}, tt.connections)
						other.shared = own.shared
					}
					tried, api := r.load(2*seed, own), r.neighbour("api", pool.Fixed(50, 200)).load(2*seed+1, other)
					pass(15 * time.Second)
					trial := r.set(sizeOf(60, 60), time.Hour)
					if pass(tt.after); tt.then != (traffic{}) {
						api.Store(&tt.then)
					} else {
						tried.Store(&tt.ordersThen)
					}
					pass(30 * time.Second)
					r.wantStatus(trial, tt.want)
				})
			})
		}
	}
}

// undoForTheNeighbour has a neighbour fail during the advised trial, which is undone for it.
func (r *rig) undoForTheNeighbour() (trial uint64, api *atomic.Pointer[traffic]) {
	r.load(1, traffic{rate: 100, run: 200 * ms})
	api = r.neighbour("api", pool.Fixed(50, 200)).load(2, traffic{rate: 50, run: 20 * ms})
	pass(15 * time.Second)
	trial = r.set(r.shown("orders").Diagnosis.Fix, time.Hour)
	api.Store(&traffic{rate: 50, run: 20 * ms, failing: 1})
	pass(8 * time.Second)
	r.wantStatus(trial, protocol.Undone)
	return trial, api
}

func TestATrialIsAcquittedIfUndoingItDoesNotCureTheNeighbour(t *testing.T) {
	withRig(t, pool.Fixed(4, 50), func(r *rig) {
		r.undoForTheNeighbour()
		pass(25 * time.Second)
		for _, e := range r.events(isChange) {
			if !strings.Contains(e.Change.Note, `did not cure pool "api"`) {
				r.Errorf("%v: note = %q", e, e.Change.Note)
			}
		}
		if d := r.shown("orders").Diagnosis; d.Fix.MaxWorkers == nil {
			r.Errorf("the advice is %q", d.Advice)
		}
	})
}

func TestATrialIsNotAcquittedIfUndoingItEasesTheNeighboursTrouble(t *testing.T) {
	withRig(t, pool.Fixed(4, 50), func(r *rig) {
		trial, api := r.undoForTheNeighbour()
		api.Store(&traffic{rate: 50, run: 20 * ms, failing: 0.5})
		pass(25 * time.Second)
		if d, note := r.shown("orders").Diagnosis, r.change(trial).Note; !d.Fix.IsZero() || strings.Contains(note, "did not cure") {
			r.Errorf("the advice is %q, and the note %q", d.Advice, note)
		}
	})
}

func TestAnOutageOfTheTriedPoolIsNotBlamedOnItsRaise(t *testing.T) {
	for after, want := range map[time.Duration]protocol.ChangeStatus{25 * time.Second: protocol.OnTrial, time.Second: protocol.Undone} {
		for seed := range *seeds {
			withRig(t, pool.Fixed(4, 50), func(r *rig) {
				load := r.load(seed, traffic{rate: 50, run: 200 * ms})
				pass(15 * time.Second)
				trial := r.set(sizeOf(16, 16), time.Hour)
				pass(after)
				load.Store(&traffic{rate: 50, run: 200 * ms, failing: 1})
				pass(35 * time.Second)
				if r.wantStatus(trial, want); want == protocol.Undone && !strings.Contains(r.change(trial).Note, "the cause probably lies elsewhere") {
					r.Errorf("note = %q", r.change(trial).Note)
				}
			})
		}
	}
}
