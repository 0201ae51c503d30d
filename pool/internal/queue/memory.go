package queue

import "maps"

// A table is a map that gives memory back as it empties.
type table[T account | sequence] struct {
	rows map[string]*T
	most int
}

// smallTable is the size up to which a table is not worth making again.
const smallTable = 1024

func (t *table[T]) put(key string, row *T) {
	if t.rows == nil {
		t.rows = map[string]*T{}
	}
	t.rows[key] = row
	t.most = max(t.most, len(t.rows))
}

func (t *table[T]) delete(key string) {
	delete(t.rows, key)
	if t.most > smallTable && len(t.rows) < t.most/8 {
		t.rows, t.most = maps.Collect(maps.All(t.rows)), len(t.rows)
	}
}

// spares are values that wait to be used again, so that a steady stream of tasks and keys
// allocates nothing.
type spares[T account | node] []*T

const mostSpares = 256

// get returns a zero value.
func (s *spares[T]) get() (value *T) {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	value, (*s)[last], *s = (*s)[last], nil, (*s)[:last]
	return value
}

func (s *spares[T]) put(value *T) {
	if *value = *new(T); len(*s) < mostSpares {
		*s = append(*s, value)
	}
}
