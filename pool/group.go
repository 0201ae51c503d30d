package pool

import (
	"context"
	"sync"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// A Group is a set of tasks on a shared pool that succeed or fail together, as those of
// an errgroup do. It is safe for concurrent use.
type Group struct {
	pool    *Pool
	ctx     context.Context
	cancel  context.CancelCauseFunc
	options options
	creator taskctx.Context // the task of the pool that made the group, or nil
	nested  bool            // it was made with the ctx of another group

	// The outbox lock comes before mu, and guards the members' jobs.
	mu      sync.Mutex
	members list.List[member] // from Go until the task has ended
	limit   int
	left    chan struct{} // closed when a member leaves, if somebody waits for that
	empty   chan struct{} // likewise, for the last
	err     error
}

type groupKey struct{}

type member struct {
	job      job
	group    *Group
	task     Task
	link     list.Link[member]
	accepted bool // by the pool; until then the job is its submitter's
}

// NewGroup returns a group whose tasks are submitted to s with opts, and their ctx. That
// is cancelled by the first error, which is its cause, or when Wait returns.
func NewGroup(ctx context.Context, s Service, opts ...Option) (*Group, context.Context) {
	p := s.engine()
	g := &Group{pool: p, options: options{set: setTied}, creator: p.taskIn(ctx), limit: -1}
	g.options.merge(opts)
	g.nested = ctx.Value(groupKey{}) != nil
	g.ctx, g.cancel = context.WithCancelCause(context.WithValue(ctx, groupKey{}, g))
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
// is a [*PanicError]. Once the ctx has ended, t does not start. The group's own tasks may
// call Go, and under [Block] do not wait for room, which only they might be able to make.
func (g *Group) Go(t Task) {
	p, m := g.pool, &member{group: g, task: t}
	if m.job.member = m; t != nil {
		t = m.run
	}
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
		if m.leave(err) {
			g.cancel(err)
		}
		return
	}
	g.mu.Lock()
	m.accepted = true
	g.mu.Unlock()
	if g.ctx.Err() != nil {
		m.job.expire()
	}
}

//go:noinline
func (m *member) run(ctx context.Context) error { return m.task(ctx) }

// addsToItselfLocked reports whether Go was called by one of g's own tasks. Go has no ctx
// to say so, or to say whose seat to lend, so this looks at the stack. A nested group's
// creator has the same frame there, but cannot be the caller while it waits.
func (g *Group) addsToItselfLocked() bool {
	creator := lenderLocked(g.creator)
	return (!g.nested || creator != nil && creator.waiting()) && calledFrom((*member).run)
}

// join makes m a member, once the limit allows.
func (g *Group) join(m *member) error {
	for {
		g.mu.Lock()
		if g.limit < 0 || g.members.Len() < g.limit {
			g.members.Push(m, &m.link)
			g.mu.Unlock()
			return nil
		}
		if err := g.waitAndUnlock(g.ctx, &g.left); err != nil {
			return err
		}
	}
}

// Wait waits for every task that started, and returns the first error.
func (g *Group) Wait() error {
	for ctx := g.ctx; ; {
		g.mu.Lock()
		if g.members.Len() == 0 {
			err := g.err
			g.mu.Unlock()
			g.cancel(err)
			return err
		}
		event := &g.empty
		if g.pool.mayLend(g.creator) { // it lends its seat to one task after another
			event = &g.left
		}
		if err := g.waitAndUnlock(ctx, event); err != nil {
			g.fail(err)
			ctx = context.WithoutCancel(ctx)
		}
	}
}

// waitAndUnlock lets go of g.mu, and waits for an event or the end of ctx.
func (g *Group) waitAndUnlock(ctx context.Context, event *chan struct{}) error {
	if *event == nil {
		*event = make(chan struct{})
	}
	done := *event
	var oldest *job
	if m := g.members.First(); m != nil && m.accepted {
		oldest = &m.job
	}
	g.mu.Unlock()
	p := g.pool
	if !p.mayLend(g.creator) {
		return await(ctx, done)
	}
	p.out.mu.Lock()
	return p.lendAndUnlock(ctx, g.creator, oldest, done)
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
func (m *member) leaveLocked(err error) {
	if o := &m.group.pool.out; m.leave(err) {
		o.reports = append(o.reports, report{err, m.group.cancel})
	}
}

// leave reports whether err is the group's first error.
func (m *member) leave(err error) (first bool) {
	g := m.group
	g.mu.Lock()
	defer g.mu.Unlock()
	if first = err != nil && g.err == nil; first {
		g.err = err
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
