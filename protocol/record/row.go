package record

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A row holds the columns of a frame's own fields, or of one item of a list,
// through a block.
type row struct {
	cells   []cell
	phrases []phrase
	buckets []bucketColumns
	lists   []listColumns
}

// A cell is a number's column, and what later fields are predicted from.
type cell struct {
	column
	value int64
	moved bool // in this frame
}

func (c *cell) set(v int64) int64 {
	c.value, c.moved = v, v != c.value
	return v
}

type bucketColumns struct {
	first, length column
	counts        []column // by bucket, so that they stay in place as the histogram widens
}

type listColumns struct {
	length  column
	byPlace []*row // of the items' keys, or of the items if they have none
	byKey   map[itemKey]*row
	items   []*row // of this frame
}

type itemKey struct {
	text   string
	number int64
}

// staleKeys is how many times its length a list may have in keys, before it
// forgets them all.
const staleKeys = 4

func (c *coder) newRow(p *plan) *row {
	c.addColumns(3 + p.cells + 2*p.phrases + 3*p.buckets + 3*p.lists) // what each takes in memory, counted in columns
	return &row{make([]cell, p.cells), make([]phrase, p.phrases), make([]bucketColumns, p.buckets), make([]listColumns, p.lists)}
}

// row codes the fields of the struct v. It stores only when reading, since a
// frame that is being written is shared, and then v starts as zero.
func (c *coder) row(p *plan, r *row, v reflect.Value) {
	var base unsafe.Pointer
	if v.IsValid() {
		base = v.Addr().UnsafePointer()
	}
	for i := range p.steps {
		switch s := &p.steps[i]; {
		case s.direct:
			// Most fields are these, and reflection would cost more than coding them.
			field := (*int64)(unsafe.Add(base, s.offset))
			if n := c.predicted(s, r, *field); c.reading {
				*field = n
			}
		case s.Type == listType:
			c.list(s, &r.lists[s.slot], s.in(v))
		case s.Type == bucketsType:
			h := new(protocol.Histogram)
			if s.index != nil {
				h, _ = reflect.TypeAssert[*protocol.Histogram](s.in(v).Addr())
			}
			c.histogram(&r.buckets[s.slot], h)
		default:
			c.scalar(s, r, v)
		}
	}
}

// in returns s's field of the struct v, or the zero Value if it has none.
func (s *step) in(v reflect.Value) reflect.Value {
	if s.index == nil {
		return reflect.Value{}
	}
	for _, i := range s.index {
		v = v.Field(i)
	}
	return v
}

func (c *coder) scalar(s *step, r *row, v reflect.Value) {
	var x scalar
	var err error
	if !c.reading {
		x, err = s.load(s.in(v))
	}
	if s.Optional {
		x.set = c.number(&r.cells[s.presence].column, fixed, oneIf(x.set)) != 0
	}
	if s.Type.isNumber() {
		x.number = c.predicted(s, r, x.number)
	} else {
		x.text = c.string(&r.phrases[s.slot], x.text)
	}
	if c.reading && s.index != nil && (x.set || !s.Optional && (x.number != 0 || x.text != "")) {
		err = s.store(s.in(v), x)
	}
	if err != nil {
		c.fail(&fieldError{s.Name, err})
	}
}

// predicted codes a number as its difference from what earlier fields suggest.
func (c *coder) predicted(s *step, r *row, v int64) int64 {
	own := &r.cells[s.slot]
	if s.Sparse && c.number(&r.cells[s.nonZero].column, level, oneIf(v != 0)) == 0 {
		return own.set(0)
	}
	var known int64
	for i := range s.less {
		known += s.less[i].of(r)
	}
	if s.with >= 0 && !r.cells[s.with].moved {
		// These frames would blur the column's mean step, so it learns nothing from them.
		own.last = c.number(&column{last: own.last}, s.Model, v-known)
	} else if !c.still(&own.column, s.Model, v-known) { // saves a call for most
		c.number(&own.column, s.Model, v-known)
	}
	return own.set(known + own.last)
}

func (t *boundTerm) of(r *row) (n int64) {
	if t.list < 0 {
		n = r.cells[t.cell].value
	} else {
		for _, item := range r.lists[t.list].items {
			if v := item.cells[t.cell].value; t.Largest {
				n = max(n, v)
			} else {
				n += v
			}
		}
	}
	if t.Negated {
		return -n
	}
	return n
}

// list codes a slice of structs, or one struct that may be nil or zero.
func (c *coder) list(s *step, cols *listColumns, v reflect.Value) {
	n, most := 0, math.MaxInt32
	switch {
	case !v.IsValid():
	case v.Kind() == reflect.Slice:
		n = v.Len()
	default:
		n, most = int(oneIf(!c.reading && !v.IsZero())), 1
	}
	n = c.length(&cols.length, n, most, numberSize*int64(max(1, len(s.key.steps)+len(s.item.steps))))
	cols.items = cols.items[:0]
	if n == 0 || c.reading && v.IsValid() && !c.makeItems(v, n) {
		return
	}
	keyed := len(s.Key) > 0
	if keyed && (cols.byKey == nil || len(cols.byKey) > staleKeys*n) {
		cols.byKey = map[itemKey]*row{}
	}
	placed := &s.item
	if keyed {
		placed = &s.key
	}
	for i := 0; i < n && c.err == nil; i++ {
		if i == len(cols.byPlace) {
			cols.byPlace = append(cols.byPlace, c.newRow(placed))
		}
		r, item := cols.byPlace[i], reflect.Indirect(v)
		if item.Kind() == reflect.Slice {
			item = item.Index(i)
		}
		if keyed {
			c.row(&s.key, r, item)
			key := r.key()
			if r = cols.byKey[key]; r == nil {
				r = c.newRow(&s.item)
				cols.byKey[key] = r
			}
		}
		c.row(&s.item, r, item)
		cols.items = append(cols.items, r)
	}
}

// makeItems gives v room for n items. They may take more memory than the few
// fields that a file has of them, so that is limited too.
func (c *coder) makeItems(v reflect.Value, n int) bool {
	if c.itemBytes += int64(n) * int64(itemType(v.Type()).Size()); c.itemBytes > maxBlockSize {
		c.fail(errFrameSize)
		return false
	}
	if v.Kind() == reflect.Slice {
		v.Grow(n)
		v.SetLen(n)
		v.SetCap(n)
	} else if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
	}
	return true
}

// key is made of the first string and the first number of a row of keys.
func (r *row) key() (k itemKey) {
	if len(r.phrases) > 0 {
		k.text = r.phrases[0].last
	}
	if len(r.cells) > 0 {
		k.number = r.cells[0].value
	}
	return k
}

func (c *coder) histogram(cols *bucketColumns, h *protocol.Histogram) {
	const buckets = protocol.MaxBucket + 1
	first := c.length(&cols.first, h.First, buckets, 0)
	n := c.length(&cols.length, len(h.Counts), buckets-first, numberSize)
	if c.reading {
		h.First = first
	}
	if n == 0 {
		return
	}
	if more := first + n - len(cols.counts); more > 0 {
		c.addColumns(more)
		cols.counts = append(cols.counts, make([]column, more)...)
	}
	columns := cols.counts[first : first+n]
	if !c.reading {
		for i, count := range h.Counts {
			c.number(&columns[i], total, int64(count))
		}
		return
	}
	h.Counts = make([]uint64, n)
	for i := range columns {
		if !c.still(&columns[i], total, 0) { // saves a call for most
			c.number(&columns[i], total, 0)
		}
		h.Counts[i] = uint64(columns[i].last)
	}
}
