package pool

import (
	"context"
	"sync"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
)

// A Group is a set of tasks on a shared pool that succeed or fail together, as those of
// an errgroup do. It is safe for concurrent use.
type Group struct {
	pool    *Pool
	ctx     context.Context
	cancel  context.CancelCauseFunc
	options options
	creator waiter
	race    bool  // it is InvokeAny's, which the first success ends and an error does not
	loan    *loan // of a task that waits for the members; the outbox lock guards it

	// The outbox lock comes before mu, and guards the members' jobs.
	mu      sync.Mutex
	members list.List[member] // from Go until the task has ended
	limit   int
	left    chan struct{} // closed when a member leaves, if somebody waits for that
	empty   chan struct{} // likewise, for the last
	err     error
}

type member struct {
	job      job
	ties     ties
	group    *Group
	link     list.Link[member]
	accepted bool // by the pool; until then the job is its submitter's
	err      error
}

// NewGroup returns a group whose tasks are submitted to s with opts, and their ctx. That
// is cancelled by the first error, which is its cause, or when Wait returns.
func NewGroup(ctx context.Context, s Service, opts ...Option) (*Group, context.Context) {
	p := s.engine()
	g := &Group{pool: p, options: options{set: setTied | setGroup}, creator: p.waiterIn(ctx), limit: -1}
	g.options.merge(opts)
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	return g, g.ctx
}

// SetLimit makes Go wait while n of the group's tasks are queued or running. A negative n
// lifts the limit.
func (g *Group) SetLimit(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.limit = n
	signal(&g.left)
}

// Go submits t, tied to the group's ctx. A refusal or a drop is t's error, and its panic
// is a [*PanicError]. After the first error, or once the ctx has ended, t does not start.
// The group's own tasks may call Go.
func (g *Group) Go(t Task) { g.start(t) }

func (g *Group) start(t Task) *member {
	p, m := g.pool, &member{group: g}
	m.job.ties, m.ties.member = &m.ties, m
	var e entry
	err := g.join(m)
	if err == nil {
		err = p.prepare(g.ctx, t, &g.options, &e)
	}
	if err == nil {
		m.job.attach(p, &e)
		err = p.admit(g.ctx, &e, &g.options)
	}
	if err != nil {
		if first := m.leave(err); first != nil {
			g.cancel(first)
		}
		return m
	}
	g.mu.Lock()
	m.accepted = true
	g.mu.Unlock()
	if g.ctx.Err() != nil {
		m.job.expire()
	}
	return m
}

// join makes m a member, once the limit allows.
func (g *Group) join(m *member) error {
	for who := g.creator; ; {
		g.mu.Lock()
		switch err := g.err; {
		case err != nil:
			g.mu.Unlock()
			return err
		case g.limit < 0 || g.members.Len() < g.limit:
			g.members.Push(m, &m.link)
			g.mu.Unlock()
			return nil
		}
		done, oldest := g.expectAndUnlock(&g.left)
		who = g.pool.withGoroutine(who, true)
		if err := g.pool.wait(g.ctx, who, oldest, done, g.book); err != nil {
			return err
		}
	}
}

// Wait waits for every task that started, and returns the first error.
func (g *Group) Wait() error {
	if err := g.waitForAll(g.ctx); err != nil {
		g.fail(err)
		_ = g.waitForAll(context.WithoutCancel(g.ctx)) // only a queued task can be in the caller's way, and none is left
	}
	err := g.firstError()
	g.cancel(err)
	return err
}

func (g *Group) firstError() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

// waitForAll returns nil once the group has no members.
func (g *Group) waitForAll(ctx context.Context) error {
	who, event := g.pool.withGoroutine(g.creator, false), &g.empty
	if who.mayBeInside() { // it lends its seat to one task after another
		event = &g.left
	}
	for {
		g.mu.Lock()
		if g.members.Len() == 0 {
			g.mu.Unlock()
			return nil
		}
		if err := g.err; err != nil && ctx.Done() != nil { // ctx is about to end
			g.mu.Unlock()
			return err
		}
		done, oldest := g.expectAndUnlock(event)
		if err := g.pool.wait(ctx, who, oldest, done, g.book); err != nil {
			return err
		}
	}
}

func (g *Group) book(l *loan) { g.loan = l }

// expectAndUnlock lets go of g.mu. It returns the channel of an event, and the job that is
// likeliest to lead to it.
func (g *Group) expectAndUnlock(event *chan struct{}) (done <-chan struct{}, oldest *job) {
	defer g.mu.Unlock()
	if *event == nil {
		*event = make(chan struct{})
	}
	if m := g.members.First(); m != nil && m.accepted {
		oldest = &m.job
	}
	return *event, oldest
}

// fail cancels the group, and takes its tasks out of the queue without waiting for a scan
// to find them.
func (g *Group) fail(err error) {
	g.mu.Lock()
	if g.err == nil && g.ctx.Err() == nil {
		g.err = err
	}
	var jobs []*job
	for m := range g.members.All {
		if m.accepted {
			jobs = append(jobs, &m.job)
		}
	}
	g.mu.Unlock()
	g.cancel(err)
	g.pool.lock()
	defer g.pool.unlock()
	for _, j := range jobs {
		j.expireLocked()
	}
}

// leaveLocked is for a task that the pool is done with. It needs the outbox lock.
func (m *member) leaveLocked(r result) {
	g := m.group
	if first := m.leave(r.err); first != nil {
		g.pool.out.reports = append(g.pool.out.reports, report{first, g.cancel})
	}
	if r.ran {
		g.loan.endLocked()
	}
}

// leave returns what ends the group, if this member's end does.
func (m *member) leave(err error) (first error) {
	g := m.group
	g.mu.Lock()
	defer g.mu.Unlock()
	switch m.err = err; {
	case g.err != nil:
	case !g.race:
		g.err, first = err, err
	case err == nil:
		g.err, first = errRaceOver, errRaceOver
	}
	if m.link.Listed() {
		g.members.Remove(&m.link)
	}
	if signal(&g.left); g.members.Len() == 0 {
		signal(&g.empty)
	}
	return first
}

// signal wakes those that wait for an event.
func signal(event *chan struct{}) {
	if *event != nil {
		close(*event)
		*event = nil
	}
}
