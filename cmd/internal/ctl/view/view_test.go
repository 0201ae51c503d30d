package view

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestTableGivesWayAsTheSheetNarrows(t *testing.T) {
	type row struct{ name, count, note string }
	table := NewTable([]row{{"注文", "5", "spare"}, {"a-pool-with-a-rather-long-name", "1200", ""}},
		prose("NAME", 0, func(r row) string { return r.name }),
		figure("N", 0, func(r row) say.Cell { return say.Name(r.count) }),
		text("NOTE", 1, func(r row) string { return r.note }),
	)
	for width, want := range map[int]string{
		0:  "NAME                               N  NOTE\n注文                               5  spare\na-pool-with-a-rather-long-name  1200\n",
		33: "NAME                     N  NOTE\n注文                     5  spare\na-pool-wit…long-name  1200\n",
		14: "NAME         N\n注文         5\na-po…ame  1200\n",
	} {
		s := Sheet{Width: width}
		if s.Table(table); s.String() != want {
			t.Errorf("width %d:\n%swant:\n%s", width, &s, want)
		}
	}
}

func TestRowsSortByTheirValuesAndNotAsTheyRead(t *testing.T) {
	pool := func(name string, v protocol.Verdict, stale bool, wait time.Duration) viewer.Pool {
		return viewer.Pool{
			Label: name, Stale: stale, Pool: protocol.Pool{Diagnosis: protocol.Diagnosis{Verdict: v}},
			Current: viewer.Figures{Wait: viewer.Percentiles{Known: wait > 0, P99: wait}},
		}
	}
	pools := func(s *Sheet) {
		s.Table(Pools([]viewer.Pool{
			pool("#1", protocol.Healthy, true, 0), pool("#2", protocol.Undersized, false, 1160*time.Millisecond),
			pool("#3", protocol.Failing, false, 1240*time.Millisecond), pool("#4", protocol.Healthy, false, 900*time.Millisecond),
		}))
	}
	now := time.Unix(1_800_000_000, 0)
	jobs := func(s *Sheet) {
		s.Jobs([]viewer.Job{
			{Time: now, Job: protocol.Job{Name: "#1", Kind: "fixed-rate", Period: time.Hour, Running: true, RunningFor: time.Minute}},
			{Time: now, Job: protocol.Job{Name: "#2", Kind: "fixed-rate", Period: time.Second, Next: now}},
			{Time: now, Job: protocol.Job{Name: "#3", Kind: "fixed-delay", Period: time.Minute, Next: now.Add(5 * time.Second)}},
		})
	}
	longErrors := func(s *Sheet) {
		s.Width = 50
		s.Errors(new(viewer.Pool), viewer.Errors{Kinds: []viewer.ErrorKind{
			{Task: "#1", Text: strings.Repeat("timed out, ", 9) + "#1", Total: 120_100}, {Task: "#2", Text: "refused #2", Total: 120_400},
		}}, now)
	}
	for _, tt := range []struct {
		fill func(*Sheet)
		by   Sorting
		want string
	}{
		{pools, Sorting{Column: "Wait_p"}, "#3#2#4#1"},
		{pools, Sorting{Column: "wait", Reverse: true}, "#4#2#3#1"},
		{pools, Sorting{Column: "verdict"}, "#3#2#1#4"},
		{jobs, Sorting{Column: "next"}, "#3#2#1"},
		{jobs, Sorting{Column: "schedule"}, "#1#3#2"},
		{longErrors, Sorting{Column: "count"}, "#2#2#1#1"},
		{longErrors, Sorting{Column: "error"}, "#2#2#1#1"},
	} {
		s := Sheet{Sorting: &tt.by}
		tt.fill(&s)
		if got := strings.Join(regexp.MustCompile(`#\d`).FindAllString(s.String(), -1), ""); got != tt.want {
			t.Errorf("by %s, the order is %s, want %s:\n%s", tt.by.Column, got, tt.want, &s)
		}
	}
}

func TestTheHealthOfAPoolThatIsLateToAnswerIsDated(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	late := protocol.Pool{Age: 3 * time.Second, Diagnosis: protocol.Diagnosis{Verdict: protocol.Healthy}}
	var s Sheet
	s.Diagnosis(&viewer.Pool{Pool: late, Label: "db", Members: []viewer.Member{{Pool: late, Time: now}}})
	if want := "healthy (db, as last seen at " + say.Clock(now.Add(-late.Age)) + ")\n"; s.String() != want {
		t.Errorf("got %q, want %q", &s, want)
	}
}
