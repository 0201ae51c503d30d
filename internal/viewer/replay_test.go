package viewer

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// shown is what the pages show of the pool "orders" and the last minute.
type shown struct {
	Gauges   protocol.Gauges
	Counters protocol.Counters
	Settings protocol.Settings
	Summary  string
	Current  Figures
	Series   []Point
	Process  []ProcessPoint
	Spark    string
	Costs    []Cost
	Events   []string
}

func show(t testing.TB, m *Monitor) shown {
	t.Helper()
	p, minute := poolOf(t, m), Range{From: m.Now().Add(-time.Minute), Points: 200}
	s := shown{
		p.Gauges, p.Counters, p.Settings, p.Diagnosis.Summary, p.Current,
		m.Series("orders", minute), m.ProcessSeries(m.Instances()[0].ID, minute), fmt.Sprint(m.Sparkline("orders", 30)), m.Costs("orders"), nil,
	}
	for _, e := range m.Events("orders") {
		s.Events = append(s.Events, e.String())
	}
	return s
}

func sameView(t *testing.T, when string, got, want shown) {
	t.Helper()
	g, w := reflect.ValueOf(got), reflect.ValueOf(want)
	for i := range g.NumField() {
		if !reflect.DeepEqual(g.Field(i).Interface(), w.Field(i).Interface()) {
			t.Errorf("%s: %s is %.600s, want %.600s", when, g.Type().Field(i).Name, fmt.Sprint(g.Field(i)), fmt.Sprint(w.Field(i)))
		}
	}
}

func startRecording(t *testing.T, m *Monitor) (*Recorder, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "incident"+record.Extension)
	return must(m.Record(path)), path
}

func openReplay(t testing.TB, path string) *Replay {
	p := must(OpenReplay(path))
	t.Cleanup(p.Close)
	return p
}

func TestLiveAndReplayedViewsShowTheSameFigures(t *testing.T) {
	t.Parallel()
	for _, fleet := range []int{1, 2} {
		m, load := newMonitor(t), agenttest.Busy(7, 200)
		var agents []*agenttest.Agent
		var ids []ID
		for range fleet {
			a := agenttest.Start(t, orders())
			a.Backfill(200, load)
			agents, ids = append(agents, a), append(ids, follow(t, m, a.Target())...)
		}
		r, path := startRecording(t, m)
		if err := r.Wait(t.Context()); err != nil {
			t.Fatal(err)
		}
		var times []time.Time
		var views []shown
		for round := range 3 {
			for i, a := range agents {
				must(m.Do(t.Context(), ids[i], setMax(8+round)))
				for range 77 {
					a.Step(load)
				}
				caughtUp(t, m, ids[i], a)
			}
			times, views = append(times, m.Now()), append(views, show(t, m))
			for i, a := range agents {
				// No agent that lags may slip a frame in before the moment on show.
				in, _ := m.Instance(ids[i])
				ahead := a.Frame().Time.Sub(in.Frame.Time)
				a.Step(func(f *protocol.Frame) { f.Time = times[round].Add(ahead + agenttest.Interval) })
				for range 40 {
					a.Step(load)
				}
			}
		}
		agenttest.Eventually(t, "all is recorded", func() bool { return r.Progress().Frames == fleet*int(agents[0].Frame().Seq) })
		if err := r.Close(); err != nil {
			t.Fatal(err)
		}

		p := openReplay(t, path)
		for _, i := range []int{2, 0, 1, 2} {
			if err := p.Seek(times[i]); err != nil || p.Notice() != "" {
				t.Fatal(err, p.Notice())
			}
			sameView(t, "after a seek", show(t, p.Monitor), views[i])
		}
		p.Scrub(times[1])
		p.Scrub(times[0])
		agenttest.Eventually(t, "the scrubbed view is whole", func() bool { return reflect.DeepEqual(show(t, p.Monitor), views[0]) })
		if _, err := p.Do(t.Context(), p.Instances()[0].ID, setMax(9)); !errors.Is(err, ErrReplay) || p.Instances()[0].Controllable() {
			t.Errorf("a command to a replay: %v", err)
		}
		if _, err := m.Record(path); !errors.Is(err, fs.ErrExist) {
			t.Errorf("recording over it: %v", err)
		}
	}
}

func TestRecordingKeepsWhatADeadAgentCannotSend(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	a.Backfill(40, steady)
	id := follow(t, m, a.Target())[0]
	for range 1402 { // more than one reel
		a.Step(steady)
	}
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Summary: "last words"}})
	a.Step(steady)
	caughtUp(t, m, id, a)
	a.Stop()
	awaitStale(t, m, id)
	last := poolOf(t, m)

	r, path := startRecording(t, m)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	p := openReplay(t, path)
	points, events := p.Series("orders", Range{}), p.Events("")
	if gaps(t, points, 100) != 0 || len(points) < 350 || poolOf(t, p.Monitor).Counters != last.Counters || len(events) != 1 {
		t.Errorf("%d points, events %v, counters %+v", len(points), events, poolOf(t, p.Monitor).Counters)
	}
}

func TestRecordingGoesOnThroughRestartsAndSaysWhenItIsCut(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	a.Backfill(20, steady)
	follow(t, m, a.Target())
	r, path := startRecording(t, m)
	recorded := func(n int) {
		agenttest.Eventually(t, "the frames are recorded", func() bool { return r.Progress().Frames == n })
	}
	recorded(21)
	died := m.Now()
	a.Stop()
	for range 14 {
		a.Step(steady)
	}
	a.Restart()
	recorded(22)
	for range 20 {
		a.Step(steady)
	}
	recorded(42)

	// The file is as a crash would leave it.
	p := openReplay(t, path)
	if points := p.Series("orders", Range{}); gaps(t, points, 100) != 1 || !strings.Contains(p.Notice(), "cut off") {
		t.Errorf("gaps at %d; notice %q", slices.IndexFunc(points, func(p Point) bool { return p.Gap }), p.Notice())
	}
	from, to := p.Span()
	for _, tt := range []struct {
		seek, position time.Time
		stale          bool
	}{{from.Add(-time.Hour), from, false}, {died.Add(2500 * time.Millisecond), died.Add(2500 * time.Millisecond), true}, {to.Add(time.Hour), to, false}} {
		if err := p.Seek(tt.seek); err != nil || !p.Now().Equal(tt.position) || poolOf(t, p.Monitor).Stale != tt.stale {
			t.Errorf("at %v: %v, position %v, stale %v", tt.seek, err, p.Now(), !tt.stale)
		}
	}
}

func TestWholeSeriesHasEverySampleOfALongRecording(t *testing.T) {
	t.Parallel()
	const frames = 4000 // more than a replay shows at once
	path := filepath.Join(t.TempDir(), "long")
	w := must(record.Create(path))
	for _, name := range []string{"a", "b"} {
		s, f := w.Stream(), &protocol.Frame{Run: name, Time: start, Pools: []protocol.Pool{orders()}}
		_ = s.Write(protocol.Message{Hello: &protocol.Hello{Name: name, Run: name, Interval: agenttest.Interval}})
		for i := range frames {
			if f = agenttest.Next(f); i == frames/2 {
				f.Time = f.Time.Add(50 * time.Minute)
			}
			f.Pools[0].Succeeded += 25
			_ = s.Write(protocol.Message{Frame: f})
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	p := must(OpenReplayWith(path, 0))
	defer p.Close()
	one := must(p.WholeSeries(t.Context(), "orders", Range{}, p.Instances()[1].ID))
	both := must(p.WholeSeries(t.Context(), "orders", Range{}))
	if gaps(t, one, 100) != 1 || len(one) != frames-2 || gaps(t, both, 200) != 1 || len(both) != frames/2 {
		t.Errorf("%d points of one instance and %d of both, from %d frames", len(one), len(both), frames)
	}
	part := must(p.WholeSeries(t.Context(), "orders", Range{From: at(100), To: at(200)}, p.Instances()[0].ID))
	if _, end := p.Span(); len(part) != 401 || !part[0].Time.Equal(at(100)) || !p.Now().Equal(end) {
		t.Errorf("%d points of 100 s; position %v", len(part), p.Now())
	}
}

func TestVersion1RecordingReplays(t *testing.T) {
	p := openReplay(t, "../../protocol/record/testdata/version1"+record.Extension)
	allDrawable(t, p.Monitor)
	if pools := p.Pools(); len(pools) != 2 || pools[1].Diagnosis.Verdict != protocol.Undersized || !pools[1].Stale || len(p.Events("orders")) != 1 {
		t.Errorf("pools = %+v", pools)
	}
}
