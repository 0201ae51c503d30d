package feed

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const interval = 250 * time.Millisecond

func TestHistoryCoversItsSpanWithinItsBudget(t *testing.T) {
	for _, tt := range []struct {
		frameSize      int
		recent, oldest time.Duration // the widest gaps allowed
	}{
		{1 << 10, interval, time.Second},
		{50 << 10, 2 * interval, 5 * time.Second},
		{1 << 20, 20 * time.Second, 2 * time.Minute},
	} {
		h := history{span: 15 * time.Minute, budget: MaxHistoryBytes}
		now, parts := time.Unix(1_800_000_000, 0), Parts{make([]byte, tt.frameSize)}
		for range 35 * time.Minute / interval {
			if now = now.Add(interval); h.wants(now) {
				h.add(now, parts)
			}
			if held := len(h.frames) * tt.frameSize; held > MaxHistoryBytes {
				t.Fatalf("frames of %d bytes: %d bytes are held", tt.frameSize, held)
			}
		}
		if age := now.Sub(h.origin) - h.frames[0].at; age > h.span+tt.recent || age < h.span-tt.oldest {
			t.Errorf("frames of %d bytes: the oldest is %v old", tt.frameSize, age)
		}
		for i, k := range h.frames[1:] {
			allowed := tt.oldest
			if now.Sub(h.origin)-k.at < 30*time.Second {
				allowed = tt.recent
			}
			if gap := k.at - h.frames[i].at; gap > allowed {
				t.Fatalf("frames of %d bytes: a gap of %v, %v ago", tt.frameSize, gap, now.Sub(h.origin)-k.at)
			}
		}
	}
}

type fixture struct {
	*testing.T
	*Feed
	seq uint64
}

func withFeed(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) { test(&fixture{T: t, Feed: New(15 * time.Minute)}) })
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) frames(n, padding int) {
	for range n {
		time.Sleep(interval)
		f.seq++
		f.must(f.Frame(&protocol.Frame{Seq: f.seq, Time: time.Now(), Run: strings.Repeat("x", padding)}))
	}
}

func (f *fixture) subscribe(past Past) *Subscription {
	s, err := f.Subscribe(protocol.Hello{}, past)
	f.must(err)
	return s
}

func (f *fixture) decode(parts Parts) protocol.Message {
	m, _, err := new(wire.Decoder).Decode(parts[0])
	f.must(err)
	return m
}

func TestTheBacklogIsWhatTheViewerAskedFor(t *testing.T) {
	withFeed(t, func(f *fixture) {
		f.frames(41, 0)
		for past, want := range map[Past][3]uint64{ // how many, the first and the last
			{}:                      {},
			{Span: time.Hour}:       {40, 1, 40},
			{Span: 2 * time.Second}: {8, 33, 40},
			{Span: 6 * time.Second, Step: 5 * time.Second}: {2, 17, 37},
		} {
			var got [3]uint64
			s := f.subscribe(past)
			for parts, _ := s.NextKept(); parts != nil; parts, _ = s.NextKept() {
				if got[0], got[2] = got[0]+1, f.decode(parts).Frame.Seq; got[0] == 1 {
					got[1] = got[2]
				}
			}
			if got != want {
				t.Errorf("%+v: got %v, want %v", past, got, want)
			}
		}
	})
}

func TestAViewerThatLagsCostsABoundedQueue(t *testing.T) {
	withFeed(t, func(f *fixture) {
		f.frames(1, 0)
		slow, quick := f.subscribe(Past{}), f.subscribe(Past{})
		quick.Next(1)
		quick.Next(1)
		for range 10 {
			f.frames(1, 900<<10)
			if m, _ := quick.Next(1); &m.Parts[0][0] != &slow.queue[len(slow.queue)-1].Parts[0][0] || slow.frameBytes > MaxQueuedBytes {
				t.Fatalf("frame %d was encoded twice, or %d bytes wait", f.seq, slow.frameBytes)
			}
		}
		quick.Close()
		f.frames(100, 0)
		if n := len(slow.queue); n > 1+int(maxFrameDelay/interval)+1 || f.decode(slow.queue[0].Parts).Hello == nil {
			t.Errorf("%d messages wait, or the hello is gone", n)
		}

		for range MaxQueuedBytes >> 20 {
			slow.pushLocked(Message{Parts: Parts{make([]byte, 1<<20)}})
		}
		select {
		case <-slow.Overrun():
		default:
			t.Error("the viewer was not dropped")
		}
		if f.frames(1, 0); len(slow.queue) > 0 {
			t.Error("a dropped viewer still has a queue")
		}
	})
}

// take names the messages that s gives to a link with this much room.
func (f *fixture) take(s *Subscription, room int) string {
	var names []string
	for m, ok := s.Next(room); ok; m, ok = s.Next(room) {
		switch m := f.decode(m.Parts); {
		case m.Frame != nil:
			names = append(names, fmt.Sprint("frame-", m.Frame.Seq))
		case m.Reply != nil:
			names = append(names, "reply")
		case m.Event != nil:
			names = append(names, "event")
		}
	}
	return strings.Join(names, " ")
}

func TestFramesGiveWayWhenTheLinkIsFull(t *testing.T) {
	withFeed(t, func(f *fixture) {
		f.frames(1, 0)
		s := f.subscribe(Past{})
		want := func(room int, messages string) {
			t.Helper()
			if got := f.take(s, room); got != messages {
				t.Errorf("with room for %d bytes: %q, want %q", room, got, messages)
			}
		}
		f.must(s.Reply(protocol.Reply{}))
		f.frames(1, 0)
		want(1<<20, "frame-1 reply frame-2")

		f.frames(3, 0)
		f.must(f.Event(protocol.Event{ID: 2, Stacks: &protocol.Workers{}}))
		f.must(s.Reply(protocol.Reply{}))
		want(0, "reply")
		want(1, "frame-5 event")

		f.frames(1, 0)
		f.must(f.Event(protocol.Event{ID: 1, Change: &protocol.Change{}}))
		f.frames(1, 0)
		want(0, "event")
		want(1<<20, "frame-7")
	})
}

func TestAFloodOfChangesLeavesTrialsAndStacksInTheLog(t *testing.T) {
	withFeed(t, func(f *fixture) {
		f.frames(1, 0)
		f.must(f.Event(protocol.Event{ID: 1, Stacks: &protocol.Workers{}}))
		f.must(f.Event(protocol.Event{ID: 2, Change: &protocol.Change{Status: protocol.Applied}}))
		f.must(f.Event(protocol.Event{ID: 2, Change: &protocol.Change{Status: protocol.OnTrial}}))
		for id := uint64(3); id <= 3000; id++ {
			f.must(f.Event(protocol.Event{ID: id, Change: &protocol.Change{}}))
		}
		var ids []uint64
		s := f.subscribe(Past{})
		for parts, _ := s.NextKept(); parts != nil; parts, _ = s.NextKept() {
			ids = append(ids, f.decode(parts).Event.ID)
		}
		if len(ids) != 1001 || ids[0] != 1 || ids[1] != 2 || ids[2] != 2002 {
			t.Errorf("the log has %d events, from %v", len(ids), ids[:3])
		}
	})
}

func TestFramesTooLargeToKeepOftenStillGiveABaseForRates(t *testing.T) {
	withFeed(t, func(f *fixture) {
		tasks := []protocol.Task{{Name: strings.Repeat("x", 900<<10)}}
		for range 40 {
			time.Sleep(interval)
			f.must(f.Frame(&protocol.Frame{Time: time.Now(), Pools: []protocol.Pool{{Name: "a", Tasks: tasks}, {Name: "b", Tasks: tasks}, {Name: "c", Tasks: tasks}}}))
		}
		s := f.subscribe(Past{Span: 6 * time.Second, Focus: wire.Focus{NoTasks: true}})
		parts, _ := s.NextKept()
		if parts == nil {
			f.Fatal("there is no past frame")
		}
		if base := f.decode(parts).Frame; time.Since(base.Time) < baseGap || len(base.Pools) != 3 || base.Pools[0].Tasks != nil {
			f.Errorf("the base is %v old, with %d pools", time.Since(base.Time), len(base.Pools))
		}
		if parts, _ = s.NextKept(); parts != nil {
			f.Error("the backlog does not end")
		}
	})
}
