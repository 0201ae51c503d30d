package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Look is what a pool's workers were doing on one instance at one moment.
type Look struct {
	Instance  ID
	Label     string
	Pool, Run string
	Time      time.Time // of the list of workers; the stacks' own is Taken
	Captured  bool      // by the agent, as the pool turned unhealthy
	Err       error     // why there is nothing to see
	protocol.Workers
}

// Look returns the workers of a capture.
func (e Event) Look() Look {
	return Look{Instance: e.Instance, Label: e.Label, Pool: e.Pool, Run: e.Run, Time: e.Time, Captured: true, Workers: *e.Stacks}
}

// Look asks all members at once for their workers and stacks, and gives those of
// the sickest first. Taking stacks costs the application, so it is for when the
// user is looking.
func (m *Monitor) Look(ctx context.Context, members ...Member) []Look {
	members = slices.SortedStableFunc(slices.Values(members), func(a, b Member) int { return byVerdict(&b, &a) })
	looks := make([]Look, len(members))
	var asking sync.WaitGroup
	for i := range members {
		asking.Go(func() { looks[i] = m.look(ctx, &members[i]) })
	}
	asking.Wait()
	return looks
}

func (m *Monitor) look(ctx context.Context, member *Member) Look {
	in, _ := m.Instance(member.Instance)
	l := Look{Instance: member.Instance, Label: member.Label, Pool: member.Name, Run: in.Hello.Run}
	if l.Err = Unsupported(&member.Pool, protocol.OpWorkers); l.Err != nil {
		return l
	}
	reply, err := m.Do(ctx, member.Instance, protocol.Command{Op: protocol.OpWorkers, Pool: member.Name})
	if l.Time = time.Now(); err != nil || reply.Workers == nil {
		l.Err = cmp.Or(err, errors.New("the agent's answer lists no workers"))
		return l
	}
	if l.Workers = *reply.Workers; member.Revision == 0 {
		markCancelled(l.Workers.Workers, m.Events(member.Name, member.Instance))
	}
	return l
}

// markCancelled stands in for an older agent, whose log alone tells that a task
// was cancelled.
func markCancelled(workers []protocol.Worker, events []Event) {
	for _, e := range events {
		if !e.IsChange() || e.Change.Op != protocol.OpCancel || e.Past {
			continue
		}
		for i := range workers {
			if strings.HasPrefix(e.Change.Note, fmt.Sprintf("task %d ", workers[i].TaskID)) {
				workers[i].CancelRequested = true
			}
		}
	}
}
