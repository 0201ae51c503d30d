// Package convert carries settings and outcomes between package pool and
// package protocol, which do not know each other. Fields are matched by name.
package convert

import (
	"encoding"
	"fmt"
	"reflect"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var (
	settingFields = match[pool.Settings, protocol.Settings]()
	outcomeFields = match[pool.Outcomes, protocol.Outcomes]()
)

// A pair is the index of one field in pool's struct, and in protocol's.
type pair struct{ pool, wire int }

// match pairs the fields of the same name. A test sees that none is left over.
func match[Pool, Wire any]() (pairs []pair) {
	for field := range reflect.TypeFor[Pool]().Fields() {
		if twin, ok := reflect.TypeFor[Wire]().FieldByName(field.Name); ok {
			pairs = append(pairs, pair{field.Index[0], twin.Index[0]})
		}
	}
	return pairs
}

// Outcomes returns o in its wire form.
func Outcomes(o pool.Outcomes) (wire protocol.Outcomes) {
	from, to := reflect.ValueOf(&o).Elem(), reflect.ValueOf(&wire).Elem()
	for _, f := range outcomeFields {
		to.Field(f.wire).SetUint(from.Field(f.pool).Uint())
	}
	return wire
}

// Adaptive returns a in its wire form.
func Adaptive(a pool.AdaptiveStats) protocol.Adaptive {
	if a.Limit == 0 {
		return protocol.Adaptive{}
	}
	return protocol.Adaptive{
		Limit: a.Limit, Settled: a.Settled, Previous: a.Previous, Reason: protocol.LimitReason(a.Reason.String()), Age: a.Age.Truncate(time.Second),
	}
}

// Settings returns s in its wire form, where a choice is a word.
func Settings(s pool.Settings) (wire protocol.Settings) {
	own, wired := reflect.ValueOf(&s).Elem(), reflect.ValueOf(&wire).Elem()
	for _, f := range settingFields {
		from, to := own.Field(f.pool), wired.Field(f.wire)
		if to.Kind() == reflect.String {
			to.SetString(fmt.Sprint(from))
		} else {
			to.Set(from)
		}
	}
	return wire
}

// PoolSettings is the reverse of [Settings]. It fails on a word that is not one
// of a setting's choices.
func PoolSettings(wire protocol.Settings) (s pool.Settings, err error) {
	for _, f := range settingFields {
		from, to := reflect.ValueOf(wire).Field(f.wire), reflect.ValueOf(&s).Elem().Field(f.pool)
		if choice, ok := reflect.TypeAssert[encoding.TextUnmarshaler](to.Addr()); !ok {
			to.Set(from.Convert(to.Type()))
		} else if err := choice.UnmarshalText([]byte(from.String())); err != nil {
			return pool.Settings{}, err
		}
	}
	return s, nil
}
