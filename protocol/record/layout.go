package record

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A layout says which fields a file's frames have, in what order, and how each
// is coded. Every file carries its own, so a reader can decode a field that it
// has never heard of, and drop it.
type layout struct {
	Revision int     `json:"revision"` // the writer's protocol.Revision; it dropped any later figures
	Fields   []field `json:"fields"`
}

type field struct {
	Name     string    `json:"name"` // its names in JSON from the frame or list item down: "settings.growth"
	Type     fieldType `json:"type"`
	Model    model     `json:"model,omitempty"`
	Optional bool      `json:"optional,omitempty"`
	Sparse   bool      `json:"sparse,omitempty"` // a number that is often 0, and otherwise far from it
	Less     []term    `json:"less,omitempty"`   // it is coded as its difference from the sum of these
	With     string    `json:"with,omitempty"`   // an earlier field without which it hardly ever moves
	Key      []field   `json:"key,omitempty"`    // of a list: what tells its items apart when their order changes
	Fields   []field   `json:"fields,omitempty"` // of a list: the rest of an item
}

// A term is an earlier field, or the sum of a field over an earlier list.
type term struct {
	Field   string `json:"field"`
	Over    string `json:"over,omitempty"`
	Largest bool   `json:"largest,omitempty"` // in place of the sum
	Negated bool   `json:"negated,omitempty"`
}

// These are all the types that version 2 will ever have. What fits no other is
// stored as JSON.
type fieldType uint8

const (
	integerType fieldType = iota
	flagType
	floatType
	timeType
	microsType  // a duration, to the microsecond
	secondsType // a float, to the microsecond
	textType
	jsonType
	bucketsType // a histogram, less its sum
	listType    // of structs; a single one that may be absent is a list too
)

var typeNames = []string{"integer", "flag", "float", "time", "micros", "seconds", "text", "json", "buckets", "list"}

func (t fieldType) MarshalText() ([]byte, error)     { return []byte(typeNames[t]), nil }
func (t *fieldType) UnmarshalText(text []byte) error { return parseName(t, typeNames, text) }

func (t fieldType) isNumber() bool { return t < textType }

// layoutOf describes frames of type t. Each field that JSON would carry is in it.
func layoutOf(t reflect.Type) layout {
	fields := describe(t, "", "")
	inHeader := func(f field) bool { return f.Name == "time" }
	return layout{Revision: protocol.Revision, Fields: slices.DeleteFunc(fields, inHeader)}
}

// describe lists the fields of a struct, with those of the structs inside it.
// The struct lies at prefix in an item of the list at path.
func describe(t reflect.Type, path, prefix string) (fields []field) {
	for name, sf := range jsonFields(t) {
		f, t := field{Name: prefix + name}, sf.Type
		if t.Kind() == reflect.Pointer && !isStruct(t.Elem()) {
			f.Optional, t = true, t.Elem()
		}
		f.Type, f.Model = usualCoding(t, name)
		switch {
		case f.Type == listType && t.Kind() == reflect.Struct && t != reflect.TypeFor[protocol.Patch]():
			fields = append(fields, describe(t, path, f.Name+".")...)
			continue
		case f.Type == listType:
			f.Fields = inOrderOfNeed(describe(itemType(t), path+f.Name+"/", ""))
		case f.Type == bucketsType:
			fields = append(fields, f)
			f = field{Name: f.Name + ".seconds", Type: secondsType, Model: total}
		}
		fields = append(fields, tuned(path, f))
	}
	return fields
}

// usualCoding suits most fields of a type.
func usualCoding(t reflect.Type, name string) (fieldType, model) {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return timeType, fixed
	case t == reflect.TypeFor[time.Duration]():
		return integerType, fixed
	case t == reflect.TypeFor[protocol.Histogram]():
		return bucketsType, fixed
	case isStruct(itemType(t)):
		return listType, fixed
	case zero.CanInt():
		return integerType, level
	case zero.CanUint():
		return integerType, total
	case zero.CanFloat() && strings.HasSuffix(strings.ToLower(name), "seconds"):
		return secondsType, total
	case zero.CanFloat():
		return floatType, fixed
	case t.Kind() == reflect.Bool:
		return flagType, fixed
	case t.Kind() == reflect.String:
		return textType, fixed
	}
	return jsonType, fixed
}

// isStruct reports whether JSON carries a t field by field.
func isStruct(t reflect.Type) bool {
	_, ownForm := reflect.PointerTo(t).MethodByName("MarshalJSON")
	return t.Kind() == reflect.Struct && !ownForm
}

func itemType(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// jsonFields yields a struct's fields by their names in JSON.
func jsonFields(t reflect.Type) func(yield func(string, reflect.StructField) bool) {
	return func(yield func(string, reflect.StructField) bool) {
		for _, sf := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
			if sf.IsExported() && !sf.Anonymous && name != "-" && !yield(cmp.Or(name, sf.Name), sf) {
				return
			}
		}
	}
}

// inOrderOfNeed puts each field after those from which it is predicted, and
// forgets those that are gone.
func inOrderOfNeed(fields []field) (ordered []field) {
	left := map[string]field{}
	for _, f := range fields {
		left[f.Name] = f
	}
	var place func(name string)
	place = func(name string) {
		f, ok := left[name]
		if !ok {
			return
		}
		delete(left, name)
		place(f.With)
		f.Less = slices.DeleteFunc(f.Less, func(t term) bool {
			needed := cmp.Or(t.Over, t.Field)
			place(needed)
			return !slices.ContainsFunc(ordered, func(f field) bool { return f.Name == needed })
		})
		ordered = append(ordered, f)
	}
	for _, f := range fields {
		place(f.Name)
	}
	return ordered
}
