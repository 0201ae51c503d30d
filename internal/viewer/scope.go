package viewer

import "time"

// Instances returns all instances, in the order in which they were added.
func (m *Monitor) Instances() []Instance {
	m.mu.Lock()
	defer m.mu.Unlock()
	instances := withoutTwins(m.instances)
	views := make([]Instance, len(instances))
	for i, in := range instances {
		views[i] = in.view()
	}
	return views
}

// Instance returns one instance.
func (m *Monitor) Instance(id ID) (Instance, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if in := m.byID[id]; in != nil {
		return in.view(), true
	}
	return Instance{}, false
}

// Now is the right edge of a chart: a replay's position, or the time of the
// newest frame. While no instance is live it moves on with the clock.
func (m *Monitor) Now(ids ...ID) time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.replay != nil {
		return m.position
	}
	var newest int64
	live := false
	for _, in := range m.scopeLocked(ids) {
		newest, live = max(newest, in.now), live || in.status == Live
	}
	if !live || newest == 0 {
		newest = max(newest, time.Now().UnixNano())
	}
	return time.Unix(0, newest)
}

// Oldest is where history begins, or the zero time if there is none.
func (m *Monitor) Oldest(ids ...ID) (oldest time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, in := range m.scopeLocked(ids) {
		if intervals := in.process.intervals; len(intervals) > 0 && (oldest.IsZero() || intervals[0].from < oldest.UnixNano()) {
			oldest = time.Unix(0, intervals[0].from)
		}
	}
	return oldest
}

// scopeLocked returns the instances that ids name. An agent that is reached by
// two addresses counts once, by the better link.
func (m *Monitor) scopeLocked(ids []ID) []*instance {
	named := m.instances
	if len(ids) > 0 {
		named = make([]*instance, 0, len(ids))
		for _, id := range ids {
			if in := m.byID[id]; in != nil {
				named = append(named, in)
			}
		}
	}
	return distinct(named)
}

func distinct(named []*instance) []*instance {
	if len(named) < 2 {
		return named
	}
	scope := make([]*instance, 0, len(named))
	index := make(map[string]int, len(named))
	for _, in := range named {
		i, twice := index[in.hello.Run]
		if !twice || in.hello.Run == "" {
			index[in.hello.Run] = len(scope)
			scope = append(scope, in)
		} else if in.status == Live && (scope[i].status != Live || scope[i].hello.ViewOnly) {
			scope[i] = in
		}
	}
	return scope
}
