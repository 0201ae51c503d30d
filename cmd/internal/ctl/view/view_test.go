package view

import "testing"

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

func TestSparklineStartsAtZeroAndHidesNothing(t *testing.T) {
	for want, values := range map[string][]float64{" ▁▄█": {0, 0.01, 50, 100}, "  ": {0, 0}, "██": {7, 7}} {
		if got := Sparkline(values); got != want {
			t.Errorf("%v: got %q, want %q", values, got, want)
		}
	}
}
