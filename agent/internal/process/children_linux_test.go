package process

import (
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

// A procTable is a fake /proc around the process 10.
type procTable struct {
	fstest.MapFS
	reaped float64
	reads  []string
	onRead func(name string)
}

func (p *procTable) ReadFile(name string) ([]byte, error) {
	p.reads = append(p.reads, name)
	p.onRead(name)
	return fs.ReadFile(p.MapFS, name)
}

func (p *procTable) set(pid, parent, ownSeconds, reapedSeconds int) {
	line := fmt.Sprintf("%d (a b) c) R %d 1 1 0 -1 0 0 0 0 0 %d 0 0 %d 20 0 1", pid, parent, ownSeconds*100, reapedSeconds*100)
	p.MapFS[fmt.Sprint(pid, "/stat")] = &fstest.MapFile{Data: []byte(line)}
}

func TestChildCPUCountsEveryDescendantOnce(t *testing.T) {
	p := &procTable{MapFS: fstest.MapFS{"uptime": {}}, reaped: 100, onRead: func(string) {}}
	f := &family{self: 10, proc: p, hasChildren: func() bool { return true }, reaped: func() (float64, error) { return p.reaped, nil }}
	want := func(when string, seconds float64) {
		t.Helper()
		p.reads = nil
		if got, err := f.cpuSeconds(); got != seconds || err != nil {
			t.Errorf("%s: %v, %v; want %v", when, got, err, seconds)
		}
	}
	p.set(10, 1, 1000, 100)
	p.set(11, 1, 5000, 0) // a stranger
	p.set(30, 10, 1, 0)   // a shell
	p.set(20, 30, 7, 0)   // its child, with a lower ID
	want("while they run", 108)

	p.set(20, 30, 9, 0)
	if want("later", 110); slices.Contains(p.reads, "11/stat") {
		t.Error("a stranger was read again")
	}
	p.onRead = func(name string) {
		if name == "20/stat" {
			delete(p.MapFS, name)
			p.set(30, 10, 1, 9)
		}
	}
	want("as one ends during the sum", 110)

	clear(p.MapFS)
	p.reaped, f.hasChildren = 110, func() bool { return false }
	if want("after all have ended", 110); p.reads != nil {
		t.Errorf("with no children it read %v", p.reads)
	}
}

func TestARunningChildIsFoundAndLeftForItsParentToWaitFor(t *testing.T) {
	child := exec.CommandContext(t.Context(), "cat")
	input, err := child.StdinPipe()
	if err != nil || child.Start() != nil {
		t.Fatal("cannot start cat")
	}
	f := thisFamily()
	if _, err := f.cpuSeconds(); err != nil || !slices.Equal(f.descendants, []int{child.Process.Pid}) {
		t.Errorf("the descendants are %v, %v", f.descendants, err)
	}
	_ = input.Close()
	_, _ = f.cpuSeconds()
	if err := child.Wait(); err != nil || hasChildren() {
		t.Errorf("Wait: %v; children left: %v", err, hasChildren())
	}
}

func TestHostProcDoesNotHideTheProcess(t *testing.T) {
	t.Setenv("HOST_PROC", t.TempDir())
	t.Setenv("HOST_SYS", t.TempDir())
	s, now := NewSampler(), time.Now()
	s.Sample(now)
	if p := s.Sample(now.Add(time.Second)); p.CPU == nil || p.ChildCPU == nil || p.HostCPU == nil || p.Memory == nil || p.Threads == nil || p.MemoryLimit == 0 {
		t.Errorf("the figures are %+v", p)
	}
}
