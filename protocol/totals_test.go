package protocol

import (
	"reflect"
	"testing"
	"time"
)

// filled sets every count and sum to n times a number of its own, so that a
// field which Add or Sub forgets, or mixes up, shows.
func filled[T any](n uint64) (v T) {
	var next uint64
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch next++; v.Kind() {
		case reflect.Uint64:
			v.SetUint(n * next)
		case reflect.Float64:
			v.SetFloat(float64(n * next))
		case reflect.Slice:
			if n > 0 {
				v.Set(reflect.ValueOf([]uint64{n * next}))
			}
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		default:
		}
	}
	fill(reflect.ValueOf(&v).Elem())
	return v
}

func testTotals[T interface {
	Add(T) T
	Sub(T) T
}](t *testing.T) {
	two, three, five := filled[T](2), filled[T](3), filled[T](5)
	got, want := []T{two.Add(three), five.Sub(two), two.Sub(five)}, []T{five, three, filled[T](0)}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestTotalsAddUpAndNeverFallBelowZero(t *testing.T) {
	testTotals[Counters](t)
	testTotals[RunTimes](t)
	testTotals[Task](t)
}

func TestRunningTasksAddUpAcrossInstancesButNotAcrossTime(t *testing.T) {
	a, b := Task{Running: 2, LongestRunning: time.Second}, Task{Running: 3, LongestRunning: time.Minute, LastError: "refused"}
	if got, want := a.Add(b), (Task{Running: 5, LongestRunning: time.Minute, LastError: "refused"}); got != want {
		t.Errorf("sum = %+v, want %+v", got, want)
	}
	if got := a.Sub(b); got != a {
		t.Errorf("difference = %+v, want %+v", got, a)
	}
}
