package poolotel

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.37.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Config says how tasks are traced. Any field may be nil.
type Config struct {
	// TracerProvider is the global one by default.
	TracerProvider trace.TracerProvider

	// IsFailure is the pool's own, if its [pool.Config] has one. An error that it
	// excuses is recorded, but leaves the span's status unset.
	IsFailure func(err error) bool
}

// Middleware returns middleware for [pool.Config] that runs each task in a span, a
// child of its submitter's. The span is named after the task, starts when the task
// does, and has the task's pool, priority and wait as attributes.
//
// An error or a panic is recorded, and then goes on unchanged.
func Middleware(c Config) pool.Middleware {
	if c.TracerProvider == nil {
		c.TracerProvider = otel.GetTracerProvider()
	}
	tracer := c.TracerProvider.Tracer(scope)
	return func(ctx context.Context, name string, next pool.Task) error {
		name = cmp.Or(validText(name), unnamed)
		ctx, span := tracer.Start(ctx, name)
		if !span.IsRecording() { // spare the pool's lock, which TaskOf takes
			defer span.End()
			return next(ctx)
		}
		if task, ok := pool.TaskOf(ctx); ok {
			span.SetAttributes(poolKey.String(validText(task.Pool)), taskKey.String(name),
				priorityKey.String(task.Priority.String()), waitKey.Float64(task.Wait.Seconds()))
		}
		return c.runIn(ctx, span, next)
	}
}

// runIn runs a task, and ends its span however the task ends.
func (c Config) runIn(ctx context.Context, span trace.Span, task pool.Task) error {
	returned := false
	defer func() {
		if returned {
			span.End()
			return
		}
		value := recover()
		if value == nil { // runtime.Goexit, which goes on by itself
			endInPanic(span, pool.ErrGoexit)
			return
		}
		endInPanic(span, value)
		panic(value)
	}()
	err := task(ctx)
	if err != nil {
		if message := recordException(span, err); c.IsFailure == nil || c.IsFailure(err) {
			span.SetStatus(codes.Error, message)
		}
	}
	returned = true
	return err
}

func endInPanic(span trace.Span, value any) {
	message := recordException(span, value, semconv.ExceptionStacktrace(validText(string(debug.Stack()))))
	span.SetStatus(codes.Error, "panic: "+message)
	span.End()
}

// recordException is the span's RecordError for any value, and for any text.
func recordException(span trace.Span, value any, more ...attribute.KeyValue) (message string) {
	message = validText(fmt.Sprint(value))
	span.AddEvent(semconv.ExceptionEventName, trace.WithAttributes(
		append(more, semconv.ExceptionType(fmt.Sprintf("%T", value)), semconv.ExceptionMessage(message))...))
	return message
}
