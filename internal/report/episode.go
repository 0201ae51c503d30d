package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Trouble that comes back within this time is the same trouble.
const relapse = 30 * time.Second

// An episode is a pool's time in trouble, whatever its verdicts and instances.
type episode struct {
	pool     *poolFile
	spells   []viewer.Spell // in the order in which they began
	from, to time.Time
	lead     time.Duration // how much sooner than it a pool that it held up got a verdict
	isCause  bool
}

func episodesOf(f *poolFile) (all []episode) {
	for _, s := range f.spells {
		if len(all) == 0 || s.Diagnosis.Since.Sub(all[len(all)-1].to) > relapse {
			all = append(all, episode{pool: f, from: s.Diagnosis.Since})
		}
		e := &all[len(all)-1]
		if e.spells = append(e.spells, s); s.Until.After(e.to) {
			e.to = s.Until
		}
	}
	return all
}

// began is when the first sign of it showed, in any pool.
func (e *episode) began() time.Time { return e.from.Add(-e.lead) }

func inOrder(a, b episode) int {
	order := a.began().Compare(b.began())
	switch {
	case order != 0 || a.isCause == b.isCause:
		return order
	case a.isCause:
		return -1
	}
	return 1
}

// blames reports whether e is put down to another pool's episode.
func (e *episode) blames(other *episode) bool {
	return e.pool != other.pool && e.pool.Key.App == other.pool.Key.App && !e.from.After(other.to) && !e.to.Before(other.from) &&
		slices.ContainsFunc(e.spells, func(s viewer.Spell) bool { return s.Diagnosis.Culprit.Pool == other.pool.Name })
}

// putCausesFirst lets a cause come before the pools that it held up, though they
// may get their verdicts a moment sooner.
func putCausesFirst(files []*poolFile) {
	var all []*episode
	for _, f := range files {
		for i := range f.episodes {
			all = append(all, &f.episodes[i])
		}
	}
	for _, victim := range all {
		if victim.spells[0].Diagnosis.Culprit.Pool == "" {
			continue
		}
		for _, cause := range all {
			if lead := cause.from.Sub(victim.from); lead >= 0 && lead <= relapse && victim.blames(cause) {
				cause.lead, cause.isCause = max(cause.lead, lead), true
			}
		}
	}
}

func (e *episode) length() time.Duration { return e.to.Sub(e.from).Round(time.Second) }

func (e *episode) current() bool {
	return slices.ContainsFunc(e.spells, func(s viewer.Spell) bool { return s.Current })
}

// last is a spell that was not seen to end, or else the one that ended last.
func (e *episode) last() viewer.Spell {
	if i := slices.IndexFunc(e.spells, func(s viewer.Spell) bool { return s.Next == "" }); i >= 0 {
		return e.spells[i]
	}
	return slices.MaxFunc(e.spells, func(a, b viewer.Spell) int { return a.Until.Compare(b.Until) })
}

// recovered reports whether it was seen to end in health, on every instance.
func (e *episode) recovered() bool { return e.last().Next == protocol.Healthy }

// main is the verdict that it had for longest.
func (e *episode) main() (verdict protocol.Verdict) {
	lengths := map[protocol.Verdict]time.Duration{}
	for _, s := range e.spells {
		v := s.Diagnosis.Verdict
		if lengths[v] += s.Until.Sub(s.Diagnosis.Since); verdict == "" || lengths[v] > lengths[verdict] {
			verdict = v
		}
	}
	return verdict
}

func (f *poolFile) timeInTrouble() (total time.Duration) {
	for _, e := range f.episodes {
		total += e.length()
	}
	return total
}

// A stretch sums up a pool's history over some time.
type stretch struct {
	from, to                         time.Time
	seconds                          float64         // for which there are samples
	arrived, succeeded, failed, shed float64         // tasks
	counted                          bool            // the pool counts its tasks
	queued                           int             // at most
	waits, runs                      []time.Duration // the p99 of each point that has one, in order
}

func (q *inquiry) stretch(pool string, from, to time.Time, ids ...viewer.ID) (s stretch) {
	for _, p := range q.monitor.Series(pool, viewer.Range{From: from, To: to, Points: pointsIn(to.Sub(from), linePoints)}, ids...) {
		seconds := p.Time.Sub(p.From).Seconds()
		s.from, s.to, s.seconds = cmp.Or(s.from, p.From), p.Time, s.seconds+seconds
		s.arrived, s.succeeded = s.arrived+p.Arrived*seconds, s.succeeded+p.Succeeded*seconds
		s.failed, s.shed = s.failed+p.Failures*seconds, s.shed+p.Lost*seconds
		s.counted, s.queued = p.MeasuredAny(protocol.Success), max(s.queued, p.Queued)
		if p.Wait.Known {
			s.waits = append(s.waits, p.Wait.P99)
		}
		if p.Run.Known {
			s.runs = append(s.runs, p.Run.P99)
		}
	}
	slices.Sort(s.waits)
	slices.Sort(s.runs)
	return s
}

// toll says how the tasks ended. The history has rates, so the counts are close and not exact.
func (s *stretch) toll() string {
	number := func(n float64) string { return say.Count(int(math.Round(n))) }
	var how []string
	if s.failed >= 1 {
		how = append(how, number(s.failed)+" failed")
	}
	if s.shed >= 1 {
		how = append(how, number(s.shed)+" never ran")
	}
	all := s.succeeded + s.failed + s.shed
	switch {
	case how != nil:
		return fmt.Sprintf("of about %s tasks, %s (%s)", number(all), say.All(how), human.Percent((s.failed+s.shed)/all))
	case s.succeeded < 1:
		return "no task finished"
	}
	return "about " + number(s.succeeded) + " tasks succeeded, and none failed or was turned away"
}

// median is 0 for no durations, as an unknown one is in a [protocol.Effect].
func median(sorted []time.Duration) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[len(sorted)/2]
}

// effects say how a pool did before and after a change, or are nil. The agent
// measures those of a change of settings; the rest come from the history.
func (q *inquiry) effects(e viewer.Event) (before, after *protocol.Effect) {
	if e.Change.From == protocol.FromStateFile {
		return nil, nil // what went before it was another process
	}
	const length, settling = 10 * time.Second, 2 * time.Second
	measure := func(from time.Time) *protocol.Effect {
		s := q.stretch(e.Pool, from, from.Add(length), e.Instance)
		if !s.counted || s.seconds < length.Seconds()/2 || s.to.Sub(s.from) > 2*length {
			return nil
		}
		return &protocol.Effect{Arrivals: s.arrived / s.seconds, Successes: s.succeeded / s.seconds, WaitP99: median(s.waits)}
	}
	if before, after = e.Change.Before, e.Change.After; before != nil || after != nil {
		return before, after
	}
	return measure(e.Time.Add(-length)), measure(e.Time.Add(settling))
}
