package record

import (
	"bytes"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestSkimmingLeavesNoHoleAndReachesTheEnd(t *testing.T) {
	const frames, interval = 5*blockFrames + 3, 250 * time.Millisecond
	var file bytes.Buffer
	w, err := NewWriter(&file)
	if err != nil {
		t.Fatal(err)
	}
	stream, began := w.Stream(), time.Unix(1_800_000_000, 0)
	err = stream.Write(protocol.Message{Hello: &protocol.Hello{Run: "a"}})
	for i := uint64(0); i < frames && err == nil; i++ {
		err = stream.Write(protocol.Message{Frame: &protocol.Frame{
			Run: "a", Seq: i, Time: began.Add(time.Duration(i) * interval), Pools: []protocol.Pool{{Name: "a", Counters: protocol.Counters{Accepted: i * i}}},
		}})
	}
	if err != nil || w.Close() != nil {
		t.Fatal("the recording cannot be written:", err)
	}
	r, err := NewReader(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()

	c := r.Cursor(0)
	c.Skim(time.Second)
	var delivered, next uint64
	for _, last := range []uint64{3*blockFrames + 7, frames - 1} {
		err := c.Advance(began.Add(time.Duration(last)*interval), func(m protocol.Message) {
			if f := m.Frame; f != nil {
				if f.Seq < next || f.Seq > next+3 || f.Pools[0].Accepted != f.Seq*f.Seq {
					t.Errorf("frame %d, with a count of %d, came where %d was next", f.Seq, f.Pools[0].Accepted, next)
				}
				delivered, next = delivered+1, f.Seq+1
			}
		})
		if err != nil || next != last+1 {
			t.Fatalf("it stopped before frame %d, want after %d; err = %v", next, last, err)
		}
	}
	if delivered > frames*3/4 {
		t.Errorf("%d of %d frames were delivered", delivered, frames)
	}
}
