package protocol

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	s := Settings{CoreWorkers: 4, MaxWorkers: 4, QueueCapacity: 100, KeepAlive: time.Minute, Growth: Eager, Rejection: Abort, RenewalDelay: time.Second}
	grown := Patch{MaxWorkers: new(16)}.Apply(s)
	for _, tt := range [][2]string{
		{FormatDuration(0), "0 s"},
		{FormatDuration(999), "999 ns"},
		{FormatDuration(1250 * time.Microsecond), "1.3 ms"},
		{FormatDuration(999_600 * time.Nanosecond), "1 ms"},
		{FormatDuration(999_600 * time.Microsecond), "1 s"},
		{FormatDuration(59_600 * time.Millisecond), "1 min"},
		{FormatDuration(150 * time.Second), "2 min 30 s"},
		{FormatDuration(time.Hour - time.Millisecond), "1 h"},
		{FormatDuration(math.MinInt64), "-2562047 h 47 min"},
		{FormatNumber(0.254), "0.25"},
		{FormatNumber(-0.001), "0"},
		{FormatNumber(999.7), "1k"},
		{FormatNumber(34_400_000), "34M"},
		{FormatNumber(math.NaN()), Unknown},
		{FormatRate(1234), "1.2k/s"},
		{FormatRate(math.Inf(1)), Unknown},
		{FormatBytes(512 << 20), "512 MiB"},
		{FormatPercent(0.421), "42%"},
		{OneLine("a\r\n\x1b[2J\u202e\u2028b\xff 東京"), "a  \ufffd[2J\ufffd b\ufffd 東京"},
		{Patch{}.String(), "no change"},
		{Patch{MaxWorkers: new(16), QueueCapacity: new(Unbounded)}.String(), "max 16, queue unbounded"},
		{Patch{CoreWorkers: new(4), MaxWorkers: new(16)}.Describe(s), "max 4 → 16"},
		{Patch{MaxQueueWait: new(1250 * time.Millisecond)}.Describe(s), "max queue wait off → 1.25 s"},
		{Patch{KeepAlive: new(90 * time.Second), RenewalDelay: new(-time.Second)}.Describe(s), "keep-alive 1 min → 1 min 30 s, renewal delay 1 s → off"},
		{Patch{CoreTimeout: new(true), Growth: new(QueueFirst), Rejection: new(Block)}.String(), "core time-out on, growth queue-first, rejection block"},
		{Event{Change: &Change{Op: OpUndo, Old: grown, New: s}}.String(), "undo: max 16 → 4"},
		{Effect{100, 45, time.Second / 2}.String(), "100/s arrive, 45/s succeed, p99 wait 500 ms"},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}

func TestFindPool(t *testing.T) {
	names := []string{"Mail", "mail", "order  mail", "orders"}
	for typed, want := range map[string]string{"mail": "mail", " Mail\r\n": "Mail", "ORDERS ": "orders", "Order Mail": "order  mail"} {
		if got, err := FindPool(typed, names); got != want || err != nil {
			t.Errorf("FindPool(%q) = %q, %v, want %q", typed, got, err, want)
		}
	}
	for i := range 20 {
		names = append(names, fmt.Sprint(i))
	}
	for typed, says := range map[string]string{
		"MAIL": `could mean "Mail" or "mail"`, "order": `did you mean "order  mail" or "orders"?`, "x\x1b": `"7" or 12 more`, "": "choose from",
	} {
		_, err := FindPool(typed, names)
		if _, ok := errors.AsType[*Refusal](err); !ok || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("FindPool(%q): %v, want it to say %s", typed, err, says)
		}
	}
}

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
