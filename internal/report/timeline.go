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

const (
	// The same thing on several instances within this time is told once.
	together = 3 * time.Second

	// A longer table keeps its beginning and its end.
	mostRows = 200
)

// words are those of the log, with no countdown, which would not keep.
func (q *inquiry) words(e viewer.Event) say.EventRow {
	row := say.Event(e, q.to)
	if e.OnTrial() && !e.Stale {
		row.Status.Word = "on trial until " + q.clock(e.Change.Until)
	}
	return row
}

// alike groups the changes that reached several instances as one.
func (q *inquiry) alike(events []viewer.Event) [][]viewer.Event {
	return group(events, func(a, b viewer.Event) bool {
		return b.Time.Sub(a.Time) <= together && a.Instance != b.Instance && a.App == b.App && a.Pool == b.Pool && a.String() == b.String()
	})
}

// group puts each item with the latest group whose first it is the same as.
func group[T any](items []T, same func(first, item T) bool) (groups [][]T) {
	const reach = 50 // groups to look back over
next:
	for _, item := range items {
		for i := len(groups) - 1; i >= max(0, len(groups)-reach); i-- {
			if same(groups[i][0], item) {
				groups[i] = append(groups[i], item)
				continue next
			}
		}
		groups = append(groups, []T{item})
	}
	return groups
}

func where(group []viewer.Event) string {
	if len(group) == 1 {
		return group[0].Label
	}
	return human.Count(len(group), "instance")
}

// An entry is a line of the timeline.
type entry struct {
	at             time.Time
	pool, instance string
	status         say.Status
	text           string
	kind           string // tells it from others with its status, whose texts differ anyway in their figures
}

func (q *inquiry) timeline() section {
	var entries []entry
	for _, f := range q.files {
		entries = append(entries, q.entriesOf(f)...)
	}
	restarts := viewer.Only(q.events, viewer.Event.IsRestart)
	for _, e := range restarts {
		entries = append(entries, entry{e.Time, "", e.Label, say.Status{Level: say.Active, Word: "restart"}, q.words(e).Note, q.words(e).Note})
	}
	for _, in := range q.instances {
		restarted := slices.ContainsFunc(restarts, func(e viewer.Event) bool { return e.Instance == in.ID })
		if started := in.Hello.Started; started.After(q.from.Add(-time.Minute)) && !started.After(q.to) && !restarted && len(entries) > 0 {
			entries = append(entries, entry{started, "", in.Label, say.Status{Word: "started"}, "The process started.", ""})
		}
		if in.Status == viewer.Stale && in.Frame != nil {
			entries = append(entries, entry{in.Frame.Time, "", in.Label, say.Status{Level: say.Old, Word: "last sample"}, "Nothing is known of it after this.", ""})
		}
	}
	if len(entries) == 0 {
		return section{}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	t := newTable("Time", "Pool", "Instance", "Event", "Detail")
	for _, same := range group(entries, func(a, b entry) bool {
		return b.at.Sub(a.at) <= together && a.instance != b.instance && a.pool == b.pool && a.status == b.status && a.kind == b.kind
	}) {
		e := same[0]
		switch {
		case !q.fleet():
			e.instance = ""
		case len(same) > 1:
			e.instance = fmt.Sprintf("%s and %d more", e.instance, len(same)-1)
		}
		t.add(q.clock(e.at), e.pool, e.instance, e.status.Word, e.text)[3].Level = e.status.Level
	}
	return section{"Timeline", []block{abridged(t.dropEmpty())}}
}

func (q *inquiry) entriesOf(f *poolFile) (entries []entry) {
	for _, s := range f.spells {
		entries = append(entries, entry{s.Diagnosis.Since, f.Label, s.Label, say.Verdict(s.Diagnosis.Verdict), q.summary(&s), ""})
		if s.Next != "" && !s.Next.Unhealthy() {
			entries = append(entries, entry{s.Until, f.Label, s.Label, say.Verdict(s.Next), "", ""})
		}
	}
	for _, e := range f.events {
		add := func(level say.Level, word, text string) {
			kind := e.String()
			if e.IsAlert() {
				kind = string(e.Alert.Kind) + string(e.Alert.Verdict)
			}
			entries = append(entries, entry{e.Time, f.Label, e.Label, say.Status{Level: level, Word: word}, text, kind})
		}
		switch row := q.words(e); {
		case e.IsChange() && e.Change.Status == protocol.Lost:
			add(say.Warn, "lost change", row.What+". "+row.Note)
		case e.IsChange():
			add(say.Active, "change", strings.TrimSpace(row.What+", by "+row.By+". "+row.Note))
		case !e.IsAlert():
		case e.Alert.Recovered:
			add(say.Quiet, "alert over", row.What)
		case f.hasSpellAt(e):
			add(say.Warn, "alert", "For the verdict "+say.Verdict(e.Alert.Verdict).Word+".")
		default:
			add(say.Warn, "alert", row.What)
		}
	}
	if p := f.errors.Panic; p != nil && p.Time.After(q.from) {
		text := p.TaskLabel() + ": " + say.PanicValue(p)
		entries = append(entries, entry{p.Time, f.Label, p.Label, say.Status{Level: say.Bad, Word: "latest panic"}, text, text})
	}
	return entries
}

// hasSpellAt reports whether an alert only repeats a spell that began just before it.
func (f *poolFile) hasSpellAt(alert viewer.Event) bool {
	return slices.ContainsFunc(f.spells, func(s viewer.Spell) bool {
		return seenEarly(&s) && s.Instance == alert.Instance && s.Diagnosis.Verdict == alert.Alert.Verdict && alert.Time.Sub(s.Diagnosis.Since).Abs() <= viewer.Window
	})
}

// abridged leaves out the middle of a long table, and says so.
func abridged(t *table) block {
	const tail = mostRows / 4
	more := len(t.Rows) - mostRows
	if more <= 0 {
		return block{Table: t}
	}
	t.Rows = slices.Delete(t.Rows, mostRows-tail, len(t.Rows)-tail)
	return block{Table: t, Note: fmt.Sprintf("Before the last %d rows, %s left out.", tail, say.Count(more))}
}

// changes has a row for each change on each instance, since each has its own effect.
func (q *inquiry) changes() section {
	t := newTable("Time", "Pool", "Instance", "Change", "Status", "#Arriving", "#Succeeding", "#Wait p99", "#Waits", "#Mean wait")
	for _, e := range viewer.Only(q.events, func(e viewer.Event) bool { return e.IsMarked() && !e.IsRestart() }) {
		before, after := q.effects(e)
		row := q.words(e)
		if !q.fleet() {
			e.Label = ""
		}
		t.add(q.clock(e.Time), protocol.OneLine(e.Pool), e.Label, row.What, row.Status.Word,
			fromTo(before, after, func(e protocol.Effect) string { return human.Rate(e.Arrivals) }),
			fromTo(before, after, func(e protocol.Effect) string { return human.Rate(e.Successes) }),
			fromTo(before, after, func(e protocol.Effect) string { return say.Duration(e.WaitP99 > 0, e.WaitP99).Text }),
			fromTo(e.Change.WaitsBefore, e.Change.WaitsAfter, func(w protocol.WaitEffect) string { return human.Rate(w.Rate) }),
			fromTo(e.Change.WaitsBefore, e.Change.WaitsAfter, func(w protocol.WaitEffect) string { return say.Duration(w.Rate > 0 || w.None, w.Mean).Text }),
		)[4].Level = row.Status.Level
	}
	if len(t.Rows) == 0 {
		return section{}
	}
	return section{"Changes", []block{abridged(t.dropEmpty()), {Note: "Each figure is of the seconds before the change → the seconds after it. Load may have changed in that time too."}}}
}

func fromTo[T any](before, after *T, format func(T) string) string {
	if before == nil && after == nil {
		return ""
	}
	return say.Optional(before, format) + " → " + say.Optional(after, format)
}
