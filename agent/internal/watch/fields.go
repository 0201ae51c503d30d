package watch

import (
	"reflect"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// fields is a set of settings: bit i stands for field i of [protocol.Patch].
type fields uint32

var patchType = reflect.TypeFor[protocol.Patch]()

func fieldsOf(p protocol.Patch) (f fields) {
	v := reflect.ValueOf(p)
	for i := range v.NumField() {
		if !v.Field(i).IsNil() {
			f |= 1 << i
		}
	}
	return f
}

// copied returns into with the settings in f taken from from.
func (f fields) copied(into, from protocol.Settings) protocol.Settings {
	target, source := reflect.ValueOf(&into).Elem(), reflect.ValueOf(from)
	for i := range patchType.NumField() {
		if name := patchType.Field(i).Name; f&(1<<i) != 0 {
			target.FieldByName(name).Set(source.FieldByName(name))
		}
	}
	return into
}
