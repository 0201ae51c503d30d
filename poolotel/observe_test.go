package poolotel_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolotel"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func observe(t testing.TB, pools ...pool.Service) *sdkmetric.ManualReader {
	t.Helper()
	reader := sdkmetric.NewManualReader()
	_, err := poolotel.Observe(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), pools...)
	must(t, err)
	return reader
}

func metricsOf(t testing.TB, reader sdkmetric.Reader) (metrics []metricdata.Metrics) {
	t.Helper()
	var data metricdata.ResourceMetrics
	must(t, reader.Collect(t.Context(), &data))
	for _, scope := range data.ScopeMetrics {
		metrics = append(metrics, scope.Metrics...)
	}
	return metrics
}

// points are keyed by the metric's short name and its attributes' values, in the order of their keys.
type points map[string]float64

func collect(t *testing.T, reader sdkmetric.Reader) points {
	t.Helper()
	got := points{}
	for _, m := range metricsOf(t, reader) {
		gauge, _ := m.Data.(metricdata.Gauge[float64])
		sum, _ := m.Data.(metricdata.Sum[float64])
		for _, point := range append(gauge.DataPoints, sum.DataPoints...) {
			key := strings.TrimPrefix(m.Name, "lifeguard.pool.")
			for _, a := range point.Attributes.ToSlice() {
				key += " " + a.Value.AsString()
			}
			got[key] = point.Value
		}
	}
	return got
}

func (got points) want(t *testing.T, want points) {
	t.Helper()
	for key, value := range want {
		if v, ok := got[key]; !ok || v != value {
			t.Errorf("%s is %v (present: %v), want %v", key, v, ok, value)
		}
	}
}

func (got points) sum(prefix string) (sum float64) {
	for key, value := range got {
		if strings.HasPrefix(key, prefix) {
			sum += value
		}
	}
	return sum
}

func hangs(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }

func TestRunningTasksCountAsTimePasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "orders", pool.Fixed(2, 5))
		reader := observe(t, p)
		for range 3 {
			must(t, p.Execute(t.Context(), hangs, pool.Named("export")))
		}
		for _, elapsed := range []float64{10, 20} {
			time.Sleep(10 * time.Second)
			collect(t, reader).want(t, points{
				"busy orders": 2 * elapsed, "named_run orders export": 2 * elapsed, "longest_running orders": elapsed, "oldest_queued orders": elapsed,
				"workers orders": 2, "active_tasks orders": 2, "named_running_tasks orders export": 2, "queued_tasks orders": 1, "accepted_tasks orders": 3,
			})
		}
		p.CancelTasks("export", 0)
		synctest.Wait()
		collect(t, reader).want(t, points{"busy orders": 40, "named_wait orders export": 20, "named_waits orders export": 3})
	})
}

func TestTaskThatLentItsSeatIsNotActive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "orders", pool.Config{MaxWorkers: 1, Rejection: pool.Block})
		must(t, p.Execute(t.Context(), func(ctx context.Context) error { return p.Do(ctx, hangs) }))
		synctest.Wait()
		go func() { _ = p.Execute(t.Context(), nothing) }() // it is blocked until the test ends
		synctest.Wait()
		collect(t, observe(t, p)).want(t, points{"active_tasks orders": 1, "waiting_tasks orders": 1, "blocked_submitters orders": 1})
	})
}

func TestSchedulerAndRenewalFigures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := pool.NewScheduler("jobs", pool.Scheduled(1, 5))
		must(t, err)
		defer s.ShutdownNow()
		_, err = s.Schedule(t.Context(), time.Hour, nothing)
		must(t, err)
		job, err := s.ScheduleAtFixedRate(t.Context(), 0, time.Second, func(ctx context.Context) error { <-ctx.Done(); return nil })
		must(t, err)
		time.Sleep(3500 * time.Millisecond)
		renewed, err := s.ContextStopping()
		must(t, err)
		reader := observe(t, s)
		collect(t, reader).want(t, points{"scheduled_tasks jobs": 1, "skipped_ticks jobs": 3, "renewal_pending_workers jobs": 1, "renewed_workers jobs": 0})
		job.Cancel()
		<-renewed
		collect(t, reader).want(t, points{"renewal_pending_workers jobs": 0, "renewed_workers jobs": 1})
	})
}

func TestOutcomesCountEachTaskOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "orders", pool.Fixed(1, 3))
		for _, task := range []pool.Task{nothing, returns(errors.New("no")), func(context.Context) error { panic("no") }, hangs, nothing} {
			must(t, p.Execute(t.Context(), task, pool.Named("price")))
			synctest.Wait()
		}
		p.ShutdownNow()
		<-p.Done()
		got := collect(t, observe(t, p))
		counts := map[string]float64{"succeeded": 1, "failed": 1, "panicked": 1, "called_off": 1, "abandoned": 1}
		for _, o := range protocol.AllOutcomes() {
			got.want(t, points{"tasks orders " + o.Name: counts[o.Name]})
			if n, ok := got["named_tasks orders price "+o.Name]; n != counts[o.Name] || ok != (n > 0) {
				t.Errorf("the name has %v %s tasks (present: %v), want %v", n, o.Name, ok, counts[o.Name])
			}
		}
		got.want(t, points{"state orders running": 0, "state orders terminated": 1})
	})
}

func TestEverySettingIsExportedAsItChanges(t *testing.T) {
	p := newPool(t, "orders", pool.Fixed(2, 5))
	must(t, p.LimitName("export", 1))
	reader := observe(t, p)
	got := collect(t, reader)
	got.want(t, points{"named_limit_workers orders export": 1, "max_workers orders": 2, "queue_capacity_tasks orders": 5, "keep_alive orders": 60, "rejection orders abort": 1, "paused orders": 0})
	for _, s := range protocol.AllSettings() {
		key := strings.TrimSuffix(s.Metric, "_seconds") + " orders"
		if s.Kind == protocol.ChoiceSetting {
			key += " " + s.Choices[0]
		}
		if s.Kind == protocol.NameLimitsSetting {
			key += " export"
		}
		if _, ok := got[key]; !ok {
			t.Errorf("the setting %s has no point %q", s.Key, key)
		}
	}

	_, err := p.Update(func(s *pool.Settings) error {
		s.MaxWorkers, s.Rejection, s.MaxQueueWait, s.QueueCapacity = 8, pool.Block, time.Second/2, pool.Unbounded
		return nil
	})
	must(t, err)
	p.Pause()
	got = collect(t, reader)
	got.want(t, points{"max_workers orders": 8, "max_queue_wait orders": 0.5, "rejection orders abort": 0, "rejection orders block": 1, "paused orders": 1})
	if capacity, ok := got["queue_capacity_tasks orders"]; ok {
		t.Errorf("an unbounded queue has the capacity %v, want none", capacity)
	}
}

func TestKeysAndErrorTextsStayOutOfMetrics(t *testing.T) {
	p := newPool(t, "orders", pool.Fixed(1, 5))
	if p.Do(t.Context(), returns(errors.New("private card")), pool.Named("pay"), pool.Key("private tenant")) == nil {
		t.Fatal("the task did not fail")
	}
	must(t, p.Execute(t.Context(), hangs, pool.InOrder("private order")))
	all, err := json.Marshal(metricsOf(t, observe(t, p)))
	must(t, err)
	if text := string(all); strings.Contains(text, "private") || !strings.Contains(text, `"pay"`) {
		t.Errorf("want the task's name and nothing private in %s", text)
	}
}

func TestAnyNameIsSafeAndTheirNumberBounded(t *testing.T) {
	p := newPool(t, "a\xff", pool.Fixed(1, 5))
	for _, name := range []string{"", "b\xfe", "b\xff", "other"} {
		must(t, p.Do(t.Context(), nothing, pool.Named(name)))
	}
	for i := range pool.MaxTaskNames {
		must(t, p.Do(t.Context(), nothing, pool.Named(fmt.Sprint(i))))
	}
	collect(t, observe(t, p)).want(t, points{
		"named_tasks a\uFFFD (unnamed) succeeded": 1, "named_tasks a\uFFFD b\uFFFD succeeded": 2,
		"named_tasks a\uFFFD other succeeded": 1, "named_tasks a\uFFFD (other) succeeded": 3,
	})
}

func TestFiguresOfOneCollectionAgree(t *testing.T) {
	p := newPool(t, "orders", pool.Config{MaxWorkers: 4, QueueCapacity: 8, Rejection: pool.Block})
	reader := observe(t, p)
	var submitter sync.WaitGroup
	defer submitter.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	submitter.Go(func() {
		for p.Execute(ctx, nothing) == nil {
			continue
		}
	})
	for range 50 {
		got := collect(t, reader)
		if sum := got["active_tasks orders"] + got["queued_tasks orders"] + got.sum("tasks "); sum != got["accepted_tasks orders"] || got.sum("named_tasks ") != got.sum("tasks ") {
			t.Fatalf("the figures do not add up: %v", got)
		}
	}
}

func TestPoolsComeAndGo(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	otel.SetMeterProvider(provider)
	mail := newPool(t, "mail", pool.Fixed(1, 1))
	must(t, mail.Do(t.Context(), nothing))
	first, err := poolotel.Observe(provider, mail, mail)
	must(t, err)
	_, err = poolotel.Observe(nil, newPool(t, "orders", pool.Fixed(2, 1)))
	must(t, err)
	collect(t, reader).want(t, points{"max_workers mail": 1, "accepted_tasks mail": 1, "max_workers orders": 2})

	must(t, first.Unregister())
	got := collect(t, reader)
	got.want(t, points{"max_workers orders": 2})
	for key := range got {
		if strings.Contains(key, "mail") {
			t.Errorf("%s is still exported", key)
		}
	}
}

func TestPoolsThatCannotBeToldApartAreRefused(t *testing.T) {
	for want, pools := range map[string][]pool.Service{
		`two pools are named "mail"`: {newPool(t, "mail", pool.Fixed(1, 1)), newPool(t, "mail", pool.Fixed(1, 1))},
		"a pool is nil":              {nil},
	} {
		if _, err := poolotel.Observe(sdkmetric.NewMeterProvider(), pools...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestManualListsEveryMetric(t *testing.T) {
	page, err := os.ReadFile("../docs/opentelemetry.md")
	must(t, err)
	p := newPool(t, "orders", pool.Fixed(1, 1))
	must(t, p.Do(t.Context(), nothing))
	settings := map[string]bool{} // the page gives their rule
	for _, s := range protocol.AllSettings() {
		settings[strings.TrimSuffix(s.Metric, "_seconds")] = true
	}
	for _, m := range metricsOf(t, observe(t, p)) {
		name, kind := strings.TrimPrefix(m.Name, "lifeguard.pool."), "gauge"
		if sum, ok := m.Data.(metricdata.Sum[float64]); ok && sum.IsMonotonic {
			kind = "counter"
		}
		if row := fmt.Sprintf("| `%s` | %s |", name, kind); !settings[name] && !strings.Contains(string(page), row) {
			t.Errorf("the manual has no row %s", row)
		}
	}
}

func BenchmarkCollect(b *testing.B) {
	p := newPool(b, "orders", pool.Fixed(4, 100))
	for i := range pool.MaxTaskNames {
		must(b, p.Do(b.Context(), nothing, pool.Named(fmt.Sprint(i))))
	}
	reader := observe(b, p)
	var data metricdata.ResourceMetrics
	b.ReportAllocs()
	for b.Loop() {
		must(b, reader.Collect(b.Context(), &data))
	}
}

func TestAnAdaptivePoolHasItsLimitAndLatestMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "orders", pool.Adaptive(100, 5))
		must(t, p.ResizePool(0, 1))
		time.Sleep(time.Minute)
		collect(t, observe(t, p)).want(t, points{
			"adaptive_limit_workers orders": 1, "adaptive_move capped orders": 1, "adaptive_move room orders": 0, "adaptive_move_age orders": 60,
		})
	})
}
