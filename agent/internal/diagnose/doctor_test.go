package diagnose_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// In a flood of tasks a pool times only a sample of them.
func TestFiftyThousandASecond(t *testing.T) {
	stream := traffic{rate: 50_000, burst: 10, run: 100 * time.Microsecond}
	scenario(t, "undersized", pool.Fixed(2, 1000), func(r *rig) {
		r.feed(stream)
		r.becomes(protocol.Undersized)
		r.says("50k tasks arrive a second and take 100 µs each")
	})
	scenario(t, "healthy, then slow", pool.Fixed(8, 1000), func(r *rig) {
		r.feed(stream)
		r.stays(protocol.Healthy, 2*second)
		r.slowDown("", 10)
		r.becomes(protocol.SlowTasks)
	})
}

func TestAFixIsWithdrawnOnceSettingsChange(t *testing.T) {
	scenario(t, "resize", pool.Fixed(4, 1000), func(r *rig) {
		r.feed(traffic{rate: 80, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.applyFix()
		for r.sample().Verdict != protocol.Healthy {
			if fix := r.latest.Diagnosis.Fix; !fix.IsZero() {
				r.Fatalf("it still advises %v\n%s", fix, r.story())
			}
		}
	})
}

func TestASuspendedProcessIsNotStuck(t *testing.T) {
	doctor, at := diagnose.New(), time.Now()
	p := protocol.Pool{State: protocol.Running, Gauges: protocol.Gauges{Workers: 2, Active: 2, Queued: 1}}
	for range 41 {
		finish(&p, 100)
		at = at.Add(250 * ms)
		doctor.Observe(at, p, protocol.Process{})
	}
	p.LongestRunning, p.OldestQueued = time.Minute, time.Minute
	for i := range 2 {
		at = at.Add(p.LongestRunning)
		if d := doctor.Observe(at, p, protocol.Process{}); (d.Verdict == protocol.Stuck) != (i == 1) {
			t.Errorf("got %+v, want stuck only at the second sample with nothing finished", d)
		}
	}
}

// finish counts n more successes of 5 ms under each of the pool's names.
func finish(p *protocol.Pool, n uint64) {
	p.Succeeded += n
	p.Run.Succeeded = protocol.Histogram{First: protocol.BucketOf(5 * ms), Counts: []uint64{p.Succeeded}, Seconds: float64(p.Succeeded) * 0.005}
	for i := range p.Tasks {
		p.Tasks[i].RunSucceeded = protocol.Timing{Count: p.Succeeded, Seconds: p.Run.Succeeded.Seconds}
	}
}

func TestNonsenseGivesASentenceAllTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		doctor, at := diagnose.New(), time.Now()
		size := func() int { return pick(random, 0, 0, 1, 3, 1000, protocol.Unbounded) }
		var p protocol.Pool
		for range 100 {
			at = at.Add(pick(random, -second, 0, 250*ms, second, time.Hour))
			finish(&p, uint64(size()))
			p.State = protocol.Running
			p.Gauges = protocol.Gauges{Workers: size(), Active: size(), Queued: size(), Blocked: size(), LongestRunning: time.Duration(size()) * second}
			p.Rejected, p.Expired = uint64(size()), p.Expired+uint64(size())
			p.Settings.MaxWorkers = size()
			p.Failed, p.CalledOff, p.Withdrawn = p.Failed+uint64(size()), uint64(size()), uint64(size())
			p.Tasks = make([]protocol.Task, random.IntN(3))
			for i := range p.Tasks {
				p.Tasks[i] = protocol.Task{Name: pick(random, "", "a"), Outcomes: p.Outcomes, Running: size(), LastError: pick(random, "", "no")}
			}
			p.Jobs = []protocol.Job{{Period: time.Duration(size()) * second, RunningFor: pick(random, 0, 0, 0, p.LongestRunning)}}
			doctor.SeeWorkers(slices.Repeat([]protocol.Worker{{Task: pick(random, "", "b"), Running: p.LongestRunning}}, random.IntN(5)))
			d := doctor.Observe(at, p, protocol.Process{CPU: new(float64(size())), CPULimit: float64(size())})
			if d.Verdict == "" || !strings.HasSuffix(d.Summary, ".") || strings.Contains(d.Summary+d.Advice, human.Unknown) {
				t.Fatalf("got %+v", d)
			}
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	for _, tt := range []struct {
		name         string
		names, tasks int
	}{{"idle", 0, 0}, {"busy", 4, 100}, {"busy with 64 names", 64, 100}} {
		b.Run(tt.name, func(b *testing.B) {
			doctor, at := diagnose.New(), time.Now()
			p := protocol.Pool{State: protocol.Running}
			for i := range tt.names {
				p.Tasks = append(p.Tasks, protocol.Task{Name: fmt.Sprint("task-", i)})
			}
			b.ReportAllocs()
			for b.Loop() {
				if tt.tasks > 0 {
					finish(&p, uint64(tt.tasks))
				}
				at = at.Add(250 * ms)
				doctor.Observe(at, p, protocol.Process{})
			}
		})
	}
}

func TestRulesChangeNothing(t *testing.T) {
	scenario(t, "one incident after another", pool.Fixed(8, 50), func(r *rig) {
		r.interval = second
		stream := traffic{name: "read", rate: 40, run: 50 * ms}
		r.feed(stream)
		for _, incident := range []func(){
			func() {},
			func() { r.slowDown("read", 10) },
			func() { r.proc.CPU = new(2.0) },
			func() { r.fail("read", 1) },
			func() { r.inject("read", fault{share: 0.05}) },
			func() { r.slowDown("read", hang) },
		} {
			incident()
			for range 12 {
				r.sample()
				if err := r.doctor.CheckRules(); err != nil {
					r.Fatal(err)
				}
			}
		}
		if len(r.log) < 5 {
			r.Error("too few rules had their turn\n", r.story())
		}
	})
}

func TestTheTableTheRulesAndTheDocsAgree(t *testing.T) {
	page, err := os.ReadFile("../../../docs/verdicts.md")
	if err != nil {
		t.Fatal(err)
	}
	var ruled []protocol.Verdict
	var rows []string
	for _, row := range protocol.Verdicts() {
		if row.Verdict != protocol.Unresponsive && row.Verdict != protocol.Paused { // with these there is nothing to judge
			ruled = append(ruled, row.Verdict)
		}
		rows = append(rows, fmt.Sprintf("| [`%[1]s`](#%[1]s) | %s |", row.Verdict, row.Meaning))
		if heading := fmt.Sprintf("\n## %s\n", row.Verdict); !strings.Contains(string(page), heading) {
			t.Errorf("docs/verdicts.md lacks the section %q", heading)
		}
	}
	if got := diagnose.Ruled(); !slices.Equal(got, ruled) {
		t.Errorf("the rules are for %v, and the table has %v", got, ruled)
	}
	if got := regexp.MustCompile(`(?m)^\| \[.*?\) \| .*? \|`).FindAllString(string(page), -1); !slices.Equal(got, rows) {
		t.Errorf("the rows of the table in docs/verdicts.md should start:\n%s", strings.Join(rows, "\n"))
	}
}
