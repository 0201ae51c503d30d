package convert

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func sameFields[A, B any](t *testing.T, except ...string) {
	t.Helper()
	a, b := reflect.TypeFor[A](), reflect.TypeFor[B]()
	for _, types := range [][2]reflect.Type{{a, b}, {b, a}} {
		for field := range types[0].Fields() {
			if _, ok := types[1].FieldByName(field.Name); !ok && !slices.Contains(except, field.Name) {
				t.Errorf("%v has %s, but %v has not", types[0], field.Name, types[1])
			}
		}
	}
}

func TestNoSettingOrOutcomeIsLeftOut(t *testing.T) {
	sameFields[pool.Settings, protocol.Settings](t, "Paused", "NameLimits") // these have methods of their own
	sameFields[pool.Outcomes, protocol.Outcomes](t)
}

func TestOutcomesKeepTheirNames(t *testing.T) {
	got := Outcomes(pool.Outcomes{Succeeded: 1, Failed: 9, Interrupted: 8, CalledOff: 7, Expired: 5, Withdrawn: 4, CallerRan: 2})
	if want := (protocol.Outcomes{Succeeded: 1, Failed: 9, Interrupted: 8, CalledOff: 7, Expired: 5, Withdrawn: 4, CallerRan: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSettingsGoThereAndBackWithEveryChoice(t *testing.T) {
	own := pool.Settings{CoreWorkers: 1, MaxWorkers: 2, QueueCapacity: pool.Unbounded, KeepAlive: time.Hour, Rejection: pool.Block, RenewalDelay: -1}
	start := Settings(own)
	if start.QueueCapacity != protocol.Unbounded || start.KeepAlive != time.Hour || start.Rejection != protocol.Block {
		t.Errorf("%+v became %+v", own, start)
	}
	for _, s := range protocol.AllSettings() {
		if s.Key == protocol.SettingPaused {
			continue
		}
		for _, choice := range s.Choices {
			var patch protocol.Patch
			if err := s.Parse(choice, protocol.Limits{}, &patch); err != nil {
				t.Fatal(err)
			}
			want := patch.Apply(start)
			if back, err := PoolSettings(want); err != nil || Settings(back) != want {
				t.Errorf("%v: %+v, %v", patch, back, err)
			}
		}
	}
	start.Growth = "fast"
	if _, err := PoolSettings(start); err == nil || !strings.Contains(err.Error(), `"fast"`) {
		t.Errorf("a choice that does not exist: %v", err)
	}
}

func TestEveryReasonOfALimitHasItsWords(t *testing.T) {
	sameFields[pool.AdaptiveStats, protocol.Adaptive](t)
	var sent []protocol.LimitReason
	for r := pool.LimitStarted; !strings.ContainsAny(r.String(), "0123456789"); r++ { // one with no name is a number
		sent = append(sent, Adaptive(pool.AdaptiveStats{Limit: 1, Reason: r}).Reason)
	}
	if known := protocol.LimitReasons(); !slices.Equal(sent, known) {
		t.Errorf("a pool gives the reasons %q, and the protocol knows %q", sent, known)
	}
}
