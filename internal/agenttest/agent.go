package agenttest

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// Interval is the mock's time between frames.
const Interval = 250 * time.Millisecond

// The tokens that the mock accepts.
const (
	Token     = "mock-full-access"
	ViewToken = "mock-view-only"
)

// An Agent is a mock agent. It is safe for concurrent use, and is also the
// [http.Handler] of its WebSocket.
type Agent struct {
	t       testing.TB
	server  *httptest.Server
	initial []protocol.Pool
	done    chan struct{}
	running sync.WaitGroup

	mu       sync.Mutex // guards the fields below, and writes to viewers
	hello    protocol.Hello
	frames   []*protocol.Frame // of this run; never empty
	events   []protocol.Event
	viewers  map[*websocket.Conn]bool
	stopped  bool
	script   Script
	commands []protocol.Command
}

// Start returns a mock agent named "shop" that has made its first frame. It ends
// with the test.
func Start(t testing.TB, pools ...protocol.Pool) *Agent {
	a := &Agent{t: t, initial: pools, done: make(chan struct{}), viewers: map[*websocket.Conn]bool{}}
	a.begin(time.Now().Round(0))
	a.server = httptest.NewServer(a)
	t.Cleanup(func() {
		close(a.done)
		a.Stop()
		a.server.Close()
		a.running.Wait()
	})
	return a
}

func (a *Agent) begin(now time.Time) {
	a.hello = protocol.Hello{Name: "shop", Host: "mock", PID: a.hello.PID + 100, Run: rand.Text(), Started: now, GoVersion: "go1.26", Interval: Interval}
	a.frames = []*protocol.Frame{{
		Run: a.hello.Run, Seq: 1, Time: now, Pools: a.initial,
		Process: protocol.Process{
			CPU: new(0.25), CPULimit: 4, Memory: new(uint64(64 << 20)), MemoryLimit: 8 << 30, Threads: new(9),
			HostCores: 4, MaxProcs: 4, Goroutines: 40, Heap: 16 << 20,
		},
	}}
	a.events, a.stopped = nil, false
}

// Addr is the mock's host:port.
func (a *Agent) Addr() string { return a.server.Listener.Addr().String() }

// Target is the mock's address with [Token].
func (a *Agent) Target() client.Target { return client.Target{Addr: a.Addr(), Token: Token} }

// Frame returns the newest frame.
func (a *Agent) Frame() *protocol.Frame {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.newestLocked()
}

func (a *Agent) newestLocked() *protocol.Frame { return a.frames[len(a.frames)-1] }

// Step sends the next frame, after edit has changed it; edit may be nil. The
// frame also becomes history for viewers that connect later.
func (a *Agent) Step(edit func(*protocol.Frame)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stepLocked(edit)
}

func (a *Agent) stepLocked(edit func(*protocol.Frame)) {
	f := Next(a.newestLocked())
	if edit != nil {
		edit(f)
	}
	a.frames = append(a.frames, f)
	a.broadcastLocked(protocol.Message{Frame: f})
}

// Backfill adds n frames as Step does, and then moves this run's frames in time
// so that the newest is now. Call it before a viewer connects.
func (a *Agent) Backfill(n int, edit func(*protocol.Frame)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for range n {
		a.stepLocked(edit)
	}
	ahead := time.Until(a.newestLocked().Time)
	for i, f := range a.frames {
		a.frames[i] = new(*f)
		a.frames[i].Time = f.Time.Add(-ahead)
	}
	a.hello.Started = a.frames[0].Time
}

// Run calls Step every so often, in real time, until the test ends.
func (a *Agent) Run(every time.Duration, edit func(*protocol.Frame)) {
	a.running.Go(func() {
		for tick := time.Tick(every); ; {
			select {
			case <-tick:
				a.Step(edit)
			case <-a.done:
				return
			}
		}
	})
}

// Emit sends an event and keeps it. It fills in a zero ID, Run and Time. An
// event with the ID of an earlier one replaces it.
func (a *Agent) Emit(e protocol.Event) protocol.Event {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.emitLocked(e)
}

func (a *Agent) emitLocked(e protocol.Event) protocol.Event {
	if e.ID == 0 {
		e.ID = uint64(len(a.events) + 1)
	}
	if e.Run == "" {
		e.Run = a.hello.Run
	}
	if e.Time.IsZero() {
		e.Time = a.newestLocked().Time
	}
	a.events = append(slices.DeleteFunc(a.events, func(old protocol.Event) bool { return old.ID == e.ID }), e)
	a.broadcastLocked(protocol.Message{Event: &e})
	return e
}

// SendRaw sends text to every viewer as it is.
func (a *Agent) SendRaw(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for ws := range a.viewers {
		write(ws, []byte(text))
	}
}

// Stop cuts every link without a goodbye, and turns viewers away until Resume
// or Restart. The mock keeps its port.
func (a *Agent) Stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopLocked()
}

func (a *Agent) stopLocked() {
	a.stopped = true
	for ws := range a.viewers {
		_ = ws.Close()
	}
	clear(a.viewers)
}

// Resume lets viewers reach the same run again.
func (a *Agent) Resume() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopped = false
}

// Restart cuts every link and begins a new run, with the pools as they were
// given to Start.
func (a *Agent) Restart() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopLocked()
	now := a.newestLocked().Time.Add(Interval)
	if time.Now().After(now) {
		now = time.Now().Round(0)
	}
	a.begin(now)
}

func (a *Agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	auth := r.Header.Get("Authorization")
	if auth != "Bearer "+Token && auth != "Bearer "+ViewToken {
		http.Error(w, "a valid token is needed", http.StatusUnauthorized)
		return
	}
	viewOnly := auth == "Bearer "+ViewToken
	ws := a.admit(w, r, viewOnly)
	if ws == nil {
		return
	}
	defer a.running.Done()
	for {
		var cmd protocol.Command
		if ws.ReadJSON(&cmd) != nil || !a.answer(ws, cmd, viewOnly) {
			break
		}
	}
	_ = ws.Close()
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.viewers, ws)
}

func (a *Agent) admit(w http.ResponseWriter, r *http.Request, viewOnly bool) *websocket.Conn {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopped {
		http.Error(w, "the agent is stopped", http.StatusServiceUnavailable)
		return nil
	}
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return nil
	}
	a.running.Add(1)
	a.viewers[ws] = true
	hello, newest := a.hello, a.newestLocked()
	hello.ViewOnly = viewOnly
	a.send(ws, protocol.Message{Hello: &hello})
	a.send(ws, protocol.Message{Frame: newest})
	for _, e := range a.events {
		a.send(ws, protocol.Message{Event: &e})
	}
	wanted, err := time.ParseDuration(r.URL.Query().Get(protocol.HistoryParam))
	for _, f := range a.frames[:len(a.frames)-1] {
		if err != nil || newest.Time.Sub(f.Time) <= wanted {
			a.send(ws, protocol.Message{Past: f})
		}
	}
	a.send(ws, protocol.Message{Synced: true})
	return ws
}

func (a *Agent) broadcastLocked(m protocol.Message) {
	for ws := range a.viewers {
		a.send(ws, m)
	}
}

func (a *Agent) send(ws *websocket.Conn, m protocol.Message) {
	parts, err := wire.Encode(m)
	if err != nil {
		a.t.Errorf("the mock agent cannot encode a message: %v", err)
	}
	for _, part := range parts {
		write(ws, part)
	}
}

func write(ws *websocket.Conn, data []byte) {
	_ = ws.SetWriteDeadline(time.Now().Add(20 * time.Second))
	if ws.WriteMessage(websocket.TextMessage, data) != nil {
		_ = ws.Close()
	}
}
