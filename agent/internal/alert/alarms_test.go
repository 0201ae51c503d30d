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
	'c': func(p *protocol.Pool) { p.Accepted, p.Expired, p.Withdrawn = p.Accepted+10, p.Expired+9, p.Withdrawn+9 },
	'b': func(p *protocol.Pool) { p.Accepted, p.Rejected = p.Accepted+6, p.Rejected+11 },
	'x': func(p *protocol.Pool) { p.Rejected++ },
	'U': func(p *protocol.Pool) { p.Diagnosis.Verdict = protocol.Undersized },
	'S': func(p *protocol.Pool) { p.Diagnosis.Verdict = protocol.Stuck },
	'M': func(p *protocol.Pool) { p.Diagnosis.Verdict = protocol.SlowTasks },
	'F': func(p *protocol.Pool) {
		p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Failing, Summary: "All fail.", Advice: "The error is ann@example.com."}
	},
	' ': func(*protocol.Pool) {},
}

var rules = Rules{
	QueueWait: time.Second, Rejections: 0.01, Stall: 4 * time.Second, Verdicts: true, Mute: []protocol.Verdict{protocol.SlowTasks},
	For: 3 * time.Second, Recovery: 4 * time.Second, HoldOff: 15 * time.Second,
}

// play returns a script's alerts, and a mark for each second: ! is an alert, ✓ a recovery.
func play(r Rules, script string) (alerts []protocol.Alert, marks string) {
	var p protocol.Pool
	now := time.Unix(1_800_000_000, 0)
	alarms := New(r, now, &p)
	for _, second := range script {
		p, now = protocol.Pool{Counters: p.Counters}, now.Add(time.Second)
		seconds[second](&p)
		mark := " "
		for _, a := range alarms.Observe(now, &p) {
			alerts, mark = append(alerts, a), map[bool]string{false: "!", true: "✓"}[a.Recovered]
		}
		marks += mark
	}
	return alerts, marks
}

func TestWhenAlertsComeAndGo(t *testing.T) {
	for _, tt := range []struct{ name, script, want string }{
		{"a blip", "..rr......ww......", "                  "},
		{"a few in many", "ffffffffff", "          "},
		{"a few in many, in seconds of their own", "x..x..x..x..", "            "},
		{"siblings that their caller cancelled", "cccccccccc", "          "},
		{"lasting", "wwwww.....", "   !    ✓ "},
		{"on and off", "r  r  r  r.....", "   !         ✓ "},
		{"held off", "rrrr    rrrrrrrrrrrr", "   !   ✓          ! "},
		{"over before the hold-off is", "rrrr....rrrrr..........", "   !   ✓               "},
		{"one long task", "llllllllll", "          "},
		{"a stall", ".ssssslllll.....", "    !         ✓ "},
		{"a verdict that changes", ".UUSSUUSS.....", " ! !        ✓ "},
		{"a muted verdict", "MMMMMM", "      "},
	} {
		if _, got := play(rules, tt.script); got != tt.want {
			t.Errorf("%s:\n     %s\ngot  %s\nwant %s", tt.name, tt.script, got, tt.want)
		}
		if alerts, _ := play(Rules{}, tt.script); alerts != nil {
			t.Errorf("%s: with every rule off, got %v", tt.name, alerts)
		}
	}
}

func TestBurstyRejectionsAreToldForTheirWholePeriod(t *testing.T) {
	alerts, _ := play(rules, "b  x")
	if want := "67% of arriving tasks are rejected or dropped (3/s over the last 4 s)."; len(alerts) != 1 || alerts[0].Summary != want {
		t.Errorf("got %v, want %q", alerts, want)
	}
}

func TestAVerdictsAlertLeavesItsAdviceOut(t *testing.T) {
	alerts, _ := play(rules, "F")
	if want := (protocol.Alert{Kind: protocol.AlertVerdict, Verdict: protocol.Failing, Summary: "failing: All fail."}); len(alerts) != 1 || alerts[0] != want {
		t.Errorf("got %v, want %v", alerts, want)
	}
}

func TestARecoveryTellsOfAVerdictThatRemains(t *testing.T) {
	for script, want := range map[string]string{"rrrrFFFF": "after 3 s. The pool's verdict is failing.", "rrrr....": "after 3 s."} {
		if alerts, _ := play(rules, script); !strings.HasSuffix(alerts[len(alerts)-1].Summary, want) {
			t.Errorf("%s: got %v, want it to end in %q", script, alerts, want)
		}
	}
}

func TestAMutedVerdictIsNotCalledHealthy(t *testing.T) {
	alerts, _ := play(rules, "FMMMMM")
	if len(alerts) != 2 || !strings.HasPrefix(alerts[1].Summary, "The verdict has turned to slow-tasks") {
		t.Errorf("got %v", alerts)
	}
}

func TestAPoolThatGivesNoSampleRaisesOneAlert(t *testing.T) {
	now, silent := time.Now(), protocol.Diagnosis{Verdict: protocol.Unresponsive}
	alarms := New(rules, now, new(protocol.Pool))
	alerts := append(alarms.Unanswered(now, silent), alarms.Unanswered(now.Add(time.Minute), silent)...)
	if len(alerts) != 1 || alerts[0].Verdict != protocol.Unresponsive {
		t.Errorf("got %v", alerts)
	}
}
