package process

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// ticksPerSecond is the unit of /proc/PID/stat on every Linux that Go runs on.
	ticksPerSecond = 100

	// maxRecounts bounds how often a sum starts over because a child ended
	// during it. Children that end so often are short, and little is missed.
	maxRecounts = 3
)

// A family is the processes that descend from this one.
type family struct {
	self        int
	proc        fs.FS
	hasChildren func() bool
	reaped      func() (float64, error) // CPU seconds of the children that have been waited for

	descendants []int        // each after its parent
	listed      map[int]bool // every process whose parent has been looked up
}

func childCPUSeconds() func() (float64, error) { return thisFamily().cpuSeconds }

func thisFamily() *family {
	return &family{
		self: os.Getpid(), proc: os.DirFS("/proc"), hasChildren: hasChildren,
		reaped: func() (float64, error) { return rusageSeconds(syscall.RUSAGE_CHILDREN) },
	}
}

// hasChildren spares most programs any look at /proc. It reaps nothing.
func hasChildren() bool {
	var info unix.Siginfo
	return !errors.Is(unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil), unix.ECHILD)
}

// cpuSeconds returns the CPU time of all descendants, running and ended.
func (f *family) cpuSeconds() (float64, error) {
	if !f.hasChildren() {
		f.descendants = nil
	} else if err := f.findNewborns(); err != nil {
		return 0, err
	}
	// An ended child's time passes to its parent. Parents are read first, so it
	// is never counted twice; if it may have been missed, the sum starts over.
	for recounts := 0; ; recounts++ {
		total, err := f.reaped()
		before := len(f.descendants)
		f.descendants = slices.DeleteFunc(f.descendants, func(pid int) bool {
			_, seconds, ok := f.stat(pid)
			total += seconds
			return !ok
		})
		if len(f.descendants) == before || recounts == maxRecounts {
			return total, err
		}
	}
}

// findNewborns reads each process of the host only once in its life.
func (f *family) findNewborns() error {
	entries, err := fs.ReadDir(f.proc, ".")
	if err != nil {
		return err
	}
	listed, newborns := make(map[int]bool, len(entries)), map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if listed[pid] = true; f.listed[pid] {
			continue
		}
		if parent, _, ok := f.stat(pid); ok {
			newborns[parent] = append(newborns[parent], pid)
		}
	}
	f.listed = listed
	f.descendants = append(f.descendants, newborns[f.self]...)
	for i := 0; i < len(f.descendants); i++ {
		parent := f.descendants[i]
		f.descendants = append(f.descendants, newborns[parent]...)
		delete(newborns, parent)
	}
	return nil
}

// stat returns a process's parent, and its CPU time with that of the children
// that it has waited for.
func (f *family) stat(pid int) (parent int, seconds float64, ok bool) {
	// The places after the program's name, which may itself hold spaces and brackets.
	const parentField, firstTime, lastTime = 1, 11, 14
	data, _ := fs.ReadFile(f.proc, strconv.Itoa(pid)+"/stat")
	fields := bytes.Fields(data[bytes.LastIndexByte(data, ')')+1:])
	if len(fields) <= lastTime {
		return 0, 0, false
	}
	for _, field := range fields[firstTime : lastTime+1] {
		ticks, _ := strconv.ParseUint(string(field), 10, 64)
		seconds += float64(ticks) / ticksPerSecond
	}
	parent, _ = strconv.Atoi(string(fields[parentField]))
	return parent, seconds, true
}
