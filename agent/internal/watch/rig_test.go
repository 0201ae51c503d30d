package watch

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A rig is a watch over a real pool named "orders", on a fake clock.
type rig struct {
	*testing.T
	watch *Watch
	pool  *pool.Pool
}

func testConfig(t testing.TB) Config {
	return Config{
		Run:      "run",
		Interval: 250 * time.Millisecond,
		History:  15 * time.Minute,
		Alerts: func(string) alert.Rules {
			return alert.Rules{
				QueueWait: time.Second, Rejections: 0.01, Stall: 30 * time.Second, Verdicts: true,
				For: 5 * time.Second, Recovery: 10 * time.Second, HoldOff: 5 * time.Minute,
			}
		},
		Locked: func(string) []protocol.SettingKey { return nil },
		Limits: func(_ string, s protocol.Settings) protocol.Limits { return snapshot.DefaultLimits(s) },
		Process: func(time.Time) protocol.Process {
			return protocol.Process{CPU: new(0.1), CPULimit: 8, HostCores: 8, MaxProcs: 8}
		},
		Notify:  func(protocol.Event) {},
		Trouble: func(err error) { t.Errorf("trouble: %v", err) },
	}
}

func newPool(t testing.TB, name string, c pool.Config) *pool.Pool {
	t.Helper()
	if c.OnError == nil {
		c.OnError = func(error) {}
	}
	p, err := pool.New(name, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.ShutdownNow()
		<-p.Done()
	})
	return p
}

func newRig(t *testing.T, c pool.Config, edits ...func(*Config)) *rig {
	t.Helper()
	config := testConfig(t)
	for _, edit := range edits {
		edit(&config)
	}
	r := &rig{T: t, pool: newPool(t, "orders", c), watch: Start(config)}
	t.Cleanup(r.watch.Close)
	r.must(r.register(r.pool))
	return r
}

func withRig(t *testing.T, c pool.Config, test func(*rig), edits ...func(*Config)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newRig(t, c, edits...)) })
}

func (r *rig) register(s pool.Service) error { return r.watch.Add(source.Pool(s)) }

// neighbour returns a rig for another pool of the same watch.
func (r *rig) neighbour(name string, c pool.Config) *rig {
	r.Helper()
	other := &rig{T: r.T, watch: r.watch, pool: newPool(r.T, name, c)}
	r.must(r.register(other.pool))
	return other
}

// shown returns the named pool as a viewer would see it who came now.
func (r *rig) shown(name string) protocol.Pool {
	r.Helper()
	sub := r.subscribe()
	defer sub.Close()
	pools := r.lastFrame(sub).Pools
	i := slices.IndexFunc(pools, func(p protocol.Pool) bool { return p.Name == name })
	if i < 0 {
		r.Fatalf("the frame has no pool %q", name)
	}
	return pools[i]
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) try(cmd protocol.Command) protocol.Reply {
	if cmd.Pool == "" && cmd.Change == 0 {
		cmd.Pool = r.pool.Name()
	}
	return r.watch.Do(r.Context(), cmd, "tester")
}

func (r *rig) do(cmd protocol.Command) protocol.Reply {
	r.Helper()
	reply := r.try(cmd)
	if reply.Refusal != nil {
		r.Fatalf("%s was refused: %v", cmd.Op, reply.Refusal)
	}
	return reply
}

func (r *rig) refused(cmd protocol.Command, want protocol.Code) protocol.Reply {
	r.Helper()
	before := r.pool.Settings()
	reply := r.try(cmd)
	if reply.Refusal == nil || reply.Refusal.Code != want {
		r.Fatalf("%s: refusal = %#v, want code %s", cmd.Op, reply.Refusal, want)
	}
	if after := r.pool.Settings(); after != before {
		r.Fatalf("a refused %s changed the settings from %+v to %+v", cmd.Op, before, after)
	}
	return reply
}

// set returns the ID of the change.
func (r *rig) set(patch protocol.Patch, trial time.Duration) uint64 {
	r.Helper()
	return r.do(protocol.Command{Op: protocol.OpSet, Patch: patch, For: trial, Confirm: true}).Event.ID
}

func undo(id uint64) protocol.Command { return protocol.Command{Op: protocol.OpUndo, Change: id} }
func keep(id uint64) protocol.Command { return protocol.Command{Op: protocol.OpKeep, Change: id} }

func maxOf(n int) protocol.Patch { return protocol.Patch{MaxWorkers: &n} }
func sizeOf(core, most int) protocol.Patch {
	return protocol.Patch{CoreWorkers: &core, MaxWorkers: &most}
}

func (r *rig) change(id uint64) protocol.Change {
	r.Helper()
	e, ok := r.watch.feed.Lookup(id)
	if !ok || e.Change == nil {
		r.Fatalf("the log has no change %d", id)
	}
	return *e.Change
}

func (r *rig) wantStatus(id uint64, want protocol.ChangeStatus) {
	r.Helper()
	if c := r.change(id); c.Status != want {
		r.Fatalf("change %d (%v) is %s (%s), want %s", id, c, c.Status, c.Note, want)
	}
}

func (r *rig) wantSize(core, most int) {
	r.Helper()
	if s := r.pool.Settings(); s.CoreWorkers != core || s.MaxWorkers != most {
		r.Fatalf("size = %d/%d, want %d/%d", s.CoreWorkers, s.MaxWorkers, core, most)
	}
}

func (r *rig) subscribe() *feed.Subscription {
	r.Helper()
	sub, err := r.watch.Subscribe(protocol.Hello{}, feed.Past{})
	r.must(err)
	r.Cleanup(sub.Close)
	return sub
}

func (r *rig) read(next func() feed.Parts) (messages []protocol.Message) {
	r.Helper()
	var d wire.Decoder
	for parts := next(); parts != nil; parts = next() {
		for _, part := range parts {
			m, ok, err := d.Decode(part)
			if r.must(err); ok {
				messages = append(messages, m)
			}
		}
	}
	return messages
}

// lastFrame returns the newest frame that waits for sub, or nil.
func (r *rig) lastFrame(sub *feed.Subscription) *protocol.Frame {
	r.Helper()
	for _, m := range slices.Backward(r.read(func() feed.Parts { m, _ := sub.Next(math.MaxInt); return m.Parts })) {
		if m.Frame != nil {
			return m.Frame
		}
	}
	return nil
}

// events returns the chosen events that a viewer would get who came now.
func (r *rig) events(chosen func(protocol.Event) bool) (events []protocol.Event) {
	r.Helper()
	sub := r.subscribe()
	defer sub.Close()
	for _, m := range r.read(func() feed.Parts { parts, _ := sub.NextKept(); return parts }) {
		if chosen(*m.Event) {
			events = append(events, *m.Event)
		}
	}
	return events
}

func isChange(e protocol.Event) bool { return e.Change != nil }
func isStacks(e protocol.Event) bool { return e.Stacks != nil }

// hold submits n tasks that run until release is called or they are cancelled.
func (r *rig) hold(n int, task func(context.Context, <-chan struct{}) error, opts ...pool.Option) (release func()) {
	r.Helper()
	gate := make(chan struct{})
	for range n {
		r.must(r.pool.Execute(context.Background(), func(ctx context.Context) error { return task(ctx, gate) }, opts...))
	}
	synctest.Wait()
	return func() { close(gate) }
}

func atGate(ctx context.Context, gate <-chan struct{}) error {
	select {
	case <-gate:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
