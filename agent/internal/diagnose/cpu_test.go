package diagnose_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/process"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestCPUBound(t *testing.T) {
	for _, s := range sizes {
		scenario(t, fmt.Sprint(s), pool.Fixed(s.workers, 1000), func(r *rig) {
			r.proc.CPU = new(1.9)
			r.feed(s.at(2.5))
			if d := r.becomes(protocol.CPUBound); !d.Fix.IsZero() {
				r.Errorf("it advises %v", d.Fix)
			}
			r.stays(protocol.CPUBound, 10*second)
			r.says("uses 1.9 of its 2 cores", "will not help")
			r.proc.CPU = new(0.3)
			r.becomes(protocol.Undersized)
		})
	}
	for name, tt := range map[string]struct {
		proc protocol.Process
		want protocol.Verdict
	}{
		"half a core in a container":   {protocol.Process{CPU: new(0.49), CPULimit: 0.5, HostCores: 64, MaxProcs: 2}, protocol.CPUBound},
		"held by GOMAXPROCS":           {protocol.Process{CPU: new(1.0), CPULimit: 8, HostCores: 8, MaxProcs: 1}, protocol.CPUBound},
		"sharing a full host":          {protocol.Process{CPU: new(1.0), HostCPU: new(2.0), CPULimit: 2, HostCores: 2, MaxProcs: 2}, protocol.CPUBound},
		"children use the CPU":         {protocol.Process{CPU: new(0.02), ChildCPU: new(1.9), HostCPU: new(2.0), CPULimit: 2, HostCores: 2, MaxProcs: 2}, protocol.CPUBound},
		"children share a full host":   {protocol.Process{CPU: new(0.02), ChildCPU: new(0.8), HostCPU: new(2.0), CPULimit: 2, HostCores: 2, MaxProcs: 2}, protocol.CPUBound},
		"children with cores to spare": {protocol.Process{CPU: new(0.02), ChildCPU: new(2.0), HostCPU: new(2.1), CPULimit: 8, HostCores: 8, MaxProcs: 1}, protocol.Undersized},
		"waiting on a full host":       {protocol.Process{CPU: new(0.05), HostCPU: new(2.0), CPULimit: 2, HostCores: 2, MaxProcs: 2}, protocol.Undersized},
		"cores to spare":               {protocol.Process{CPU: new(2.0), HostCPU: new(2.0), CPULimit: 8, HostCores: 8, MaxProcs: 8}, protocol.Undersized},
		"unknown":                      {protocol.Process{}, protocol.Undersized},
	} {
		scenario(t, name, pool.Fixed(2, 1000), func(r *rig) {
			r.proc = tt.proc
			r.feed(traffic{rate: 100, run: 50 * ms})
			r.becomes(tt.want)
		})
	}
	scenario(t, "other code burns the CPU beside tasks that wait", pool.Fixed(8, 1000), func(r *rig) {
		r.feed(traffic{rate: 40, run: 100 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.proc.CPU = new(2.0)
		r.feed(traffic{rate: 100, run: 100 * ms})
		r.becomes(protocol.Undersized)
	})
	scenario(t, "tasks that compute come faster", pool.Fixed(2, 1000), func(r *rig) {
		r.proc.CPU = new(1.0)
		r.feed(traffic{rate: 10, run: 100 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.proc.CPU = new(2.0)
		r.feed(traffic{rate: 30, run: 100 * ms})
		r.becomes(protocol.CPUBound)
	})
	scenario(t, "clients that wait", pool.Fixed(4, 100), func(r *rig) {
		r.proc.CPU = new(2.0)
		r.clients(12, 10*ms)
		r.becomes(protocol.CPUBound)
		r.stays(protocol.CPUBound, 10*second)
	})
	scenario(t, "workers are added instead of a queue", pool.Standard(100), func(r *rig) {
		r.feed(traffic{rate: 50, run: 30 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.proc.CPU = new(2.0)
		r.slowDown("", 20)
		r.becomes(protocol.CPUBound)
	})
}

func TestCPUBoundSaysWhoHasTheCPU(t *testing.T) {
	scenario(t, "child processes", pool.Fixed(4, 1000), func(r *rig) {
		r.proc.ChildCPU, r.proc.HostCPU = new(1.85), new(2.0)
		r.feed(traffic{rate: 40, run: 400 * ms})
		r.becomes(protocol.CPUBound)
		r.says("its child processes use 1.9 of their 2 cores", "will not help")
	})
	scenario(t, "nobody, on a host with room", pool.Fixed(8, 1000), func(r *rig) {
		r.proc.CPU, r.proc.HostCPU = new(0.23), new(0.4)
		r.feed(traffic{rate: 40, run: 400 * ms})
		for range promised / r.interval {
			r.proc.SchedLatency.Seconds += 6 * r.interval.Seconds() / 8
			r.sample()
		}
		r.stays(protocol.Undersized, r.interval)
	})
	scenario(t, "other processes", pool.Fixed(8, 1000), func(r *rig) {
		r.proc.CPU, r.proc.HostCPU = new(0.23), new(2.0)
		r.feed(traffic{rate: 40, run: 400 * ms})
		for range promised / r.interval {
			r.proc.SchedLatency.Seconds += 6 * r.interval.Seconds() / 8 // six are in line, and one wait in eight is timed
			r.sample()
		}
		r.stays(protocol.CPUBound, r.interval)
		r.says("uses 0.23 of its 2 cores", "the host is 100% busy on its 2 cores, 1.8 of them with other processes", "what else runs on this host")
	})
}

const (
	hogEnv = "DIAGNOSE_TEST_HOG"

	// quietEnv promises that nothing else uses the machine's CPU.
	quietEnv = "LIFEGUARD_QUIET_MACHINE"
)

func burn(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

// TestMain lets the test binary stand in for another program that keeps every
// core busy, until its input ends.
func TestMain(m *testing.M) {
	if os.Getenv(hogEnv) == "" {
		os.Exit(m.Run())
	}
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for {
				burn(1000)
			}
		}()
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // an error ends it just as well
}

// TestBesideAProgramThatTakesTheCPU holds the figures above to a real kernel's and runtime's.
func TestBesideAProgramThatTakesTheCPU(t *testing.T) {
	if os.Getenv(quietEnv) == "" {
		t.Skipf("it needs every core for a quarter of a minute; set %s=1", quietEnv)
	}
	hog := exec.CommandContext(t.Context(), os.Args[0])
	hog.Env = append(os.Environ(), hogEnv+"=1")
	if _, err := hog.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := hog.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = hog.Wait() }) // it was killed

	for _, tt := range []struct {
		name string
		task func()
		want protocol.Verdict
	}{
		{"tasks that wait", func() { time.Sleep(100 * ms) }, protocol.Undersized},
		{"tasks that compute", func() { burn(20_000) }, protocol.CPUBound},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if d := firstVerdict(t, tt.task); d.Verdict != tt.want {
				t.Errorf("got %+v, want %s", d, tt.want)
			}
		})
	}
}

// firstVerdict keeps a real pool's queue full in real time.
func firstVerdict(t *testing.T, task func()) protocol.Diagnosis {
	const queue = 5000
	p, err := pool.New("real", pool.Fixed(4*runtime.GOMAXPROCS(0), queue))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { p.ShutdownNow(); <-p.Done() }()
	doctor, sampler := diagnose.New(), process.NewSampler()
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(250 * ms) {
		for range queue {
			if p.Execute(t.Context(), func(context.Context) error { task(); return nil }) != nil {
				break
			}
		}
		now := time.Now()
		proc := sampler.Sample(now)
		proc.ChildCPU = nil // the other program is a child only for the test's sake
		if d := doctor.Observe(now, snapshot.Pool(p), proc); d.Verdict != protocol.Healthy {
			t.Logf("after %v: %s", now.Sub(began), d.Summary)
			return d
		}
	}
	return protocol.Diagnosis{Verdict: protocol.Healthy}
}
