package snapshot

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// maxPanicCalls are enough to find the fault, and few enough for every frame to carry.
	maxPanicCalls = 20

	// MaxCallText is the most bytes of a function's or a file's name.
	MaxCallText = 300
)

// PoolPackage is the import path of package pool.
var PoolPackage = reflect.TypeFor[pool.Pool]().PkgPath()

// panicCalls reads a goroutine's traceback, from the call that panicked out to
// the task's own function. It drops the arguments, which may be private.
func panicCalls(traceback []byte) (calls []protocol.Call, omitted int) {
	lines := strings.Split(string(traceback), "\n")
	for i := 1; i < len(lines); i++ {
		place, ok := strings.CutPrefix(lines[i], "\t")
		arguments := strings.LastIndexByte(lines[i-1], '(')
		if !ok || arguments < 0 || strings.HasPrefix(lines[i-1], "created by ") {
			continue
		}
		place, _, _ = strings.Cut(place, " +0x")
		colon := max(0, strings.LastIndexByte(place, ':'))
		line, _ := strconv.Atoi(strings.TrimPrefix(place[colon:], ":"))
		calls = append(calls, protocol.Call{Func: Clip(lines[i-1][:arguments], MaxCallText), File: Clip(place[:colon], MaxCallText), Line: line})
	}
	// A panic that was raised again, as Pool.Do does, lies on top of the first.
	for i, c := range slices.Backward(calls) {
		if c.Func == "panic" || c.Func == "runtime.Goexit" {
			calls = calls[i+1:]
			break
		}
	}
	for len(calls) > 1 && strings.HasPrefix(calls[len(calls)-1].Func, PoolPackage+".") {
		calls = calls[:len(calls)-1]
	}
	kept := slices.Clone(calls[:min(len(calls), maxPanicCalls)])
	return kept, len(calls) - len(kept)
}
