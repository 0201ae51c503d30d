package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	justChanged = "The settings have just changed. Wait a few seconds to see what that does."

	// The harm of a raise to this many times the size now proposed says little about that.
	farLarger = 4
)

// vetAdvice has the last word on what any rule advises.
func (e *evidence) vetAdvice(d protocol.Diagnosis) protocol.Diagnosis {
	if !e.verdict.Unhealthy() {
		return d
	}
	if holder := e.holder(); holder != nil {
		return e.heldBy(holder, d)
	}
	advice, back := e.uselessRelief()
	if back.IsZero() && d.Cure.IsZero() {
		advice, back = e.uselessLimit()
	}
	if !back.IsZero() {
		d.Advice, d.Fix, d.Cure = advice, protocol.Patch{}, back
	}
	if !d.Cure.IsZero() {
		return d // the pool that it is for has vetted it
	}
	d = e.vetChange(e.orAdaptive(e.withCallers(d)))
	d.Advice = e.withOtherHolders(d.Advice)
	return d
}

// vetChange holds a Fix against what has come of earlier ones.
func (e *evidence) vetChange(d protocol.Diagnosis) protocol.Diagnosis {
	switch a := e.remedies.attempt; {
	case a != nil && a.outcome == failed && !e.tasksHang:
		return e.adviseGoingBack(a, d)
	case d.Fix.IsZero():
		return d
	case e.isBeingTreated():
		d.Advice, d.Fix = justChanged, protocol.Patch{}
	case e.setbackOf(d.Fix) != nil:
		d.Advice, d.Fix = e.setbackOf(d.Fix).advice(), protocol.Patch{}
	}
	return e.withinRights(d)
}

func (e *evidence) adviseGoingBack(a *attempt, d protocol.Diagnosis) protocol.Diagnosis {
	back := protocol.Diff(e.pool.Settings, a.from).Within(remedySettings)
	advice := fmt.Sprintf("Go back to %s. The change (%s) %s.", back, describe(a.from, a.to), a.failure)
	if (e.verdict == protocol.Failing || e.verdict == protocol.CPUBound || e.verdict == protocol.Downstream) && d.Fix.IsZero() {
		advice += " " + d.Advice // the cause is still to be dealt with
	} else if a.remedy&moreWorkers != 0 {
		advice += " " + sharedBottleneck
	}
	d.Advice, d.Fix = advice, back
	return e.withinRights(d)
}

const sharedBottleneck = "The tasks probably wait for something that they share, such as connections, a lock or a server at its limit; the workers' stacks show what."

func (s *setback) advice() string {
	advice := fmt.Sprintf("No setting is advised, since an earlier change (%s) %s.", describe(s.from, s.to), s.failure)
	if s.remedy&moreWorkers != 0 {
		return advice + " " + sharedBottleneck
	}
	return advice + " Send the pool less work, or make its tasks quicker."
}

func describe(from, to protocol.Settings) string {
	return protocol.Diff(from, to).Within(remedySettings).Describe(from)
}

// alsoTell adds another verdict's diagnosis to advice that would otherwise hide it.
func (e *evidence) alsoTell(d protocol.Diagnosis, others ...protocol.Verdict) protocol.Diagnosis {
	for _, r := range rules {
		if slices.Contains(others, r.verdict) && r.begins(e) {
			other := e.vetAdvice(r.explain(e))
			d.Advice, d.Fix = fmt.Sprintf("%s Also %s: %s %s", d.Advice, r.verdict, other.Summary, other.Advice), other.Fix
			d.Cure = other.Cure
			break
		}
	}
	return d
}

// setbackOf returns the failed remedy that fix would repeat, if any.
func (e *evidence) setbackOf(fix protocol.Patch) *setback {
	to := fix.Apply(e.pool.Settings)
	for i := range e.remedies.setbacks {
		s := &e.remedies.setbacks[i]
		if overdone := s.ceiling == 0 && s.to.MaxWorkers/farLarger > to.MaxWorkers; s.remedy&remedyOf(e.pool.Settings, to) != 0 && !overdone {
			return s
		}
	}
	return nil
}

// withinRights offers no change that the agent would refuse. The advice stays,
// since the application can follow it.
func (e *evidence) withinRights(d protocol.Diagnosis) protocol.Diagnosis {
	var barred []string
	for _, s := range d.Fix.Settings() {
		if !e.pool.CanSet(s) || s.Number(d.Fix.Apply(e.pool.Settings)) > e.limitOf(s.Key) {
			barred = append(barred, strings.ToLower(s.Label))
		}
	}
	switch {
	case d.Fix.IsZero():
	case e.pool.State != protocol.Running:
		d.Advice, d.Fix = "The pool is shutting down, and has only to finish the tasks that it holds.", protocol.Patch{}
	case barred != nil:
		d.Advice += fmt.Sprintf(" Only the application can make that change to %s.", strings.Join(barred, " and "))
		d.Fix = protocol.Patch{}
	}
	return d
}

func (e *evidence) canSet(key protocol.SettingKey) bool {
	s, known := key.Setting()
	return known && e.pool.CanSet(s)
}

// limitOf is the most that a viewer may give a setting.
func (e *evidence) limitOf(key protocol.SettingKey) float64 {
	limit := 0
	switch key {
	case protocol.SettingCore, protocol.SettingMax:
		limit = e.pool.Limits.MaxWorkers
	case protocol.SettingQueue:
		limit = e.pool.Limits.QueueCapacity
	}
	if limit <= 0 {
		return math.Inf(1)
	}
	return float64(limit)
}

// allowed rounds a size up, and caps it at the pool's limit.
func (e *evidence) allowed(key protocol.SettingKey, size float64) int {
	return int(min(math.Ceil(size), e.limitOf(key), protocol.Unbounded))
}
