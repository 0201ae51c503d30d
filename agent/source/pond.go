package source

import "github.com/lifeguard-pools/lifeguard/agent/internal/guard"

// PondPool is any pool or subpool of github.com/alitto/pond/v2.
type PondPool interface {
	MaxConcurrency() int
	QueueSize() int
	RunningWorkers() int64
	WaitingTasks() uint64
	SubmittedTasks() uint64
	SuccessfulTasks() uint64
	FailedTasks() uint64
	DroppedTasks() uint64
	CanceledTasks() uint64
	Stopped() bool
	Resize(maxConcurrency int)
}

// Pond returns the source of a pond pool, which is resized with Resize.
func Pond(name string, p PondPool) Source {
	const pkg = "github.com/alitto/pond/v2"
	r := newReader(name, "pond", (&pond{pool: p}).read, WaitsIn(pkg+".(*pool).blockingTrySubmit",
		pkg+"/internal/future.(*Future).Wait", pkg+"/internal/future.(*ValueFuture[...]).Wait", pkg+"/internal/future.(*CompositeFuture[...]).Wait"))
	r.require(!guard.IsNil(p), "the pool is nil")
	return &resizer{reader: r, resize: func(size int) error {
		p.Resize(zeroIfUnlimited(size))
		return nil
	}}
}

type pond struct {
	pool     PondPool
	accepted uint64
}

// read takes the counts in the order in which a task passes through them. One
// that moves on meanwhile may be counted twice, but is never taken for blocked.
func (s *pond) read() Figures {
	p := s.pool
	submitted, queued, running := p.SubmittedTasks(), p.WaitingTasks(), p.RunningWorkers()
	succeeded, failed, cancelled, dropped := p.SuccessfulTasks(), p.FailedTasks(), p.CanceledTasks(), p.DroppedTasks()

	offered := submitted - min(submitted, dropped)
	taken := min(offered, queued+uint64(running)+succeeded+failed+cancelled)
	s.accepted = max(s.accepted, taken)
	return Figures{
		Max: limitOf(p.MaxConcurrency()), QueueCapacity: new(p.QueueSize()),
		Workers: new(int(running)), Active: new(int(running)), // pond keeps no idle workers
		Queued: new(int(queued)), Blocked: new(int(offered - taken)),
		Accepted: new(s.accepted), Rejected: &dropped, Succeeded: &succeeded, Failed: &failed, Cancelled: &cancelled,
		Closed: p.Stopped(),
	}
}
