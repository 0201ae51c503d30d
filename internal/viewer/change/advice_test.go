package change

import (
	"slices"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// prescribe gives the first instance a second pool, "store", and its "orders" a cure.
func (f *fleet) prescribe(cure protocol.Cure, edit func(store *protocol.Pool)) {
	store := agenttest.Pool("store", 0, 4, 10)
	store.LongestRunning = time.Minute
	edit(&store)
	f.agents[0].Step(func(frame *protocol.Frame) { frame.Pools = append(frame.Pools[:1], store) })
	f.step(0, func(p *protocol.Pool) { p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Downstream, Cure: cure} })
}

func TestACureGoesToThePoolWhereItBelongsAndIsKeptWhereItWasOffered(t *testing.T) {
	f := newFleet(t, 1)
	f.prescribe(protocol.Cure{Pool: "store", Patch: maxOf(20)}, idle)
	plan := Advice(f.orders())
	if got := plan.Button() + "; " + plan.Deed(); got != "Apply max 20 to store; set max 20 on store" {
		t.Errorf("the offer is %q", got)
	}
	if got := plan.For(UsualTrial).Apply(t.Context(), f.Monitor).Outcome(); got != "store: max 4 → 20 (change 1, on trial for 5 min)" {
		t.Errorf("the outcome is %q", got)
	}
	f.step(0, idle)
	if f.wantMaxima(4); !Advice(f.orders()).Empty() {
		t.Error("the cure is offered again")
	}
	f.step(0, func(p *protocol.Pool) { p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy} })
	if trial := viewer.NewestTrial(f.Changes(f.orders())); len(trial) != 1 || trial[0].Pool != "store" {
		t.Errorf("the trial on show beside orders is %v", trial)
	}
}

func TestACureThatItsPoolHasLockedCannotBeFollowed(t *testing.T) {
	f := newFleet(t, 1)
	f.prescribe(protocol.Cure{Pool: "store", Patch: maxOf(20)}, func(p *protocol.Pool) { p.Locked = []protocol.SettingKey{protocol.SettingMax} })
	if f.orders().CannotFollow() == nil {
		t.Error("it can be followed")
	}
	f.prescribe(protocol.Cure{Pool: "gone", Patch: maxOf(20)}, idle)
	if !Advice(f.orders()).Empty() {
		t.Error("a cure for a pool that is gone is offered")
	}
}

func TestEachInstanceIsCuredOnItsOwnCulprit(t *testing.T) {
	f := newFleet(t, 2)
	f.prescribe(protocol.Cure{Pool: "store", Patch: maxOf(20)}, idle)
	f.step(1, advise(20))
	report := Advice(f.orders()).Apply(t.Context(), f.Monitor)
	if f.wantMaxima(4, 20); report.Results[0].String() != "store: max 4 → 20 (change 1)" || report.Plan.Button() != "Apply the advice to store, orders" {
		t.Errorf("%q did %v", report.Plan.Button(), report.Results)
	}
}

func TestACureCancelsOnlyAfterItsLimitAndRetriesJustThat(t *testing.T) {
	f := newFleet(t, 1)
	f.prescribe(protocol.Cure{Pool: "store", Patch: protocol.LimitName("export", 2), Cancel: protocol.Overdue{Name: "export", OlderThan: 5 * time.Second}}, idle)
	plan, a := Advice(f.orders()).For(UsualTrial), f.agents[0]
	if got := plan.Button(); got != `Limit "export" to 2 in store, cancel overdue` {
		t.Errorf("the button says %s", got)
	}
	cancelsGet := func(reply protocol.Reply) {
		a.Script(func(c protocol.Command) (answer agenttest.Answer) {
			if c.Op == protocol.OpCancelTasks {
				answer.Reply = &reply
			}
			return answer
		})
	}
	a.Script(agenttest.Refuse("no"))
	plan.Apply(t.Context(), f.Monitor)

	cancelsGet(protocol.Reply{Refusal: &protocol.Refusal{Code: protocol.CodeInvalid, Reason: "not now"}})
	report := plan.Apply(t.Context(), f.Monitor)
	if want := `store: limit of "export" off → 2 (change 1, on trial for 5 min), but cancelling the overdue tasks failed: not now`; report.Outcome() != want {
		t.Errorf("got %q, want %q", report.Outcome(), want)
	}
	cancelsGet(protocol.Reply{Cancelled: 3})
	if got := report.Proceed(t.Context(), f.Monitor).Outcome(); got != `store: cancelled 3 "export" tasks older than 5 s` {
		t.Errorf("the retry says %q", got)
	}
	var ops []protocol.Op
	for _, c := range a.Commands() {
		if ops = append(ops, c.Op); !c.Exact || c.Pool != "store" || (c.For > 0) != (c.Op == protocol.OpSet) {
			t.Errorf("it sent %+v", c)
		}
	}
	if !slices.Equal(ops, []protocol.Op{protocol.OpSet, protocol.OpSet, protocol.OpCancelTasks, protocol.OpCancelTasks}) {
		t.Errorf("it sent %v", ops)
	}
}
