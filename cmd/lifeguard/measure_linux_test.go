package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var watch = flag.Duration("watch", 0, "how long TestMemoryStaysFlat watches the real window")

// TestMemoryStaysFlat keeps the real window open on 50 busy pools with full
// history, going from page to page, and reads its resident memory.
func TestMemoryStaysFlat(t *testing.T) {
	if *watch == 0 {
		t.Skip("a measurement: run it with -watch 30m -timeout 40m -v")
	}
	const limit, drift = 250, 0.05
	startDisplay(t)
	a := agenttest.BusyAgent(t, 50, agenttest.FullHistory)
	a.Run(agenttest.Interval, agenttest.Load)
	a.Script(func(protocol.Command) agenttest.Answer {
		return agenttest.Answer{Reply: &protocol.Reply{Workers: agenttest.Workers()}}
	})
	w := openWindow(t, "--addr", a.Addr(), "--token", agenttest.Token)
	w.shows("50 POOLS")
	p, err := process.NewProcess(int32(w.cmd.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}

	_, _ = p.Percent(0) // the first reading only sets the mark

	// Each page is open for longer than Fyne keeps what it drew.
	const stay = 72
	tour := []func(){
		func() { w.xdotool("key", "ctrl+1") },
		func() { w.attempt("the longest range", w.press("Down"), w.click("15m")) },
		func() { w.xdotool("key", "ctrl+t") },
		func() { w.xdotool("key", "ctrl+t") },
		func() { w.xdotool("key", "ctrl+2") },
	}
	// Growth is judged without mapped files, which the kernel drops as it likes.
	var peak float64
	var own []float64 // the peak of each tour
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for n := range int(*watch / time.Second) {
		if n%(stay*len(tour)) == 0 {
			own = append(own, 0)
		}
		if n%stay == 0 {
			tour[n/stay%len(tour)]()
		}
		<-second.C
		memory, err := p.MemoryInfoEx()
		if err != nil {
			t.Fatal(err)
		}
		resident, private := float64(memory.RSS)/1e6, float64(memory.RSS-memory.Shared)/1e6
		peak, own[len(own)-1] = max(peak, resident), max(own[len(own)-1], private)
		if n%stay == stay-1 {
			cpu, _ := p.Percent(0)
			t.Logf("%6s  %.0f MB resident, %.0f MB of it private, %.0f%% of a core", time.Duration(n+1)*time.Second, resident, private, cpu)
		}
	}
	w.shows("50 POOLS")
	t.Logf("at most %.0f MB resident; the private peak of each tour: %.0f MB", peak, own)
	if peak > limit {
		t.Errorf("resident memory reached %.0f MB, want under %d", peak, limit)
	}
	if last := own[len(own)-1]; len(own) > 2 && last > own[1]*(1+drift) {
		t.Errorf("private memory grew from %.0f MB on the second tour to %.0f on the last", own[1], last)
	}
}

// BenchmarkFirstView times the real window from Enter in the connect dialog
// until it lists all the pools of a busy agent.
func BenchmarkFirstView(b *testing.B) {
	for _, pools := range []int{50, 500} {
		b.Run(strconv.Itoa(pools), func(b *testing.B) {
			startDisplay(b)
			a := agenttest.BusyAgent(b, pools, 240)
			a.Run(agenttest.Interval, agenttest.Load)
			var times []time.Duration
			for b.Loop() {
				b.Setenv("XDG_CONFIG_HOME", b.TempDir()) // or it would remember the agent
				w := openWindow(b)
				w.shows("No apps yet")
				w.attempt("the connect dialog", w.press("Escape"), w.fill("ctrl+n", a.Addr()), w.fill("Tab", agenttest.Token))
				start := time.Now()
				w.xdotool("key", "Return")
				eventually(b, "all pools", func() bool { return w.read().Has(fmt.Sprintf("%d POOLS", pools)) && w.screen.Has("/ 1000") })
				times = append(times, time.Since(start))
				w.quit()
				a.Frame() // waits until the mock is done with that viewer's history
			}
			reportTimes(b, times)
		})
	}
}

// BenchmarkFleetInput times the real window, with 100 busy agents of 7 pools,
// from a key until it shows another page.
func BenchmarkFleetInput(b *testing.B) {
	startDisplay(b)
	addrs := make([]string, 100)
	for i := range addrs {
		a := agenttest.BusyAgent(b, 7, 240)
		a.Run(agenttest.Interval, agenttest.Load)
		addrs[i] = a.Addr()
	}
	w := openWindow(b, "--addr", strings.Join(addrs, ","), "--token", agenttest.Token)
	w.shows("100 live")
	var times []time.Duration
	for b.Loop() {
		key, text := "Down", "Throughput"
		if len(times)%2 == 1 {
			key, text = "Escape", "LAST MINUTE"
		}
		start := time.Now()
		w.xdotool("key", key)
		w.shows(text)
		times = append(times, time.Since(start))
	}
	reportTimes(b, times)
}

// BenchmarkAtRest gives the share of a core that the real window takes on a busy
// pool's page and while minimised, and how much of that is in the threads of
// Mesa's software renderer. Each round takes a second.
func BenchmarkAtRest(b *testing.B) {
	for _, pools := range []int{7, 50} {
		b.Run(fmt.Sprint(pools, " pools"), func(b *testing.B) {
			startDisplay(b)
			manager := exec.CommandContext(b.Context(), "openbox")
			if err := manager.Start(); err != nil {
				b.Skipf("minimising needs a window manager: %v", err)
			}
			b.Cleanup(func() { _ = manager.Wait() }) // the context has killed it
			a := agenttest.BusyAgent(b, pools, agenttest.FullHistory)
			a.Run(agenttest.Interval, agenttest.Load)
			w := openWindow(b, "--addr", a.Addr(), "--token", agenttest.Token, "--pool", "pool-001")
			w.shows("Throughput")
			eventually(b, "the history to have come", func() bool { return w.shareOfCore(2*time.Second) < 0.25 })
			b.Run("pool", w.measureRest)
			w.xdotool("getactivewindow", "windowminimize", "--sync")
			b.Run("minimised", w.measureRest)
		})
	}
}

func (w *window) measureRest(b *testing.B) {
	all, renderer := w.cpuTime()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	allAfter, rendererAfter := w.cpuTime()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*float64(allAfter-all)/float64(b.Elapsed()), "%core")
	b.ReportMetric(100*float64(rendererAfter-renderer)/float64(b.Elapsed()), "%core-in-Mesa")
}

func (w *window) shareOfCore(over time.Duration) float64 {
	before, _ := w.cpuTime()
	time.Sleep(over)
	after, _ := w.cpuTime()
	return float64(after-before) / float64(over)
}

// cpuTime is what the window's threads have used, and the renderer's among them.
func (w *window) cpuTime() (all, renderer time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", w.cmd.Process.Pid))
	for _, thread := range threads {
		name, _ := os.ReadFile(thread + "/comm")
		stat, _ := os.ReadFile(thread + "/schedstat")
		var used time.Duration
		if _, err := fmt.Sscan(string(stat), &used); err != nil {
			w.t.Fatalf("the CPU time of %s: %v", thread, err)
		}
		if all += used; strings.HasPrefix(string(name), "llvmpipe") {
			renderer += used
		}
	}
	return all, renderer
}

func reportTimes(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
}
