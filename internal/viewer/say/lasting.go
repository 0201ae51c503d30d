package say

import (
	"fmt"
	"go/format"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// EmptyLog is for a change log that has no entry. An agent's log begins with its
// run, so this never claims that nothing was changed before.
func EmptyLog(instances []viewer.Instance) string {
	instances = slices.DeleteFunc(slices.Clone(instances), func(in viewer.Instance) bool { return in.Frame == nil || in.Ended })
	if len(instances) == 0 {
		return "No log has been read."
	}
	newest := slices.MaxFunc(instances, func(a, b viewer.Instance) int { return a.Hello.Started.Compare(b.Hello.Started) })
	started := newest.Hello.Started.Local().Format("15:04:05 on Jan 2")
	text := fmt.Sprintf("The log is empty since %s started at %s.", newest.Label, started)
	if len(instances) > 1 {
		text = fmt.Sprintf("Each instance's log is empty since it started, the last at %s.", started)
	}
	some := func(s protocol.StateFile) bool {
		return slices.ContainsFunc(instances, func(in viewer.Instance) bool { return in.Hello.StateFile == s })
	}
	switch {
	case some(protocol.StateUnreadable):
		text += " The state file could not be read, so no earlier change was restored; see the application's log."
	case some(""):
		text += " With no StateFile, any change from before a restart is gone."
	}
	return text
}

func restartNote(r *viewer.Restart) string {
	var lost []string
	for _, pool := range slices.Sorted(maps.Keys(r.Lost)) {
		lost = append(lost, fmt.Sprintf("%v in %s", r.Lost[pool], pool))
	}
	if lost == nil {
		return ""
	}
	return Sentence("it lost " + strings.Join(lost, "; "))
}

// lostRollout says what one pool has lost, and where.
func lostRollout(r viewer.Rollout, now time.Time) EventRow {
	r = viewer.Only(r, viewer.Event.IsLost)
	patches, notes := map[viewer.ID]protocol.Patch{}, map[string]bool{}
	for _, e := range r {
		patches[e.Loss.Instance] = e.Loss.Patch.With(patches[e.Loss.Instance])
		if e.Change.Status == protocol.Lost {
			notes[Sentence(e.Change.Note)] = true
		}
	}
	forms := map[string]bool{}
	for _, patch := range patches {
		forms[patch.String()] = true
	}
	row := EventRow{What: listed(slices.Sorted(maps.Keys(forms)), "or"), Status: eventStatus(r[0], now), Note: strings.Join(slices.Sorted(maps.Keys(notes)), " ")}
	if len(patches) > 1 {
		row.What += " on " + human.Count(len(patches), "instance")
	}
	return row
}

// A DriftBlock is one way in which a pool differs from its code, or with no rows a remark.
type DriftBlock struct {
	Title string
	Rows  []DriftRow
	Go    string // see [GoCode]
}

// A DriftRow is a setting, or a task name's limit.
type DriftRow struct{ Setting, Code, Live string }

// Drifts says how some pools differ from their code, given their events. There is always a block.
func Drifts(pools []viewer.Pool, events []viewer.Event) (blocks []DriftBlock) {
	silent := map[string]bool{}
	for i := range pools {
		p := &pools[i]
		drifts, unknown := p.Drifts(events)
		for _, d := range drifts {
			blocks = append(blocks, DriftBlock{driftTitle(p, d), driftRows(d), GoCode(p, d)})
		}
		for _, label := range unknown {
			silent[label] = true
		}
	}
	switch {
	case len(silent) > 0:
		return append(blocks, DriftBlock{Title: "Unknown for " + listed(slices.Sorted(maps.Keys(silent)), "and") + ", whose agent is too old to say what the code gave."})
	case blocks == nil:
		return []DriftBlock{{Title: "Every setting is as the code gave it."}}
	}
	return blocks
}

// Drifted says which of some pools differ from their code, or is empty.
func Drifted(pools []viewer.Pool) string {
	var labels []string
	for i := range pools {
		if pools[i].Drifted() {
			labels = append(labels, pools[i].Label)
		}
	}
	if labels == nil {
		return ""
	}
	return "Different from the code: " + listed(labels, "and") + "."
}

func driftRows(d viewer.Drift) (rows []DriftRow) {
	for _, part := range protocol.Diff(d.Code, d.Live).Parts() {
		s := part.Settings()[0]
		row := DriftRow{Setting: s.Word, Code: s.Format(d.Code), Live: s.Format(d.Live)}
		for name, workers := range part.Limits() {
			row = DriftRow{Setting: fmt.Sprintf("limit of %q", protocol.Task{Name: name}.Label()), Code: protocol.FormatLimit(d.Code.NameLimits.Of(name)), Live: protocol.FormatLimit(workers)}
		}
		if part.Without(d.OnTrial).IsZero() {
			row.Live += ", on trial"
		}
		rows = append(rows, row)
	}
	return rows
}

// driftTitle names the pool, and the instances that have a drift.
func driftTitle(p *viewer.Pool, d viewer.Drift) string {
	const mostNamed = 3
	title := p.Label
	switch n := len(d.Instances); {
	case len(p.Members) == 1:
	case n <= mostNamed:
		title += " on " + listed(d.Instances, "and")
	default:
		title += fmt.Sprintf(" on %d of %d instances", n, len(p.Members))
	}
	if d.Stale {
		title += ", when last seen"
	}
	return title
}

// GoCode gives the code that would make a drift's live settings the pool's own. It is
// empty for a kind of pool whose code is not known.
func GoCode(p *viewer.Pool, d viewer.Drift) string {
	switch {
	case p.Kind == "sql" && d.Live.MaxWorkers == protocol.Unbounded:
		return "db.SetMaxOpenConns(0)"
	case p.Kind == "sql":
		return fmt.Sprintf("db.SetMaxOpenConns(%d)", d.Live.MaxWorkers)
	case p.Kind != "":
		return ""
	}
	// What a Config has if it leaves a field out.
	unsaid := protocol.Settings{KeepAlive: time.Minute, RenewalDelay: time.Second, Growth: protocol.Eager, Rejection: protocol.Abort}
	changed := protocol.Diff(d.Code, d.Live)
	lines := []string{"config := pool.Config{"}
	for _, s := range protocol.Diff(unsaid, d.Live).With(changed).Settings() {
		if s.Key == protocol.SettingPaused || s.Key == protocol.SettingNameLimits {
			continue
		}
		line := goName(string(s.Key)) + ": " + goValue(s, d.Live) + ","
		if s.In(changed) {
			line += " // was " + goValue(s, d.Code)
		}
		lines = append(lines, line)
	}
	if p.Ordered {
		lines = append(lines, "Ordered: true,")
	}
	lines = append(lines, "}")
	limits := d.Live.NameLimits.Map()
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		lines = append(lines, fmt.Sprintf("err = p.LimitName(%q, %d)", name, limits[name]))
	}
	code, _ := format.Source([]byte(strings.Join(lines, "\n"))) // what a strange agent sends may be no Go, and then there is none
	return strings.ReplaceAll(string(code), "\t", "    ")
}

// goName turns "maxWorkers" and "caller-runs" into the names that package pool has for them.
func goName(word string) (name string) {
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return !unicode.IsLetter(r) || r > unicode.MaxASCII }) {
		name += strings.ToUpper(part[:1]) + part[1:]
	}
	return name
}

func goValue(s protocol.Setting, in protocol.Settings) string {
	switch text := s.Format(in); {
	case s.Kind == protocol.SwitchSetting:
		return strconv.FormatBool(s.Number(in) == 1)
	case s.Kind == protocol.ChoiceSetting, text == protocol.FormatCapacity(protocol.Unbounded):
		return "pool." + goName(text)
	case s.Key == protocol.SettingRenewalDelay && in.RenewalDelay < 0:
		return "-1"
	case s.Kind == protocol.DurationSetting:
		return goDuration(time.Duration(math.Round(s.Number(in) * float64(time.Second))))
	default:
		return text
	}
}

func goDuration(d time.Duration) string {
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"}, {time.Millisecond, "Millisecond"}, {time.Microsecond, "Microsecond"}} {
		if d > 0 && d%unit.length == 0 {
			return fmt.Sprintf("%d * time.%s", int64(d/unit.length), unit.name)
		}
	}
	return strconv.FormatInt(int64(d), 10)
}
