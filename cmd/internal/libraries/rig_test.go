package libraries

import (
	"log/slog"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/prom"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A rig is an agent that watches one source named "it", with a viewer that records it.
type rig struct {
	*testing.T
	source    source.Source
	agent     *agent.Agent
	monitor   *viewer.Monitor
	recorder  *viewer.Recorder
	recording string
}

func watch(t *testing.T, s source.Source) *rig {
	t.Helper()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} { // where saved connections are
		t.Setenv(name, t.TempDir())
	}
	a, err := agent.Start(agent.Config{Interval: 20 * time.Millisecond, NoDiscovery: true, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, a.Close()) })
	must(t, a.Watch(s))

	r := &rig{T: t, source: s, agent: a, monitor: viewer.New(viewer.Options{Timeout: 5 * time.Minute}), recording: filepath.Join(t.TempDir(), "it.lifeguard")}
	t.Cleanup(r.monitor.Close)
	_, err = r.monitor.Connect(client.Target{Addr: a.Addr(), Token: a.Token()})
	must(t, err)
	must(t, r.monitor.Wait(t.Context()))
	r.recorder, err = r.monitor.Record(r.recording)
	must(t, err)
	t.Cleanup(func() { _ = r.recorder.Close() })
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) eventually(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s; the source has %+v", what, r.agent.Samples())
		}
	}
}

// charts waits until the latest point of the charts is as wanted.
func (r *rig) charts(what string, wanted func(p *viewer.Point) bool) {
	r.Helper()
	r.eventually(what, func() bool {
		points := r.monitor.Series("it", viewer.Range{})
		return len(points) > 0 && wanted(&points[len(points)-1])
	})
}

// ctl runs lifeguardctl, and wants an exit status and some words. Any run of spaces counts as one.
func (r *rig) ctl(line string, status int, words ...string) {
	r.Helper()
	var out strings.Builder
	root := ctl.Command()
	root.SetIn(strings.NewReader(""))
	root.SetOut(&out)
	root.SetErr(&out)
	got := cli.Run(r.Context(), root, append(strings.Fields(line), "--addr", r.agent.Addr(), "--token", r.agent.Token())...)
	text := strings.Join(strings.Fields(out.String()), " ")
	if got != status || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(text, w) }) {
		r.Fatalf("%s: want status %d and %q, got %d and:\n%s", line, status, words, got, &out)
	}
}

// absent stands for a metric that has no series.
const absent = -1

// metrics checks sums over the series of each name.
func (r *rig) metrics(want map[string]float64) {
	r.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(prom.ForAgent(r.agent))
	families, err := registry.Gather()
	must(r.T, err)
	got := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			got[strings.TrimPrefix(family.GetName(), "lifeguard_pool_")] += m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
	}
	for name, value := range want {
		if sum, present := got[name]; present != (value != absent) || present && sum != value {
			r.Errorf("%s is %v (present: %v), want %v", name, sum, present, value)
		}
	}
}

// waitersShow checks that some goroutine is in one of the source's wait frames.
func (r *rig) waitersShow() {
	r.Helper()
	r.eventually("a waiter's stack", func() bool {
		var stacks strings.Builder
		must(r.T, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		return slices.ContainsFunc(r.source.(source.Awaited).WaitFrames(), func(f string) bool { return strings.Contains(stacks.String(), "\t"+f+"+0x") })
	})
}

// recorded waits until the viewer has had further frames, so that the recording holds the present state.
func (r *rig) recorded() {
	r.Helper()
	since := r.monitor.Now()
	r.eventually("further frames", func() bool { return r.monitor.Now().Sub(since) > time.Second })
}

// replays ends the recording, and wants a point in it, and the same gaps as the source has.
func (r *rig) replays(wanted func(p *viewer.Point) bool) {
	r.Helper()
	must(r.T, r.recorder.Close())
	replay, err := viewer.OpenReplay(r.recording)
	must(r.T, err)
	defer replay.Close()
	points, err := replay.WholeSeries(r.Context(), "it", viewer.Range{})
	must(r.T, err)
	if !slices.ContainsFunc(points, func(p viewer.Point) bool { return wanted(&p) }) {
		r.Errorf("none of the recording's %d points is as wanted", len(points))
	}
	_, end := replay.Span()
	must(r.T, replay.Seek(end))
	if got, live := replay.Pools()[0], r.agent.Samples()[0]; got.Kind != live.Kind || got.CountsTasks() != live.CountsTasks() || got.Waits.Count > live.Waits.Count {
		r.Errorf("the recording ends with %+v, and the source has %+v", got.Pool, live)
	}
}

// resizes takes a pool of 2, for which 3 more wait, through a trial, an undo and a lasting change.
func (r *rig) resizes(size func() int) {
	r.Helper()
	crowded := func(p *viewer.Point) bool { return p.Max == 2 && p.Workers == 2 && p.Active == 2 && p.Queued == 3 }
	r.charts("three to wait", crowded)
	r.metrics(map[string]float64{"max_workers": 2, "active_tasks": 2, "queued_tasks": 3, "core_workers": absent, "busy_seconds_total": absent, "run_seconds": absent})
	r.ctl("resize it --core 1", cli.ExitFailed, "core")
	r.ctl("renew it", cli.ExitFailed)

	r.recorded()
	r.ctl("resize it --max 4 --for 1h", cli.ExitOK, "max 2 → 4", "on trial")
	r.charts("two of them to be let in", func(p *viewer.Point) bool { return p.Max == 4 && p.Active == 4 && p.Queued == 1 })
	r.ctl("undo it", cli.ExitOK, "max 4 → 2")
	if size() != 2 {
		r.Fatalf("the undo left a size of %d", size())
	}
	r.ctl("resize it --max 3 --for 100ms", cli.ExitOK)
	r.eventually("the trial to end", func() bool { return size() == 2 })
	if r.ctl("resize it --max 9", cli.ExitOK); size() != 9 {
		r.Fatalf("the size is %d", size())
	}
	r.replays(func(p *viewer.Point) bool { return p.Queued == 3 && !p.Reports(viewer.FigureCore) })
}
