package guard

import "time"

// errandPatience is long enough for code that merely words something.
const errandPatience = 100 * time.Millisecond

// An Errand fetches, again and again, a value that its caller can do without.
// Code that blocks costs it one short wait and one goroutine. The zero value is
// ready for use, but not for concurrent use.
type Errand[T any] struct {
	away chan T // while a call is out; closed with no value if that panicked
}

// Fetch returns f's result, if that comes soon. While an earlier call is still
// out it does not call f, and returns that one's result if it has come since.
func (e *Errand[T]) Fetch(f func() T) (value T, ok bool) {
	if e.away != nil {
		select {
		case value, ok = <-e.away:
			e.away = nil
		default:
		}
		return value, ok
	}
	result := make(chan T, 1)
	go func() {
		defer close(result)
		_ = Run(func() { result <- f() }) // a panic costs only the value
	}()
	select {
	case value, ok = <-result:
	case <-time.After(errandPatience):
		e.away = result
	}
	return value, ok
}

// Away reports whether a call is still out.
func (e *Errand[T]) Away() bool { return e.away != nil }
