package viewer

import (
	"testing"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func judged(second, since float64, v protocol.Verdict, summary string) *protocol.Frame {
	return &protocol.Frame{Run: "a", Time: at(second), Pools: []protocol.Pool{{Name: "orders", Diagnosis: protocol.Diagnosis{Verdict: v, Since: at(since), Summary: summary}}}}
}

func TestASpellHasItsFirstWordsAndItsEndWhicheverFrameComesFirst(t *testing.T) {
	var log spellLog
	newest := judged(90, 80, protocol.Stuck, "now")
	for _, f := range []*protocol.Frame{
		newest, judged(11, 10, protocol.Stuck, "first"), judged(20, 10, protocol.Stuck, "later"),
		judged(33, 30, protocol.Healthy, ""), judged(81, 80, protocol.Stuck, "again"), newest,
	} {
		log.note(f)
	}
	spells := log["orders"]
	if len(spells) != 2 {
		t.Fatalf("the spells are %+v, want two", spells)
	}
	if s := spells[1]; s.Diagnosis.Summary != "first" || !s.Until.Equal(at(30)) || s.Next != protocol.Healthy {
		t.Errorf("the earlier is %+v", s)
	}
	if s := spells[0]; s.Diagnosis.Summary != "again" || !s.Until.Equal(at(90)) || s.Next != "" {
		t.Errorf("the later is %+v", s)
	}
}

func TestAPoolThatFlapsDoesNotWashOutItsLongTrouble(t *testing.T) {
	var log spellLog
	log.note(judged(0, 0, protocol.SlowTasks, ""))
	log.note(judged(100, 5, protocol.Stuck, "long"))
	for second := 101.0; second < 1000; second += 4 {
		log.note(judged(second, second, protocol.Healthy, ""))
		log.note(judged(second+2, second+2, protocol.Undersized, ""))
	}
	if spells := log["orders"]; len(spells) != mostSpells || spells[0].Diagnosis.Verdict != protocol.SlowTasks || spells[1].Diagnosis.Summary != "long" {
		t.Errorf("%d spells are kept, beginning with %+v", len(spells), spells[:2])
	}
}
