package human

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestFiguresAreRoundedForReading(t *testing.T) {
	for _, tt := range [][2]string{
		{Duration(0), "0 s"},
		{Duration(999), "999 ns"},
		{Duration(1250 * time.Microsecond), "1.3 ms"},
		{Duration(999_600 * time.Nanosecond), "1 ms"},
		{Duration(999_600 * time.Microsecond), "1 s"},
		{Duration(59_600 * time.Millisecond), "1 min"},
		{Duration(150 * time.Second), "2 min 30 s"},
		{Duration(time.Hour - time.Millisecond), "1 h"},
		{Duration(math.MinInt64), "-2562047 h 47 min"},
		{Number(0.254), "0.25"},
		{Number(-0.001), "0"},
		{Number(999.7), "1k"},
		{Number(34_400_000), "34M"},
		{Number(math.NaN()), Unknown},
		{Rate(1234), "1.2k/s"},
		{Rate(math.Inf(1)), Unknown},
		{Bytes(512 << 20), "512 MiB"},
		{Percent(0.421), "42%"},
		{Count(1, "worker"), "1 worker"},
		{Count(0, "worker"), "0 workers"},
		{Effect(protocol.Effect{Arrivals: 100, Successes: 45, WaitP99: time.Second / 2}), "100/s arrive, 45/s succeed, p99 wait 500 ms"},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}

func TestAPoolIsFoundByTheNameThatPeopleType(t *testing.T) {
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
		if _, ok := errors.AsType[*protocol.Refusal](err); !ok || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("FindPool(%q): %v, want it to say %s", typed, err, says)
		}
	}
}
