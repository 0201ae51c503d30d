package record

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Files of version 1 carry no layout. This is theirs, and it never changes.
//
//go:embed layout1.json
var layout1 []byte

var frameType = reflect.TypeFor[protocol.Frame]()

// ownPlan is for writing. It is made from the very text that readers get, so the
// two cannot disagree.
var ownPlan = sync.OnceValues(func() (*framePlan, error) {
	text, err := json.Marshal(layoutOf(frameType))
	if err != nil {
		return nil, err
	}
	return parseLayout(text, frameType)
})

// These bound the work that a damaged layout can cause.
const (
	maxTerms = 256 // of all the fields of a row
	maxDepth = 8
)

// A framePlan is a layout, tied to this release's structs.
type framePlan struct {
	plan
	revision int
	text     []byte // the layout as JSON
}

// A plan is the steps for one row: a frame, or an item of a list.
type plan struct {
	steps                          []step
	cells, phrases, buckets, lists int // how many of each a row needs
}

// A step codes one field.
type step struct {
	field
	index     []int // of the struct's field; nil if this release has none like it
	direct    bool  // the field is a 64-bit integer, at offset
	offset    uintptr
	slot      int // among the row's cells, phrases, buckets or lists, as its type has it
	presence  int // the cell that says whether an optional field is set
	nonZero   int // the cell that says whether a sparse field is coded
	with      int // a cell, or -1
	less      []boundTerm
	key, item plan // of a list
}

type boundTerm struct {
	term
	list, cell int // list is -1 for a cell of the row itself
}

func parseLayout(text []byte, t reflect.Type) (*framePlan, error) {
	var l layout
	if err := json.Unmarshal(text, &l); err != nil {
		return nil, err
	}
	p, err := bind(l.Fields, t, 0)
	return &framePlan{plan: p, revision: l.Revision, text: text}, err
}

// bind ties fields to the struct t, which is nil inside a list that this release
// does not know.
func bind(fields []field, t reflect.Type, depth int) (p plan, err error) {
	if depth > maxDepth {
		return p, fmt.Errorf("lists are nested over %d deep", maxDepth)
	}
	known, earlier, terms := fieldsByName(t), map[string]*step{}, 0
	p.steps = make([]step, len(fields))
	for i, f := range fields {
		if terms += len(f.Less); terms > maxTerms {
			return p, fmt.Errorf("its fields depend on over %d others", maxTerms)
		}
		s := &p.steps[i]
		s.field = f
		var item reflect.Type
		if found, ok := known[f.Name]; ok && f.fits(found.Type) {
			s.index, item = found.Index, itemType(found.Type)
			s.direct, s.offset = f.Type == integerType && !f.Optional && found.Type.Size() == numberSize, offsetOf(t, found.Index)
		}
		if f.Optional {
			s.presence = take(&p.cells)
		}
		if f.Sparse {
			s.nonZero = take(&p.cells)
		}
		switch f.Type {
		case listType:
			s.slot = take(&p.lists)
			if s.key, err = bind(f.Key, item, depth+1); err == nil {
				s.item, err = bind(f.Fields, item, depth+1)
			}
		case bucketsType:
			s.slot = take(&p.buckets)
		case textType, jsonType:
			s.slot = take(&p.phrases)
		default:
			s.slot = take(&p.cells)
			err = s.bindPrediction(earlier)
		}
		if err != nil {
			return p, fmt.Errorf("%.40q: %w", f.Name, err)
		}
		earlier[f.Name] = s
	}
	return p, nil
}

func take(count *int) int {
	*count++
	return *count - 1
}

func (s *step) bindPrediction(earlier map[string]*step) error {
	missing := func(name string) error { return fmt.Errorf("it depends on %.40q, which is no earlier number", name) }
	s.with = -1
	if with := earlier[s.With]; with != nil && with.Type.isNumber() {
		s.with = with.slot
	} else if s.With != "" {
		return missing(s.With)
	}
	for _, t := range s.Less {
		bound, source := boundTerm{term: t, list: -1}, earlier[cmp.Or(t.Over, t.Field)]
		if t.Over != "" && source != nil {
			i := slices.IndexFunc(source.item.steps, func(s step) bool { return s.Name == t.Field })
			if i < 0 {
				return missing(t.Field)
			}
			bound.list, source = source.slot, &source.item.steps[i]
		}
		if source == nil || !source.Type.isNumber() {
			return missing(t.Field)
		}
		bound.cell = source.slot
		s.less = append(s.less, bound)
	}
	return nil
}

// fieldsByName returns the fields of t, and of the structs inside it, by their
// names in a layout. Each Index starts from t.
func fieldsByName(t reflect.Type) map[string]reflect.StructField {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	all := map[string]reflect.StructField{}
	for name, outer := range jsonFields(t) {
		all[name] = outer
		for rest, inner := range fieldsByName(outer.Type) {
			inner.Index = slices.Concat(outer.Index, inner.Index)
			all[name+"."+rest] = inner
		}
	}
	return all
}

func offsetOf(t reflect.Type, index []int) (offset uintptr) {
	for _, i := range index {
		offset, t = offset+t.Field(i).Offset, t.Field(i).Type
	}
	return offset
}

// fits reports whether a Go field of type t can hold f.
func (f field) fits(t reflect.Type) bool {
	if f.Optional {
		if t.Kind() != reflect.Pointer || f.Type == bucketsType || f.Type == listType {
			return false
		}
		t = t.Elem()
	}
	switch usual, _ := usualCoding(t, ""); f.Type {
	case microsType:
		return usual == integerType
	case secondsType:
		return usual == floatType
	default:
		return usual == f.Type
	}
}

// parseName sets v to the place of text among names.
func parseName[T ~uint8](v *T, names []string, text []byte) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%.40q is not one of %q", text, names)
	}
	*v = T(i)
	return nil
}
