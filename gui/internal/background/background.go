// Package background runs the window's slow work off the UI goroutine, and
// brings the results back to it.
package background

import (
	"context"
	"sync"
	"time"
)

// A Group owns the goroutines of one window.
type Group struct {
	post    func(func())
	redraw  func()
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// NewGroup returns a group that reaches the UI goroutine with post, and calls
// redraw there after each result.
func NewGroup(post func(func()), redraw func()) *Group {
	g := &Group{post: post, redraw: redraw}
	g.life, g.end = context.WithCancel(context.Background())
	return g
}

// Go runs work, and then on the UI goroutine the function that it returns.
func (g *Group) Go(work func(context.Context) (then func())) {
	g.running.Go(func() {
		if then := work(g.life); !g.Ended() {
			g.post(func() {
				then()
				g.redraw()
			})
		}
	})
}

// Redraw shows at once what the UI goroutine has just changed.
func (g *Group) Redraw() { g.redraw() }

// Repeat calls step again and again, until stop is called or the group ends.
func (g *Group) Repeat(step func(context.Context)) (stop func()) {
	ctx, stop := context.WithCancel(g.life)
	g.running.Go(func() {
		for ctx.Err() == nil {
			step(ctx)
		}
	})
	return stop
}

// OnUI runs f on the UI goroutine unless ctx ends first, and reports whether it
// did. After false, f may still be running.
func (g *Group) OnUI(ctx context.Context, f func()) bool {
	if ctx.Err() != nil {
		return false
	}
	done := make(chan struct{})
	g.post(func() {
		if ctx.Err() == nil {
			f()
			close(done)
		}
	})
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}

// End tells all work to stop.
func (g *Group) End() { g.end() }

// Ended reports whether End has been called.
func (g *Group) Ended() bool { return g.life.Err() != nil }

// Wait returns once all work has stopped.
func (g *Group) Wait() { g.running.Wait() }

// Sleep waits for d, and reports false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
