package compat

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const token, viewToken = "full-token", "view-token"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lines(t *testing.T, name string) [][]byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	check(t, err)
	return bytes.Split(bytes.TrimSpace(data), []byte("\n"))
}

func parse[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	check(t, json.Unmarshal(data, &v))
	return v
}

// An exchange is a command of the released lifeguardctl, and the released
// agent's reply.
type exchange struct {
	commandText, replyText []byte
	command                protocol.Command
	reply                  protocol.Reply
}

func exchanges(t *testing.T) (all []exchange) {
	text := lines(t, "exchanges.jsonl")
	for i := 0; i < len(text); i += 2 {
		all = append(all, exchange{text[i], text[i+1], parse[protocol.Command](t, text[i]), *parse[protocol.Message](t, text[i+1]).Reply})
	}
	return all
}

// releasedFields gives the type of each field by its path: "message.frame.pools[].name".
func releasedFields(t *testing.T) map[string]string {
	fields := map[string]string{}
	for _, line := range lines(t, "fields.txt") {
		path, kind, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		fields[path] = kind
	}
	return fields
}

func addFields(fields map[string]string, path string, t reflect.Type) {
	switch {
	case t == reflect.TypeFor[time.Time]():
		fields[path] = "time"
	case t.Kind() == reflect.Pointer:
		addFields(fields, path, t.Elem())
	case t.Kind() == reflect.Slice:
		addFields(fields, path+"[]", t.Elem())
	case t.Kind() == reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); !f.Anonymous {
				addFields(fields, path+"."+name, f.Type)
			}
		}
	default:
		fields[path] = t.Kind().String()
	}
}

// values flattens a JSON text into its plain values, by their paths.
func values(t *testing.T, root string, text []byte) map[string][]any {
	t.Helper()
	all := map[string][]any{}
	var add func(path string, v any)
	add = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for name, field := range v {
				add(path+"."+name, field)
			}
		case []any:
			for _, item := range v {
				add(path+"[]", item)
			}
		default:
			all[path] = append(all[path], v)
		}
	}
	add(root, parse[any](t, text))
	return all
}

func TestEveryReleasedFieldKeepsItsNameAndType(t *testing.T) {
	today := map[string]string{}
	addFields(today, "message", reflect.TypeFor[protocol.Message]())
	addFields(today, "command", reflect.TypeFor[protocol.Command]())
	for path, want := range releasedFields(t) {
		if today[path] != want {
			t.Errorf("%s is %q, and was %q", path, today[path], want)
		}
	}
}

func TestReleasedMessagesAreReadWholeAndGainNothing(t *testing.T) {
	messages := lines(t, "opening.jsonl")
	for _, x := range exchanges(t) {
		messages = append(messages, x.replyText)
	}
	var decoder wire.Decoder
	for _, text := range messages {
		m, _, err := decoder.Decode(text)
		check(t, err)
		again, err := wire.Encode(m)
		check(t, err)
		if !reflect.DeepEqual(values(t, "", again[0]), values(t, "", text)) {
			t.Errorf("%s\nwas read as\n%s", text, again[0])
		}
		if f := m.Frame; f != nil && (f.Pools[0].Reports(protocol.FigureBusy) || !f.Pools[0].Reports(protocol.FigureRun)) {
			t.Errorf("the released agent is taken to report other figures than it does: %+v", f.Pools[0])
		}
	}
}
