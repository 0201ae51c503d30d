package agenttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Pools returns n idle pools, from "pool-000" up.
func Pools(n int) []protocol.Pool {
	pools := make([]protocol.Pool, n)
	for i := range pools {
		pools[i] = Pool(fmt.Sprintf("pool-%03d", i), 8, 32, 1000)
	}
	return pools
}

// Busy returns an edit that gives every pool of a frame its share of about so
// many tasks a second, under three names, with spread-out times and a few
// failures. The same seed gives the same load.
func Busy(seed uint64, perSecond float64) func(*protocol.Frame) {
	random := rand.New(rand.NewPCG(seed, 1))
	waits, runs := logNormal(random, 50*time.Microsecond, 1.2), logNormal(random, 20*time.Millisecond, 0.6)
	return func(f *protocol.Frame) {
		f.Process.CPU = new(0.5 + random.Float64())
		f.Process.Heap = 16<<20 + random.Uint64N(8<<20)
		for i := range f.Pools {
			p := &f.Pools[i]
			p.Tasks = slices.Clone(p.Tasks)
			if p.Tasks == nil {
				p.Tasks = []protocol.Task{{Name: "read"}, {Name: "write"}, {Name: "audit"}}
			}
			for _, h := range []*protocol.Histogram{&p.Wait, &p.Run.Succeeded, &p.Run.Failed} {
				h.Counts = slices.Clone(h.Counts)
			}
			mean := perSecond * Interval.Seconds()
			for range int(mean + random.NormFloat64()*math.Sqrt(mean)) {
				draw := random.Uint64()
				task := &p.Tasks[int(draw>>48)%len(p.Tasks)]
				waits[draw%draws].addTo(&p.Wait, &task.Wait)
				if run := runs[draw>>16%draws]; draw>>32%100 == 0 {
					run.addTo(&p.Run.Failed, &task.RunFailed)
					p.Failed++
					task.Failed++
				} else {
					run.addTo(&p.Run.Succeeded, &task.RunSucceeded)
					p.Succeeded++
					task.Succeeded++
				}
			}
			p.Active, p.Queued = random.IntN(p.Workers+1), random.IntN(3)
			p.Accepted = p.Completed() + uint64(p.Active+p.Queued)
			p.LongestRunning = time.Duration(random.Int64N(80_000)) * time.Microsecond
			shareRunning(p)
			if f.Seq%8 == 0 {
				p.Diagnosis.Summary = fmt.Sprintf("Keeping up with %d tasks a second; p99 wait is %d µs.", int(perSecond)+random.IntN(9), 700+random.IntN(200))
			}
		}
	}
}

// shareRunning deals p's active tasks out to its names, and counts the time
// that they have run as worker time.
func shareRunning(p *protocol.Pool) {
	p.BusySeconds = 0
	for i := range p.Tasks {
		t := &p.Tasks[i]
		t.Running, t.LongestRunning = (p.Active+len(p.Tasks)-1-i)/len(p.Tasks), 0
		if t.Running > 0 {
			t.LongestRunning = (p.LongestRunning / time.Duration(i+1)).Truncate(time.Microsecond)
		}
		t.BusySeconds = max(t.BusySeconds, t.RunTime().Seconds+t.LongestRunning.Seconds()*float64(t.Running+1)/2)
		p.BusySeconds += t.BusySeconds
	}
}

const draws = 1 << 13

// A timed is a duration with its bucket, which is slow to work out.
type timed struct {
	bucket  int
	seconds float64
}

func logNormal(random *rand.Rand, median time.Duration, sigma float64) []timed {
	table := make([]timed, draws)
	for i := range table {
		d := time.Duration(float64(median) * math.Exp(sigma*random.NormFloat64()))
		table[i] = timed{protocol.BucketOf(d), d.Seconds()}
	}
	return table
}

func (t timed) addTo(h *protocol.Histogram, sum *protocol.Timing) {
	*sum = sum.Add(protocol.Timing{Count: 1, Seconds: t.seconds})
	if i := t.bucket - h.First; i >= 0 && i < len(h.Counts) {
		h.Counts[i]++
		h.Seconds += t.seconds
		return
	}
	*h = h.Add(protocol.Histogram{First: t.bucket, Counts: []uint64{1}, Seconds: t.seconds})
}
