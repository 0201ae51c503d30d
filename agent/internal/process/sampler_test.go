package process

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A host is a fake system with 16 cores and 64 GiB.
type host struct {
	now     time.Time
	cpu     float64
	err     error
	sampler *Sampler
}

func newHost(files map[string]string) *host {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	h := &host{now: time.Unix(1_800_000_000, 0)}
	seconds := func() (float64, error) { return h.cpu, h.err }
	h.sampler = &Sampler{system: system{
		cpuSeconds:      seconds,
		childCPUSeconds: seconds,
		hostCPUSeconds:  seconds,
		resident:        func() (uint64, error) { return 1 << 20, h.err },
		threads:         func() (int, error) { return 9, h.err },
		size:            func() (int, int, uint64) { return 16, 16, 64 << 30 },
		root:            root,
	}}
	return h
}

func (h *host) after(d time.Duration, cores float64) protocol.Process {
	h.now, h.cpu = h.now.Add(d), h.cpu+cores*d.Seconds()
	return h.sampler.Sample(h.now)
}

func TestCPUIsTheUseOverTheLastInterval(t *testing.T) {
	h := newHost(nil)
	h.after(0, 0)
	for second := range 605 {
		want := 0.0
		if second == 600 || second == 601 {
			want = 1
		}
		if got := h.after(time.Second, want).CPU; got == nil || *got != want {
			t.Fatalf("second %d: CPU = %v, want %v cores", second, got, want)
		}
	}
}

func TestWhatCannotBeKnownIsLeftOut(t *testing.T) {
	h := newHost(nil)
	wantUnknown := func(when string, p protocol.Process) {
		t.Helper()
		if _, err := json.Marshal(p); p.CPU != nil || p.ChildCPU != nil || p.HostCPU != nil || err != nil || p.Goroutines == 0 {
			t.Errorf("%s: %+v, %v", when, p, err)
		}
	}
	wantUnknown("the first sample", h.after(0, 0))
	wantUnknown("a second at the same instant", h.after(0, 0))
	if h.after(time.Second, 0.5); *h.after(0, 0).CPU != 0.5 {
		t.Error("a sample at the same instant lost the figure")
	}
	h.err = errors.New("denied")
	failed := h.after(time.Second, 1)
	if wantUnknown("a failed read", failed); failed.Memory != nil || failed.Threads != nil {
		t.Errorf("a failed read gives %+v", failed)
	}
	h.err = nil
	wantUnknown("the read after it", h.after(time.Second, 1))
	wantUnknown("a total that fell", h.after(time.Second, -1))
	if p := h.after(time.Second, 2); p.CPU == nil || *p.CPU != 2 || *p.ChildCPU != 2 || *p.Threads != 9 {
		t.Errorf("the figures did not come back: %+v", p)
	}
}

func TestLimitsComeFromTheControlGroup(t *testing.T) {
	const (
		groups, mounts = "proc/self/cgroup", "proc/self/mountinfo"

		v2 = "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"
		v1 = "37 36 0:33 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n" +
			"38 36 0:34 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory"
		v1Groups = "5:cpuset:/other\n4:memory:/docker/abc\n1:cpu,cpuacct:/docker/abc\n0::/"
	)
	for _, tt := range []struct {
		name    string
		files   map[string]string
		limited bool
	}{
		{"v2 in a container", map[string]string{
			groups: "0::/", mounts: v2, "sys/fs/cgroup/cpu.max": "50000 100000", "sys/fs/cgroup/memory.max": "536870912",
		}, true},
		{"v2 with a tighter parent", map[string]string{
			groups: "0::/a.slice/b.service", mounts: v2,
			"sys/fs/cgroup/a.slice/cpu.max": "50000 100000", "sys/fs/cgroup/a.slice/memory.max": "max",
			"sys/fs/cgroup/a.slice/b.service/cpu.max": "400000 100000", "sys/fs/cgroup/a.slice/b.service/memory.max": "536870912",
		}, true},
		{"v1", map[string]string{
			groups: v1Groups, mounts: v1, "sys/fs/cgroup/memory/memory.limit_in_bytes": "536870912",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "50000", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
		}, true},
		{"v2 with no limit", map[string]string{
			groups: "0::/", mounts: v2, "sys/fs/cgroup/cpu.max": "max 100000", "sys/fs/cgroup/memory.max": "max",
		}, false},
		{"v1 with no limit", map[string]string{
			groups: v1Groups, mounts: v1, "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
		}, false},
		{"limits above the host's size", map[string]string{
			groups: "0::/", mounts: v2, "sys/fs/cgroup/cpu.max": "6400000 100000", "sys/fs/cgroup/memory.max": "137438953472",
		}, false},
		{"nonsense", map[string]string{groups: "0::/", mounts: "x\n" + v2, "sys/fs/cgroup/cpu.max": "5 0", "sys/fs/cgroup/memory.max": ""}, false},
		{"no control groups", nil, false},
	} {
		cores, memory := 16.0, uint64(64<<30)
		if tt.limited {
			cores, memory = 0.5, 512<<20
		}
		p := newHost(tt.files).after(0, 0)
		if p.CPULimit != cores || p.MemoryLimit != memory || p.CPULimited != tt.limited || p.MemoryLimited != tt.limited {
			t.Errorf("%s: %v cores (limited: %v) and %d bytes (limited: %v)", tt.name, p.CPULimit, p.CPULimited, p.MemoryLimit, p.MemoryLimited)
		}
	}
}

func TestOnMacOSWithoutCgoNothingCanStartAProcess(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".")
	list.Env = append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0")
	out, err := list.Output()
	if imports := strings.Fields(string(out)); err != nil || slices.Contains(imports, "os/exec") {
		t.Errorf("%v; it imports %v", err, imports)
	}
}

func TestThisProcess(t *testing.T) {
	s, now := NewSampler(), time.Now()
	s.Sample(now)
	runtime.GC()
	p := s.Sample(now.Add(time.Second))
	if p.CPU == nil || p.Memory == nil || *p.Memory < 1<<20 || p.Threads == nil || p.CPULimit <= 0 || p.MemoryLimit < *p.Memory {
		t.Errorf("the system's figures are %+v", p)
	}
	if p.Heap == 0 || p.GCCycles == 0 || p.GCPause <= 0 || p.MaxProcs != runtime.GOMAXPROCS(0) || !p.SchedLatency.Valid() {
		t.Errorf("the runtime's figures are %+v", p)
	}
}
