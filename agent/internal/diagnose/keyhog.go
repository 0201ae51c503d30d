package diagnose

// A keyHog is a key that has more than the pool can run. Keys take turns, so the
// others suffer only if they have to wait long for one of its tasks to end.
type keyHog struct {
	key                     string
	running, queued         float64 // like the two below, weighted to the last few seconds
	restRunning, restQueued float64
	since                   float64
}

func (e *evidence) learnKeyHog() {
	p := &e.pool
	if len(p.Keys) == 0 || p.Keys[0].Key == "" || !e.isFull() {
		e.keyHog = nil
		return
	}
	top := p.Keys[0]
	now := keyHog{top.Key, float64(top.Running), float64(top.Queued), float64(max(0, p.Active-top.Running)), float64(max(0, p.Queued-top.Queued)), e.now}
	if k := e.keyHog; k != nil && k.key == top.Key {
		mean := func(was, is float64) float64 { return recentFade*was + (1-recentFade)*is }
		now = keyHog{k.key, mean(k.running, now.running), mean(k.queued, now.queued), mean(k.restRunning, now.restRunning), mean(k.restQueued, now.restQueued), k.since}
	}
	e.keyHog = &now
}

// holdsMost reports whether the key has most of the workers and of the queue.
func (k *keyHog) holdsMost() bool {
	return k != nil && k.running >= hogShare*(k.running+k.restRunning) && k.queued >= floodShare*(k.queued+k.restQueued)
}

// othersSuffer reports whether the other keys' tasks wait for about as long as they run, or longer.
func (k *keyHog) othersSuffer(part float64) bool {
	const waitOverRun, fewest = 0.5, 0.5
	return k.holdsMost() && k.restQueued >= part*max(fewest, waitOverRun*k.restRunning)
}
