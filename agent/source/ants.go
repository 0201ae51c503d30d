package source

import (
	"errors"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
)

// AntsPool is any pool of github.com/panjf2000/ants/v2.
type AntsPool interface {
	Cap() int
	Running() int
	Waiting() int
	IsClosed() bool
	Tune(size int)
}

// Ants returns the source of an ants pool, which is resized with Tune. Its
// queue is the submitters that wait. ants does not tell busy workers from idle
// ones, so their number is known only while a submitter waits or none is alive.
func Ants(name string, p AntsPool) Source {
	const pkg = "github.com/panjf2000/ants/v2."
	a := &ants{pool: p}
	r := newReader(name, "ants", a.read,
		WaitsIn(pkg+"(*poolCommon).retrieveWorker", pkg+"(*Pool).retrieveWorker", pkg+"(*PoolWithFunc).retrieveWorker"))
	r.require(!guard.IsNil(p), "the pool is nil")
	return &resizer{reader: r, resize: a.resize, fit: a.fit, fixed: func() bool { return a.preallocated || p.Cap() < 0 }}
}

type ants struct {
	pool         AntsPool
	preallocated bool // it shows only when Tune has no effect
}

func (a *ants) read() Figures {
	alive, waiting := a.pool.Running(), a.pool.Waiting()
	f := Figures{Max: limitOf(a.pool.Cap()), Workers: &alive, Queued: &waiting, Closed: a.pool.IsClosed()}
	if alive == 0 || waiting > 0 && a.parts() == 1 {
		f.Active = &alive
	}
	return f
}

// parts is the number of pools in a MultiPool. Its Cap is their sum, but its
// Tune takes the size of each.
func (a *ants) parts() (n int) {
	multi, ok := a.pool.(interface{ RunningByIndex(int) (int, error) })
	if !ok {
		return 1
	}
	for ; ; n++ {
		if _, err := multi.RunningByIndex(n); err != nil {
			return n
		}
	}
}

func (a *ants) fit(size int) (int, error) {
	if size == Unlimited {
		return size, errors.New("ants cannot lift a pool's limit")
	}
	parts := a.parts()
	return (size + parts - 1) / parts * parts, nil
}

func (a *ants) resize(size int) error {
	before := a.pool.Cap()
	if a.pool.Tune(size / a.parts()); a.pool.Cap() == before {
		a.preallocated = true
		return errors.New("ants cannot resize a pool that was made with PreAlloc")
	}
	return nil
}
