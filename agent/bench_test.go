package agent

import (
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// BenchmarkIdle reports the CPU that the process uses while the agent serves
// pools at rest, the viewers' reading included. One iteration is one second.
func BenchmarkIdle(b *testing.B) {
	self := must(process.NewProcess(int32(os.Getpid())))
	used := func() float64 { t := must(self.Times()); return t.User + t.System }
	for _, size := range []struct{ pools, viewers int }{{20, 0}, {20, 3}, {50, 3}, {500, 3}, {500, 0}} {
		b.Run(fmt.Sprintf("pools=%d/viewers=%d", size.pools, size.viewers), func(b *testing.B) {
			a := open(b, Start, Config{}, usedPools(b, size.pools, 4)...)
			for range size.viewers {
				go func(p *peer) {
					for _, r, err := p.conn.NextReader(); err == nil; _, r, err = p.conn.NextReader() {
						_, _ = io.Copy(io.Discard, r)
					}
				}(connect(b, a))
			}
			before := used()
			for b.Loop() {
				time.Sleep(time.Second)
			}
			b.ReportMetric(100*(used()-before)/b.Elapsed().Seconds(), "%core")
		})
	}
}

// BenchmarkFirstFrame times a new viewer from its dial to a decoded frame of
// every pool, which the agent has to sample and encode for it.
func BenchmarkFirstFrame(b *testing.B) {
	for _, n := range []int{50, 500, 2000} {
		b.Run(fmt.Sprint("pools=", n), func(b *testing.B) {
			pools := usedPools(b, n, 4)
			a := open(b, Start, Config{History: -1}, pools...)
			for b.Loop() {
				a.Remove(pools[0].Name())
				check(a.Register(pools[0]))
				p := connect(b, a)
				p.until(isFrame)
				check(p.conn.Close())
			}
		})
	}
}
