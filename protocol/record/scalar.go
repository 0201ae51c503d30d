package record

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"time"
)

// A scalar is a field as the coder sees it: a number or a string.
type scalar struct {
	number int64
	text   string
	set    bool // only of an optional field
}

type fieldError struct {
	name string
	err  error
}

func (e *fieldError) Error() string { return e.name + ": " + e.err.Error() }

const microsPerSecond = 1e6

// load turns the field v into a scalar. A zero field gives a zero scalar.
func (s *step) load(v reflect.Value) (x scalar, err error) {
	if s.Optional {
		if v.IsNil() {
			return x, nil
		}
		x.set, v = true, v.Elem()
	}
	switch s.Type {
	case integerType, microsType:
		if v.CanInt() {
			x.number = v.Int()
		} else {
			x.number = int64(v.Uint())
		}
		if s.Type == microsType {
			x.number /= int64(time.Microsecond)
		}
	case flagType:
		x.number = oneIf(v.Bool())
	case floatType:
		x.number, err = int64(math.Float64bits(v.Float())), checkFinite(v.Float())
	case secondsType:
		micros := math.Round(v.Float() * microsPerSecond)
		if !(math.Abs(micros) < math.MaxInt64) {
			return x, fmt.Errorf("%g seconds cannot be stored", v.Float())
		}
		x.number = int64(micros)
	case timeType:
		if t, _ := reflect.TypeAssert[time.Time](v); !t.IsZero() {
			// Sub stops at the ends of its range, and 0 stands for no time.
			x.number = int64(t.Sub(time.Unix(0, 0)))
			x.number += oneIf(x.number == 0)
		}
	case textType:
		x.text = v.String()
	default:
		if !v.IsZero() {
			var text []byte
			text, err = json.Marshal(v.Interface())
			x.text = string(text)
		}
	}
	return x, err
}

// store is the reverse of load, into a field that is zero.
func (s *step) store(v reflect.Value, x scalar) error {
	if s.Optional {
		v.Set(reflect.New(v.Type().Elem()))
		if v = v.Elem(); x.number == 0 && x.text == "" {
			return nil
		}
	}
	switch s.Type {
	case integerType, microsType:
		if s.Type == microsType {
			x.number *= int64(time.Microsecond)
		}
		if v.CanInt() {
			v.SetInt(x.number)
		} else {
			v.SetUint(uint64(x.number))
		}
	case flagType:
		v.SetBool(true)
	case floatType:
		v.SetFloat(math.Float64frombits(uint64(x.number)))
		return checkFinite(v.Float())
	case secondsType:
		v.SetFloat(float64(x.number) / microsPerSecond)
	case timeType:
		t, _ := reflect.TypeAssert[*time.Time](v.Addr())
		*t = time.Unix(0, x.number)
	case textType:
		v.SetString(x.text)
	default:
		return json.Unmarshal([]byte(x.text), v.Addr().Interface())
	}
	return nil
}

// checkFinite refuses what the wire cannot carry either, so that no viewer has
// to expect it.
func checkFinite(f float64) error {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return fmt.Errorf("%g cannot be stored", f)
	}
	return nil
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
