package prom_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/prom"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func newPool(t testing.TB, name string, c pool.Config) *pool.Pool {
	t.Helper()
	c.OnError = func(error) {}
	p, err := pool.New(name, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.ShutdownNow(); <-p.Done() })
	return p
}

func registry(c prometheus.Collector) *prometheus.Registry {
	r := prometheus.NewPedanticRegistry()
	r.MustRegister(c)
	return r
}

// A page is a scrape, after a round trip through the text format.
type page map[string]*dto.MetricFamily

func scrape(t *testing.T, r *prometheus.Registry) page {
	t.Helper()
	families, err := r.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	for _, f := range families {
		if _, err := expfmt.MetricFamilyToText(&text, f); err != nil {
			t.Fatal(err)
		}
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	p, err := parser.TextToMetricFamilies(&text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// find returns the series whose labels include the pairs, or nil.
func (p page) find(name string, pairs ...string) *dto.Metric {
next:
	for _, m := range p["lifeguard_pool_"+name].GetMetric() {
		labels := map[string]string{}
		for _, l := range m.GetLabel() {
			labels[l.GetName()] = l.GetValue()
		}
		for i := 0; i < len(pairs); i += 2 {
			if labels[pairs[i]] != pairs[i+1] {
				continue next
			}
		}
		return m
	}
	return nil
}

func (p page) want(t *testing.T, want float64, name string, pairs ...string) {
	t.Helper()
	m := p.find(name, pairs...)
	if got := m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount()); m == nil || got != want {
		t.Errorf("%s%q = %v (found: %v), want %v", name, pairs, got, m != nil, want)
	}
}

func nothing(context.Context) error { return nil }

func sleeper(d time.Duration) pool.Task {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func execute(t testing.TB, p *pool.Pool, task pool.Task, opts ...pool.Option) {
	t.Helper()
	if err := p.Execute(t.Context(), task, opts...); err != nil {
		t.Fatal(err)
	}
}

func TestExportsThePoolsFigures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "orders", pool.Fixed(1, 5))
		c := prom.NewCollector(p, newPool(t, "endless", pool.Fixed(1, pool.Unbounded)))
		r := registry(c)
		soon, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		execute(t, p, sleeper(700*time.Millisecond), pool.Named("slow"))
		execute(t, p, func(context.Context) error { return errors.New("no") })
		execute(t, p, func(context.Context) error { panic("no") })
		for range 2 {
			if err := p.Execute(soon, sleeper(time.Hour), pool.TiedToContext()); err != nil {
				t.Fatal(err)
			}
		}
		execute(t, p, sleeper(time.Hour))
		if err := p.Execute(t.Context(), nothing); !errors.Is(err, pool.ErrRejected) {
			t.Fatal(err)
		}
		time.Sleep(500 * time.Millisecond)

		got := scrape(t, r)
		for name, want := range map[string]float64{
			"workers": 1, "active_tasks": 1, "queued_tasks": 5, "queue_capacity_tasks": 5, "accepted_tasks_total": 6,
			"oldest_queued_seconds": 0.5, "longest_running_seconds": 0.5, "queue_wait_seconds": 0,
		} {
			got.want(t, want, name, "pool", "orders")
		}
		got.want(t, math.Inf(1), "queue_capacity_tasks", "pool", "endless")
		got.want(t, 1, "state", "pool", "orders", "state", "running")

		time.Sleep(3 * time.Second)
		got = scrape(t, r)
		for _, outcome := range []string{"succeeded", "failed", "panicked", "interrupted", "rejected", "expired"} {
			got.want(t, 1, "tasks_total", "pool", "orders", "outcome", outcome)
		}
		got.want(t, 0, "tasks_total", "pool", "orders", "outcome", "discarded")
		got.want(t, 2, "run_seconds", "pool", "orders", "outcome", "failed")
		got.want(t, 5, "queue_wait_seconds", "pool", "orders")
		got.want(t, 0.7, "named_run_seconds_total", "task", "slow")
		got.want(t, 1, "named_tasks_total", "task", "(unnamed)", "outcome", "panicked")
		for _, b := range got.find("run_seconds", "pool", "orders", "outcome", "succeeded").GetHistogram().GetBucket() {
			if (b.GetCumulativeCount() == 1) != (b.GetUpperBound() >= 0.7) {
				t.Errorf("a run of 0.7 s gives the bucket %v", b)
			}
		}

		for name, f := range got {
			if len(f.GetMetric()) == 0 || !strings.Contains(f.GetMetric()[0].String(), `"pool"`) {
				t.Errorf("%s has no pool label", name)
			}
		}
		if problems, err := testutil.CollectAndLint(c); err != nil || len(problems) > 0 {
			t.Errorf("lint: %v, %v", problems, err)
		}
	})
}

func TestCountsAreExactWhileTimingIsSampled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Fixed(8, 1000)
		c.Rejection = pool.Block
		p := newPool(t, "fast", c)
		r := registry(prom.NewCollector(p))
		last := map[string]uint64{}
		sampled := false
		for range 20 {
			for i := range 3000 {
				if i%10 == 0 {
					execute(t, p, sleeper(30*time.Microsecond<<(i%7)))
				} else {
					execute(t, p, nothing)
				}
			}
			got := scrape(t, r) // while tasks still run
			succeeded := got.find("tasks_total", "outcome", "succeeded").GetCounter().GetValue()
			for _, name := range []string{"queue_wait_seconds", "run_seconds"} {
				pairs := map[string][]string{"run_seconds": {"outcome", "succeeded"}}[name]
				got.want(t, succeeded, name, pairs...)
				for _, b := range got.find(name, pairs...).GetHistogram().GetBucket() {
					key := fmt.Sprint(name, b.GetUpperBound())
					if b.GetCumulativeCount() < last[key] {
						t.Errorf("%s fell from %d to %d", key, last[key], b.GetCumulativeCount())
					}
					last[key] = b.GetCumulativeCount()
				}
			}
			s := p.Stats()
			sampled = sampled || s.Run.Succeeded.Count != s.Succeeded
		}
		if !sampled {
			t.Error("the pool timed every task, so nothing was tested")
		}
		// Nine in ten take no time, and two in seven of the rest under 100 µs.
		if share := float64(last["run_seconds0.0001"]) / 60_000; math.Abs(share-0.929) > 0.02 {
			t.Errorf("%.3f of the runs are in the first bucket, want 0.929", share)
		}
	})
}

func TestAnyNameIsSafe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const odd = "a\"} 1\n# TYPE x\\ {{ü}}"
		p, twin := newPool(t, odd, pool.Fixed(1, 100)), newPool(t, "bad\xfe", pool.Fixed(2, 0))
		for _, name := range []string{odd, "\xff", "\xfe", "", "(unnamed)", "(other)"} {
			execute(t, p, nothing, pool.Named(name))
		}
		for i := range pool.MaxTaskNames {
			execute(t, p, nothing, pool.Named(fmt.Sprint(i)))
		}
		synctest.Wait()

		got := scrape(t, registry(prom.NewCollector(p, p, newPool(t, "bad\xff", pool.Fixed(1, 0)), twin)))
		got.want(t, 1, "named_tasks_total", "pool", odd, "task", odd)
		got.want(t, 1, "named_tasks_total", "task", "\uFFFD #ff000000")
		got.want(t, 2, "named_tasks_total", "task", "(unnamed)")
		got.want(t, 6, "named_tasks_total", "task", "(other)")
		got.want(t, 1, "max_workers", "pool", "bad\uFFFD")
		got.want(t, 2, "max_workers", "pool", "bad\uFFFD (2)")
		if n := len(got["lifeguard_pool_workers"].GetMetric()); n != 3 {
			t.Errorf("%d pools are exported, want 3", n)
		}
	})
}

func TestRunningTasksCountAsTimePasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "stuck", pool.Fixed(2, 5))
		for range 2 {
			execute(t, p, sleeper(time.Hour), pool.Named("hang"))
		}
		time.Sleep(time.Minute)
		got := scrape(t, registry(prom.NewCollector(p)))
		got.want(t, 120, "busy_seconds_total")
		got.want(t, 120, "named_run_seconds_total", "task", "hang")
		got.want(t, 2, "named_running_tasks", "task", "hang")
	})
}

type samples []protocol.Pool

func (s *samples) Samples() []protocol.Pool { return *s }

func TestEverySettingOutcomeAndVerdictIsExportedAndDocumented(t *testing.T) {
	p := protocol.Pool{Name: "p", Revision: protocol.Revision, Diagnosis: protocol.Diagnosis{Verdict: protocol.Stuck}}
	p.Settings.Rejection, p.Expired, p.Withdrawn = protocol.Block, 5, 2
	p.Settings.NameLimits, p.Keys = protocol.LimitsByName(map[string]int{"mail": 2}), []protocol.Key{{Key: "secret", Running: 1}}
	p.Tasks = []protocol.Task{{Name: "mail", Outcomes: p.Outcomes, LastError: "secret"}}
	got := scrape(t, registry(prom.ForAgent(&samples{p})))
	got.want(t, 1, "rejection", "rejection", "block")
	got.want(t, 0, "rejection", "rejection", "abort")
	got.want(t, 2, "named_limit_workers", "task", "mail")
	got.want(t, 3, "tasks_total", "outcome", "expired")
	got.want(t, 1, "verdict", "verdict", "stuck")

	manual, err := os.ReadFile("../../docs/prometheus.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range protocol.AllSettings() {
		if got.find(s.Metric) == nil {
			t.Errorf("the setting %s is missing", s.Key)
		}
		delete(got, "lifeguard_pool_"+s.Metric) // the manual gives the rule for these
	}
	for _, o := range protocol.AllOutcomes() {
		if got.find("tasks_total", "outcome", o.Name) == nil {
			t.Errorf("the outcome %s is missing", o.Name)
		}
	}
	for _, v := range protocol.Verdicts() {
		if got.find("verdict", "verdict", string(v.Verdict)) == nil {
			t.Errorf("the verdict %s is missing", v.Verdict)
		}
	}
	for name, family := range got {
		if !bytes.Contains(manual, []byte("`"+strings.TrimPrefix(name, "lifeguard_pool_")+"`")) || strings.Contains(family.String(), "secret") {
			t.Errorf("%s is not documented, or has an error's text or a key", name)
		}
	}
}

func TestWhatIsOldOrUnknownIsNotExported(t *testing.T) {
	db := protocol.Pool{Name: "db", Kind: "sql", Revision: protocol.Revision, Gauges: protocol.Gauges{Active: 3}}
	db.Lacks = protocol.Lacks{Figures: []protocol.Figure{protocol.FigureQueued, protocol.FigureRun}, Settings: []protocol.SettingKey{protocol.SettingCore}}
	all := &samples{db}
	r := registry(prom.ForAgent(all))
	got := scrape(t, r)
	got.want(t, 3, "active_tasks")
	got.want(t, 1, "up")
	for _, name := range []string{"queued_tasks", "run_seconds", "core_workers", "skipped_ticks_total", "verdict"} {
		if got.find(name) != nil {
			t.Errorf("%s is exported", name)
		}
	}

	(*all)[0].Age = time.Minute
	if got = scrape(t, r); len(got) != 1 {
		t.Errorf("of an old sample, %d metrics are exported", len(got))
	}
	got.want(t, 0, "up")
}

func TestFollowsAnAgent(t *testing.T) {
	first := newPool(t, "first", pool.Fixed(1, 1))
	a, err := agent.New(agent.Config{}, first)
	if err != nil {
		t.Fatal(err)
	}
	r := registry(prom.ForAgent(a))
	if err := first.Do(t.Context(), nothing); err != nil {
		t.Fatal(err)
	}
	got := scrape(t, r)
	got.want(t, 1, "verdict", "verdict", "healthy")
	got.want(t, 1, "run_seconds", "outcome", "succeeded")

	a.Remove("first")
	if err := errors.Join(a.Register(newPool(t, "second", pool.Fixed(3, 1))), a.Close()); err != nil {
		t.Fatal(err)
	}
	got = scrape(t, r)
	got.want(t, 3, "max_workers", "pool", "second")
	if got.find("workers", "pool", "first") != nil || got.find("verdict") != nil {
		t.Error("a removed pool, or a closed agent's verdict, is exported")
	}
}

func TestScrapesAtOnce(t *testing.T) {
	p := newPool(t, "busy", pool.Fixed(2, pool.Unbounded))
	r := registry(prom.NewCollector(p))
	var scrapers sync.WaitGroup
	for range 4 {
		scrapers.Go(func() {
			for range 10 {
				if _, err := r.Gather(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 20_000 {
		execute(t, p, nothing)
	}
	scrapers.Wait()
	if err := p.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	scrape(t, r).want(t, 20_000, "run_seconds", "outcome", "succeeded")
}

func BenchmarkGather(b *testing.B) {
	for _, n := range []int{20, 500} {
		b.Run(fmt.Sprint(n, " pools"), func(b *testing.B) {
			var pools []pool.Service
			for i := range n {
				p := newPool(b, fmt.Sprint(i), pool.Fixed(1, 10))
				execute(b, p, nothing, pool.Named("task"))
				pools = append(pools, p)
			}
			r := prometheus.NewRegistry()
			r.MustRegister(prom.NewCollector(pools...))
			for b.Loop() {
				if _, err := r.Gather(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestOnlyAnAdaptivePoolHasALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "api", pool.Adaptive(100, 5))
		if err := p.ResizePool(0, 1); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		got := scrape(t, registry(prom.NewCollector(p)))
		got.want(t, 1, "adaptive_limit_workers")
		got.want(t, 1, "adaptive_move", "reason", "capped")
		got.want(t, 0, "adaptive_move", "reason", "room")
		got.want(t, 60, "adaptive_move_age_seconds")

		fixed := prom.NewCollector(newPool(t, "fixed", pool.Fixed(2, 5)))
		if n := testutil.CollectAndCount(fixed, "lifeguard_pool_adaptive_limit_workers", "lifeguard_pool_adaptive_move"); n != 0 {
			t.Errorf("a fixed pool has %d series of a limit", n)
		}
	})
}
