package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func frameOf(pools, tasks int) *protocol.Frame {
	f := &protocol.Frame{Run: "run", Seq: 7, Time: time.Unix(1_800_000_000, 0).UTC(), Process: protocol.Process{CPU: new(0.5)}, Pools: []protocol.Pool{}}
	for i := range pools {
		p := protocol.Pool{Name: fmt.Sprintf("pool <%04d>", i), Wait: protocol.Histogram{First: 100, Counts: []uint64{1, 0, 3}, Seconds: 1}}
		for j := range tasks * (1 + i%3) {
			p.Tasks = append(p.Tasks, protocol.Task{Name: strings.Repeat("t", 150) + fmt.Sprint(j), Outcomes: protocol.Outcomes{Succeeded: 5}})
		}
		f.Pools = append(f.Pools, p)
	}
	return f
}

func encode(t testing.TB, m protocol.Message) [][]byte {
	t.Helper()
	parts, err := Encode(m)
	if err != nil {
		t.Fatal(err)
	}
	return parts
}

func TestFramesAreSplitAndJoined(t *testing.T) {
	for _, size := range []struct{ pools, parts int }{{0, 1}, {1, 1}, {150, 2}} {
		want := frameOf(size.pools, 20)
		live, past := encode(t, protocol.Message{Frame: want}), encode(t, protocol.Message{Past: want})
		if len(live) != size.parts {
			t.Fatalf("%d pools take %d parts, want %d", size.pools, len(live), size.parts)
		}
		var d Decoder
		for i := range live { // a live and a past frame may be on their way together
			if len(live[i]) > protocol.MaxMessageSize {
				t.Fatalf("part %d has %d bytes", i, len(live[i]))
			}
			a, okA, errA := d.Decode(live[i])
			b, okB, errB := d.Decode(AppendPast(nil, live[i]))
			last := i == len(live)-1
			if err := errors.Join(errA, errB); err != nil || okA != last || okB != last {
				t.Fatalf("part %d of %d: ok = %v and %v, err = %v", i, len(live), okA, okB, err)
			}
			if last && (!reflect.DeepEqual(a.Frame, want) || !reflect.DeepEqual(b.Past, want)) {
				t.Errorf("%d pools came back changed", size.pools)
			}
		}
		if len(past) == 1 && string(past[0]) != string(AppendPast(nil, live[0])) {
			t.Errorf("a past frame is %s", past[0])
		}
	}
}

func TestAPartNeverPassesTheLimitByAByte(t *testing.T) {
	f := frameOf(3, 0)
	spare := protocol.MaxMessageSize - len(encode(t, protocol.Message{Frame: f})[0])
	for _, pad := range []int{spare - len(moreClosing), spare - len(moreClosing) + 3, spare + 1} {
		f.Pools[1].Name = strings.Repeat("x", len("pool \\u003c0001\\u003e")+pad)
		for _, part := range encode(t, protocol.Message{Frame: f}) {
			if len(part) > protocol.MaxMessageSize {
				t.Fatalf("a part has %d bytes", len(part))
			}
		}
	}
}

func TestWhatCannotBeSentIsAnError(t *testing.T) {
	huge := strings.Repeat("x", protocol.MaxMessageSize)
	for _, m := range []protocol.Message{
		{Frame: &protocol.Frame{Pools: []protocol.Pool{{Name: huge}}}},
		{Hello: &protocol.Hello{Name: huge}},
		{Frame: &protocol.Frame{Process: protocol.Process{CPULimit: math.NaN()}}},
	} {
		if _, err := Encode(m); err == nil {
			t.Error("Encode succeeded")
		}
	}
}

var badMessages = map[string]string{
	`{"v":1,"frame":`:                  "unexpected end",
	`[]`:                               "cannot unmarshal",
	`{"synced":true}`:                  "no version",
	`{"v":1,"frame":{},"past":{}}`:     "both",
	`{"v":1,"frame":{"seq":-1}}`:       "seq",
	`{"v":1,"past":{"pools":[{},{}]}}`: "twice",
	`{"v":1,"frame":{"pools":[{"wait":{"first":-1,"counts":[1]}}]}}`:                            "impossible",
	`{"v":1,"frame":{"pools":[{"run":{"failed":{"first":9223372036854775807,"counts":[1]}}}]}}`: "impossible",
	`{"v":1,"frame":{"process":{"schedLatency":{"seconds":-1}}}}`:                               "impossible",
}

func TestABadMessageIsNamedAndTheNextOneReads(t *testing.T) {
	var d Decoder
	for text, says := range badMessages {
		if _, ok, err := d.Decode([]byte(text)); ok || !errors.Is(err, protocol.ErrMalformed) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: err = %v, want it to say %q", text, err, says)
		}
		if m, ok, err := d.Decode([]byte(`{"v":1,"frame":{"seq":3,"novel":1},"novel":[]}`)); !ok || err != nil || m.Frame.Seq != 3 {
			t.Errorf("after %s: %v", text, err)
		}
	}
}

func TestAnotherVersionIsNamedWhateverItsFields(t *testing.T) {
	const text = `{"hello":"other shape","id":"other shape","v":2}`
	_, _, messageErr := new(Decoder).Decode([]byte(text))
	_, commandErr := DecodeCommand([]byte(text))
	for _, err := range []error{messageErr, commandErr} {
		if v, ok := errors.AsType[*protocol.VersionError](err); !ok || v.Got != 2 || !strings.Contains(err.Error(), "upgrade this program") {
			t.Errorf("err = %v", err)
		}
	}
}

func TestAFrameWithNoEndIsGivenUp(t *testing.T) {
	var d Decoder
	failures := 0
	for i := range 3 * protocol.MaxPools {
		_, ok, err := d.Decode(fmt.Appendf(nil, `{"v":1,"frame":{"seq":1,"more":%v,"pools":[{"name":"%d"}]}}`, i < 3*protocol.MaxPools-1, i))
		if err != nil {
			failures++
		}
		if ok || d.live.partial != nil && len(d.live.partial.Pools) > protocol.MaxPools+1 {
			t.Fatalf("part %d was kept", i)
		}
	}
	if failures != 1 {
		t.Errorf("%d errors, want 1", failures)
	}
}

func TestAFrameThatLostAPartIsNotPassedOffAsWhole(t *testing.T) {
	parts := encode(t, protocol.Message{Frame: frameOf(150, 20)})
	parts[0] = []byte(strings.Replace(string(parts[0]), `"workers":0`, `"workers":""`, 1))
	var d Decoder
	for _, part := range parts {
		if m, ok, _ := d.Decode(part); ok {
			t.Errorf("got a frame with %d of 150 pools", len(m.Frame.Pools))
		}
	}
}

func FuzzDecode(f *testing.F) {
	whole := encode(f, protocol.Message{Frame: frameOf(2, 1)})[0]
	f.Add([]byte(`{"v":1,"frame":{"run":"run","seq":7,"more":true,"pools":[{"name":"a"}]}}`), whole)
	f.Add([]byte(`{"v":1,"event":{"change":{"op":"undo","old":{"keepAlive":1234567},"new":{"maxQueueWait":-1},"after":{"arrivals":1e308}}}}`), []byte(`{"v":1,"reply":{"id":1}}`))
	for text := range badMessages {
		f.Add([]byte(text), whole)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var d Decoder
		for _, data := range [][]byte{first, second} {
			m, ok, err := d.Decode(data)
			if _, version := errors.AsType[*protocol.VersionError](err); err != nil && (ok || !version && !errors.Is(err, protocol.ErrMalformed)) {
				t.Fatalf("ok = %v, err = %v", ok, err)
			}
			if m.Event != nil {
				if text := m.Event.String(); text != protocol.OneLine(text) {
					t.Errorf("the event reads %q", text)
				}
			}
			for _, frame := range []*protocol.Frame{m.Frame, m.Past} {
				if frame != nil {
					exercise(t, frame)
				}
			}
		}
	})
}

// exercise does with a frame what a viewer would.
func exercise(t *testing.T, f *protocol.Frame) {
	for _, p := range f.Pools {
		h := p.Run.All().Add(p.Wait).Sub(f.Process.SchedLatency)
		if h.Quantile(0.99) < 0 || h.Mean() < 0 {
			t.Errorf("%+v has a negative quantile or mean", h)
		}
	}
	parts, err := Encode(protocol.Message{Frame: f})
	if err != nil {
		return // such as a time zone that JSON reads and cannot write
	}
	for _, part := range parts {
		if !json.Valid(part) {
			t.Errorf("encoded as %s", part)
		}
	}
}

func FuzzDecodeCommand(f *testing.F) {
	f.Add([]byte(`{"v":1,"id":1,"op":"set","pool":"orders","patch":{"maxWorkers":16,"growth":"eager","keepAlive":1500000},"for":1}`))
	f.Add([]byte(`{"v":1,"id":1,"patch":{"maxWorkers":1e99}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := DecodeCommand(data)
		if err != nil {
			return
		}
		if text := c.Patch.String(); text != protocol.OneLine(text) {
			t.Errorf("the patch reads %q", text)
		}
		again, _ := json.Marshal(c)
		if back, err := DecodeCommand(again); len(again) <= protocol.MaxCommandSize && (err != nil || !reflect.DeepEqual(back, c)) {
			t.Errorf("%+v came back as %+v, %v", c, back, err)
		}
	})
}

func decodeAll(t *testing.T, parts [][]byte) *protocol.Frame {
	t.Helper()
	var d Decoder
	for i, part := range parts {
		m, whole, err := d.Decode(part)
		if err != nil || whole != (i == len(parts)-1) {
			t.Fatalf("part %d of %d: whole = %v, err = %v", i, len(parts), whole, err)
		}
		if whole {
			return m.Frame
		}
	}
	return nil
}

// awkward has names that look like the marks in an encoded frame, and like each other.
func awkward() *protocol.Frame {
	f := frameOf(150, 20)
	for i, name := range []string{"a", `a",`, "\t", `,"tasks":[`, `],"more":true}}`, "ab"} {
		p := &f.Pools[i*29]
		p.Name, p.Tasks[0].Name, p.Diagnosis.Summary = name, "a", name
		p.Errors, p.Panic = []protocol.ErrorCount{{Task: "a", Text: name, Count: 1}}, &protocol.Panic{Task: "a", Text: name}
	}
	return f
}

func TestASplitFrameIsTheSameFrame(t *testing.T) {
	const size = 20 << 10
	for _, want := range []*protocol.Frame{awkward(), frameOf(0, 0)} {
		parts := Split(encode(t, protocol.Message{Frame: want}), size)
		for _, part := range parts {
			if len(part) > size {
				t.Fatalf("a part has %d bytes", len(part))
			}
		}
		if !reflect.DeepEqual(decodeAll(t, parts), want) {
			t.Errorf("%d pools came back changed", len(want.Pools))
		}
	}
}

func TestAFocusKeepsWhatItAsksForAndNoMore(t *testing.T) {
	whole := awkward()
	kept := encode(t, protocol.Message{Frame: whole})
	for _, focus := range []Focus{{}, {NoTasks: true}, {Pool: "a"}, {Pool: "\t"}, {Pool: `,"tasks":[`, NoTasks: true}, {Pool: "ab"}, {Pool: "none"}} {
		live, past := awkward(), awkward()
		past.Pools = past.Pools[:0]
		for i := range live.Pools {
			p := &live.Pools[i]
			chosen := focus.Pool == "" || focus.Pool == p.Name
			if focus.NoTasks || !chosen {
				p.Tasks, p.Errors, p.Panic = nil, nil, nil
			}
			if chosen {
				past.Pools = append(past.Pools, *p)
			}
		}
		if !reflect.DeepEqual(focus.Live(whole), live) {
			t.Errorf("%+v: the live frame is wrong", focus)
		}
		if got := decodeAll(t, focus.Past(kept)); !reflect.DeepEqual(got, past) {
			t.Errorf("%+v: the past frame is wrong; it has %d pools, want %d", focus, len(got.Pools), len(past.Pools))
		}
	}
}
