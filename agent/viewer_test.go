package agent

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestOneReplyForEachOf500QuickResizes(t *testing.T) {
	orders := newPool(t, "orders", pool.Fixed(1, 10))
	a := open(t, Start, Config{Interval: shortestInterval}, orders)
	a.viewers.Timing.Ping = time.Millisecond
	p := connect(t, a)
	pings := 0
	p.conn.SetPingHandler(func(text string) error {
		pings++
		return p.conn.WriteControl(websocket.PongMessage, []byte(text), time.Time{})
	})
	var sender sync.WaitGroup
	defer sender.Wait()
	sender.Go(func() {
		for id := 1; id <= 500; id++ {
			_ = p.conn.WriteMessage(websocket.TextMessage, []byte(resize(id, 2+id%50)))
			_ = p.conn.WriteControl(websocket.PingMessage, nil, time.Time{})
		}
	})

	replies, frames := 0, 0
	p.until(func(m protocol.Message) bool {
		if r := m.Reply; r != nil {
			if replies++; r.ID != uint64(replies) || r.Refusal != nil || r.Settings.MaxWorkers != 2+replies%50 {
				t.Fatalf("reply %d is %+v", replies, r)
			}
		}
		if m.Frame != nil && replies == 500 {
			if frames++; m.Frame.Pools[0].Settings.MaxWorkers != 2 {
				t.Fatalf("a frame after the last reply has %+v", m.Frame.Pools[0].Settings)
			}
		}
		return frames >= 3 && pings > 0
	})
}

func TestOnlyTheConnectionOverALimitIsClosed(t *testing.T) {
	a := open(t, Start, Config{Limits: Limits{Viewers: 2}}, newPool(t, "orders", pool.Fixed(1, 10)))
	good, bad := connect(t, a), connect(t, a)
	if _, status, body := knock(t, direct, wsURL(a), bearer(a.Token())); status != http.StatusServiceUnavailable || !strings.Contains(body, "limit of 2 viewers") {
		t.Errorf("one viewer too many got %d %s", status, body)
	}

	full := fmt.Sprintf("%*s", protocol.MaxCommandSize, resize(1, 2))
	if r := bad.ask(full).Refusal; r != nil {
		t.Errorf("a command at the limit is refused: %v", r)
	}
	_ = bad.conn.WriteMessage(websocket.TextMessage, []byte(" "+full))
	if err := bad.end(); !websocket.IsCloseError(err, websocket.CloseMessageTooBig) {
		t.Errorf("a command over the limit ends in %v", err)
	}

	agenttest.Eventually(t, "the place is free", func() bool { return a.viewers.Viewers() == 1 })
	for i, p := range []*peer{good, connect(t, a)} {
		if r := p.ask(resize(1, 3+i)).Refusal; r != nil {
			t.Error(r)
		}
	}
}

func TestBadCommandsChangeNothing(t *testing.T) {
	orders := newPool(t, "orders", pool.Fixed(4, 10))
	before := orders.Settings()
	p := connect(t, open(t, Start, Config{}, orders))
	const set = `{"v":1,"id":9,"op":"set","pool":"orders","patch":`
	for text, says := range map[string]string{
		``:                             "unexpected end",
		`{"v":1,"id":`:                 "unexpected end",
		`null`:                         "no version",
		strings.Repeat("[", 16_000):    "malformed",
		`{"v":2,"id":9,"op":"set"}`:    "the agent speaks version 1",
		`{"v":1,"id":9,"op":"reboot"}`: "not a command",
		`{"v":1,"id":9,"op":"renew","pool":"nowhere"}`:                 `choose from "orders"`,
		set + `{"coreWorkers":-1}}`:                                    "negative",
		set + `{"queueCapacity":-5,"maxWorkers":8}}`:                   "negative",
		set + `{"maxWorkers":9223372036854775807}}`:                    "limit",
		set + `{"queueCapacity":5,"maxWorkers":99999999999999999999}}`: "maxWorkers",
		set + `{"maxWorkers":4.5}}`:                                    "maxWorkers",
		set + `{}}`:                                                    "no setting",
		set + `{"maxWorkers":8,"queueSize":20}}`:                       "queueSize",
		set + `{"rejection":"` + strings.Repeat("<", 16_000) + `"}}`:   "<<<",
	} {
		r := p.ask(text)
		if r.Refusal == nil || !strings.Contains(r.Refusal.Reason, says) || strings.Contains(text, `"id":9`) && r.ID != 9 {
			t.Errorf("%.80s: reply %d, refusal %.200v, want it to say %q", text, r.ID, r.Refusal, says)
		}
	}
	if orders.Settings() != before {
		t.Errorf("settings = %+v", orders.Settings())
	}
}

func TestViewersThatComeAndGoLeaveNothingBehind(t *testing.T) {
	a := open(t, Start, Config{}, newPool(t, "orders", pool.Fixed(1, 10)))
	running := goleak.IgnoreCurrent()
	for i := range 30 {
		p := connect(t, a)
		if p.say(`{"v":1,"op":"workers","pool":"orders"}`); i%2 == 0 {
			p.until(isFrame)
		}
		check(p.conn.Close())
	}
	agenttest.Eventually(t, "all have left", func() bool { return a.viewers.Viewers() == 0 })
	goleak.VerifyNone(t, running)
}

func TestAHalfOpenLinkIsDroppedAndItsTrialStillEnds(t *testing.T) {
	var log journal
	orders := newPool(t, "orders", pool.Fixed(4, 10))
	a := open(t, Start, Config{Logger: log.logger()}, orders)
	a.viewers.Timing.Ping, a.viewers.Timing.Silence = 50*time.Millisecond, 2*time.Second
	relay := agenttest.StartRelay(t, a.Addr())
	connectBy(t, direct, "ws://"+relay.Addr()+protocol.Path, a.Token()).ask(`{"v":1,"op":"set","pool":"orders","patch":{"maxWorkers":16},"for":2000000000}`)
	relay.Freeze(true)
	agenttest.Eventually(t, "the viewer is dropped and the trial is over", func() bool {
		return a.viewers.Viewers() == 0 && orders.Settings().MaxWorkers == 4 && strings.Contains(log.String(), "viewer dropped")
	})
}
