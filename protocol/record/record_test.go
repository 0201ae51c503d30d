package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"hash/crc32"
	"io/fs"
	"math"
	"math/rand/v2"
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

// fill sets every field that v has, so that one which the format lacks is noticed.
func fill(random *rand.Rand, v reflect.Value) {
	if random.IntN(5) == 0 {
		return
	}
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(start.Add(time.Duration(random.Int64N(1e15)))))
		return
	case time.Duration:
		v.SetInt((random.Int64N(1e12) - 1e6) * 1000)
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(int64(random.Uint64()) >> random.IntN(64))
	case reflect.Uint64:
		v.SetUint(random.Uint64() >> random.IntN(64))
	case reflect.Float64:
		v.SetFloat(float64(random.Int64N(1e12)) / 1e6)
	case reflect.String:
		words := []string{"", "a", "büro", "=1+1", "\n", "42"}
		random.Shuffle(len(words), reflect.Swapper(words))
		v.SetString(strings.Join(words[:random.IntN(len(words))], " "))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(random, v.Elem())
	case reflect.Slice:
		n := 1 + random.IntN(4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(random, v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(random, field)
		}
		if h, ok := reflect.TypeAssert[*protocol.Histogram](v.Addr()); ok {
			h.First = random.IntN(protocol.MaxBucket + 2 - len(h.Counts))
		}
	default:
		panic("no way to fill " + v.Type().String())
	}
}

func TestEveryFieldSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := []protocol.Message{hello("a")}
	for i := range 600 {
		f := new(protocol.Frame)
		fill(random, reflect.ValueOf(f).Elem())
		f.Time, f.More, f.Pools = start.Add(time.Duration(i)*time.Second+7), false, agenttest.Pools(2+i/500)
		for j := range f.Pools {
			name := f.Pools[j].Name
			fill(random, reflect.ValueOf(&f.Pools[j]).Elem())
			f.Pools[j].Name = name
		}
		want = append(want, protocol.Message{Frame: f})
	}
	got := decode(encode(t, slices.Values(want)))
	if len(got) != len(want) {
		t.Fatalf("%d messages, want %d", len(got), len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("message %d:\n got %s\nwant %s", i, must(json.Marshal(got[i])), must(json.Marshal(want[i])))
		}
	}
}

func TestBusyPoolsSurviveAndStaySmall(t *testing.T) {
	want := slices.Collect(busy(20, blockFrames, 500))
	data := encode(t, slices.Values(want))
	if perHour := len(data) * 14_400 / blockFrames; perHour > 20e6 {
		t.Errorf("an hour of 20 such pools takes %d bytes, want under 20 MB", perHour)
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
		"lifeguard-recording 2\nxx": "version 2, from a newer Lifeguard",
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
	for name, size := range map[string]uint32{"record": MaxRecordSize + 1, "block": MaxRecordSize, "message": MaxEventSize + 1} {
		_, err := NewReader(bytes.NewReader(reseal(data, func(h *header) {
			if (h.kind == kindHello) == (name == "message") {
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
	if room := 2000 - d.Len(); len(p) > room {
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

var writeSample = flag.Bool("sample", false, "write the sample of the present version, which must not exist yet")

// The sample is never written again: it stands for the files that users have.
func TestVersion1SampleOpensWhole(t *testing.T) {
	const path = "testdata/version1"
	if *writeSample {
		messages := slices.Collect(busy(1, 24, 100))
		for _, m := range messages[12:] {
			p := &m.Frame.Pools[0]
			p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Since: start, Summary: "All 8 workers are busy.", Fix: protocol.Patch{MaxWorkers: new(64)}}
			p.Jobs = []protocol.Job{{ID: 7, Name: "sweep", Kind: "fixed-rate", Period: time.Second, Next: m.Frame.Time.Truncate(time.Second), Runs: m.Frame.Seq / 4}}
		}
		data := encode(t, slices.Values(messages), slices.Values(eventful))
		file := must(os.OpenFile(path+Extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644))
		must(file.Write(data))
		r := must(NewReader(bytes.NewReader(data)))
		text := must(json.Marshal([][]protocol.Message{must(readAll(r, 0)), must(readAll(r, 1))}))
		if err := errors.Join(file.Close(), os.WriteFile(path+".json", text, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	var want [][]protocol.Message
	if err := json.Unmarshal(must(os.ReadFile(path+".json")), &want); err != nil {
		t.Fatal(err)
	}
	r := must(Open(path + Extension))
	defer func() { _ = r.Close() }()
	if r.Ending() != Complete || r.Instances() != len(want) {
		t.Fatalf("ending %v, %d instances", r.Ending(), r.Instances())
	}
	for i := range want {
		if got, want := inUTC(must(readAll(r, i))), inUTC(want[i]); got != want {
			t.Errorf("instance %d:\n got %s\nwant %s", i, got, want)
		}
	}
}

func inUTC(messages []protocol.Message) string {
	for _, m := range messages {
		if f := m.Frame; f != nil {
			f.Time = f.Time.UTC()
			for i := range f.Pools {
				f.Pools[i].Diagnosis.Since = f.Pools[i].Diagnosis.Since.UTC()
				for j, job := range f.Pools[i].Jobs {
					f.Pools[i].Jobs[j].Next = job.Next.UTC()
				}
			}
		}
	}
	return string(must(json.Marshal(messages)))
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
