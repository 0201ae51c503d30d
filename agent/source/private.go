package source

import (
	"cmp"
	"reflect"
	"sync"
	"time"
)

// Neither database/sql nor pgxpool says how many callers wait, or for how long a
// connection has been out. Their sources read both from private fields, under
// the library's own locks, and write none. Where a release has other fields, the
// figure is unknown.

// field follows names through structs and pointers. It returns the zero Value if one is missing.
func field(of reflect.Value, names ...string) reflect.Value {
	for _, name := range names {
		if of = reflect.Indirect(of); of.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		of = of.FieldByName(name)
	}
	return of
}

// mutexAt returns nil unless mu is a mutex.
func mutexAt(mu reflect.Value) *sync.Mutex {
	if !mu.CanAddr() || mu.Type() != reflect.TypeFor[sync.Mutex]() {
		return nil
	}
	return (*sync.Mutex)(mu.Addr().UnsafePointer())
}

// A loan is one use of a connection: the connection, and a mark of when it last came back.
type loan struct {
	connection uintptr
	returned   int64
}

// A lender times the loans of a pool of connections.
type lender struct {
	loans func() (_ []loan, opening int)
	since map[loan]time.Time
}

// Held tells the agent for how long each connection that is in use has been, as
// far as its calls have seen, and how many are being opened. That is what tells a
// leak, or a server that does not answer, from a load.
func (l *lender) Held() (ages []time.Duration, opening int) {
	seen := map[loan]time.Time{}
	loans, opening := l.loans()
	for _, out := range loans {
		seen[out] = cmp.Or(l.since[out], time.Now())
		ages = append(ages, time.Since(seen[out]))
	}
	l.since = seen
	return ages, opening
}
