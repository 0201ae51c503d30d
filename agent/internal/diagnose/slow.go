package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (e *exam) slow() bool {
	p, _ := e.slowest(e.slowed)
	return p != nil && !e.turningStale()
}

func (e *exam) stillSlow() bool {
	p, _ := e.slowest(e.stillSlowed)
	return p != nil
}

// slowed reports whether a pace has risen for good, and remembers it.
func (e *exam) slowed(p *pace) bool {
	if p.last != e.now || !p.risen(e.pressed()) || !p.lasting() {
		return false
	}
	if sigmas := p.sigmas(); sigmas < 4 || sigmas < 6 && e.backlogFor < briefly {
		return false
	}
	// A task that takes little of the pool's time may vary as it likes.
	if p != &e.whole && (p.recent.mean()-p.usual.mean())*ratio(p.streak.n, p.last-p.first) < 0.2*e.brief.rate(e.brief.run.all().sum) {
		return false
	}
	p.confirmed = true
	return true
}

func (e *exam) stillSlowed(p *pace) bool {
	if e.slowed(p) {
		return true
	}
	return p.confirmed && p.recent.mean() >= suspectRatio*p.usual.mean() &&
		(p.current(e.now) || e.pool.LongestRunning.Seconds() > 2*p.usual.mean() && e.quiet > 0)
}

// slowest returns the pace that passes the test and costs the most worker time,
// and its task name unless it is the whole pool's.
func (e *exam) slowest(test func(*pace) bool) (*pace, *taskKey) {
	var worst *namedPace
	for i := range e.named {
		if n := &e.named[i]; test(&n.pace) && (worst == nil || n.extra() > worst.extra()) {
			worst = n
		}
	}
	// The mean also rises when the mix shifts to names that were always slow.
	// That matters only if the pool cannot keep up.
	whole := (worst != nil || e.pressed() || e.whole.confirmed && e.stillOverloaded()) && test(&e.whole)
	switch {
	case worst != nil:
		return &worst.pace, &worst.taskKey
	case whole && (e.whole.confirmed && e.stillOverloaded() || e.overloaded()):
		return &e.whole, nil
	}
	return nil, nil
}

// turningStale reports whether stale-work is about to take precedence.
func (e *exam) turningStale() bool { return e.staleOver(e.last(1), staleShare) }

// turningSlow reports whether slow-tasks may be about to take precedence.
func (e *exam) turningSlow() bool {
	p := &e.whole
	return p.current(e.now) && p.risen(true) && p.sigmas() >= 2 && e.now-p.first < sustained+briefly
}

// heaviest returns the name that lately took the most worker time.
func (e *exam) heaviest() (key taskKey) {
	var most float64
	for i := range e.named {
		if n := &e.named[i]; n.lately > most {
			key, most = n.taskKey, n.lately
		}
	}
	return key
}

func (e *exam) explainSlow() protocol.Diagnosis {
	p, key := e.slowest(e.stillSlowed)
	subject, blamed, most := "Tasks", e.heaviest(), ""
	switch {
	case key != nil:
		blamed = *key
		if key.name != "" && !key.other {
			subject = "Tasks named " + quoted(key.name)
		}
	case blamed.name != "" && !blamed.other:
		most = ", most of all " + quoted(blamed.name)
	}
	harm := e.harm()
	if harm != "" {
		harm = ", and " + harm
	}
	what := "they depend"
	if blamed.name != "" && !blamed.other {
		what = quoted(blamed.name) + " depends"
	}
	return protocol.Diagnosis{
		Summary: fmt.Sprintf("%s take %s, %s times their earlier %s%s%s.", subject, duration(p.recent.mean()),
			human.Number(ratio(p.recent.mean(), p.usual.mean())), duration(p.usual.mean()), most, harm),
		Advice: fmt.Sprintf("Check what %s on. More workers may only add to its load, so try any resize as a trial.", what),
	}
}
