package pool

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A report is an error that has yet to reach the application.
type report struct {
	err    error
	cancel context.CancelCauseFunc // a group's, which gets it in place of OnError
}

// reportLocked books a report, which the holder of the lock delivers once it
// has let go.
func (p *Pool) reportLocked(name queue.Name, err error) {
	p.out.reports = append(p.out.reports, report{err: &TaskError{Pool: p.name, Task: p.tasks[name].Name, Err: err}})
}

func (p *Pool) takeReportsLocked() []report {
	reports := p.out.reports
	p.out.reports = nil
	return reports
}

func (p *Pool) deliver(reports ...report) {
	defer func() {
		if len(reports) > 0 { // OnError called runtime.Goexit
			p.deliver(reports...)
		}
	}()
	for len(reports) > 0 {
		err, cancel := reports[0].err, reports[0].cancel
		reports = reports[1:]
		if cancel != nil {
			cancel(err)
		} else if p.config.OnError == nil {
			p.log.write(err)
		} else if failure := p.catch(func() { p.config.OnError(err) }); failure != nil {
			p.log.write(errors.Join(err, &TaskError{Pool: p.name, Err: failure}))
		}
	}
}

// callHook runs code of the application's that is not a task.
func (p *Pool) callHook(hook func()) {
	if failure := p.catch(hook); failure != nil {
		p.deliver(report{err: &TaskError{Pool: p.name, Err: failure}})
	}
}

func (p *Pool) catch(f func()) (failure *PanicError) {
	p.inHooks.Add(1)
	defer func() {
		p.inHooks.Add(-1)
		if v := recover(); v != nil {
			failure = newPanicError(v)
		}
	}()
	f()
	return nil
}

const (
	logWindow = 10 * time.Second
	logBurst  = 10
)

// errorLog is the default OnError.
type errorLog struct {
	mu       sync.Mutex
	until    time.Time
	written  int // in the window that ends at until
	unlogged int
}

func (l *errorLog) write(err error) {
	l.mu.Lock()
	if now := time.Now(); now.After(l.until) {
		l.until, l.written = now.Add(logWindow), 0
	}
	if l.written == logBurst {
		l.unlogged++
		l.mu.Unlock()
		return
	}
	l.written++
	unlogged := l.unlogged
	l.unlogged = 0
	l.mu.Unlock()

	log := slog.Default()
	if unlogged > 0 {
		log = log.With("earlier_not_logged", unlogged)
	}
	log.Error("task failed or was dropped", "error", err)
}
