package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A filler sets every field that a value has, so that one which the coder
// forgets is noticed. It keeps to the precision that recordings promise.
type filler struct {
	*rand.Rand
	rest float64 // the chance that a field stays as it is
}

func pick[T any](f filler, values ...T) T { return values[f.IntN(len(values))] }

func (f filler) fill(v reflect.Value) {
	if v.Kind() != reflect.Struct && f.Float64() < f.rest {
		return
	}
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		*p = pick(f, time.Time{}, start.Add(time.Duration(f.Int64N(1e15))), time.Unix(0, -f.Int64()), time.Unix(0, math.MaxInt64))
		return
	case *time.Duration:
		*p = time.Duration(f.integer()).Truncate(time.Microsecond)
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Int:
		v.SetInt(pick(f, f.integer(), v.Int()+1))
	case reflect.Uint64:
		v.SetUint(pick(f, uint64(f.integer()), v.Uint()+f.Uint64N(100)))
	case reflect.Float64:
		v.SetFloat(float64(f.Int64N(1e15)>>f.IntN(52)) / 1e6)
	case reflect.String:
		words := []string{"", "a", "büro", "=1+1", "\n", "42", strings.Repeat(" ", f.IntN(3)*f.IntN(400))}
		f.Shuffle(len(words), reflect.Swapper(words))
		v.SetString(strings.Join(words[:f.IntN(len(words))], " "))
	case reflect.Pointer:
		if v.SetZero(); f.IntN(3) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			f.fill(v.Elem())
		}
	case reflect.Slice:
		f.fillList(v)
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]int{"a b": f.IntN(3)}))
	case reflect.Struct:
		for _, field := range v.Fields() {
			f.fill(field)
		}
		if h, ok := reflect.TypeAssert[*protocol.Histogram](v.Addr()); ok {
			h.First = int(uint(h.First) % uint(protocol.MaxBucket+2-len(h.Counts)))
		}
	default:
		panic("no way to fill " + v.Type().String())
	}
}

func (f filler) integer() int64 {
	return pick(f, 0, math.MinInt64, math.MaxInt64, int64(f.Uint64())>>f.IntN(64), f.Int64N(1000))
}

// fillList lets items come, go and change places, in a slice of its own.
func (f filler) fillList(v reflect.Value) {
	old, n := v.Slice(0, v.Len()), f.IntN(5)
	if v.SetZero(); n == 0 {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), n, n))
	reflect.Copy(v, old)
	reflect.Swapper(v.Interface())(f.IntN(n), f.IntN(n))
	for i := range n {
		f.fill(v.Index(i))
	}
}

// next returns a frame that an agent could send after last.
func (f filler) next(last *protocol.Frame) *protocol.Frame {
	frame := *last
	f.fill(reflect.ValueOf(&frame).Elem())
	frame.Time, frame.Pools = last.Time.Add(time.Duration(1+f.Int64N(1e9))), slices.Clone(frame.Pools)
	names := map[string]bool{}
	for i := range frame.Pools {
		p := &frame.Pools[i]
		for names[p.Name] {
			p.Name += "'"
		}
		names[p.Name], p.Revision = true, f.IntN(protocol.Revision+1)
	}
	return &frame
}

func sameMessages(t *testing.T, got, want []protocol.Message) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d messages, want %d", len(got), len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("message %d:\n got %s\nwant %s", i, must(json.Marshal(got[i])), must(json.Marshal(want[i])))
		}
	}
}

func TestEveryFieldSurvivesRestartsAndPoolsThatComeAndGo(t *testing.T) {
	for seed, rest := range []float64{0, 0.3, 0.7, 0.9, 0.98} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := filler{rand.New(rand.NewPCG(uint64(seed), 2)), rest}
			want, frame := []protocol.Message{hello("a")}, &protocol.Frame{Time: start}
			for i := range 2 * blockFrames {
				if i > 0 && f.IntN(300) == 0 {
					want, frame = append(want, hello(fmt.Sprint(i))), &protocol.Frame{Time: frame.Time}
				}
				frame = f.next(frame)
				want = append(want, protocol.Message{Frame: frame})
			}
			data := encode(t, slices.Values(want))
			sameMessages(t, decode(data), want)

			cut := decode(data[:len(data)/2+f.IntN(len(data)/2)])
			sameMessages(t, cut, want[:len(cut)])
		})
	}
}

func TestAnErrorOfManyShortWordsReadsBack(t *testing.T) {
	f := frameAt("a", 1)
	f.Pools[0].Tasks[0].LastError = strings.Repeat("a ", 5000)
	want := []protocol.Message{hello("a"), {Frame: f}}
	sameMessages(t, decode(encode(t, slices.Values(want))), want)
}

func TestAJobThatIsDueInCenturiesIsStillDue(t *testing.T) {
	f := frameAt("a", 1)
	f.Pools[0].Jobs = []protocol.Job{{Next: start.Add(math.MaxInt64)}}
	got := decode(encode(t, slices.Values([]protocol.Message{hello("a"), {Frame: f}})))
	if next := got[1].Frame.Pools[0].Jobs[0].Next; next.Year() != 2262 {
		t.Errorf("it is due at %v, want the latest time that can be stored", next)
	}
}

func TestAFrameThatCannotBeStoredCostsOnlyItself(t *testing.T) {
	for cause, spoil := range map[string]func(*protocol.Frame){
		"process.cpu: NaN":           func(f *protocol.Frame) { f.Process.CPU = new(math.NaN()) },
		"busySeconds: NaN seconds":   func(f *protocol.Frame) { f.Pools[0].BusySeconds = math.NaN() },
		"wait.seconds: +Inf seconds": func(f *protocol.Frame) { f.Pools[0].Tasks[0].Wait.Seconds = math.Inf(1) },
		"1e+300 seconds":             func(f *protocol.Frame) { f.Pools[0].Wait.Seconds = 1e300 },
		"in the frame twice":         func(f *protocol.Frame) { f.Pools = append(f.Pools, f.Pools[0]) },
	} {
		var file bytes.Buffer
		w, bad := must(NewWriter(&file)), frameAt("a", 2)
		spoil(bad)
		s, want := w.Stream(), []protocol.Message{hello("a"), {Frame: frameAt("a", 1)}, {Frame: frameAt("a", 3)}}
		for _, m := range slices.Insert(slices.Clone(want), 2, protocol.Message{Frame: bad}) {
			if err := s.Write(m); (err != nil) != (m.Frame == bad) {
				t.Errorf("%s: Write: %v", cause, err)
			}
		}
		if err := w.Close(); err == nil || !strings.Contains(err.Error(), "lacks 1 of") || !strings.Contains(err.Error(), cause) {
			t.Errorf("Close: %v, want it to say %s", err, cause)
		}
		sameMessages(t, decode(file.Bytes()), want)
	}
}

func TestAPoolThatComesAndGoesDoesNotSwellTheOthers(t *testing.T) {
	messages := slices.Collect(busy(5, 100, 500))
	steady := len(encode(t, slices.Values(messages)))
	for i := 1; i < len(messages); i += 2 {
		f := messages[i].Frame
		f.Pools = slices.Insert(f.Pools, 0, agenttest.Pool("batch", 1, 1, 0))
	}
	if churning := len(encode(t, slices.Values(messages))); churning > steady*3/2 {
		t.Errorf("%d bytes, and %d without that pool", churning, steady)
	}
}
