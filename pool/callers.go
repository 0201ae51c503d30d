package pool

import (
	"slices"
	"sync"
	"time"
)

// maxCallers bounds the pools that one pool keeps figures of.
const maxCallers = 64

// CallerStats describes what the tasks of another pool ask of this one, as far as their
// contexts tell.
type CallerStats struct {
	Pool        string
	Calls       uint64  // submits, accepted or not
	Held        int     // waits under way: in Do, for a Future or a Group, or for room
	HeldSeconds float64 // in all such waits, counted as they pass
}

// callers has a lock of its own, which only calls from other pools take.
type callers struct {
	mu   sync.Mutex
	rows []callerRow
}

type callerRow struct {
	CallerStats
	at time.Duration // up to when HeldSeconds has been counted
}

// noteCaller adds to the figures of the pool whose task calls p, if there is one.
func (p *Pool) noteCaller(from *Pool, calls uint64, held int) {
	if from == nil || from == p {
		return
	}
	c := &p.callers
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.rows, func(row callerRow) bool { return row.Pool == from.name })
	if i < 0 {
		if i = len(c.rows); i == maxCallers {
			return
		}
		c.rows = append(c.rows, callerRow{CallerStats: CallerStats{Pool: from.name}})
	}
	row := &c.rows[i]
	if row.Calls += calls; held != 0 {
		row.catchUp(p.now())
		row.Held += held
	}
}

func (row *callerRow) catchUp(now time.Duration) {
	row.HeldSeconds += float64(row.Held) * (now - row.at).Seconds()
	row.at = now
}

func (p *Pool) callerStats() (stats []CallerStats) {
	c := &p.callers
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.rows {
		c.rows[i].catchUp(p.now())
		stats = append(stats, c.rows[i].CallerStats)
	}
	return stats
}
