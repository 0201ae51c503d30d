package say

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var now = time.Unix(1_800_000_000, 0)

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestHealthyIsSaidOnlyOfWhatIsKnownToBe(t *testing.T) {
	healthy := protocol.Diagnosis{Verdict: protocol.Healthy}
	want(t, Pool(&protocol.Pool{Diagnosis: healthy}, false), Status{Good, "healthy"})
	want(t, Pool(&protocol.Pool{Diagnosis: healthy}, true), Status{Old, "stale"})
	want(t, Pool(&protocol.Pool{Diagnosis: healthy, Age: time.Second}, false), Status{Old, "stale"})
	want(t, Pool(&protocol.Pool{Diagnosis: healthy, State: protocol.Draining}, false), Status{Quiet, "draining"})
	want(t, Pool(&protocol.Pool{}, false), Status{Quiet, human.Unknown})
	want(t, Verdict(protocol.Failing), Status{Bad, "failing"})
	want(t, Verdict("from\nthe future"), Status{Warn, "from the future"})
}

func TestDoneIsSuccessesAlone(t *testing.T) {
	c := viewer.Cost{Known: true, Done: 3, Rate: 5}
	c.Recent.Outcomes, c.Total.LastError = protocol.Outcomes{Succeeded: 15, Failed: 10, Interrupted: 4, CalledOff: 4}, "no\nrows"
	row := Cost(&c, false)
	want(t, [...]string{row.DoneRate.Text, row.Done.Text, row.Failed.Text, row.LastError}, [...]string{"3", "15", "6", "no rows"})
}

func TestUnknownFiguresAreNeverZero(t *testing.T) {
	load := Load(viewer.Load{})
	cost := Cost(&viewer.Cost{}, false)
	older := Cost(&viewer.Cost{Known: true, EndedOnly: true}, false)
	process := Process(&viewer.Instance{Frame: new(protocol.Frame)})
	for i, c := range []Cell{
		load.Arrived, load.Done, load.Failed, load.Lost, load.NotDone, load.Wait, cost.Share, cost.Busy, cost.Done,
		older.Share, older.Busy, older.Running, process.CPU, process.Memory, Uptime(&viewer.Instance{}),
	} {
		if c.Text != human.Unknown || !c.Unknown {
			t.Errorf("figure %d is %q", i, c)
		}
	}
	want(t, process.Threads, human.Unknown)
	want(t, process.MemoryLimit, "an unknown limit")
	want(t, process.Host, "the host's load is not known")
}

func TestARolloutGivesEachInstancesOwnValues(t *testing.T) {
	event := func(label string, from int) viewer.Event {
		return viewer.Event{Label: label, Event: protocol.Event{Change: &protocol.Change{
			Op: protocol.OpSet, Old: protocol.Settings{MaxWorkers: from}, New: protocol.Settings{MaxWorkers: 10},
			Status: protocol.OnTrial, Until: now.Add(time.Minute), Before: &protocol.Effect{Successes: float64(from)},
		}}}
	}
	r := viewer.Rollout{event("a", 4), event("b", 32), event("c", 4)}
	want(t, Rollout(new(viewer.Pool), r, now), EventRow{What: "max 4 → 10 on 2 instances; max 32 → 10 on b", Status: Status{Active, "on trial, 1 min left"}})
	r[0].Stale = true
	want(t, Rollout(new(viewer.Pool), r[:1], now).Status, Status{Old, "on trial when last seen"})
	r[0].Past = true
	want(t, Rollout(new(viewer.Pool), r[:1], now).What, "No longer in force: max 4 → 10")
}

func TestAWorkerSaysWhyItIsNotDone(t *testing.T) {
	want(t, Worker(protocol.Worker{TaskID: 1, CancelRequested: true, Waiting: true}, now).Note, "cancel requested, has lent its seat")
}

func TestStacksComeWithTheirAge(t *testing.T) {
	taken := now.Add(-40 * time.Second)
	want(t, Look(viewer.Look{Time: now, Workers: protocol.Workers{Taken: taken}}, now), "Stacks taken at "+Clock(taken)+", 40 s ago")
	want(t, Look(viewer.Look{Time: now}, now), "Asked at "+Clock(now)+"; this agent does not say how old its stacks are")
}

func TestAJobIsToldAsOfItsOwnSample(t *testing.T) {
	next := func(j protocol.Job, stale bool) string {
		return Job(viewer.Job{Job: j, Stale: stale, Time: now}).Next.Text
	}
	want(t, next(protocol.Job{Next: now.Add(1500 * time.Millisecond)}, false), "in 2 s")
	want(t, next(protocol.Job{Next: now.Add(time.Second)}, true), human.Unknown)
	want(t, next(protocol.Job{Running: true, RunningFor: time.Minute}, false), "running for 1 min")
	want(t, Job(viewer.Job{Job: protocol.Job{Running: true, Lateness: time.Minute}}).Late.Text, "1 min") // its first run hangs
}
