package alert

import (
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A sign is what a step shows of a condition.
type sign struct {
	present bool
	summary string // what is wrong, or what is right again if nothing is present
	verdict protocol.Verdict
}

func present(format string, args ...any) sign {
	return sign{present: true, summary: fmt.Sprintf(format, args...)}
}

func absent(clause string) sign { return sign{summary: clause} }

// An alarm follows one condition.
type alarm struct {
	kind    protocol.AlertKind
	lasting time.Duration // how long the condition goes on before its alert

	began, seen time.Time // began is zero while the condition is absent
	raised      bool
	said        protocol.Verdict
	saidAt      map[protocol.Verdict]time.Time
}

// observe appends the alert or the recovery notice that s calls for.
func (al *alarm) observe(alerts []protocol.Alert, r *Rules, at time.Time, s sign) []protocol.Alert {
	if !s.present {
		if at.Sub(al.seen) < r.Recovery {
			return alerts
		}
		lasted := max(al.seen.Sub(al.began).Round(time.Second), time.Second)
		return al.end(alerts, s.summary+", after "+human.Duration(lasted)+".")
	}

	if al.seen = at; al.began.IsZero() {
		al.began = at
	}
	if al.raised && al.said == s.verdict || at.Sub(al.began) < al.lasting || at.Sub(al.saidAt[s.verdict]) < r.HoldOff {
		return alerts
	}
	if al.saidAt == nil {
		al.saidAt = map[protocol.Verdict]time.Time{}
	}
	al.raised, al.said, al.saidAt[s.verdict] = true, s.verdict, at
	return append(alerts, protocol.Alert{Kind: al.kind, Verdict: s.verdict, Summary: s.summary})
}

// end appends a recovery notice if there was an alert.
func (al *alarm) end(alerts []protocol.Alert, summary string) []protocol.Alert {
	if al.raised {
		alerts = append(alerts, protocol.Alert{Kind: al.kind, Verdict: al.said, Recovered: true, Summary: summary})
	}
	al.began, al.raised = time.Time{}, false
	return alerts
}
