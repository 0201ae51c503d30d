package protocol

import "testing"

func TestVerdictsRankInTheOrderOfTheirTable(t *testing.T) {
	rows := Verdicts()
	for i, row := range rows {
		if row.Verdict.Info() != row || row.Title == "" || row.Meaning == "" || row.Verdict.Unhealthy() != (row.Severity > SeverityNone) {
			t.Errorf("%+v is incomplete, repeated or at odds with itself", row)
		}
		if i > 0 && (rows[i-1].Verdict.Rank() <= row.Verdict.Rank() || rows[i-1].Severity < row.Severity) {
			t.Errorf("%s comes before %s, but is milder", rows[i-1].Verdict, row.Verdict)
		}
	}
}

func TestAVerdictFromANewerAgentIsAMildWarning(t *testing.T) {
	newer := Verdict("waterlogged\n")
	if info := newer.Info(); info.Title != "waterlogged " || info.Severity != SeverityWarning || !newer.Unhealthy() {
		t.Errorf("got %+v", info)
	}
	if r := newer.Rank(); r <= Paused.Rank() || r >= Undersized.Rank() {
		t.Errorf("its rank, %d, is not between those of paused and undersized", r)
	}
	if none := Verdict(""); none.Unhealthy() || none.Rank() != 0 || none.Info().Title != "Unknown" {
		t.Errorf("no verdict is %+v", none.Info())
	}
}
