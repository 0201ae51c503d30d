package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// How much a pool's section lists, and how much the last section does.
const (
	mostNames, mostErrors = 10, 10
	mostStacks, mostCalls = 4, 24
	mostWorkerNames       = 4
	mostListed            = 60
)

func (q *inquiry) poolSection(ctx context.Context, f *poolFile) section {
	blocks := []block{{Text: sentences(q.settings(f), say.AdaptiveLimit(f.Pool, true))}}
	if len(f.spells) > 0 && f.spells[0].Diagnosis.Advice != "" {
		d := f.spells[0].Diagnosis
		blocks = append(blocks, block{Lead: "The advice at " + q.clock(f.spells[0].Seen) + ":", Text: say.Sentence(d.Advice)})
	}
	blocks = append(blocks, q.poolCharts(f))
	blocks = append(blocks, q.names(f)...)
	blocks = append(blocks, q.errors(f)...)
	return section{"Pool " + f.Label, append(blocks, q.stacks(ctx, f)...)}
}

func (q *inquiry) settings(f *poolFile) string {
	var keys []protocol.SettingKey
	for _, s := range protocol.AllSettings() {
		// The others are worth a place only where they are in use.
		if size := s.Key == protocol.SettingCore || s.Key == protocol.SettingMax || s.Key == protocol.SettingQueue; size || s.Format(f.Settings) != s.Format(protocol.Settings{}) {
			keys = append(keys, s.Key)
		}
	}
	text := "Settings at " + q.clock(f.Telling().Time) + ": " + protocol.OneLine(say.Sizes(&f.Pool.Pool, keys...)) + "."
	if len(f.Members) > 1 {
		text += " The figures add up " + human.Count(len(f.Members), "instance") + "."
	}
	return text
}

func (q *inquiry) poolCharts(f *poolFile) block {
	frame := q.frame(f.episodes, q.monitor.Marks(f.Pool))
	points := q.monitor.Series(f.Name, frame.points(linePoints), f.Scope...)
	if len(points) == 0 {
		return block{Note: "There is no history to draw."}
	}
	charts := lineCharts(frame, plot.PoolCharts(&f.Pool.Pool), points)
	heat := q.monitor.Heatmaps(f.Name, frame.points(heatColumns), heatRows, f.Scope...)
	charts = append(charts, frame.heatmap("Spread of waits", plot.Amber, &heat.Wait)...)
	return block{Charts: append(charts, frame.heatmap("Spread of run times", plot.Blue, &heat.Run)...)}
}

// names lists the task names that have taken most of the workers.
func (q *inquiry) names(f *poolFile) []block {
	costs := q.monitor.Costs(f.Name, f.Scope...)
	if len(costs) == 0 {
		return nil
	}
	slices.SortStableFunc(costs, func(a, b viewer.Cost) int { return cmp.Compare(b.TotalShare, a.TotalShare) })
	t := newTable("Task", "#Worker time", "#Done", "#Failed", "#Never ran", "#Wait p99", "#Run p50", "#Run p99", "#Longest running")
	for i := range costs[:min(len(costs), mostNames)] {
		row, times := say.Cost(&costs[i], true), say.Percentiles(&costs[i], true)
		t.add(row.Name, row.Share.Text, row.Done.Text, row.Failed.Text, row.Lost.Text, times.Wait[2].Text, times.Run[0].Text, times.Run[2].Text, row.Longest.Text)
	}
	since := "Since the pool was made."
	if slices.ContainsFunc(q.events, func(e viewer.Event) bool { return e.IsRestart() && slices.Contains(f.Scope, e.Instance) }) {
		since = "Since the pool was made: what came before a restart is not counted here."
	}
	return []block{{Heading: "Tasks by name", Table: t, Note: sentences(since, say.PercentilesNote(f.Pool), leftOut(len(costs)-mostNames, "name"))}}
}

func (q *inquiry) errors(f *poolFile) (blocks []block) {
	e := f.errors
	if rows := say.Errors(f.Pool, e, q.to); len(rows) > 0 {
		t := newTable("Task", "Error", "#Count", "#Share", "#Last at", "Where")
		for i, row := range rows[:min(len(rows), mostErrors)] {
			if last := e.Kinds[i].Last; !last.IsZero() {
				row.Last.Text = q.clock(last) // "ago" does not keep
			}
			t.add(row.Task, row.Text, row.Count.Text, row.Share.Text, row.Last.Text, row.Where)
		}
		blocks = append(blocks, block{Heading: "Errors", Table: t.dropEmpty(), Note: sentences(say.ErrorsNote(e), leftOut(len(rows)-mostErrors, "rarer kind"))})
	}
	if p := e.Panic; p != nil {
		text := fmt.Sprintf("In %s, on %s, at %s. The pool has had %s.", p.TaskLabel(), p.Label, q.clock(p.Time), human.Count(int(e.Panics), "panic"))
		blocks = append(blocks, block{Heading: "The latest panic", Text: text, Code: say.PanicText(p)})
	}
	return blocks
}

// stacks shows those from when the trouble began, and the latest if it goes on.
func (q *inquiry) stacks(ctx context.Context, f *poolFile) (blocks []block) {
	var looks []viewer.Look
	captures := viewer.Only(f.events, viewer.Event.IsCapture)
	if len(captures) > 0 {
		looks = append(looks, captures[0].Look())
	}
	switch {
	case f.InTrouble() && !q.instances[0].Recorded && f.Supports(protocol.OpWorkers):
		looks = append(looks, q.monitor.Look(ctx, *f.Telling())...)
	case len(captures) > 1 && captures[len(captures)-1].Time.Sub(captures[0].Time) > relapse:
		looks = append(looks, captures[len(captures)-1].Look())
	}
	for _, l := range looks {
		b := block{Heading: "Stacks at " + q.clock(cmp.Or(l.Taken, l.Time, q.to))}
		busy := slices.DeleteFunc(slices.Clone(l.Stacks), func(s protocol.Stack) bool { return s.Idle })
		switch {
		case l.Err != nil:
			b.Text = l.Label + " did not send them. " + say.Sentence(l.Err.Error())
		case len(busy) == 0:
			continue
		case l.Captured:
			b.Text = "Taken while the pool was unhealthy, on " + l.Label + "."
		default:
			b.Text = "Taken on " + l.Label + " for this report."
		}
		b.Code, b.Note = shortStacks(busy), leftOut(len(busy)-mostStacks, "less shared stack")
		blocks = append(blocks, b)
	}
	return blocks
}

func shortStacks(stacks []protocol.Stack) string {
	var b strings.Builder
	for _, s := range stacks[:min(len(stacks), mostStacks)] {
		if len(s.Workers) > mostWorkerNames {
			s.Workers = append(slices.Clone(s.Workers[:mostWorkerNames]), "…")
		}
		outer := len(s.Calls) - mostCalls
		s.Calls = s.Calls[:min(len(s.Calls), mostCalls)]
		b.WriteString(strings.TrimSuffix(say.StacksText([]protocol.Stack{s}), "\n"))
		if outer > 0 {
			b.WriteString("and " + human.Count(outer, "outer call") + "\n")
		}
		b.WriteString("\n")
	}
	return strings.TrimSpace(b.String())
}

// process shows the instance on which the trouble began.
func (q *inquiry) process() section {
	id := q.files[0].Telling().Instance
	if spells := q.files[0].spells; len(spells) > 0 {
		id = spells[0].Instance
	}
	in, _ := q.monitor.Instance(id)
	frame := q.frame(q.episodes(), q.events)
	points := q.monitor.ProcessSeries(id, frame.points(linePoints))
	if len(points) == 0 {
		return section{}
	}
	words := say.Process(&in)
	return section{"Process " + in.Label, []block{{
		Text:   fmt.Sprintf("Cores: %s. Memory: %s.", words.CPULimit, words.MemoryLimit),
		Charts: lineCharts(frame, plot.ProcessCharts[:], points),
	}}}
}

// overview lists the pools and the instances as they stand.
func (q *inquiry) overview() section {
	pools := newTable("Pool", "Verdict", "#Time in trouble", "#Busy", "#Max", "#Queued", "#Done/s", "#Failed/s", "#Never ran/s", "#Wait p99")
	for _, f := range q.files[:min(len(q.files), mostListed)] {
		row, status, trouble := say.Load(f.Load()), say.Pool(&f.Pool.Pool, f.Stale), ""
		if len(f.episodes) > 0 {
			trouble = human.Duration(f.timeInTrouble())
		}
		now := func(c say.Cell) string {
			if f.Load().Stale {
				return human.Unknown
			}
			return c.Text
		}
		pools.add(f.Label, status.Word, trouble, now(row.Active), row.Seats.Text, now(row.Queued), now(row.Done), now(row.Failed), now(row.Lost), now(row.Wait))[1].Level = status.Level
	}
	instances := newTable("Instance", "Status", "Host", "#Pid", "Started", "Go")
	for _, in := range q.instances[:min(len(q.instances), mostListed)] {
		status, hello := say.Instance(&in), []string{human.Unknown, human.Unknown, human.Unknown, human.Unknown}
		if h := in.Hello; in.Frame != nil {
			hello = []string{protocol.OneLine(h.Host), fmt.Sprint(h.PID), q.clock(h.Started), protocol.OneLine(h.GoVersion)}
		}
		instances.add(append([]string{in.Label, status.Word}, hello...)...)[1].Level = status.Level
	}
	return section{"How things stood at " + q.clock(q.to), []block{
		{Table: pools.dropEmpty(), Note: sentences(fmt.Sprintf("At most %d pools have a section above.", mostDetailed), leftOut(len(q.files)-mostListed, "pool"))},
		{Table: instances, Note: leftOut(len(q.instances)-mostListed, "instance")},
	}}
}

func leftOut(n int, noun string) string {
	if n <= 0 {
		return ""
	}
	return "Left out: " + human.Count(n, noun) + "."
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}
