package compat

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/zalando/go-keyring"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A releasedAgent stands in for the released agent, with that agent's own words.
type releasedAgent struct {
	t         *testing.T
	fields    map[string]string
	exchanges []exchange

	mu      sync.Mutex
	opening [][]byte // the last is "synced"
}

func (a *releasedAgent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = ws.Close() }()
	a.mu.Lock()
	out := slices.Clone(a.opening)
	a.mu.Unlock()
	for {
		for _, text := range out {
			_ = ws.WriteMessage(websocket.TextMessage, text) // the next read fails too
		}
		_, text, err := ws.ReadMessage()
		if err != nil {
			return
		}
		out = [][]byte{a.answer(text)}
	}
}

func (a *releasedAgent) answer(text []byte) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	for path := range values(a.t, "command", text) {
		if a.fields[path] == "" {
			a.t.Errorf("the released agent does not know %s, in %s", path, text)
		}
	}
	cmd := parse[protocol.Command](a.t, text)
	reply := a.replyTo(cmd)
	if reply.ID = cmd.ID; reply.Event != nil {
		a.opening = slices.Insert(a.opening, len(a.opening)-1, encode(protocol.Message{Event: reply.Event}))
	}
	return encode(protocol.Message{Reply: &reply})
}

// replyTo finds the exchange that cmd repeats, or failing that one that it previews.
func (a *releasedAgent) replyTo(cmd protocol.Command) protocol.Reply {
	var like []exchange
	for _, x := range a.exchanges {
		if c := x.command; c.Op == cmd.Op && c.Pool == cmd.Pool && c.Change == cmd.Change && c.Task == cmd.Task && reflect.DeepEqual(c.Patch, cmd.Patch) {
			like = append(like, x)
		}
	}
	for _, x := range like {
		if c := x.command; c.Preview == cmd.Preview && (c.Confirm == cmd.Confirm || len(like) == 1) && (c.For == cmd.For || c.Preview) {
			return x.reply
		}
	}
	if cmd.Preview && like != nil {
		reply := like[len(like)-1].reply
		reply.Event = nil
		return reply
	}
	a.t.Errorf("the released lifeguardctl sent nothing like %+v", cmd)
	return protocol.Reply{Refusal: &protocol.Refusal{Code: protocol.CodeInvalid}}
}

func encode(m protocol.Message) []byte {
	m.Version = 1
	text, _ := json.Marshal(m) // it was read from JSON
	return text
}

func TestTodaysLifeguardctlWorksTheReleasedAgent(t *testing.T) {
	for _, name := range []string{discovery.DirEnv, "HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	keyring.MockInit()
	server := httptest.NewServer(&releasedAgent{t: t, fields: releasedFields(t), exchanges: exchanges(t), opening: lines(t, "opening.jsonl")})
	defer server.Close()
	t.Setenv("LIFEGUARD_ADDR", server.Listener.Addr().String())
	t.Setenv("LIFEGUARD_TOKEN", token)

	for _, tt := range []struct {
		line, want string
		fails      bool
	}{
		{line: "list", want: "shop"},
		{line: "stats", want: "38/100"},
		{line: "stats orders", want: "eager"},
		{line: "diagnose orders", want: "Nothing has finished"},
		{line: "tasks orders --total", want: "pack"},
		{line: "jobs", want: "no disk"},
		{line: "process", want: "oroutines"},
		{line: "history orders", want: "38/100"},
		{line: "alerts", want: "queue-wait"},
		{line: "workers orders", want: "orders-2"},
		{line: "workers orders --captured", want: "main.go"},
		{line: "export orders", want: "succeeded_per_second"},
		{line: "history ORDERS", want: "38/100"},
		{line: "report -", want: "### Stacks at"},
		{line: "cancel orders 21", want: "cancel task 21"},
		{line: "resize orders --core 3 --max 4 --dry-run", want: "max 2 → 4"},
		{line: "resize orders --core 3 --max 4 --for 5m", want: "on trial"},
		{line: "keep orders", want: "change 5"},
		{line: "undo orders", want: "max 4 → 2"},
		{line: "set orders --queue 200 --keep-alive 30s --core-timeout on --growth queue-first --rejection caller-runs --renewal-delay 2s", want: "queue 100 → 200"},
		{line: "set orders --max-queue-wait 1ms", want: "--yes", fails: true},
		{line: "set orders --max-queue-wait 1ms --yes", want: "35 queued tasks"},
		{line: "set orders --adaptive on", want: "too old to have the adaptive setting", fails: true},
		{line: "resize orders --max 1", want: "below CoreWorkers", fails: true},
		{line: "resize orders --max 100000", want: "64", fails: true},
		{line: "resize orders --max 3", want: "view-only", fails: true},
		{line: "renew orders --no-wait", want: "renew workers"},
		{line: "changes", want: "ada"},
	} {
		if out, err := lifeguardctl(t, strings.Fields(tt.line)...); (err != nil) != tt.fails || !strings.Contains(out, tt.want) {
			t.Errorf("%s: %v, want %q in\n%s", tt.line, err, tt.want, out)
		}
	}

	path := filepath.Join(t.TempDir(), "old agent.lifeguard")
	_, err := lifeguardctl(t, "record", path, "--duration", "1ms")
	check(t, err)
	t.Setenv("LIFEGUARD_ADDR", "")
	if out, err := lifeguardctl(t, "stats", "--replay", path); err != nil || !strings.Contains(out, "38/100") {
		t.Errorf("its recording: %v\n%s", err, out)
	}
}

// lifeguardctl returns all that the command printed, and its error.
func lifeguardctl(t *testing.T, args ...string) (string, error) {
	var out syncBuilder
	cmd := ctl.Command()
	cmd.SetArgs(append(args, "--timeout", "1m"))
	cmd.SetIn(strings.NewReader(""))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.ExecuteContext(t.Context())
	if err != nil {
		return out.text.String() + err.Error(), err
	}
	return out.text.String(), nil
}

type syncBuilder struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuilder) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}
