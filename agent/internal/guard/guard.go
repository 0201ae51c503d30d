package guard

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
)

// A Panic is the error of a function that did not return.
type Panic struct{ text string }

func (p *Panic) Error() string { return p.text }

var errExited = &Panic{"runtime.Goexit was called"}

// Run calls f, and returns a [*Panic] if it panics.
func Run(f func()) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &Panic{fmt.Sprintf("panic: %v\n%s", v, debug.Stack())}
		}
	}()
	f()
	return nil
}

// Go calls f on a new goroutine. The channel gets its error, or a [*Panic].
func Go(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() {
		var err error = errExited
		defer func() { done <- err }()
		if failure := Run(func() { err = f() }); failure != nil {
			err = failure
		}
	}()
	return done
}

// Wait returns what done gets, or ctx's error if that ends first.
func Wait(ctx context.Context, done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// IsNil reports whether v is nil, or a nil pointer, whose methods would panic.
func IsNil(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || value.Kind() == reflect.Pointer && value.IsNil()
}
