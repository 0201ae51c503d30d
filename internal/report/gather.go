package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// So many pools get a section of their own, which takes up to 200 kB.
	mostDetailed = 8
	// With nothing wrong, so many of the busiest stand for the rest.
	quietlyDetailed = 2

	// Charts show at least this much on either side of the trouble, if there is that much.
	leastMargin = 2 * time.Minute
)

// A Subject is what a report is about. The zero value is all that a monitor holds.
type Subject struct {
	Instances []viewer.ID
	Pools     []viewer.PoolKey // the pools that they blamed are told of too
	Since     time.Duration    // how far back to go; 0 is as far as is known
}

// An inquiry is one reading of a monitor, from which the sections are written.
type inquiry struct {
	monitor   *viewer.Monitor
	instances []viewer.Instance
	files     []*poolFile    // those that had trouble first, in the order in which it began
	events    []viewer.Event // of those pools, oldest first

	from, to time.Time // what the history covers
	shown    viewer.Range
}

// A poolFile is all that is known of one pool.
type poolFile struct {
	*viewer.Pool
	spells   []viewer.Spell
	episodes []episode
	errors   viewer.Errors
	events   []viewer.Event // oldest first
}

// Gather makes a report. It asks live agents for the stacks of pools that are in trouble.
func Gather(ctx context.Context, m *viewer.Monitor, s Subject) (*Report, error) {
	q := &inquiry{monitor: m, from: m.Oldest(s.Instances...), to: m.Now(s.Instances...)}
	earliest := q.to.Add(-cmp.Or(s.Since, viewer.Retention))
	if q.from = cmp.Or(q.from, q.to); q.from.Before(earliest) {
		q.from = earliest
	}
	q.openFiles(s, earliest)
	if len(q.files) == 0 {
		return nil, errors.New("there is no pool to report on")
	}
	q.shown = q.chartRange()

	r := &Report{
		Title: q.title(s), About: q.about(),
		Footer: "Written by Lifeguard. Error texts, task names and stacks are the application's own, and may be private. " + human.Unknown + " stands for a figure that is not known.",
	}
	r.Headline, r.Status = q.headline()
	r.Sections = []section{q.story(), q.timeline(), q.changes()}
	for _, f := range q.detailed() {
		r.Sections = append(r.Sections, q.poolSection(ctx, f))
	}
	r.Sections = append(r.Sections, q.process(), q.overview())
	r.Sections = slices.DeleteFunc(r.Sections, func(s section) bool { return len(s.Blocks) == 0 })
	return r, nil
}

// openFiles sorts what has happened since a time by pool, and keeps the subject's pools.
func (q *inquiry) openFiles(s Subject, earliest time.Time) {
	type place struct {
		instance viewer.ID
		pool     string
	}
	pools, byPlace := q.monitor.Pools(s.Instances...), map[place]*poolFile{}
	for i := range pools {
		f := &poolFile{Pool: &pools[i]}
		q.files = append(q.files, f)
		for _, id := range f.Scope {
			byPlace[place{id, f.Name}] = f
		}
	}
	wanted := slices.Clone(s.Pools)
	for _, spell := range q.monitor.Spells(s.Instances...) {
		if f := byPlace[place{spell.Instance, spell.Pool}]; f != nil && spell.Until.After(earliest) {
			if f.spells = append(f.spells, spell); slices.Contains(s.Pools, f.Key) {
				wanted = append(wanted, viewer.PoolKey{App: f.Key.App, Name: spell.Diagnosis.Culprit.Pool}, viewer.PoolKey{App: f.Key.App, Name: spell.Diagnosis.Cure.Pool})
			}
		}
	}
	unwanted := func(f *poolFile) bool { return f == nil || wanted != nil && !slices.Contains(wanted, f.Key) }
	for _, e := range slices.Backward(q.monitor.Events("", s.Instances...)) {
		switch f := byPlace[place{e.Instance, e.Pool}]; {
		case e.Time.Before(earliest) && !e.InForce() && !e.Firing: // what still holds is a part of how things stand
		case e.IsRestart():
			q.events = append(q.events, e)
		case !unwanted(f):
			f.events, q.events = append(f.events, e), append(q.events, e)
		}
	}
	q.files = slices.DeleteFunc(q.files, unwanted)
	involved := map[viewer.ID]bool{}
	for _, f := range q.files {
		f.episodes, f.errors = episodesOf(f), q.monitor.AllErrors(f.Name, earliest, f.Scope...)
		for _, id := range f.Scope {
			involved[id] = true
		}
	}
	putCausesFirst(q.files)
	slices.SortStableFunc(q.files, byOnset)
	q.events = viewer.Only(q.events, func(e viewer.Event) bool { return involved[e.Instance] })
	q.instances = slices.DeleteFunc(q.monitor.Instances(), func(in viewer.Instance) bool {
		unheard := in.Frame == nil && (s.Instances == nil || slices.Contains(s.Instances, in.ID))
		return !involved[in.ID] && !unheard
	})
}

// byOnset puts the pools that had trouble first, and then those with anything in their log.
func byOnset(a, b *poolFile) int {
	if len(a.episodes) > 0 && len(b.episodes) > 0 {
		return inOrder(a.episodes[0], b.episodes[0])
	}
	return cmp.Or(len(b.episodes)-len(a.episodes), min(len(b.events), 1)-min(len(a.events), 1))
}

// episodes returns those of all pools, in the order in which they began.
func (q *inquiry) episodes() (all []episode) {
	for _, f := range q.files {
		all = append(all, f.episodes...)
	}
	slices.SortStableFunc(all, inOrder)
	return all
}

// detailed returns the pools that get a section.
func (q *inquiry) detailed() []*poolFile {
	blamed := map[viewer.PoolKey]bool{}
	for _, f := range q.files {
		for _, s := range f.spells {
			blamed[viewer.PoolKey{App: f.Key.App, Name: s.Diagnosis.Culprit.Pool}] = true
		}
	}
	files := slices.DeleteFunc(slices.Clone(q.files), func(f *poolFile) bool { return len(f.spells)+len(f.events) == 0 && !blamed[f.Key] })
	if len(files) == 0 {
		files = slices.SortedStableFunc(slices.Values(q.files), func(a, b *poolFile) int { return cmp.Compare(b.Completed(), a.Completed()) })
		return files[:min(len(files), quietlyDetailed)]
	}
	if len(files) <= mostDetailed {
		return files
	}
	// The first to fall ill and the pools that were blamed say most; of the rest, the longest trouble.
	weight := func(f *poolFile) time.Duration {
		if blamed[f.Key] {
			return viewer.Retention + f.timeInTrouble()
		}
		return f.timeInTrouble()
	}
	kept := slices.SortedStableFunc(slices.Values(files[1:]), func(a, b *poolFile) int {
		return cmp.Compare(weight(b), weight(a))
	})[:mostDetailed-1]
	kept = append(kept, files[0])
	return slices.DeleteFunc(files, func(f *poolFile) bool { return !slices.Contains(kept, f) })
}

// chartRange is the trouble and the changes, with as much again on either side.
func (q *inquiry) chartRange() viewer.Range {
	var moments []time.Time
	for _, e := range q.episodes() {
		moments = append(moments, e.from, e.to)
	}
	r := viewer.Range{From: q.from, To: q.to}
	if moments == nil {
		return r
	}
	for _, e := range q.events {
		if e.Time.After(q.from) {
			moments = append(moments, e.Time)
		}
	}
	first, last := slices.MinFunc(moments, time.Time.Compare), slices.MaxFunc(moments, time.Time.Compare)
	margin := max(last.Sub(first), leastMargin)
	if from := first.Add(-margin); from.After(r.From) {
		r.From = from
	}
	if to := last.Add(margin); to.Before(r.To) && to.After(r.From) {
		r.To = to
	}
	return r
}

func (q *inquiry) title(s Subject) string {
	var apps []string
	for _, in := range q.instances {
		if name := protocol.OneLine(cmp.Or(in.App, in.Label)); in.Frame != nil && !slices.Contains(apps, name) {
			apps = append(apps, name)
		}
	}
	about := say.Some(apps, "app")
	if len(s.Pools) > 0 {
		about = protocol.OneLine(s.Pools[0].Name) + " in " + about
	}
	return "Report on " + about + ", " + q.to.Local().Format(time.DateOnly)
}

func (q *inquiry) about() string {
	source := "the running application"
	if q.instances[0].Recorded {
		source = "a recording"
	}
	var hosts []string
	for _, in := range q.instances {
		if host := protocol.OneLine(in.Hello.Host); host != "" && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	where := human.Count(len(q.instances), "instance")
	if hosts != nil {
		where += " on " + say.Some(hosts, "host")
	}
	return fmt.Sprintf("Covers %s to %s (%s), from %s: %s. Times are in %s.",
		q.clock(q.from), q.clock(q.to), human.Duration(q.to.Sub(q.from).Round(time.Second)), source, where, zone(q.to))
}

// zone names this machine's time zone so that a reader elsewhere can work with it.
func zone(t time.Time) string {
	if _, offset := t.Local().Zone(); offset == 0 {
		return "UTC"
	}
	return t.Local().Format("UTC-07:00")
}

// clock gives a time of day, with its date if that is not the report's.
func (q *inquiry) clock(t time.Time) string {
	if day := t.Local().Format(time.DateOnly); day != q.to.Local().Format(time.DateOnly) {
		return day + " " + say.Clock(t)
	}
	return say.Clock(t)
}

func (q *inquiry) fleet() bool { return len(q.instances) > 1 }
