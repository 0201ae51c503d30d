package viewer

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// app returns an instance with a name, on a host of its own.
func app(m *Monitor, id, name string, pools ...protocol.Pool) *feed {
	f := newFeed(m, id, start, pools...)
	f.greet(func(h *protocol.Hello) { h.Name = name })
	return f
}

// greet connects again, with a hello as edit leaves it.
func (f *feed) greet(edit func(*protocol.Hello)) {
	hello := f.in.hello
	edit(&hello)
	f.frame = agenttest.Next(f.frame)
	f.frame.Run = hello.Run
	f.send(protocol.Message{Hello: &hello})
	f.send(protocol.Message{Frame: f.frame})
}

func TestPoolsOfDifferentAppsAreNeverAddedUp(t *testing.T) {
	m := New(Options{})
	for id, name := range map[string]string{"a": "billing-1", "b": "billing-2", "c": "scanner"} {
		app(m, id, name, orders(), agenttest.Pool(name+" only", 1, 1, 1)).steps(24, steady)
	}
	pools := must(FindPool(" Orders", m.Pools()))
	if len(pools) != 2 || pools[0].Label != "orders (billing)" || pools[1].Label != "orders (scanner)" || m.Pools()[0].Label != "billing-1 only" {
		t.Fatalf("pools = %+v", pools)
	}
	for i, rate := range []float64{200, 100} {
		p := pools[i]
		gaps(t, m.Series(p.Name, Range{}, p.Scope...), rate)
		if done := m.Costs(p.Name, p.Scope...)[0].Done; !near(p.Current.Succeeded, rate) || !near(done, rate) {
			t.Errorf("%s does %v a second, and by name %v; want %v", p.Label, p.Current.Succeeded, done, rate)
		}
	}
	for _, typed := range []string{"scanner/orders", "Orders (Scanner)"} {
		if found := must(FindPool(typed, m.Pools())); len(found) != 1 || found[0].Key != pools[1].Key {
			t.Errorf("%q means %+v", typed, found)
		}
	}
	if m.AsOneApp(); len(poolOf(t, m).Members) != 3 {
		t.Errorf("as one app: %+v", m.Pools())
	}
}

func TestOnlyWhatTellsReplicasApartIsLeftOutOfAnAppsName(t *testing.T) {
	for name, want := range map[string]string{
		"shop-0": "shop", "shop_12": "shop", "shop 3": "shop", "api-v2": "api-v2", "s3": "s3", "7": "7", "-7": "-7",
		"shop-eu-7d9f8b6c5d-x2x9k": "shop-eu", "shop-5c4d9f7b8-24567": "shop", "shop-processors-https": "shop-processors-https",
	} {
		if got := human.AppOf(name, "vm"); got != want {
			t.Errorf("the app of %q is %q, want %q", name, got, want)
		}
	}
	if pod, word := human.AppOf("logs-x2x9k", "logs-x2x9k"), human.AppOf("proxy-https", "vm"); pod != "logs" || word != "proxy-https" {
		t.Errorf("a DaemonSet's pod is of the app %q, and a name that only looks like one of %q", pod, word)
	}
}

func TestTheWorseInstanceStandsOutWhateverTheirOrder(t *testing.T) {
	for _, verdicts := range [][]protocol.Verdict{
		{protocol.Healthy, protocol.Undersized, protocol.Stuck}, {protocol.Stuck, protocol.Undersized, protocol.Healthy},
	} {
		m := New(Options{})
		for _, v := range verdicts {
			p := orders()
			p.Diagnosis.Verdict = v
			newFeed(m, string(v), start, p)
		}
		for _, member := range poolOf(t, m).Members {
			if v := member.Diagnosis.Verdict; (member.Outlier != "") != v.Unhealthy() {
				t.Errorf("among %v, the one that is %s has the remark %q", verdicts, v, member.Outlier)
			}
		}
	}
}

func TestAStaleInstanceIsNotSaidToDiffer(t *testing.T) {
	m := New(Options{})
	newFeed(m, "a", start, orders())
	newFeed(m, "b", start, agenttest.Pool("orders", 2, 9, 10)).in.setStatus(Stale, nil)
	p := poolOf(t, m)
	if alike, other := p.Agreement(protocol.AllSettings()...); alike != 1 || other != 0 || !p.Members[1].Differs.IsZero() {
		t.Errorf("%d are alike and %d not; the stale one has %v", alike, other, p.Members[1].Differs)
	}
}

func TestConnectionsDoNotCountAsWorkers(t *testing.T) {
	m, own, db := New(Options{}), orders(), agenttest.Pool("db", 0, 20, 0)
	own.Workers, db.Kind, db.Workers = 4, "sql", 20
	f := newFeed(m, "a", start, own, db)
	f.steps(2, func(*protocol.Frame) {})
	if now, charted := Workforce(m.Pools()).Workers, m.ProcessSeries(f.in.id, Range{})[0].Workers; now != 4 || charted != 4 {
		t.Errorf("the process has %d workers, and %d on its chart; want 4", now, charted)
	}
}

func TestAPoolThatDoesNotAnswerIsNotCountedAsHealthy(t *testing.T) {
	m, p := New(Options{}), orders()
	p.Diagnosis.Verdict, p.Age = protocol.Healthy, time.Second
	newFeed(m, "a", start, p)
	if sum := Sum(m.Pools()); sum.Unknown != 1 {
		t.Errorf("%d of %d pools are unknown", sum.Unknown, sum.Pools)
	}
}

func TestCoresOfOneHostCountOnce(t *testing.T) {
	process := func(run, host string, limit float64) Instance {
		return Instance{Status: Live, Hello: protocol.Hello{Host: host}, Frame: &protocol.Frame{
			Run: run, Process: protocol.Process{CPU: new(0.25), CPULimit: limit, HostCores: 2},
		}}
	}
	stale := process("old", "c", 2)
	stale.Status = Stale
	for name, tt := range map[string]struct {
		instances []Instance
		used, of  float64
	}{
		"one host":      {[]Instance{process("1", "a", 2), process("2", "a", 2), process("3", "a", 2), process("4", "a", 2)}, 1, 2},
		"two hosts":     {[]Instance{process("1", "a", 2), process("2", "b", 2), stale}, 0.5, 4},
		"small limits":  {[]Instance{process("1", "a", 0.5), process("2", "a", 0.5)}, 0.5, 1},
		"reached twice": {[]Instance{process("1", "a", 0.5), process("1", "a", 0.5)}, 0.25, 0.5},
	} {
		if used, of, known := CoresInUse(tt.instances); used != tt.used || of != tt.of || !known {
			t.Errorf("%s: %v of %v, want %v of %v", name, used, of, tt.used, tt.of)
		}
	}
}

func TestTasksThatWereCalledOffAreNeitherFailedNorLost(t *testing.T) {
	m := New(Options{})
	newFeed(m, "a", start, orders()).steps(24, func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Outcomes = p.Outcomes.Add(protocol.Outcomes{Failed: 4, Interrupted: 3, CalledOff: 3, Expired: 7, Withdrawn: 5})
	})
	if r := Sum(m.Pools()).Rates; r.Failures != 4 || r.Lost != 8 || r.Harmless != 32 {
		t.Errorf("rates = %+v", r)
	}
}

func TestWhatAPoolCannotReportIsUnknownInEverySum(t *testing.T) {
	m, source := New(Options{}), orders()
	source.Lacks = protocol.Lacks{Figures: []protocol.Figure{protocol.FigureQueued, "failed"}, Settings: []protocol.SettingKey{protocol.SettingCore}}
	newFeed(m, "a", start, orders()).steps(24, steady)
	newFeed(m, "b", start, source).steps(24, steady)
	points := m.Series("orders", Range{})
	for _, f := range []Figures{poolOf(t, m).Current, points[0].Figures, m.Series("orders", Range{}, "b")[0].Figures} {
		if f.Reports(protocol.FigureQueued) || f.Measured("failed") || f.Reports(FigureCore) || !f.Measured("succeeded") {
			t.Errorf("figures = %+v", f)
		}
	}
	var out strings.Builder
	if err := WriteCSV(&out, "orders", points[:1]); err != nil || !strings.Contains(out.String(), ",2,4,0,,8,,20,200.000,200.000,,0.000,") {
		t.Errorf("%v; the CSV is\n%s", err, &out)
	}
}

func TestASourceThatStopsAnsweringLeavesAGapAndNoZero(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	f.steps(8, steady)
	f.steps(8, func(f *protocol.Frame) { f.Pools[0].Age += agenttest.Interval })
	if p := poolOf(t, m); p.Current.Known || !p.Load().Stale {
		t.Errorf("while it is silent: %+v", p.Load())
	}
	f.steps(8, func(f *protocol.Frame) { steady(f); f.Pools[0].Age = 0 })
	if n := gaps(t, m.Series("orders", Range{}), 100); n != 1 {
		t.Errorf("%d gaps, want 1", n)
	}
}

func TestRunningTasksAreBusyWorkers(t *testing.T) {
	hang := func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Active, p.LongestRunning, p.Tasks = 2, f.Time.Sub(start), nil
		for _, name := range []string{"export", "import"} {
			p.Tasks = append(p.Tasks, protocol.Task{Name: name, Running: 1, BusySeconds: p.LongestRunning.Seconds()})
		}
	}
	m := New(Options{})
	newFeed(m, "a", start, orders()).steps(40, hang)
	if costs := m.Costs("orders"); len(costs) != 2 || !near(costs[0].Workers, 1) || !near(costs[1].Share, 0.5) || !near(costs[1].TotalShare, 0.5) {
		t.Errorf("costs = %+v", costs)
	}

	m, old := New(Options{}), orders()
	old.Revision = 0
	newFeed(m, "a", start, old).steps(40, hang)
	if c := m.Costs("orders")[0]; c.Name != StillRunning || c.Workers != 2 || c.Share != 1 {
		t.Errorf("from an older agent, the first cost is %+v", c)
	}
}

func TestTheHostsLoadIsAmongTheProcessFigures(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start)
	f.steps(1, func(*protocol.Frame) {})
	f.steps(1, func(f *protocol.Frame) {
		f.Process = protocol.Process{HostCPU: new(1.75), HostCores: 2, ChildCPU: new(1.5)}
	})
	points := m.ProcessSeries("a", Range{})
	if p := points[1]; points[0].HostCPUKnown || points[0].ChildCPUKnown || p.HostCPU != 1.75 || p.HostCores != 2 || p.ChildCPU != 1.5 {
		t.Errorf("points = %+v", points)
	}
}
