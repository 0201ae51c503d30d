package source

import (
	"database/sql"
	"reflect"
	"sync"
)

// defaultIdleLimit is that of a DB on which SetMaxIdleConns was never called.
const defaultIdleLimit = 2

// hiddenState is what a DB knows and its Stats leave out. Without it, callers
// that hang behind hung connections could not be counted, and an undo could not
// restore the idle limit that SetMaxOpenConns lowers.
type hiddenState struct {
	waiting   int
	idleLimit int
	closed    bool
}

// peek reads db's private fields under db's own lock, and writes none. It reports
// false if they are not those that it knows, as a later Go may have it.
func peek(db *sql.DB) (state hiddenState, ok bool) {
	fields := reflect.ValueOf(db).Elem()
	mu, closed, idle := field(fields, "mu"), field(fields, "closed"), field(fields, "maxIdleCount")
	requests := field(field(fields, "connRequests"), "s")
	if !mu.IsValid() || mu.Type() != reflect.TypeFor[sync.Mutex]() ||
		closed.Kind() != reflect.Bool || idle.Kind() != reflect.Int || requests.Kind() != reflect.Slice {
		return state, false
	}

	lock := (*sync.Mutex)(mu.Addr().UnsafePointer())
	lock.Lock()
	defer lock.Unlock()
	state = hiddenState{idleLimit: max(0, int(idle.Int())), closed: closed.Bool()}
	if idle.Int() == 0 {
		state.idleLimit = defaultIdleLimit
	}
	if !state.closed { // Close sends the waiters away, but leaves their requests
		state.waiting = requests.Len()
	}
	return state, true
}

func field(of reflect.Value, name string) reflect.Value {
	if of.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return of.FieldByName(name)
}
