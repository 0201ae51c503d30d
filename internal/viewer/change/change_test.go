package change

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fleet is some mock agents, each with a pool "orders" of 2/4/10, and a
// monitor that follows them.
type fleet struct {
	*viewer.Monitor
	t      *testing.T
	agents []*agenttest.Agent
	ids    []viewer.ID
}

func newFleet(t *testing.T, n int) *fleet {
	t.Parallel()
	f := &fleet{t: t}
	var targets []client.Target
	for range n {
		a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
		f.agents, targets = append(f.agents, a), append(targets, a.Target())
	}
	f.Monitor, f.ids = follow(t, targets)
	return f
}

func follow(t testing.TB, targets []client.Target) (*viewer.Monitor, []viewer.ID) {
	m := viewer.New(viewer.Options{Timeout: 5 * time.Minute})
	t.Cleanup(m.Close)
	ids, err := m.ConnectAll(targets...)
	if err = errors.Join(err, m.Wait(t.Context())); err != nil {
		t.Fatal(err)
	}
	return m, ids
}

// step has an agent send a sample of its pool as edit leaves it, and waits for that.
func (f *fleet) step(i int, edit func(*protocol.Pool)) {
	f.t.Helper()
	a := f.agents[i]
	a.Step(func(frame *protocol.Frame) { edit(&frame.Pools[0]) })
	agenttest.Eventually(f.t, "the monitor has the sample", func() bool {
		in, _ := f.Instance(f.ids[i])
		return in.Status == viewer.Live && in.Synced && in.Frame.Run == a.Frame().Run && in.Frame.Seq == a.Frame().Seq
	})
}

func idle(*protocol.Pool) {}

func (f *fleet) orders() *viewer.Pool { return &f.Pools()[0] }

func (f *fleet) maxima() (sizes []int) {
	for _, a := range f.agents {
		sizes = append(sizes, a.Frame().Pools[0].Settings.MaxWorkers)
	}
	return sizes
}

func (f *fleet) wantMaxima(want ...int) {
	f.t.Helper()
	if got := f.maxima(); !slices.Equal(got, want) {
		f.t.Errorf("the pools have max %v, want %v", got, want)
	}
}

func maxOf(n int) protocol.Patch { return protocol.Patch{MaxWorkers: &n} }

func advise(most int) func(*protocol.Pool) {
	return func(p *protocol.Pool) {
		p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Fix: maxOf(most)}
	}
}

func TestAChangeShowsOnlyOnceTheAgentHasMadeIt(t *testing.T) {
	f := newFleet(t, 1)
	quiet, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	for _, tt := range []struct {
		ctx     context.Context
		script  agenttest.Script
		outcome string
		max     int
	}{
		{t.Context(), agenttest.Refuse("above the limit"), "Not changed: above the limit", 4},
		{quiet, func(c protocol.Command) agenttest.Answer { giveUp(); return agenttest.Silent(c) }, "The agent did not answer", 4},
		{t.Context(), agenttest.Drop, "The link dropped", 4},
		{t.Context(), nil, "orders: max 4 → 16 (change 1)", 16},
	} {
		f.agents[0].Script(tt.script)
		outcome := Set(f.orders(), maxOf(16)).Apply(tt.ctx, f.Monitor).Outcome()
		f.step(0, idle)
		if got := f.orders().Settings.MaxWorkers; got != tt.max || !strings.HasPrefix(outcome, tt.outcome) {
			t.Errorf("max is %d, with %q; want %d, with %q", got, outcome, tt.max, tt.outcome)
		}
	}
}

func TestPartialFailureIsPlainAndCanBeRetried(t *testing.T) {
	f := newFleet(t, 4)
	preview := Set(f.orders(), maxOf(16)).Preview(t.Context(), f.Monitor)
	renewal := Renew(f.orders()).Only(f.ids[:2]...).Preview(t.Context(), f.Monitor)
	if preview.Summary() != "would apply to 4 of 4 instances" || preview.Results[3].String() != "max 4 → 16" ||
		renewal.Summary() != "would apply to 2 of 2 instances" || renewal.Results[0].String() != "renew workers" || f.agents[0].Frame().Seq != 1 {
		t.Errorf("previews: %s; %s; or they changed something", preview.Summary(), renewal.Summary())
	}

	f.agents[1].Script(agenttest.Refuse("no"))
	f.agents[2].Script(agenttest.Drop)
	f.agents[3].Stop()
	agenttest.Eventually(t, "the last is stale", func() bool { return f.orders().Members[3].Stale })
	report := preview.Proceed(t.Context(), f.Monitor)
	if got := report.Summary(); got != "applied to 1 of 4 instances; 1 refused, 1 not reached, 1 with an unknown outcome" ||
		!slices.Equal(report.Failed(), f.ids[1:]) || !errors.Is(report.Err(), client.ErrNotConnected) {
		t.Errorf("%s; %v", got, report.Err())
	}

	for i, a := range f.agents {
		a.Script(nil)
		a.Resume()
		f.step(i, idle)
	}
	if report = report.Proceed(t.Context(), f.Monitor); report.Err() != nil || len(f.agents[0].Commands()) != 2 {
		t.Errorf("after the retry: %s; the first agent got %d commands", report.Summary(), len(f.agents[0].Commands()))
	}
	f.wantMaxima(16, 16, 16, 16)
	if (Plan{}).Apply(t.Context(), f.Monitor).Err() == nil {
		t.Error("a command that reached nobody counts as a success")
	}
}

func TestAnInstanceThatHangsDelaysNoOther(t *testing.T) {
	f := newFleet(t, 3)
	f.agents[0].Script(agenttest.Silent)
	ctx, giveUp := context.WithCancel(t.Context())
	done := make(chan Report)
	go func() { done <- Set(f.orders(), maxOf(16)).Apply(ctx, f.Monitor) }()
	agenttest.Eventually(t, "the others have the change", func() bool { return slices.Equal(f.maxima(), []int{4, 16, 16}) })
	giveUp()
	if report := <-done; !slices.Contains(report.Failed(), f.ids[0]) {
		t.Errorf("the silent one did not fail: %s", report.Summary())
	}
}

func TestEachSickInstanceGetsItsOwnAdvice(t *testing.T) {
	f := newFleet(t, 3)
	f.step(0, advise(10))
	f.step(2, advise(20))
	plan := Advice(f.orders())
	f.step(0, advise(11)) // after the user has read it
	if report := plan.Apply(t.Context(), f.Monitor); report.Err() != nil || plan.Button() != "Apply the advice" || len(f.agents[1].Commands()) != 0 {
		t.Errorf("%v, with the label %q; the healthy instance got %v", report.Err(), plan.Button(), f.agents[1].Commands())
	}
	f.wantMaxima(10, 4, 20)
	f.step(0, advise(10))
	f.step(2, idle)
	if _, err := Advised(f.orders()); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("advice that has been followed: %v", err)
	}
}

func TestAdviceIsNotAppliedOverALaterChange(t *testing.T) {
	f := newFleet(t, 1)
	f.step(0, advise(10))
	plan := Advice(f.orders())
	f.step(0, func(p *protocol.Pool) { p.Settings.MaxWorkers = 32 })
	if outcome := plan.Apply(t.Context(), f.Monitor).Outcome(); !strings.Contains(outcome, "given max 32 since") {
		t.Errorf("got %q", outcome)
	}
	f.wantMaxima(32)
}

func TestAPlanIsNotSentToARestartedInstance(t *testing.T) {
	f := newFleet(t, 1)
	Set(f.orders(), maxOf(8)).For(time.Hour).Apply(t.Context(), f.Monitor)
	f.step(0, advise(10))
	p, trial := f.orders(), viewer.NewestTrial(f.Events("orders"))
	set, look := Set(p, maxOf(16)), f.Look(t.Context(), p.Members...)[0]
	f.agents[0].Restart()
	f.step(0, idle)

	before := len(f.agents[0].Commands())
	for _, plan := range []Plan{Keep(trial...), Undo(trial...), Advice(p), Cancel(look, protocol.Worker{TaskID: 7})} {
		if retried := plan.Apply(t.Context(), f.Monitor).Proceed(t.Context(), f.Monitor); !strings.Contains(retried.Outcome(), "restarted") {
			t.Errorf("%s: %s", plan.Title(), retried.Outcome())
		}
	}
	report := set.Apply(t.Context(), f.Monitor)
	if sent := f.agents[0].Commands()[before:]; len(sent) != 0 {
		t.Errorf("the new run got %+v", sent)
	}
	if _, err := Newest(f.orders(), f.Events("orders"), protocol.OpKeep); err == nil {
		t.Error("the trial has outlived its run")
	}
	// Sizes mean the same to any run, so a user who has been told can go on.
	report.Proceed(t.Context(), f.Monitor)
	f.wantMaxima(16)
}

// risky is the script of an agent that holds a change back until it is confirmed.
func risky(drops int, warning string) agenttest.Script {
	return func(c protocol.Command) agenttest.Answer {
		reply := &protocol.Reply{Drops: drops, Warning: warning}
		if !c.Preview && !c.Confirm {
			reply.Refusal = wire.Refuse(protocol.CodeUnconfirmed, "confirm it")
		}
		return agenttest.Answer{Reply: reply}
	}
}

func TestConsentGoesOnlyToTheRisksThatWereShown(t *testing.T) {
	f := newFleet(t, 3)
	Set(f.orders(), maxOf(8)).Apply(t.Context(), f.Monitor)
	agenttest.Eventually(t, "the log has it", func() bool { return len(f.Events("orders")) == 3 })
	f.agents[0].Script(risky(3, ""))
	f.agents[1].Script(risky(0, "it would lose tasks"))
	preview := Undo(f.Events("orders")...).Preview(t.Context(), f.Monitor)
	if got := preview.Risk(); got != "It would lose tasks. This drops 3 queued tasks." || preview.Only(f.ids[2]).Risk() != "" {
		t.Errorf("the risk is %q", got)
	}

	f.agents[2].Script(risky(50, "")) // its queue has filled since
	report := preview.Proceed(t.Context(), f.Monitor)
	if !slices.Equal(report.Failed(), f.ids[2:]) || report.Risk() != "This drops 50 queued tasks." || !strings.HasSuffix(report.Action(), "dropping 50 queued tasks") {
		t.Errorf("%s, with the risk %q and the button %q", report.Summary(), report.Risk(), report.Action())
	}
	if report = report.Proceed(t.Context(), f.Monitor); report.Err() != nil || report.Risk() != "" {
		t.Errorf("once it has been shown: %v, with the risk %q", report.Err(), report.Risk())
	}
}

func TestMakingAnOlderAgentsPoolLossyIsConfirmedToo(t *testing.T) {
	f := newFleet(t, 1)
	f.step(0, func(p *protocol.Pool) { p.Revision, p.Settings.Rejection = 0, protocol.Block })
	rejection := func() protocol.Rejection { return f.agents[0].Frame().Pools[0].Settings.Rejection }
	report := Set(f.orders(), protocol.Patch{Rejection: new(protocol.Discard)}).Apply(t.Context(), f.Monitor)
	if !report.Unconfirmed() || !strings.Contains(report.Risk(), "loses no task") || rejection() != protocol.Block {
		t.Fatalf("%s, with the risk %q; the policy is %s", report.Outcome(), report.Risk(), rejection())
	}
	if report = report.Proceed(t.Context(), f.Monitor); report.Err() != nil || rejection() != protocol.Discard {
		t.Errorf("with consent: %s", report.Outcome())
	}
}

func TestAnInstanceThatAnswersLateIsChangedOnlyIfItIsTheSameApp(t *testing.T) {
	f := newFleet(t, 1)
	for _, name := range []string{"shop-2", "scanner"} {
		a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
		a.Pose(name, 0)
		a.Stop()
		id, err := f.Connect(a.Target())
		if err != nil {
			t.Fatal(err)
		}
		f.agents, f.ids = append(f.agents, a), append(f.ids, id)
	}
	report := Set(f.orders(), maxOf(16)).Apply(t.Context(), f.Monitor)
	if got := report.Summary(); got != "applied to 1 of 3 instances; 2 not reached" {
		t.Errorf("got %q", got)
	}
	for i, a := range f.agents {
		a.Resume()
		f.step(i, idle)
	}
	report.Proceed(t.Context(), f.Monitor)
	f.wantMaxima(16, 16, 4)
}

func realFleet(t testing.TB, n int) (*viewer.Monitor, []*pool.Pool) {
	var pools []*pool.Pool
	var targets []client.Target
	for i := range n {
		p, err := pool.New("orders", pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10})
		if err != nil {
			t.Fatal(err)
		}
		a, err := agent.Start(agent.Config{Name: fmt.Sprint("shop-", i), Interval: 2 * time.Second, NoDiscovery: true, Logger: slog.New(slog.DiscardHandler)}, p)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = a.Close(), p.ShutdownNow(); <-p.Done() })
		pools, targets = append(pools, p), append(targets, client.Target{Addr: a.Addr(), Token: a.Token()})
	}
	m, _ := follow(t, targets)
	return m, pools
}

func TestOneResizeReaches100RealAgents(t *testing.T) {
	m, pools := realFleet(t, 100)
	if report := Set(&m.Pools()[0], maxOf(16)).Apply(t.Context(), m); report.Err() != nil || len(report.Results) != 100 {
		t.Fatalf("%s: %v", report.Summary(), report.Err())
	}
	for i, p := range pools {
		if got := p.Settings().MaxWorkers; got != 16 {
			t.Errorf("pool %d has max %d", i, got)
		}
	}
	agenttest.Eventually(t, "all show it", func() bool { return m.Pools()[0].Total.Max == 1600 && len(m.Events("orders")) == 100 })
}

func BenchmarkResizeOf100RealAgents(b *testing.B) {
	m, _ := realFleet(b, 100)
	p := &m.Pools()[0]
	for n := 0; b.Loop(); n++ {
		if err := Set(p, maxOf(8+n%2)).Apply(b.Context(), m).Err(); err != nil {
			b.Fatal(err)
		}
	}
}
