package agent

import (
	"errors"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestALocalViewerNeedsNoSetUp(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	var log journal
	orders := newPool(t, "orders", pool.Fixed(4, 10))
	a := open(t, Start, Config{Name: "shop", Logger: log.logger()}, orders)
	open(t, Start, Config{NoDiscovery: true})

	entries := must(discovery.List())
	if len(entries) != 1 || entries[0].Name != "shop" {
		t.Fatalf("listed %v", entries)
	}
	conn := must(client.Dial(t.Context(), client.Local(entries[0]), client.Options{By: "on\ncall", Timeout: patience}))
	defer conn.Close()
	if h := conn.Hello(); h.Name != "shop" || h.PID != os.Getpid() || h.Run != entries[0].Run || h.Interval != 250*time.Millisecond || h.ViewOnly {
		t.Errorf("hello = %+v", h)
	}
	reply := must(conn.Do(t.Context(), protocol.Command{Op: protocol.OpSet, Pool: "orders", Patch: protocol.Patch{MaxWorkers: new(16)}}))
	if from := reply.Event.Change.From; orders.Settings().MaxWorkers != 16 || !strings.HasPrefix(from, "on call at 127.0.0.1:") {
		t.Errorf("max is %d after a change from %q", orders.Settings().MaxWorkers, from)
	}

	check(a.Close())
	if left := must(discovery.List()); len(left) > 0 || !strings.Contains(log.String(), `change="max 4 → 16"`) {
		t.Errorf("after Close %v are listed, and the log is %s", left, &log)
	}
}

func TestClosingUndoesTrialsAndTellsTheViewers(t *testing.T) {
	orders := newPool(t, "orders", pool.Fixed(4, 10))
	a := open(t, Start, Config{}, orders)
	a.viewers.Timing.Goodbye = patience
	p := connect(t, a)
	p.ask(`{"v":1,"op":"set","pool":"orders","patch":{"maxWorkers":16},"for":3600000000000}`)
	go func() { _ = a.Close() }()

	p.until(func(m protocol.Message) bool { return m.Event != nil && m.Event.Change.Status == protocol.Undone })
	if got := p.until(isFrame).Frame.Pools[0].Settings.MaxWorkers; got != 4 || orders.Settings().MaxWorkers != 4 {
		t.Errorf("the last frame has max %d", got)
	}
	if err := p.end(); !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Errorf("the connection ended with %v", err)
	}
	if err := a.Register(orders); !errors.Is(err, ErrClosed) {
		t.Errorf("Register = %v", err)
	}
}

func TestTheAgentRunsWhereItCannotBeListed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(os.WriteFile(file, nil, 0o600))
	t.Setenv(discovery.DirEnv, filepath.Join(file, "agents"))
	var log journal
	a := open(t, Start, Config{Logger: log.logger()})
	connect(t, a).until(isSynced)
	check(a.Close())
	if text := log.String(); !strings.Contains(text, "cannot discover") || !strings.Contains(text, a.Addr()) || strings.Contains(text, a.Token()) {
		t.Errorf("log = %s", text)
	}
}

func TestABadConfigIsNamed(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = taken.Close() }()
	for says, c := range map[string]Config{
		"listen on 127.0.0.1:7070": {Addr: ":7070"},
		"open to other machines":   {Addr: "0.0.0.0:0"},
		"like 127.0.0.1:7070":      {Addr: "ws://127.0.0.1:7070"},
		"in use":                   {Addr: taken.Addr().String()},
		"same as Token":            {Token: "a", ViewToken: " a\n"},
		"one line":                 {Token: "a\nb"},
		"Interval (250ns)":         {Interval: 250},
		"History":                  {History: 25 * time.Hour},
		"cannot be negative":       {Limits: Limits{Viewers: -1}},
		`of pool "a"`:              {Limits: Limits{Pools: map[string]PoolLimits{"a": {MaxWorkers: -1}}}},
		`no setting is named "rejction"; use core, max`: {Limits: Limits{Locked: []string{"rejction"}}},
		`Locked of pool "a", no setting is named ""`:    {Limits: Limits{Pools: map[string]PoolLimits{"a": {Locked: []string{""}}}}},
		"not one host name":                             {AllowedHosts: []string{"a.test, b.test"}},
		"(5) is a share":                                {Alerts: Alerts{Rejections: 5}},
		"(NaN) is a share":                              {Alerts: Alerts{Rejections: math.NaN()}},
		"starts with https://":                          {Alerts: Alerts{Webhook: "chat.test/hook"}},
	} {
		if a, err := Start(c); a != nil || !strings.Contains(err.Error(), says) {
			t.Errorf("Start = %v, want it to say %q", err, says)
		}
	}
	orders := newPool(t, "orders", pool.Fixed(1, 1))
	if _, err := Start(Config{}, orders, orders); err == nil || !strings.Contains(err.Error(), "already registered") {
		t.Errorf("Start with a pool twice = %v", err)
	}
	if _, err := New(Config{Addr: "127.0.0.1:0"}); err == nil {
		t.Error("New took an Addr")
	}
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	t.Setenv(tokenEnv, " from the environment\r\n")
	a := open(t, Start, Config{Addr: " 0 "})
	header := bearer("")
	header.Set("Authorization", "bearer  from the environment")
	if p, status, _ := knock(t, direct, wsURL(a), header); p == nil || !strings.HasPrefix(a.Addr(), "127.0.0.1:") {
		t.Errorf("status %d at %s", status, a.Addr())
	}
}

func TestTheApplicationSetsTheLimits(t *testing.T) {
	limits := Limits{MaxWorkers: 8, Pools: map[string]PoolLimits{"orders": {MaxWorkers: 500, QueueCapacity: 20}}}
	a := open(t, Start, Config{Limits: limits}, newPool(t, "mail", pool.Fixed(4, 10)))
	check(a.Register(newPool(t, "orders", pool.Fixed(4, 10))))
	p := connect(t, a)
	pools := p.until(isFrame).Frame.Pools
	if got := []protocol.Limits{pools[0].Limits, pools[1].Limits}; !slices.Equal(got, []protocol.Limits{{MaxWorkers: 8, QueueCapacity: 10_000}, {MaxWorkers: 500, QueueCapacity: 20}}) {
		t.Errorf("limits = %v", got)
	}
	if at, over := p.ask(resize(1, 500)), p.ask(resize(2, 501)); at.Refusal != nil || over.Refusal == nil {
		t.Errorf("at the limit: %v; over it: %v", at.Refusal, over.Refusal)
	}
}

func TestTheApplicationLocksSettingsAsPeopleTypeThem(t *testing.T) {
	limits := Limits{Locked: []string{" max_queue_wait"}, Pools: map[string]PoolLimits{"Orders": {Locked: []string{"MaxWorkers"}}, "ledger": {Locked: []string{"*"}}}}
	var pools []pool.Service
	for _, name := range []string{"ledger", "mail", "orders"} {
		pools = append(pools, newPool(t, name, pool.Fixed(4, 10)))
	}
	p := connect(t, open(t, Start, Config{Limits: limits}, pools...))
	var locked []int
	for _, s := range p.until(isFrame).Frame.Pools {
		locked = append(locked, len(s.Locked))
	}
	if want := []int{len(protocol.AllSettings()), 1, 2}; !slices.Equal(locked, want) {
		t.Errorf("%v settings are locked, want %v", locked, want)
	}
	if refusal := p.ask(resize(1, 8)).Refusal; refusal == nil || refusal.Code != protocol.CodeLocked {
		t.Errorf("refusal = %v", refusal)
	}
}
