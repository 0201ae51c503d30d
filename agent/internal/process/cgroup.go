package process

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cgroupLimits returns the tightest limits that the process's control groups
// and their parents set, in cores and bytes. No limit is +Inf.
func cgroupLimits(root fs.FS) (cores, memory float64) {
	cores, memory = math.Inf(1), math.Inf(1)
	for _, dir := range cgroupDirs(root, "") {
		quota, period, _ := strings.Cut(readFile(root, dir, "cpu.max"), " ")
		cores = min(cores, share(quota, period))
		memory = min(memory, limit(readFile(root, dir, "memory.max")))
	}
	for _, dir := range cgroupDirs(root, "cpu") {
		cores = min(cores, share(readFile(root, dir, "cpu.cfs_quota_us"), readFile(root, dir, "cpu.cfs_period_us")))
	}
	for _, dir := range cgroupDirs(root, "memory") {
		memory = min(memory, limit(readFile(root, dir, "memory.limit_in_bytes")))
	}
	return cores, memory
}

// cgroupDirs returns the directories of the process's group and its visible
// parents, for a controller of version 1 or, given "", for version 2.
func cgroupDirs(root fs.FS, controller string) []string {
	var group string
	for line := range strings.Lines(readFile(root, "/proc/self", "cgroup")) {
		// ID:controllers:path
		if f := strings.SplitN(strings.TrimSpace(line), ":", 3); len(f) == 3 && lists(f[1], controller) {
			group = f[2]
		}
	}
	if group == "" {
		return nil
	}
	var dirs []string
	for line := range strings.Lines(readFile(root, "/proc/self", "mountinfo")) {
		// ID parent device root mount-point ... - type source options
		before, after, _ := strings.Cut(line, " - ")
		mount, kind := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(kind) < 3 {
			continue
		}
		if kind[0] == "cgroup2" && controller == "" || kind[0] == "cgroup" && lists(kind[2], controller) {
			// A container has only its own part of the tree mounted.
			below, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(mount[3], "/")+"/")
			if !ok {
				continue
			}
			for dir := path.Clean("/" + below); dir != "/"; dir = path.Dir(dir) {
				dirs = append(dirs, mount[4]+dir)
			}
			dirs = append(dirs, mount[4])
		}
	}
	return dirs
}

func lists(commaSeparated, word string) bool {
	return slices.Contains(strings.Split(commaSeparated, ","), word)
}

// readFile returns "" for a file that is missing, as it is where nothing limits.
func readFile(root fs.FS, dir, name string) string {
	data, _ := fs.ReadFile(root, strings.TrimPrefix(path.Join(dir, name), "/"))
	return strings.TrimSpace(string(data))
}

// limit reads a positive number. Anything else, such as "max" or -1, is no limit.
func limit(text string) float64 {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || n == 0 {
		return math.Inf(1)
	}
	return float64(n)
}

func share(quota, period string) float64 {
	if math.IsInf(limit(period), 1) {
		return math.Inf(1)
	}
	return limit(quota) / limit(period)
}
