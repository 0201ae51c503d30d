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
	culprit protocol.Culprit
	covered bool // another alert tells of its cause
}

func present(format string, args ...any) sign {
	return sign{present: true, summary: fmt.Sprintf(format, args...)}
}

func (s sign) unless(covered bool) sign {
	s.covered = covered
	return s
}

func absent(clause string) sign { return sign{summary: clause} }

// An alarm follows one condition.
type alarm struct {
	kind    protocol.AlertKind
	lasting time.Duration // how long the condition goes on before its alert

	began, seen time.Time // began is zero while the condition is absent
	raised      bool
	said        protocol.Verdict
	blamed      protocol.Culprit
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

	if al.seen = at; al.began.IsZero() || s.covered && !al.raised {
		al.began = at
	}
	if s.covered || al.hasSaid(s) || at.Sub(al.began) < al.lasting || at.Sub(al.saidAt[s.verdict]) < r.HoldOff {
		return alerts
	}
	if al.saidAt == nil {
		al.saidAt = map[protocol.Verdict]time.Time{}
	}
	al.raised, al.said, al.blamed, al.saidAt[s.verdict] = true, s.verdict, s.culprit, at
	return append(alerts, protocol.Alert{Kind: al.kind, Verdict: s.verdict, Summary: s.summary})
}

// hasSaid reports whether s is no news: the open alert has its verdict, or its
// culprit and a verdict that is as bad.
func (al *alarm) hasSaid(s sign) bool {
	sameCulprit := s.culprit == al.blamed && s.culprit != protocol.Culprit{}
	return al.raised && (s.verdict == al.said || sameCulprit && s.verdict.Info().Severity <= al.said.Info().Severity)
}

// end appends a recovery notice if there was an alert.
func (al *alarm) end(alerts []protocol.Alert, summary string) []protocol.Alert {
	if al.raised {
		alerts = append(alerts, protocol.Alert{Kind: al.kind, Verdict: al.said, Recovered: true, Summary: summary})
	}
	al.began, al.raised = time.Time{}, false
	return alerts
}
