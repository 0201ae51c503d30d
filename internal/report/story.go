package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The story tells so many episodes and changes. The tables have the rest.
const mostEpisodes, mostDeeds = 5, 5

func (q *inquiry) pools() (pools []viewer.Pool) {
	for _, f := range q.files {
		pools = append(pools, *f.Pool)
	}
	return pools
}

func (q *inquiry) labels(match func(*poolFile) bool) (labels []string) {
	for _, f := range q.files {
		if match(f) {
			labels = append(labels, f.Label)
		}
	}
	return labels
}

// A change this long before an incident may be its cause.
const leadUp = time.Minute

// A passage is a paragraph of the story.
type passage struct {
	at time.Time
	block
}

// story is the part that a colleague reads: what went wrong and what was done, in order, and what is left.
func (q *inquiry) story() section {
	var passages []passage
	var since time.Time
	var blocks []block
	episodes := q.episodes()
	if i := slices.IndexFunc(q.events, viewer.Event.IsAlert); i >= 0 && q.events[i].Time.Before(q.from) {
		blocks = append(blocks, block{Text: "The timeline has alerts from " + q.clock(q.events[i].Time) + " on, but this report's figures begin only at " + q.clock(q.from) + "."})
	}
	if len(episodes) == 0 {
		blocks = append(blocks, block{Text: "No pool was seen with an unhealthy verdict from " + q.clock(q.from) + " to " + q.clock(q.to) + "."})
	} else {
		main := mainIncident(episodes)
		since = main.from.Add(-leadUp)
		told := slices.Concat(main.episodes, slices.DeleteFunc(slices.Clone(episodes), main.has))
		for _, e := range told[:min(len(told), mostEpisodes)] {
			passages = append(passages, passage{e.began(), q.tell(&e)})
		}
	}
	// Those of the main incident are told first, if not all can be.
	deeds := q.alike(viewer.Only(q.events, func(e viewer.Event) bool { return e.IsDeed() && e.Time.After(since) }))
	unanswered := len(episodes) > 0 && len(deeds) == 0
	deeds = append(deeds, q.alike(viewer.Only(q.events, func(e viewer.Event) bool { return e.IsDeed() && !e.Time.After(since) }))...)
	for _, group := range deeds[:min(len(deeds), mostDeeds)] {
		passages = append(passages, passage{group[0].Time, q.deed(group)})
	}
	slices.SortStableFunc(passages, func(a, b passage) int { return a.at.Compare(b.at) })
	for _, p := range passages {
		blocks = append(blocks, p.block)
	}
	if unanswered {
		blocks = append(blocks, block{Text: "The log has no change since " + q.clock(since.Add(leadUp)) + "."})
	}
	if more := len(episodes) + len(deeds) - len(passages); more > 0 {
		blocks = append(blocks, block{Note: "The timeline has " + human.Count(more, "more event") + " of these kinds."})
	}
	return section{"What happened", append(blocks, q.standing()...)}
}

// summary says when its figures are from, if the history lacks the spell's beginning.
func (q *inquiry) summary(s *viewer.Spell) string {
	if text := say.Sentence(s.Diagnosis.Summary); seenEarly(s) || text == "" {
		return text
	}
	return "As first seen, at " + q.clock(s.Seen) + ": " + say.Sentence(s.Diagnosis.Summary)
}

func seenEarly(s *viewer.Spell) bool { return s.Seen.Sub(s.Diagnosis.Since) <= 2*viewer.Window }

func (q *inquiry) tell(e *episode) block {
	first := e.spells[0]
	lead := fmt.Sprintf("%s, %s: %s", q.clock(e.from), e.pool.Label, say.Verdict(first.Diagnosis.Verdict).Word)
	var places []string
	for _, s := range e.spells {
		if len(e.pool.Members) > 1 && !slices.Contains(places, s.Label) {
			places = append(places, s.Label)
		}
	}
	if places != nil {
		lead += " on " + say.Some(places, "instance")
	}
	parts := []string{q.summary(&first)}
	if main := e.main(); main != first.Diagnosis.Verdict {
		s := e.spells[slices.IndexFunc(e.spells, func(s viewer.Spell) bool { return s.Diagnosis.Verdict == main })]
		parts = append(parts, fmt.Sprintf("At %s the verdict became %s.", q.clock(s.Diagnosis.Since), say.Verdict(main).Word), q.summary(&s))
	}
	parts = append(parts, q.harm(e)...)
	switch last := e.last(); {
	case e.current():
	case e.recovered():
		parts = append(parts, fmt.Sprintf("It was healthy again at %s, after %s.", q.clock(e.to), human.Duration(e.length())))
	case last.Next != "":
		parts = append(parts, fmt.Sprintf("At %s the verdict became %s.", q.clock(e.to), say.Verdict(last.Next).Word))
	default:
		parts = append(parts, fmt.Sprintf("It had not recovered by %s, when that run of %s was last heard from.", q.clock(last.Until), last.Label))
	}
	return block{Lead: lead + ".", Text: strings.Join(parts, " ")}
}

// harm says what an episode cost, beside the minute before it.
func (q *inquiry) harm(e *episode) (sentences []string) {
	const worseBy, noticeable = 3, 10 * time.Millisecond // a p99 wavers by less than these
	from := e.from.Add(-viewer.Window)                   // a verdict takes some seconds to form
	during := q.stretch(e.pool.Name, from, e.to, e.pool.Scope...)
	usual := q.stretch(e.pool.Name, from.Add(-time.Minute), from.Add(-viewer.Window), e.pool.Scope...)
	if during.counted {
		period := "From " + q.clock(during.from) + " to " + q.clock(during.to)
		if len(e.pool.Members) > 1 {
			period += ", over all instances"
		}
		sentences = append(sentences, period+", "+during.toll()+".")
	}
	if k := viewer.CommonestError(e.spells); k.Text != "" {
		sentences = append(sentences, fmt.Sprintf("The commonest error was “%s”, in %s.", protocol.OneLine(k.Text), k.Task))
	}
	var peaks []string
	if terms := say.TermsOf(e.pool.Kind); during.queued > usual.queued {
		peaks = append(peaks, say.Count(during.queued)+" "+terms.Tasks+" "+terms.Queued)
	}
	compare := func(what string, now, before []time.Duration) {
		if len(now) == 0 || now[len(now)-1] < max(worseBy*median(before), noticeable) {
			return
		}
		text := "a p99 " + what + " of " + human.Duration(now[len(now)-1])
		if len(before) > 0 {
			text += " (" + human.Duration(median(before)) + " before)"
		}
		peaks = append(peaks, text)
	}
	compare("wait", during.waits, usual.waits)
	compare("run time", during.runs, usual.runs)
	if peaks != nil {
		sentences = append(sentences, "Its worst samples show "+say.All(peaks)+".")
	}
	return sentences
}

// deed tells a restart, or a change with its effect.
func (q *inquiry) deed(group []viewer.Event) block {
	e := group[0]
	row := q.words(e)
	if e.IsRestart() {
		return block{Lead: fmt.Sprintf("%s, %s: restarted.", q.clock(e.Time), where(group)), Text: row.Note}
	}
	lead := fmt.Sprintf("%s, %s: %s", q.clock(e.Time), protocol.OneLine(e.Pool), row.What)
	if q.fleet() {
		lead += ", on " + where(group)
	}
	var effect string
	if before, after := q.effects(e); before != nil && after != nil {
		effect = fmt.Sprintf("successes went from %s to %s, with %s arriving", human.Rate(before.Successes), human.Rate(after.Successes), human.Rate(after.Arrivals))
		if before.WaitP99 > 0 && after.WaitP99 > 0 {
			effect += ", and the p99 wait from " + human.Duration(before.WaitP99) + " to " + human.Duration(after.WaitP99)
		}
		if len(group) > 1 {
			effect = "on " + e.Label + ", " + effect
		}
	} else if len(group) == 1 {
		effect = sentences(row.Before, row.After)
	}
	// What became of it comes last, or the effect would read as that of the undo.
	by, end := "By "+row.By+"; "+row.Status.Word+".", row.Note
	if e.Change.Status == protocol.Undone {
		if by = "By " + row.By + "."; !strings.HasPrefix(end, "Undone") {
			end = sentences("It was undone.", end)
		}
	}
	return block{Lead: lead + ".", Text: sentences(by, say.Sentence(effect), end)}
}

// standing says what is left to do, or not known, at the end.
func (q *inquiry) standing() (blocks []block) {
	at := "At " + q.clock(q.to) + ", "
	ailing := slices.DeleteFunc(viewer.ByHarm(q.pools()), func(p *viewer.Pool) bool { return !p.InTrouble() })
	for _, p := range ailing[:min(len(ailing), mostEpisodes)] {
		text := say.Finding(p, say.Sentence(p.Diagnosis.Summary))
		if p.Diagnosis.Advice != "" {
			text += " Advice: " + say.Sentence(p.Diagnosis.Advice)
		}
		blocks = append(blocks, block{Lead: at + p.Label + " is still in trouble: " + say.Verdict(p.Diagnosis.Verdict).Word + ".", Text: text})
	}
	var notes []string
	note := func(names []string, noun, text string) {
		if names != nil {
			notes = append(notes, fmt.Sprintf(text, say.Some(names, noun)))
		}
	}
	if len(ailing) > mostEpisodes {
		notes = append(notes, fmt.Sprintf("%d pools are in trouble in all.", len(ailing)))
	}
	note(q.labels(func(f *poolFile) bool { return !f.Stale && f.Diagnosis.Verdict == protocol.Paused }), "pool", "Paused: %s.")
	var silent, trials []string
	for _, in := range q.instances {
		if in.Status != viewer.Live {
			silent = append(silent, in.Label)
		}
	}
	for _, group := range q.alike(viewer.Only(q.events, viewer.Event.OnTrial)) {
		trials = append(trials, fmt.Sprintf("%s on %s (until %s)", group[0].String(), protocol.OneLine(group[0].Pool), q.clock(group[0].Change.Until)))
	}
	note(silent, "instance", "Nothing current is known of %s.")
	if trials != nil {
		notes = append(notes, "Still on trial, and undone unless someone keeps it: "+strings.Join(trials[:min(len(trials), mostDeeds)], "; ")+".", leftOut(len(trials)-mostDeeds, "trial"))
	}
	if len(ailing) == 0 && viewer.Sum(q.pools()).Unknown == 0 {
		lead := at + "no pool here is in trouble."
		if silent != nil {
			lead = at + "no pool that answers is in trouble."
		}
		return append(blocks, block{Lead: lead, Text: sentences(notes...)})
	}
	if notes != nil {
		blocks = append(blocks, block{Text: sentences(notes...)})
	}
	return blocks
}
