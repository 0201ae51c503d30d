package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The frame of some later release. It has new fields of every type, before and
// among today's, and lacks most of today's.
type (
	laterFrame struct {
		Region string      `json:"region"`
		Seq    uint64      `json:"seq"`
		Pools  []laterPool `json:"pools"`
	}
	laterPool struct {
		Keys []struct {
			Key  string             `json:"key"`
			Wait protocol.Histogram `json:"wait"`
		} `json:"tenants"`
		Name     string `json:"name"`
		Revision int    `json:"revision"`
		Settings struct {
			Paused     bool           `json:"dozing"`
			NameLimits map[string]int `json:"quotas"`
			MaxWorkers int            `json:"maxWorkers"`
		} `json:"settings"`
		Limit    *int                      `json:"limit"`
		Culprit  *struct{ Share *float64 } `json:"culprit"`
		PausedAt time.Time                 `json:"pausedAt"`
		Shed     uint64                    `json:"shed"`
		Accepted uint64                    `json:"accepted"`
	}
)

// fileOf writes frames of any type under the layout l.
func fileOf[T any](t *testing.T, l layout, frames []T) []byte {
	t.Helper()
	text := must(json.Marshal(l))
	file := fmt.Appendf(nil, "%s%d\n", magic, version)
	add := func(k kind, at, size int64, s sections) {
		file = append(file, header{kind: k, time: at, size: uint32(size), textSize: uint32(len(s[0]))}.seal(nil, s)...)
	}
	add(kindLayout, 0, int64(len(text)), sections{text})
	add('?', 0, 2, sections{[]byte("{}")})
	add(kindHello, 0, 2, sections{[]byte("{}")})
	c, k := newBlockCoder(&must(parseLayout(text, reflect.TypeFor[T]())).plan, false), kindLiveKey
	for i := range frames {
		body, size, err := c.encode(&frames[i])
		if err != nil {
			t.Fatal(err)
		}
		add(k, int64(i+1), size, body)
		k = kindLive
	}
	return file
}

func laterFrames() (layout, []laterFrame) {
	l := layoutOf(reflect.TypeFor[laterFrame]())
	l.Revision++
	// Today's field is predicted from one that today's reader does not know.
	pool := l.Fields[len(l.Fields)-1].Fields
	pool[slices.IndexFunc(pool, func(f field) bool { return f.Name == "accepted" })].Less = terms("shed")

	f, frames := filler{rand.New(rand.NewPCG(1, 1)), 0.2}, make([]laterFrame, 100)
	for i := range frames {
		f.fill(reflect.ValueOf(&frames[i]).Elem())
		for j := range frames[i].Pools {
			frames[i].Pools[j].Name, frames[i].Pools[j].Revision = fmt.Sprint(j), l.Revision
		}
	}
	return l, frames
}

func TestANewFieldOfAnyTypeIsRecordedUnasked(t *testing.T) {
	l, frames := laterFrames()
	p := &must(parseLayout(must(json.Marshal(l)), reflect.TypeFor[laterFrame]())).plan
	writer, reader := newBlockCoder(p, false), newBlockCoder(p, true)
	for i, want := range frames {
		var got laterFrame
		body, size, err := writer.encode(&want)
		if err = errors.Join(err, reader.decode(body, size, &got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("frame %d: %v\n got %+v\nwant %+v", i, err, got, want)
		}
	}
}

func TestAReaderSkipsTheFieldsOfALaterRelease(t *testing.T) {
	l, frames := laterFrames()
	want := []protocol.Message{{Hello: new(protocol.Hello)}}
	for i, later := range frames {
		f := &protocol.Frame{Seq: later.Seq, Time: time.Unix(0, int64(i+1))}
		for _, p := range later.Pools {
			f.Pools = append(f.Pools, protocol.Pool{
				Name: p.Name, Revision: p.Revision,
				Settings: protocol.Settings{MaxWorkers: p.Settings.MaxWorkers}, Counters: protocol.Counters{Accepted: p.Accepted},
			})
		}
		want = append(want, protocol.Message{Frame: f})
	}
	sameMessages(t, decode(fileOf(t, l, frames)), want)
}

func TestFiguresThatTheWriterDroppedAreNotTakenForZero(t *testing.T) {
	f := frameAt("a", 1)
	f.Pools[0].Revision = protocol.Revision + 1
	got := decode(encode(t, slices.Values([]protocol.Message{hello("a"), {Frame: f}})))
	if revision := got[1].Frame.Pools[0].Revision; revision != protocol.Revision {
		t.Errorf("a newer agent's pool has revision %d, though the writer knew only %d", revision, protocol.Revision)
	}
	for _, m := range decode(must(os.ReadFile("testdata/version1" + Extension)))[1:] {
		if p := m.Frame.Pools[0]; p.Reports(protocol.FigureBusy) || p.Reports("withdrawn") || !p.Reports("expired") || m.Frame.Process.ChildCPU != nil {
			t.Fatalf("version 1 is taken to have other figures than it has: %+v", p)
		}
	}
}

func TestALayoutThatMakesNoSenseIsNamed(t *testing.T) {
	data := encode(t, busy(1, 1, 20))
	opening := len(magic) + 2
	rest := data[opening+int(parseHeader(data[opening:]).stored()):]
	nested := strings.Repeat(`{"type":"list","fields":[`, 20) + strings.Repeat("]}", 20)
	for fields, want := range map[string]string{
		`{"name":"seq","type":"colour"}`:                       `"colour" is not one of`,
		`{"name":"seq","less":[{"field":"seq"}]}`:              "no earlier number",
		`{"name":"a","type":"text"},{"with":"a"}`:              "no earlier number",
		`{"name":"a"},{"less":[{"field":"b","over":"a"}]}`:     "no earlier number",
		`{"name":"a","type":"list"},{"less":[{"field":"a"}]}`:  "no earlier number",
		`{"less":[` + strings.Repeat(`{},`, maxTerms) + `{}]}`: "over 256 others",
		nested: "nested",
	} {
		text := []byte(`{"fields":[` + fields + `]}`)
		record := header{kind: kindLayout, size: uint32(len(text)), textSize: uint32(len(text))}.seal(nil, sections{text})
		if _, err := NewReader(bytes.NewReader(slices.Concat(data[:opening], record, rest))); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: %v, want %q", fields, err, want)
		}
	}
	if _, err := NewReader(bytes.NewReader(slices.Concat(data[:opening], rest))); !errors.Is(err, ErrDamaged) {
		t.Errorf("no layout: %v", err)
	}
}

// The samples are never written again: they stand for the files that users have.
// Beside each is what the release that wrote it read from it.
func TestSamplesOfEveryVersionOpenWhole(t *testing.T) {
	paths := must(filepath.Glob("testdata/*" + Extension))
	if len(paths) < version {
		t.Fatalf("the samples are %v", paths)
	}
	for _, path := range paths {
		var want [][]protocol.Message
		if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, Extension)+".json")), &want); err != nil {
			t.Fatal(err)
		}
		r := must(NewReader(bytes.NewReader(must(os.ReadFile(path)))))
		if r.Ending() != Complete || r.Instances() != len(want) {
			t.Fatalf("%s: ending %v, %d instances", path, r.Ending(), r.Instances())
		}
		for i := range want {
			got := must(readAll(r, i))
			if len(got) != len(want[i]) {
				t.Fatalf("%s, instance %d: %d messages, want %d", path, i, len(got), len(want[i]))
			}
			for j := range got {
				if got, want := inUTC(got[j]), inUTC(want[i][j]); got != want {
					t.Fatalf("%s, instance %d, message %d:\n got %s\nwant %s", path, i, j, got, want)
				}
			}
		}
	}
}

func inUTC(m protocol.Message) string {
	if f := m.Frame; f != nil {
		f.Time = f.Time.UTC()
		for i := range f.Pools {
			f.Pools[i].Diagnosis.Since = f.Pools[i].Diagnosis.Since.UTC()
			for j, job := range f.Pools[i].Jobs {
				f.Pools[i].Jobs[j].Next = job.Next.UTC()
			}
		}
	}
	// The wanted messages have been through JSON, which drops the sum of an empty histogram.
	var again protocol.Message
	if err := json.Unmarshal(must(json.Marshal(m)), &again); err != nil {
		return err.Error()
	}
	return string(must(json.Marshal(again)))
}

// A checksum stops damage before the coder sees it, unless a faulty program wrote the file.
func TestAWrongLayoutOrWrongBitsGiveAnErrorOrASafeFrame(t *testing.T) {
	f := filler{rand.New(rand.NewPCG(3, 1)), 0.2}
	var spoil func(fields []field)
	spoil = func(fields []field) {
		one, other := &fields[f.IntN(len(fields))], fields[f.IntN(len(fields))]
		switch f.IntN(6) {
		case 0:
			one.Name = other.Name
		case 1:
			one.Type, one.Optional = fieldType(f.IntN(len(typeNames))), f.IntN(2) == 0
		case 2:
			one.Key, one.Sparse = []field{{Name: other.Name, Type: other.Type}}, true
		default:
			for _, list := range fields {
				if len(list.Fields) > 0 {
					spoil(list.Fields)
				}
			}
		}
	}
	var refused, decoded int
	for range 300 {
		body, size, err := newBlockCoder(&must(ownPlan()).plan, false).encode(f.next(&protocol.Frame{Time: start}))
		if err != nil {
			t.Fatal(err)
		}
		var l layout
		if err := json.Unmarshal(must(ownPlan()).text, &l); err != nil {
			t.Fatal(err)
		}
		if spoil(l.Fields); f.IntN(2) == 0 {
			body[quietSection][f.IntN(len(body[quietSection]))] ^= 1 << f.IntN(8)
		}
		var frame protocol.Frame
		p, err := parseLayout(must(json.Marshal(l)), frameType)
		if err != nil || newBlockCoder(&p.plan, true).decode(body, size, &frame) != nil {
			refused++
			continue
		}
		decoded++
		if _, err := json.Marshal(frame); err != nil {
			t.Errorf("an unsafe frame was decoded: %v", err)
		}
	}
	if refused < 30 || decoded < 30 {
		t.Errorf("%d were refused and %d decoded; both ways should be tried", refused, decoded)
	}
}
