package waits

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Place is where workers wait.
type Place struct {
	Source string // the watched source that they wait for, if it is known
	Call   string

	// Contended says that they wait for their turn at something that they share.
	// Elsewhere they may each wait for an answer of their own, or for time to pass.
	Contended bool
}

// IsPool reports whether the place is known to be a pool of connections.
func (p Place) IsPool() bool { return slices.Contains(poolFrames, p.Call) }

// Connects reports whether a pool has room for those who wait here, and is opening their connections.
func (p Place) Connects() bool {
	return strings.HasSuffix(p.Call, ".Connect") || strings.HasSuffix(p.Call, ".initResourceValue") // a driver's, and pgxpool's
}

// poolFrames are where a goroutine waits for a connection, whether or not
// anybody watches the pool that it comes from.
var poolFrames = []string{
	"database/sql.(*DB).conn",
	"github.com/jackc/pgx/v5/pgxpool.(*Pool).Acquire",
	"github.com/redis/go-redis/v9/internal/pool.(*ConnPool).waitTurn",
}

// lockFrames are where one waits for a lock or a permit. They do not say which,
// so the place is named after their caller.
var lockFrames = []string{
	"sync.(*Mutex).Lock", "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock",
	"golang.org/x/sync/semaphore.(*Weighted).Acquire", "golang.org/x/time/rate.(*Limiter).Wait",
}

// channelSend is how a semaphore is taken, or a full queue waited for.
const channelSend = "runtime.chansend1"

// placeOf returns where a blocked worker waits. Goroutines that its task started
// count only at a pool of connections or a source: others may be left over from
// earlier tasks, and be nothing that it waits for.
func placeOf(worker []stacks.Blocked, sources []Source) Place {
	for _, b := range worker {
		var opening string
		for _, c := range b.Calls {
			if slices.Contains(poolFrames, c.Func) || slices.ContainsFunc(sources, func(s Source) bool { return s.isAwaitedIn(c.Func) }) {
				return Place{Call: cmp.Or(opening, c.Func), Contended: true}
			}
			if (Place{Call: c.Func}).Connects() {
				opening = c.Func
			}
		}
	}
	own := worker[0]
	if i := slices.IndexFunc(own.Calls, func(c protocol.Call) bool { return slices.Contains(lockFrames, c.Func) }); i >= 0 && i+1 < len(own.Calls) {
		return Place{Call: firstOutsideGo(own.Calls[i+1:]), Contended: true}
	}
	return Place{Call: firstOutsideGo(own.Calls), Contended: own.In == channelSend}
}

// firstOutsideGo returns the innermost function that is not the standard
// library's, which says more than the poll or the select that it ends in.
func firstOutsideGo(calls []protocol.Call) string {
	i := slices.IndexFunc(calls, func(c protocol.Call) bool {
		root, _, inFolder := strings.Cut(c.Func, "/")
		if !inFolder {
			root, _, _ = strings.Cut(root, ".")
		}
		return !slices.Contains(blockingPackages, root)
	})
	return calls[max(i, 0)].Func
}

// blockingPackages are the roots of the standard library's packages that can be
// in the stack of a call that blocks.
var blockingPackages = []string{
	"bufio", "bytes", "compress", "context", "crypto", "database", "encoding", "fmt", "internal", "io", "log", "net", "os", "runtime", "sync", "syscall", "time",
}
