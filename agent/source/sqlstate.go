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
	lock, closed, idle := lockOf(fields), field(fields, "closed"), field(fields, "maxIdleCount")
	requests := field(field(fields, "connRequests"), "s")
	if lock == nil || closed.Kind() != reflect.Bool || idle.Kind() != reflect.Int || requests.Kind() != reflect.Slice {
		return state, false
	}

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

// A loan is one use of a connection: the connection, and when it last came back.
type loan struct {
	connection uintptr
	wall       uint64
	ext        int64
}

// loansOf reads the connections that are in use as peek does, and returns none where that would fail.
func loansOf(db *sql.DB) (loans []loan) {
	fields := reflect.ValueOf(db).Elem()
	lock, open := lockOf(fields), field(fields, "dep")
	if lock == nil || open.Kind() != reflect.Map || open.Type().Key().Kind() != reflect.Interface {
		return nil
	}

	lock.Lock()
	defer lock.Unlock()
	for _, key := range open.MapKeys() { // statements are among them, and have neither field
		conn := reflect.Indirect(key.Elem())
		inUse, returned := field(conn, "inUse"), field(conn, "returnedAt")
		if wall, ext := field(returned, "wall"), field(returned, "ext"); inUse.Kind() == reflect.Bool && inUse.Bool() && conn.CanAddr() && wall.CanUint() && ext.CanInt() {
			loans = append(loans, loan{conn.UnsafeAddr(), wall.Uint(), ext.Int()})
		}
	}
	return loans
}

func lockOf(db reflect.Value) *sync.Mutex {
	mu := field(db, "mu")
	if !mu.IsValid() || mu.Type() != reflect.TypeFor[sync.Mutex]() {
		return nil
	}
	return (*sync.Mutex)(mu.Addr().UnsafePointer())
}

func field(of reflect.Value, name string) reflect.Value {
	if of.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return of.FieldByName(name)
}
