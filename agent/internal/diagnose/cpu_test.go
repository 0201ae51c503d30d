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
		"half a core in a container": {protocol.Process{CPU: new(0.49), CPULimit: 0.5, HostCores: 64, MaxProcs: 2}, protocol.CPUBound},
		"held by GOMAXPROCS":         {protocol.Process{CPU: new(1.0), CPULimit: 8, HostCores: 8, MaxProcs: 1}, protocol.CPUBound},
		"sharing a full host":        {protocol.Process{CPU: new(1.0), HostCPU: new(2.0), CPULimit: 2, HostCores: 2, MaxProcs: 2}, protocol.CPUBound},
		"waiting on a full host":     {protocol.Process{CPU: new(0.05), HostCPU: new(2.0), CPULimit: 2, HostCores: 2, MaxProcs: 2}, protocol.Undersized},
		"cores to spare":             {protocol.Process{CPU: new(2.0), HostCPU: new(2.0), CPULimit: 8, HostCores: 8, MaxProcs: 8}, protocol.Undersized},
		"unknown":                    {protocol.Process{}, protocol.Undersized},
	} {
		scenario(t, name, pool.Fixed(2, 1000), func(r *rig) {
			r.proc = tt.proc
			r.feed(traffic{rate: 100, run: 50 * ms})
			r.becomes(tt.want)
		})
	}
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

const hogEnv = "DIAGNOSE_TEST_HOG"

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

func TestOnABusyMachine(t *testing.T) {
	if testing.Short() {
		t.Skip("it keeps every core busy for a quarter of a minute")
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
		if d := doctor.Observe(now, snapshot.Pool(p), sampler.Sample(now)); d.Verdict != protocol.Healthy {
			t.Logf("after %v: %s", now.Sub(began), d.Summary)
			return d
		}
	}
	return protocol.Diagnosis{Verdict: protocol.Healthy}
}
