package source

import (
	"database/sql"
	"reflect"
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

// peek reports false if db's private fields are not those that it knows.
func peek(db *sql.DB) (state hiddenState, ok bool) {
	fields := reflect.ValueOf(db).Elem()
	lock, closed, idle := mutexAt(field(fields, "mu")), field(fields, "closed"), field(fields, "maxIdleCount")
	requests := field(fields, "connRequests", "s")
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

// loansOf reads the connections that are in use as peek does, and returns none where that would fail.
// Stats counts those that are being opened as in use.
func loansOf(db *sql.DB) (loans []loan, opening int) {
	fields := reflect.ValueOf(db).Elem()
	lock, open, counted := mutexAt(field(fields, "mu")), field(fields, "dep"), field(fields, "numOpen")
	if lock == nil || open.Kind() != reflect.Map || open.Type().Key().Kind() != reflect.Interface || !counted.CanInt() {
		return nil, 0
	}

	lock.Lock()
	defer lock.Unlock()
	opening = int(counted.Int())
	for _, key := range open.MapKeys() {
		if key.Elem().Type() == reflect.TypeFor[*sql.Stmt]() {
			continue
		}
		opening--
		conn := reflect.Indirect(key.Elem())
		inUse, returned := field(conn, "inUse"), field(conn, "returnedAt")
		if wall, ext := field(returned, "wall"), field(returned, "ext"); inUse.Kind() == reflect.Bool && inUse.Bool() && conn.CanAddr() && wall.CanUint() && ext.CanInt() {
			loans = append(loans, loan{conn.UnsafeAddr(), int64(wall.Uint()) ^ ext.Int()})
		}
	}
	return loans, max(0, opening)
}
