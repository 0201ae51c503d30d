package agenttest

import "time"

// Pose gives this run another name, and a clock that is ahead of this machine's.
// Call it after [Agent.Backfill], and before a viewer connects.
func (a *Agent) Pose(name string, ahead time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hello.Name, a.hello.Started = name, a.hello.Started.Add(ahead)
	for i, f := range a.frames {
		a.frames[i] = new(*f)
		a.frames[i].Time = f.Time.Add(ahead)
	}
}
