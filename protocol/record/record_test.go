package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var start = time.Unix(1_800_000_000, 0)

func hello(run string) protocol.Message {
	return protocol.Message{Hello: &protocol.Hello{Name: "shop", Run: run, Started: start.UTC(), Interval: agenttest.Interval}}
}

// busy yields a hello and so many frames of busy pools.
func busy(pools, frames int, perSecond float64) func(func(protocol.Message) bool) {
	return func(yield func(protocol.Message) bool) {
		f, load := &protocol.Frame{Run: "a", Time: start, Pools: agenttest.Pools(pools)}, agenttest.Busy(1, perSecond)
		yield(hello("a"))
		for range frames {
			f = agenttest.Next(f)
			load(f)
			yield(protocol.Message{Frame: f})
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encode(t testing.TB, streams ...func(func(protocol.Message) bool)) []byte {
	t.Helper()
	var file bytes.Buffer
	w := must(NewWriter(&file))
	for _, messages := range streams {
		s := w.Stream()
		for m := range messages {
			if err := s.Write(m); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func readAll(r *Reader, instance int) (all []protocol.Message, err error) {
	_, end := r.Span()
	err = r.Cursor(instance).Advance(end, func(m protocol.Message) {
		m.Version = 0
		all = append(all, m)
	})
	return all, err
}

func decode(data []byte) []protocol.Message {
	return must(readAll(must(NewReader(bytes.NewReader(data))), 0))
}

func TestBusyPoolsSurviveAndStaySmall(t *testing.T) {
	want := slices.Collect(busy(20, blockFrames, 500))
	data := encode(t, slices.Values(want))
	if perHour := len(data) * 14_400 / blockFrames; perHour > 22e6 {
		t.Errorf("an hour of 20 such pools takes %d bytes, want under 22 MB", perHour)
	}
	got := decode(data)
	for i := 1; i < len(want); i++ {
		for j, w := range want[i].Frame.Pools {
			g := got[i].Frame.Pools[j]
			if g.Counters != w.Counters || g.Gauges != w.Gauges || g.Diagnosis != w.Diagnosis ||
				!slices.Equal(g.Wait.Counts, w.Wait.Counts) || math.Abs(g.Wait.Seconds-w.Wait.Seconds) > 0.51e-6 {
				t.Fatalf("frame %d, pool %d:\n got %+v\nwant %+v", i, j, g, w)
			}
		}
	}
}

func TestCutOffAnywhereOpensUpToTheCut(t *testing.T) {
	data := encode(t, busy(1, 5, 20))
	whole, frames := decode(data), 0
	for n := 1; n < len(data); n++ {
		r, err := NewReader(bytes.NewReader(data[:n]))
		if frames == 0 && errors.Is(err, ErrEmpty) {
			continue
		}
		if err != nil || r.Ending() != CutOff || r.Frames() < frames {
			t.Fatalf("cut at %d: %+v, %v", n, r, err)
		}
		if r.Frames() > frames && !reflect.DeepEqual(must(readAll(r, 0)), whole[:1+r.Frames()]) {
			t.Fatalf("cut at %d: the frames differ", n)
		}
		frames = r.Frames()
	}
	if frames != 5 {
		t.Errorf("with only the end mark cut, %d frames, want 5", frames)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	data := encode(t, busy(1, 50, 20))
	flipped := slices.Clone(data)
	flipped[must(NewReader(bytes.NewReader(data))).streams[0].blocks[0].offsetOf(20)+headerSize] ^= 1
	if r := must(NewReader(bytes.NewReader(flipped))); r.Ending() != Damaged || r.Frames() != 20 {
		t.Errorf("a flipped bit: ending %v, %d frames", r.Ending(), r.Frames())
	}
	overlong := slices.Clone(data)
	overlong[must(NewReader(bytes.NewReader(data))).streams[0].blocks[0].offsetOf(20)+headerSize-2] = 1
	if r := must(NewReader(bytes.NewReader(overlong))); r.Ending() != Damaged || r.Frames() != 20 {
		t.Errorf("a length that runs past the end: ending %v, %d frames", r.Ending(), r.Frames())
	}
	zeros := append(slices.Clone(data[:len(data)-headerSize-checksumSize]), make([]byte, 4096)...)
	if r := must(NewReader(bytes.NewReader(zeros))); r.Ending() != CutOff || r.Frames() != 50 {
		t.Errorf("zeros at the end: ending %v, %d frames", r.Ending(), r.Frames())
	}
	r := must(NewReader(bytes.NewReader(data)))
	copy(data, flipped)
	if _, err := readAll(r, 0); !errors.Is(err, ErrDamaged) {
		t.Errorf("a file that changes once open: %v", err)
	}
}

func TestOtherFilesGetTheirOwnMessage(t *testing.T) {
	dir := t.TempDir()
	for content, want := range map[string]string{
		"":                          "not a Lifeguard recording: the file is empty",
		"{\"v\":1}\n":               "not a Lifeguard recording",
		"\x28\xb5\x2f\xfd":          "not a Lifeguard recording",
		"lifeguard-recording 0\n":   "not a Lifeguard recording",
		"lifeguard-recording 3\nxx": "version 3, from a newer Lifeguard",
		"lifeguard-recording 1\r\n": "line ends were changed",
		"lifeguard-recording 1\n":   "ends before its first frame",
	} {
		path := filepath.Join(dir, "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: %v, want the path and %q", content, err, want)
		}
	}
	if _, err := Open(dir); !errors.Is(err, ErrNotRecording) {
		t.Errorf("a directory: %v", err)
	}
}

// reseal edits each record's header and makes its checksum right.
func reseal(data []byte, edit func(*header)) []byte {
	data = slices.Clone(data)
	for rest := data[min(len(magic)+2, len(data)):]; len(rest) >= headerSize; {
		h := parseHeader(rest)
		if h.stored() > int64(len(rest)) {
			break
		}
		edit(&h)
		h.append(rest[:0])
		body := rest[:h.stored()-checksumSize]
		order.PutUint32(rest[len(body):], crc32.Checksum(body, castagnoli))
		rest = rest[h.stored():]
	}
	return data
}

func TestDecompressedSizeIsLimited(t *testing.T) {
	data := encode(t, busy(1, 10, 20))
	for name, size := range map[string]uint32{"record": maxRecordSize + 1, "block": maxRecordSize, "message": maxEventSize + 1} {
		_, err := NewReader(bytes.NewReader(reseal(data, func(h *header) {
			if h.kind != kindLayout && (h.kind == kindHello) == (name == "message") {
				h.size = size
			}
		})))
		if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), name) {
			t.Errorf("a large %s: %v", name, err)
		}
	}
	big := protocol.Message{Event: &protocol.Event{Alert: &protocol.Alert{Summary: strings.Repeat("x", 1<<20)}}}
	data = encode(t, slices.Values(append(slices.Collect(busy(1, 1, 20)), big)))
	for _, k := range []kind{kindEvent, kindLiveKey} {
		understated := reseal(data, func(h *header) {
			if h.kind == k {
				h.size, h.textSize = 600, min(h.textSize, 600)
			}
		})
		if _, err := readAll(must(NewReader(bytes.NewReader(understated))), 0); !errors.Is(err, ErrDamaged) {
			t.Errorf("record %c is larger than it says: %v", k, err)
		}
	}
}

func TestCreateNeverOverwrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	w := must(Create(path))
	s := w.Stream()
	for m := range busy(1, 3, 20) {
		if err := s.Write(m); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create: %v", err)
	}
	r := must(Open(path))
	if r.Frames() != 3 || r.Ending() != CutOff {
		t.Errorf("while it is being written: %d frames, ending %v", r.Frames(), r.Ending())
	}
	if err := errors.Join(r.Close(), w.Close(), w.Close()); err != nil {
		t.Fatal(err)
	}
	if got, want := w.Progress(), (Progress{Frames: 3, Bytes: must(os.Stat(path)).Size()}); got != want {
		t.Errorf("progress = %+v, want %+v", got, want)
	}
}

type smallDisk struct{ bytes.Buffer }

var errFull = errors.New("no space left")

func (d *smallDisk) Write(p []byte) (int, error) {
	if room := 4000 - d.Len(); len(p) > room {
		d.Buffer.Write(p[:room])
		return room, errFull
	}
	return d.Buffer.Write(p)
}

func TestFullDiskIsReportedAndWhatFitsOpens(t *testing.T) {
	var disk smallDisk
	w := must(NewWriter(&disk))
	s := w.Stream()
	var last error
	for m := range busy(1, 100, 20) {
		last = s.Write(m)
	}
	if err := w.Close(); !errors.Is(last, errFull) || !errors.Is(err, errFull) {
		t.Errorf("Write: %v; Close: %v", last, err)
	}
	if r := must(NewReader(bytes.NewReader(disk.Bytes()))); r.Frames() != w.Progress().Frames {
		t.Errorf("%d frames open, but %d were counted", r.Frames(), w.Progress().Frames)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(encode(f, slices.Values(eventful)))
	f.Add(encode(f, busy(2, 4, 50)))
	f.Add(must(os.ReadFile("testdata/version1" + Extension)))
	f.Fuzz(func(t *testing.T, data []byte) {
		// With the checksums put right, mutations reach the decoder.
		r, err := NewReader(bytes.NewReader(reseal(data, func(*header) {})))
		if err != nil {
			return
		}
		defer func() { _ = r.Close() }()
		for i := range r.Instances() {
			messages, err := readAll(r, i)
			if err != nil && !errors.Is(err, ErrDamaged) {
				t.Errorf("an error of no known kind: %v", err)
			}
			for _, m := range messages {
				if _, err := json.Marshal(m.Frame); err != nil || m.Frame != nil && m.Frame.Check() != nil {
					t.Errorf("an unsafe frame was delivered: %+v", m.Frame)
				}
			}
		}
	})
}

func BenchmarkFrameOf20Pools(b *testing.B) {
	messages := slices.Collect(busy(20, blockFrames, 500))
	data := encode(b, slices.Values(messages))
	perFrame := func(b *testing.B) {
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*blockFrames), "µs/frame")
		b.ReportMetric(float64(len(data))*14_400/blockFrames/1e6, "MB/hour")
	}
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			encode(b, slices.Values(messages))
		}
		perFrame(b)
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			decode(data)
		}
		perFrame(b)
	})
}
