package pool

// overflowAndUnlock applies the rejection policy to a task that has no room.
func (p *Pool) overflowAndUnlock(e *entry) error {
	o := &p.out
	switch o.settings.Rejection {
	case CallerRuns:
		if e.timer() == nil { // the caller cannot run a task that is not yet due
			p.runInCallerAndUnlock(e)
			return nil
		}
	case DiscardOldest:
		p.settleLocked()
		if o.queue.len() > 0 && !o.queue.startsWithPeriodic() { // a periodic task would keep its place
			var oldest entry
			o.queue.pop(&oldest)
			p.dropLocked(&oldest, discarded, o.reasons.discarded)
			p.forceLocked(e)
			p.unlock()
			return nil
		}
		fallthrough
	case Discard:
		p.in.accepted++
		p.dropLocked(e, discarded, o.reasons.discarded)
		p.unlock()
		return nil
	}
	return p.rejectAndUnlock(e, o.reasons.rejected)
}

// forceLocked accepts e whether or not there is room.
func (p *Pool) forceLocked(e *entry) {
	if t := e.timer(); t != nil {
		p.addTimerLocked(t, e)
		return
	}
	p.acceptLocked(e)
	p.dispatchLocked(e, false)
}

func (p *Pool) rejectAndUnlock(e *entry, err error) error {
	row := p.tasks[e.name]
	row.Rejected++
	p.unlock()
	if hook := p.config.OnReject; hook != nil {
		p.callHook(func() { hook(p.service, row.Name, err) })
	}
	return err
}

// runInCallerAndUnlock makes the submitter a worker for one task, so that the
// task has a context and Local resources like any other.
func (p *Pool) runInCallerAndUnlock(e *entry) {
	o := &p.out
	w := &worker{pool: p, entry: *e}
	w.life = &life{worker: w}
	w.ctx = w.newContext()
	o.callers[w] = struct{}{}
	p.in.accepted++
	p.tasks[e.name].CallerRan++
	p.unlock()

	var (
		err      error
		returned bool
	)
	defer func() {
		if !returned {
			err = newPanicError(recover())
		}
		w.endContext()
		w.life.release()
		p.lock()
		delete(o.callers, w)
		p.concludeLocked(&w.entry, err, true)
		w.entry, w.ctx = entry{}, nil
		p.unlock()
	}()
	err = w.task()(w.ctx)
	returned = true
}
