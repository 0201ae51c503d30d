package agent

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// frameSize is the bytes in one of the agent's frames.
func (n *network) frameSize() (size int64) {
	p := n.connect("?history=0", 0)
	p.heard = func(data []byte) { size += int64(len(data)) }
	p.until(isFrame)
	check(p.conn.Close())
	return size
}

// follow reads for a while, and returns how many live frames came, how many were
// skipped, and the age of the oldest on arrival.
func (p *peer) follow(d time.Duration) (frames, skipped uint64, oldest time.Duration) {
	var last uint64
	for start := time.Now(); time.Since(start) < d; {
		f := p.until(isFrame).Frame
		if frames++; last > 0 {
			skipped += f.Seq - last - 1
		}
		last, oldest = f.Seq, max(oldest, time.Since(f.Time))
	}
	return frames, skipped, oldest
}

func TestOnASlowLinkFramesAreCurrentAndRepliesGoAhead(t *testing.T) {
	for _, tt := range []struct {
		pools     int
		frameTime time.Duration // how long the link takes to carry one
	}{{1, time.Second}, {40, time.Second}, {150, 8 * time.Second}} {
		t.Run(fmt.Sprint(tt.pools, " pools"), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := newNetwork(t, Config{History: -1}, append(usedPools(t, tt.pools, 1), newPool(t, "orders", pool.Fixed(1, 1)))...)
				p := n.connect("", n.frameSize()*int64(time.Second)/int64(tt.frameTime))
				p.follow(5 * time.Second)
				for most := 2; most < 5; most++ {
					frames, _, oldest := p.follow(10 * time.Second)
					if oldest > tt.frameTime*3/2+time.Second || time.Duration(frames)*tt.frameTime < 7*time.Second {
						t.Errorf("%d frames came, up to %v old", frames, oldest)
					}
					asked := time.Now()
					if reply := p.ask(resize(1, most)); reply.Refusal != nil || time.Since(asked) > 3*time.Second {
						t.Errorf("after %v: %+v", time.Since(asked), reply)
					}
					if f := p.until(isFrame).Frame; len(f.Pools) != tt.pools+1 || f.Pools[0].Settings.MaxWorkers != most {
						t.Errorf("the frame after the reply has %d pools, and a max of %d", len(f.Pools), f.Pools[0].Settings.MaxWorkers)
					}
				}
			})
		})
	}
}

func TestFramesFollowALinkThatChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, Config{History: -1}, usedPools(t, 20, 1)...)
		var l link
		p := n.connectOver(&l, "")
		p.follow(2 * time.Second)

		l.speed.Store(n.frameSize())
		if _, _, oldest := p.follow(10 * time.Second); oldest > 3*time.Second {
			t.Errorf("as the link turns slow, a frame is %v old", oldest)
		}
		l.speed.Store(0)
		l.delay.Store(int64(400 * time.Millisecond))
		p.follow(5 * time.Second)
		if _, skipped, _ := p.follow(5 * time.Second); skipped > 0 {
			t.Errorf("once it is fast but long, %d frames are skipped", skipped)
		}
	})
}

func TestAFastLinkWithALongRoundTripIsNotSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay = 300 * time.Millisecond
		n := newNetwork(t, Config{}, usedPools(t, 60, 1)...)
		time.Sleep(30 * time.Second)
		var l link
		l.delay.Store(int64(delay))
		p, start := n.connectOver(&l, ""), time.Now()
		if p.until(isSynced); time.Since(start) > 10*2*delay {
			t.Errorf("the history took %v", time.Since(start))
		}
		if _, skipped, oldest := p.follow(5 * time.Second); skipped > 0 || oldest > delay {
			t.Errorf("%d frames were skipped, and one is %v old", skipped, oldest)
		}
	})
}

func TestHistoryArrivesOverALinkThatLiveFramesWouldFill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, Config{}, usedPools(t, 10, 1)...)
		time.Sleep(5 * time.Second)
		p := n.connect("", n.frameSize())
		var live, past int
		p.heard = func(data []byte) {
			live += strings.Count(string(data), `"frame":`)
			past += strings.Count(string(data), `"past":`)
		}
		if p.until(func(m protocol.Message) bool { return m.Synced }); past < 19 || live < past/2 {
			t.Errorf("%d past and %d live frames came", past, live)
		}
	})
}
