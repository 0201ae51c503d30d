package poolotel_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolotel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPool(t testing.TB, name string, c pool.Config) *pool.Pool {
	t.Helper()
	c.OnError = func(error) {}
	p, err := pool.New(name, c)
	must(t, err)
	t.Cleanup(func() {
		p.ShutdownNow()
		<-p.Done()
	})
	return p
}

func nothing(context.Context) error { return nil }

func returns(err error) pool.Task { return func(context.Context) error { return err } }

func sleeps(d time.Duration) pool.Task {
	return func(context.Context) error { time.Sleep(d); return nil }
}

type traced struct {
	*pool.Pool
	tracer trace.Tracer
	spans  *tracetest.InMemoryExporter
}

func newTraced(t testing.TB, c pool.Config, opts ...sdktrace.TracerProviderOption) traced {
	spans := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(append(opts, sdktrace.WithSyncer(spans))...)
	c.Middleware = []pool.Middleware{poolotel.Middleware(poolotel.Config{TracerProvider: provider, IsFailure: c.IsFailure})}
	return traced{newPool(t, "orders", c), provider.Tracer("test"), spans}
}

func (p traced) span(t *testing.T, name string) tracetest.SpanStub {
	t.Helper()
	for _, s := range p.spans.GetSpans() {
		if s.Name == name {
			return s
		}
	}
	t.Fatalf("no span named %q has ended", name)
	return tracetest.SpanStub{}
}

func asMap(list []attribute.KeyValue) map[string]any {
	m := map[string]any{}
	for _, a := range list {
		m[string(a.Key)] = a.Value.AsInterface()
	}
	return m
}

func exception(t *testing.T, s tracetest.SpanStub) map[string]any {
	t.Helper()
	if len(s.Events) != 1 || s.Events[0].Name != "exception" {
		t.Fatalf("the events are %v, want one exception", s.Events)
	}
	return asMap(s.Events[0].Attributes)
}

func TestSpanHasTheTasksPoolNameAndWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := newTraced(t, pool.Fixed(1, 1)), time.Now()
		must(t, p.Execute(t.Context(), sleeps(3*time.Second)))
		synctest.Wait()
		must(t, p.Do(t.Context(), sleeps(time.Second), pool.Named("price"), pool.Key("private"), pool.AtPriority(pool.High)))

		s := p.span(t, "price")
		want := map[string]any{"lifeguard.pool.name": "orders", "lifeguard.task.name": "price", "lifeguard.task.priority": "high", "lifeguard.task.wait": 3.0}
		if got := asMap(s.Attributes); !maps.Equal(got, want) {
			t.Errorf("the attributes are %v, want %v", got, want)
		}
		if from, to := s.StartTime.Sub(start), s.EndTime.Sub(start); from != 3*time.Second || to != 4*time.Second {
			t.Errorf("the span runs from %v to %v, want 3s to 4s", from, to)
		}
		if s := p.span(t, "(unnamed)"); s.Status.Code != codes.Unset || len(s.Events) > 0 {
			t.Errorf("a success has the status %v and the events %v", s.Status, s.Events)
		}
	})
}

func TestSpanIsAChildOfTheSubmitters(t *testing.T) {
	for name, submit := range map[string]func(context.Context, traced, pool.Task, pool.Option) error{
		"Do": func(ctx context.Context, p traced, task pool.Task, o pool.Option) error { return p.Do(ctx, task, o) },
		"Execute": func(ctx context.Context, p traced, task pool.Task, o pool.Option) error {
			return p.Execute(ctx, task, o)
		},
		"Group": func(ctx context.Context, p traced, task pool.Task, o pool.Option) error {
			g, _ := pool.NewGroup(ctx, p.Pool, o)
			g.Go(task)
			return g.Wait()
		},
		"CallerRuns": func(ctx context.Context, p traced, task pool.Task, o pool.Option) error {
			return errors.Join(p.Execute(ctx, func(ctx context.Context) error { <-ctx.Done(); return nil }), p.Execute(ctx, task, o))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newTraced(t, pool.Config{MaxWorkers: 1, Rejection: pool.CallerRuns})
				ctx, request := p.tracer.Start(t.Context(), "request")
				// The inner task finds the one seat taken, unless the span's context still lends it.
				must(t, submit(ctx, p, func(ctx context.Context) error { return p.Do(ctx, nothing, pool.Named("inner")) }, pool.Named("outer")))
				request.End()
				synctest.Wait()

				outer, inner := p.span(t, "outer"), p.span(t, "inner")
				if !outer.Parent.Equal(request.SpanContext()) || !inner.Parent.Equal(outer.SpanContext) {
					t.Error("the spans are not request > outer > inner")
				}
				if got := asMap(outer.Attributes); got["lifeguard.pool.name"] != "orders" || got["lifeguard.task.wait"] != 0.0 {
					t.Errorf("the attributes are %v", got)
				}
				if ran := p.Stats().CallerRan; (ran > 0) != (name == "CallerRuns") {
					t.Errorf("%d tasks ran in their submitter", ran)
				}
			})
		})
	}
}

var errExcused = errors.New("not found")

type textError struct{ text string }

func (e *textError) Error() string { return e.text }

func TestErrorIsRecordedAndReturned(t *testing.T) {
	for name, tt := range map[string]struct {
		err     error
		message string
		status  sdktrace.Status
	}{
		"failure":      {errors.New("no stock"), "no stock", sdktrace.Status{Code: codes.Error, Description: "no stock"}},
		"excused":      {errExcused, "not found", sdktrace.Status{}},
		"invalid text": {errors.New("a\xffb"), "a\uFFFDb", sdktrace.Status{Code: codes.Error, Description: "a\uFFFDb"}},
		"nil pointer":  {(*textError)(nil), "<nil>", sdktrace.Status{Code: codes.Error, Description: "<nil>"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTraced(t, pool.Config{MaxWorkers: 1, IsFailure: func(err error) bool { return !errors.Is(err, errExcused) }})
			if err := p.Do(t.Context(), returns(tt.err), pool.Named("a\xffb")); !errors.Is(err, tt.err) {
				t.Errorf("Do returned %v, want the task's error", err)
			}
			s := p.span(t, "a\uFFFDb")
			if got := exception(t, s)["exception.message"]; got != tt.message || s.Status != tt.status {
				t.Errorf("the span has %q and %v, want %q and %v", got, s.Status, tt.message, tt.status)
			}
		})
	}
}

func explode(value any) { panic(value) }

func TestPanicIsRecordedAndGoesOn(t *testing.T) {
	for name, tt := range map[string]struct {
		end            func()
		value          any
		message, frame string
	}{
		"panic":  {func() { explode(42) }, 42, "42", "explode"},
		"Goexit": {runtime.Goexit, pool.ErrGoexit, pool.ErrGoexit.Error(), "Goexit"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTraced(t, pool.Fixed(1, 1))
			f, err := pool.Submit(t.Context(), p.Pool, func(context.Context) (int, error) { tt.end(); return 0, nil }, pool.Named("broken"))
			must(t, err)
			_, err = f.Wait(t.Context())
			if got, ok := errors.AsType[*pool.PanicError](err); !ok || got.Value != tt.value || !strings.Contains(string(got.Stack), tt.frame) {
				t.Errorf("the task failed with %v, want its own value and stack", err)
			}
			s := p.span(t, "broken")
			if want := (sdktrace.Status{Code: codes.Error, Description: "panic: " + tt.message}); s.Status != want {
				t.Errorf("the status is %v, want %v", s.Status, want)
			}
			if got := exception(t, s); got["exception.message"] != tt.message || !strings.Contains(got["exception.stacktrace"].(string), tt.frame) {
				t.Errorf("the exception is %v, want the panic's value and stack", got)
			}
		})
	}
}

func TestUnsampledTaskRunsInItsTrace(t *testing.T) {
	p := newTraced(t, pool.Fixed(1, 1), sdktrace.WithSampler(sdktrace.NeverSample()))
	ctx, request := p.tracer.Start(t.Context(), "request")
	var got trace.TraceID
	err := p.Do(ctx, func(ctx context.Context) error {
		got = trace.SpanContextFromContext(ctx).TraceID()
		return fs.ErrClosed
	})
	if !errors.Is(err, fs.ErrClosed) || got != request.SpanContext().TraceID() || len(p.spans.GetSpans()) > 0 {
		t.Errorf("the task returned %v in the trace %v, and left %d spans", err, got, len(p.spans.GetSpans()))
	}
}

func TestGlobalTracerIsTheDefault(t *testing.T) {
	spans := tracetest.NewInMemoryExporter()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans)))
	p := newPool(t, "orders", pool.Config{MaxWorkers: 1, Middleware: []pool.Middleware{poolotel.Middleware(poolotel.Config{})}})
	must(t, p.Do(t.Context(), nothing))
	if n := len(spans.GetSpans()); n != 1 {
		t.Errorf("the global provider got %d spans, want 1", n)
	}
}

func BenchmarkMiddleware(b *testing.B) {
	traced := func(sampler sdktrace.Sampler) []pool.Middleware {
		provider := sdktrace.NewTracerProvider(sdktrace.WithSampler(sampler), sdktrace.WithSyncer(tracetest.NewNoopExporter()))
		return []pool.Middleware{poolotel.Middleware(poolotel.Config{TracerProvider: provider})}
	}
	for _, bb := range []struct {
		name       string
		middleware []pool.Middleware
	}{{"none", nil}, {"unsampled", traced(sdktrace.NeverSample())}, {"sampled", traced(sdktrace.AlwaysSample())}} {
		b.Run(bb.name, func(b *testing.B) {
			p := newPool(b, "orders", pool.Config{MaxWorkers: 4, Middleware: bb.middleware})
			b.ReportAllocs()
			for b.Loop() {
				if err := p.Do(b.Context(), nothing, pool.Named("price")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
