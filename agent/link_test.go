package agent

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A network joins viewers to a mounted agent in memory, so that the real
// deadlines can run on a fake clock.
type network struct {
	t     testing.TB
	agent *Agent
	calls chan net.Conn
}

func newNetwork(t *testing.T, c Config, pools ...pool.Service) *network {
	c.AllowPlainText = true
	n := &network{t: t, agent: open(t, New, c, pools...), calls: make(chan net.Conn)}
	server := &http.Server{Handler: n.agent}
	go func() { _ = server.Serve(n) }()
	t.Cleanup(func() { _ = server.Close() })
	return n
}

func (n *network) Addr() net.Addr { return &net.IPAddr{} }
func (n *network) Close() error   { close(n.calls); return nil }

func (n *network) Accept() (net.Conn, error) {
	if conn, ok := <-n.calls; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// A link is the way between a viewer and the agent. Its figures can be changed
// while it is in use.
type link struct {
	speed atomic.Int64 // in bytes a second; 0 is no limit
	delay atomic.Int64 // of each direction, as a time.Duration
}

// carry buffers 4 MiB before a writer has to wait, as a real link does.
func (l *link) carry(ctx context.Context, to, from net.Conn) {
	const packetSize = 4 << 10
	type packet struct {
		data    []byte
		arrives time.Time
	}
	buffer := make(chan packet, 4<<20/packetSize)
	go func() {
		defer close(buffer)
		var free time.Time // when the link has sent all that it was given
		for data := make([]byte, packetSize); ; {
			size, err := from.Read(data)
			if err != nil {
				return
			}
			if free.Before(time.Now()) {
				free = time.Now()
			}
			if speed := l.speed.Load(); speed > 0 {
				free = free.Add(time.Duration(size) * time.Second / time.Duration(speed))
			}
			buffer <- packet{slices.Clone(data[:size]), free.Add(time.Duration(l.delay.Load()))}
		}
	}()
	for p := range buffer {
		if wait := time.Until(p.arrives); wait > 0 {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
			}
		}
		_, _ = to.Write(p.data)
	}
	_ = to.Close()
}

// connect links a viewer at so many bytes a second, or at once for 0.
func (n *network) connect(query string, speed int64) *peer {
	var l link
	l.speed.Store(speed)
	return n.connectOver(&l, query)
}

func (n *network) connectOver(l *link, query string) *peer {
	return connectBy(n.t, &websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) {
		viewer, near := net.Pipe()
		far, agent := net.Pipe()
		go l.carry(n.t.Context(), near, far)
		go l.carry(n.t.Context(), far, near)
		n.calls <- agent
		return viewer, nil
	}}, "ws://localhost/ws"+query, n.agent.Token())
}

// skim reads the next message without the cost of decoding it. For a frame it
// gives "frame" or "past", and the Seq.
func (p *peer) skim() (kind string, seq uint64, data []byte, err error) {
	_ = p.conn.SetReadDeadline(time.Now().Add(patience))
	if _, data, err = p.conn.ReadMessage(); err != nil {
		return "", 0, nil, err
	}
	start := string(data[:min(len(data), 100)])
	if _, rest, ok := strings.Cut(start, `"seq":`); ok {
		_, _ = fmt.Sscanf(rest, "%d", &seq)
	}
	return strings.Split(start, `"`)[3], seq, data, nil
}

func TestAViewerThatStopsReadingHarmsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log journal
		pools := usedPools(t, 10, 60)
		n := newNetwork(t, Config{Logger: log.logger()}, pools...)
		n.connect("", 0)
		var readers sync.WaitGroup
		frames := make([]int, 2)
		for i := range frames {
			p := n.connect("?history=0", 0)
			readers.Go(func() {
				var last uint64
				for kind, seq, _, err := p.skim(); err == nil; kind, seq, _, err = p.skim() {
					if kind != "frame" {
						continue
					}
					if frames[i]++; last != 0 && seq != last+1 {
						t.Errorf("viewer %d got frame %d after %d", i, seq, last)
					}
					last = seq
				}
			})
		}

		time.Sleep(3 * time.Second)
		n.connect("", 0) // its buffers are full when the agent closes

		for start := time.Now(); n.agent.viewers.Viewers() == 4; time.Sleep(time.Second) {
			before := time.Now()
			if check(pools[0].Execute(t.Context(), nothing)); time.Since(before) > 0 || time.Since(start) > n.agent.viewers.Timing.Silence {
				t.Fatalf("after %v a submit took %v, with the viewer still there", time.Since(start), time.Since(before))
			}
		}
		start := time.Now()
		check(n.agent.Close())
		if took := time.Since(start); took > n.agent.viewers.Timing.Goodbye {
			t.Errorf("Close took %v", took)
		}
		if readers.Wait(); min(frames[0], frames[1]) < 40 || strings.Count(log.String(), "viewer dropped") != 1 {
			t.Errorf("the others got %v frames; log: %s", frames, &log)
		}
	})
}

func heapInUse() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // for what sync.Pool holds
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

var long = flag.Bool("long", false, "run the long simulations at full size")

// brief cuts a long simulation short unless -long is given.
func brief[T any](short, full T) T {
	if *long {
		return full
	}
	return short
}

// forgetful keeps no clean-ups, which would count as the agent's memory.
type forgetful struct{ testing.TB }

func (forgetful) Cleanup(func()) {}

func TestADayOfSamplesAndAThousandViewers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		orders := newPool(t, "orders", pool.Config{CoreWorkers: 4, QueueCapacity: 1000, Rejection: pool.Block, Prestart: true})
		n := newNetwork(t, Config{Interval: brief(10*time.Second, 0)}, orders)
		for range brief(100_000, 1_000_000) {
			check(orders.Execute(t.Context(), nothing))
		}
		time.Sleep(time.Hour)
		heap, goroutines := heapInUse(), runtime.NumGoroutine()
		time.Sleep(brief(3*time.Hour, 23*time.Hour))
		n.t = forgetful{t}
		for range 1000 {
			p := n.connect("?history=1s", 0)
			p.until(isSynced)
			check(p.conn.Close())
			time.Sleep(time.Second) // or the pipes' deadlines fire at once, and the runtime keeps their goroutines
		}
		time.Sleep(20 * time.Minute) // for the frames that were sampled for them to leave the history
		grown := heapInUse() - heap
		t.Logf("the heap grew by %d bytes from %d", grown, heap)
		if grown > 512<<10 || runtime.NumGoroutine() > goroutines {
			t.Errorf("the heap grew too much, or the goroutines from %d to %d", goroutines, runtime.NumGoroutine())
		}
	})
}

func TestFiveHundredPoolsAndAllTheHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pools := usedPools(t, 500, 17)
		n := newNetwork(t, Config{Interval: brief(10*time.Second, 0)}, pools...)
		heap := heapInUse()
		time.Sleep(brief(20*time.Second, 20*time.Minute))
		t.Logf("the heap grew by %d bytes", heapInUse()-heap)

		p, bytes, parts := n.connect("", 0), 0, 0
		p.heard = func(data []byte) {
			if strings.HasPrefix(string(data[:16]), `{"v":1,"past"`) {
				bytes, parts = bytes+len(data), parts+1
			}
		}
		var past []time.Time
		first := p.until(isFrame).Frame
		p.until(func(m protocol.Message) bool {
			if m.Past != nil && len(m.Past.Pools) == len(pools) {
				past = append(past, m.Past.Time)
			}
			return m.Synced
		})
		if len(first.Pools) != len(pools) || parts < 2*len(past) || bytes > feed.MaxHistoryBytes || first.Time.Sub(past[0]) < brief(5*time.Second, 13*time.Minute) {
			t.Errorf("%d pools; %d past frames in %d parts and %d bytes, from %v before", len(first.Pools), len(past), parts, bytes, first.Time.Sub(past[0]))
		}
	})
}

func TestHistoryOnASlowLinkDoesNotHoldUpTheLiveView(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, Config{}, usedPools(t, 1, 30)...)
		time.Sleep(90 * time.Second)
		p, start := n.connect("", 50<<10), time.Now()
		var past uint64
		for kind := ""; kind != "synced"; {
			var (
				seq  uint64
				data []byte
				err  error
			)
			if kind, seq, data, err = p.skim(); err != nil || kind == "past" && seq <= past {
				t.Fatalf("after %v and past frame %d: %s %d, %v", time.Since(start), past, kind, seq, err)
			}
			switch kind {
			case "past":
				past = seq
			case "frame":
				if m, _, _ := p.decoder.Decode(data); time.Since(m.Frame.Time) > 1500*time.Millisecond {
					t.Fatalf("after %v a live frame is %v old", time.Since(start), time.Since(m.Frame.Time))
				}
			}
		}
		if took := time.Since(start); took < n.agent.viewers.Timing.Silence || past < 355 {
			t.Errorf("the history ended at frame %d after %v, too soon to show anything", past, took)
		}
	})
}

func TestCommandsAreRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newNetwork(t, Config{}, newPool(t, "orders", pool.Fixed(1, 1))).connect("", 0)
		limited := func(n int, text string) (refused int) {
			for range n {
				p.say(text)
				synctest.Wait()
			}
			for range n {
				if r := p.until(isReply).Reply.Refusal; r != nil && r.Code == protocol.CodeLimit {
					refused++
				}
			}
			return refused
		}
		if n := limited(1000+5, resize(1, 1)); n != 5 {
			t.Errorf("%d commands were refused, want 5", n)
		}
		time.Sleep(time.Second)
		if n := limited(1+8+3, `{"v":1,"op":"workers","pool":"orders"}`); n != 3 {
			t.Errorf("%d requests for stacks were refused, want 3", n)
		}
	})
}
