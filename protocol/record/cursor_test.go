package record

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func frameAt(run string, second int) *protocol.Frame {
	p := agenttest.Pool("orders", 2, 4, 10)
	agenttest.Work(&p, uint64(100*second), time.Millisecond, 20*time.Millisecond)
	return &protocol.Frame{Run: run, Seq: uint64(4 * second), Time: start.Add(time.Duration(second) * time.Second), Pools: []protocol.Pool{p}}
}

func trial(status protocol.ChangeStatus) protocol.Message {
	return protocol.Message{Event: &protocol.Event{
		ID: 1, Run: "a", Time: start.Add(2 * time.Second).UTC(), Pool: "orders",
		Change: &protocol.Change{Op: protocol.OpSet, Status: status},
	}}
}

// eventful is a connection with history, a reconnection, and a restart.
var eventful = []protocol.Message{
	hello("a"), {Frame: frameAt("a", 3)}, trial(protocol.OnTrial), {Past: frameAt("a", 1)}, {Frame: frameAt("a", 4)}, {Past: frameAt("a", 2)}, {Synced: true},
	{Frame: frameAt("a", 5)}, trial(protocol.Undone),
	hello("a"), {Frame: frameAt("a", 7)}, trial(protocol.Undone), {Past: frameAt("a", 5)}, {Past: frameAt("a", 6)}, {Synced: true},
	hello("b"), {Frame: frameAt("b", 20)},
}

func story(t *testing.T, c *Cursor, second int) string {
	t.Helper()
	var words []string
	if err := c.Advance(start.Add(time.Duration(second)*time.Second), func(m protocol.Message) {
		switch {
		case m.Hello != nil:
			words = append(words, "hello-"+m.Hello.Run)
		case m.Frame != nil:
			words = append(words, m.Frame.Time.Sub(start).String())
		default:
			words = append(words, string(m.Event.Change.Status))
		}
	}); err != nil {
		t.Fatal(err)
	}
	return strings.Join(words, " ")
}

func TestCursorPutsMessagesInOrderOfTime(t *testing.T) {
	onlyHello := slices.Values([]protocol.Message{hello("c")})
	r := must(NewReader(bytes.NewReader(encode(t, onlyHello, slices.Values(eventful), busy(1, 3, 10)))))
	if r.Instances() != 2 || r.Ending() != Complete {
		t.Fatalf("%d instances, ending %v", r.Instances(), r.Ending())
	}
	c := r.Cursor(0)
	for _, step := range []struct {
		until int
		want  string
	}{
		{0, ""},
		{4, "hello-a 1s 2s 3s 4s on-trial"},
		{10, "5s hello-a 5s 6s 7s undone"},
		{20, "hello-b 20s"},
	} {
		if got := story(t, c, step.until); got != step.want {
			t.Errorf("up to %d s: %q, want %q", step.until, got, step.want)
		}
	}
	if !c.Covers(start.Add(2500*time.Millisecond)) || c.Covers(start.Add(10*time.Second)) {
		t.Error("Covers is wrong about the time between frames, or between runs")
	}
}

func TestRewindDecodesOnlyWhatIsNeeded(t *testing.T) {
	r := must(NewReader(bytes.NewReader(encode(t, busy(1, 10*blockFrames, 10)))))
	end := start.Add(330 * time.Second)
	for _, tt := range []struct {
		history time.Duration
		budget  int64
		want    int
	}{{10 * time.Second, 1 << 30, 120}, {100 * time.Second, 1 << 30, 600}, {time.Hour, 1 << 30, 1320}, {time.Hour, 1, 360}} {
		c, n := r.Cursor(0), -1 // for the hello
		c.Rewind(end, tt.history, tt.budget)
		if err := c.Advance(end, func(protocol.Message) { n++ }); err != nil || n != tt.want {
			t.Errorf("history %v, budget %d: %d frames (%v), want %d", tt.history, tt.budget, n, err, tt.want)
		}
	}
}

func TestRewindSeesHistoryThatOverlapsAShortConnection(t *testing.T) {
	messages := []protocol.Message{hello("a"), {Frame: frameAt("a", 10)}, {Frame: frameAt("a", 15)}, hello("a"), {Frame: frameAt("a", 30)}}
	for _, second := range []int{5, 18, 20} {
		messages = append(messages, protocol.Message{Past: frameAt("a", second)})
	}
	c := must(NewReader(bytes.NewReader(encode(t, slices.Values(messages))))).Cursor(0)
	c.Rewind(start.Add(20*time.Second), 2*time.Second, 1<<30)
	if got := story(t, c, 20); !strings.HasSuffix(got, "18s 20s") {
		t.Errorf("the 2 s before 20 s: %q", got)
	}
}

func TestAChangeIsReplayedAsItStoodAtEachTime(t *testing.T) {
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second).UTC() }
	tried := trial(protocol.OnTrial)
	tried.Event.Change.Until = at(60)
	then := func(m protocol.Message, edit func(*protocol.Change)) protocol.Message {
		e, c := *m.Event, *m.Event.Change
		e.Change = &c
		edit(&c)
		return protocol.Message{Event: &e}
	}
	kept := then(tried, func(c *protocol.Change) { c.SetStatus(protocol.Applied, "kept", at(4)) })
	undone := then(kept, func(c *protocol.Change) { c.SetStatus(protocol.Undone, "undone", at(6)) })
	undoneByOldAgent := then(tried, func(c *protocol.Change) { c.Status = protocol.Undone })
	undo := protocol.Message{Event: &protocol.Event{ID: 2, Run: "a", Time: at(6), Change: &protocol.Change{Op: protocol.OpUndo, Undoes: 1}}}

	for name, tt := range map[string]struct {
		events []protocol.Message
		want   string // at 1, 3, 5 and 7 s
	}{
		"recorded live":             {[]protocol.Message{tried, kept, undone, undo}, " on-trial applied undone"},
		"recorded afterwards":       {[]protocol.Message{undone, undo}, " on-trial applied undone"},
		"kept while out of reach":   {[]protocol.Message{tried, hello("a"), undone, undo}, " on-trial applied undone"},
		"from an older agent's log": {[]protocol.Message{undoneByOldAgent, undo}, " on-trial on-trial undone"},
	} {
		opening := []protocol.Message{hello("a"), {Frame: frameAt("a", 9)}, {Past: frameAt("a", 0)}}
		c := must(NewReader(bytes.NewReader(encode(t, slices.Values(append(opening, tt.events...)))))).Cursor(0)
		var statuses []string
		var status protocol.ChangeStatus
		for _, second := range []int{1, 3, 5, 7} {
			if err := c.Advance(at(second), func(m protocol.Message) {
				if m.Event != nil && m.Event.ID == 1 {
					status = m.Event.Change.Status
				}
			}); err != nil {
				t.Fatal(err)
			}
			statuses = append(statuses, string(status))
		}
		if got := strings.Join(statuses, " "); got != tt.want {
			t.Errorf("%s: %q, want %q", name, got, tt.want)
		}
	}
}
