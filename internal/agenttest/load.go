package agenttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// FullHistory is the number of frames in the 15 minutes that an agent keeps.
const FullHistory = int(15 * time.Minute / Interval)

// BusyAgent returns a mock agent with pools named pool-000 and up, and a past
// of so many frames. Give [Load] to its Run or Step for more.
func BusyAgent(t testing.TB, pools, frames int) *Agent {
	list := make([]protocol.Pool, pools)
	for i := range list {
		list[i] = Pool(fmt.Sprintf("pool-%03d", i), 8, 64, 1000)
	}
	a := Start(t, list...)
	a.Backfill(frames, Load)
	return a
}

// Load moves every figure of a frame, so that no two frames draw alike.
func Load(f *protocol.Frame) {
	random := rand.New(rand.NewPCG(f.Seq, 1))
	spread := func(middle time.Duration) time.Duration {
		return time.Duration(float64(middle) * math.Exp(random.NormFloat64()*0.7))
	}
	for i := range f.Pools {
		p := &f.Pools[i]
		swell := 1.2 + math.Sin(float64(f.Seq)/90+float64(i))
		p.Active, p.Queued = min(int(swell*20)+random.IntN(12), 64), int(swell*swell*150)+random.IntN(60)
		p.Workers = min(p.Active+4, 64)
		for _, name := range []string{"read", "write", "index", "notify"} {
			NamedWork(p, name, uint64(1+swell*float64(random.IntN(30))), spread(time.Duration(swell*float64(40*time.Millisecond))), spread(20*time.Millisecond))
		}
		p.Rejected += uint64(random.IntN(3))
	}
	cpu := random.Float64() * 2
	f.Process.CPU, f.Process.Goroutines, f.Process.Heap = &cpu, 900+random.IntN(200), uint64(80+random.IntN(40))<<20
}

// Workers returns a look at 64 busy workers, unlike the one before.
func Workers() *protocol.Workers {
	look := new(protocol.Workers)
	for i := range 64 {
		look.Workers = append(look.Workers, protocol.Worker{Name: fmt.Sprintf("pool-%d", rand.IntN(200)), TaskID: uint64(i + 1), Task: "read", Running: rand.N(time.Second)})
	}
	for i := range 4 {
		stack := protocol.Stack{Count: 16, Workers: []string{look.Workers[i].Name, look.Workers[i+4].Name}}
		for range 8 {
			stack.Calls = append(stack.Calls, protocol.Call{Func: fmt.Sprintf("shop/store.(*Index).lookup%d", rand.IntN(40)), File: "index.go", Line: rand.IntN(200)})
		}
		look.Stacks = append(look.Stacks, stack)
	}
	return look
}
