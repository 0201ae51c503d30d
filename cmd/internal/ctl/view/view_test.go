package view

import (
	"slices"
	"strings"
	"testing"
)

func TestTableGivesWayAsTheSheetNarrows(t *testing.T) {
	type row struct{ name, count, note string }
	table := NewTable([]row{{"注文", "5", "spare"}, {"a-pool-with-a-rather-long-name", "1200", ""}},
		prose("NAME", 0, func(r row) string { return r.name }),
		figure("N", 0, func(r row) string { return r.count }),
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

func TestCellsSortByWhatTheyMean(t *testing.T) {
	for _, largestFirst := range [][]string{
		{"∞", "3M", "1.2k", "~999", "10", "9/200", "4+20", "0.25", "0", "–"},
		{"1 h 5 min", "59 min", "2 min 30 s", "2 min", "in 45 s", "1.2 s", "850 ms", "900 µs", "40 ns", "just now", "–"},
		{"1.5 GiB", "512 MiB", "900 KiB", "–/10"},
	} {
		reversed := slices.Clone(largestFirst)
		slices.Reverse(reversed)
		s := Sheet{Sorting: &Sorting{Column: "Wait_p"}}
		s.Table(NewTable(reversed, figure("WAIT P99", 0, func(cell string) string { return cell })))
		for i, want := range largestFirst {
			if got := strings.TrimSpace(s.Lines[i+1]); got != want {
				t.Errorf("row %d is %q, want %q", i, got, want)
			}
		}
	}
}
