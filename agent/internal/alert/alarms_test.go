package alert

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Each letter of a script is one second of a pool's life.
var seconds = map[rune]func(*protocol.Pool){
	'.': func(p *protocol.Pool) { p.Accepted, p.Succeeded = p.Accepted+1000, p.Succeeded+1000 },
	'r': func(p *protocol.Pool) { p.Rejected += 10 },
	'f': func(p *protocol.Pool) { p.Accepted, p.Rejected = p.Accepted+1000, p.Rejected+1 },
	'w': func(p *protocol.Pool) { p.Queued, p.OldestQueued = 5, 2*time.Second },
	'l': func(p *protocol.Pool) { p.Active = 1 },
	's': func(p *protocol.Pool) { p.Active, p.Queued = 1, 1 },
	'U': func(p *protocol.Pool) { p.Diagnosis.Verdict = protocol.Undersized },
	'S': func(p *protocol.Pool) { p.Diagnosis.Verdict = protocol.Stuck },
}

func TestWhenAlertsComeAndGo(t *testing.T) {
	rules := Rules{
		QueueWait: time.Second, Rejections: 0.01, Stall: 4 * time.Second, Verdicts: true,
		For: 3 * time.Second, Recovery: 4 * time.Second, HoldOff: 15 * time.Second,
	}
	for _, tt := range []struct{ name, script, want string }{ // ! is an alert, ✓ a recovery
		{"a blip", "..rr......ww......", "                  "},
		{"a few in many", "ffffffffff", "          "},
		{"lasting", "wwwww.....", "   !    ✓ "},
		{"on and off", "r..r..r..r.....", "   !         ✓ "},
		{"held off", "rrrr....rrrrrrrrrrrr", "   !   ✓          ! "},
		{"over before the hold-off is", "rrrr....rrrrr..........", "   !   ✓               "},
		{"one long task", "llllllllll", "          "},
		{"a stall", ".ssssslllll.....", "    !         ✓ "},
		{"a verdict that changes", ".UUSSUUSS.....", " ! !        ✓ "},
	} {
		for _, rules := range []Rules{rules, {}} {
			var (
				p   protocol.Pool
				got strings.Builder
			)
			now := time.Unix(1_800_000_000, 0)
			alarms := New(rules, now, &p)
			for _, second := range tt.script {
				p, now = protocol.Pool{Counters: p.Counters}, now.Add(time.Second)
				seconds[second](&p)
				mark := " "
				for _, a := range alarms.Observe(now, &p) {
					mark = map[bool]string{false: "!", true: "✓"}[a.Recovered]
				}
				got.WriteString(mark)
			}
			if want := tt.want; rules == (Rules{}) && strings.TrimSpace(got.String()) != "" || rules != (Rules{}) && got.String() != want {
				t.Errorf("%s, with %+v:\n     %s\ngot  %s\nwant %s", tt.name, rules, tt.script, got.String(), want)
			}
		}
	}
}
