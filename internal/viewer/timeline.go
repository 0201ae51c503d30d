package viewer

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Window is how far back current figures look.
const Window = 5 * time.Second

// A timeline turns one instance's messages into history. It never reads a
// clock, so a recording of the messages gives the same result.
type timeline struct {
	hello   protocol.Hello
	appName string          // from hello
	latest  *protocol.Frame // the last live frame, whatever its time
	now     int64           // the time of the last live frame that was in order
	synced  bool

	pools   map[string]*history[poolSample]
	process history[processSample]
	events  eventLog
	spells  spellLog
	curedOn map[string]string // by pool: the other pool that its advice was last for

	lastErrors []lastErrors // of earlier runs

	// Intervals are made between neighbours in two chains, live and past, which
	// join once the past has caught up with the first live frame.
	live, past, firstLive *protocol.Frame
	before                *protocol.Frame   // the live frame before live
	stray                 *protocol.Frame   // a live frame that did not follow on
	recent                []*protocol.Frame // the first of each second, back to before Window
}

// A poolSample is a pool's part of an interval. The gauges are the highest in it.
type poolSample struct {
	workers, active, queued, renewing, limit int32
	unreported                               figureSet
	settings                                 *protocol.Settings // shared with its neighbours while they stay the same
	gain                                     gain
}

// ingest holds what a timeline needs from its monitor to take a message.
type ingest struct {
	detail int64
	tally  *tally
}

func (t *timeline) greet(h protocol.Hello) {
	t.hello, t.appName, t.synced = h, human.AppOf(h.Name, h.Host), false
	t.live, t.past, t.firstLive, t.before, t.stray, t.recent = nil, nil, nil, nil, nil, nil
}

// timed reports whether f's time can be computed with.
func timed(f *protocol.Frame) bool {
	year := f.Time.Year()
	return year >= 1990 && year < 2200
}

// follows reports whether f can be the next frame after prev.
func follows(prev, f *protocol.Frame) bool {
	return prev != nil && prev.Run == f.Run && f.Time.After(prev.Time) && f.Time.Sub(prev.Time) < Retention
}

func (t *timeline) addLive(f *protocol.Frame, in ingest) {
	last := t.latest
	if t.latest = f; !timed(f) {
		return
	}
	t.spells.note(f)
	prev := t.live
	switch {
	case prev == nil:
		if t.firstLive = f; last != nil && last.Run != f.Run {
			t.dropAfter(f.Time.UnixNano()) // the clock of the run before was ahead
			t.keepErrors(last)
		}
	case follows(prev, f):
	case follows(t.before, f) && f.Time.Before(prev.Time) && prev.Time.Sub(t.before.Time) > Window:
		// The last frame leapt ahead on its own.
		prev = t.goBackTo(t.before)
	case follows(t.stray, f):
		// Two frames agree, so it is the earlier ones that were off.
		prev = t.goBackTo(t.stray)
	default:
		t.stray = f
		return
	}
	if prev != nil {
		t.link(prev, f, in)
	}
	t.before, t.live, t.stray, t.now = prev, f, nil, f.Time.UnixNano()
	t.remember(f)
}

func (t *timeline) goBackTo(f *protocol.Frame) *protocol.Frame {
	t.now, t.live, t.recent = f.Time.UnixNano(), f, []*protocol.Frame{f}
	t.dropAfter(t.now)
	return f
}

func (t *timeline) addPast(f *protocol.Frame, in ingest) {
	if !timed(f) || t.firstLive == nil || !follows(f, t.firstLive) {
		return
	}
	if t.past != nil {
		if !follows(t.past, f) {
			return
		}
		t.link(t.past, f, in)
	}
	t.past = f
	t.spells.note(f)
	if t.firstLive.Time.Sub(f.Time) <= 2*max(Window, t.hello.Interval) {
		t.remember(f)
	}
}

func (t *timeline) sync(in ingest) {
	if t.past != nil {
		t.link(t.past, t.firstLive, in)
	}
	t.past, t.firstLive, t.synced = nil, nil, true
}

// remember keeps f as a base for current figures. What it keeps does not depend
// on the order in which frames come.
func (t *timeline) remember(f *protocol.Frame) {
	second := f.Time.Unix()
	i := sort.Search(len(t.recent), func(i int) bool { return t.recent[i].Time.Unix() >= second })
	if i == len(t.recent) || t.recent[i].Time.Unix() != second {
		t.recent = slices.Insert(t.recent, i, f)
	} else if f.Time.Before(t.recent[i].Time) {
		t.recent[i] = f
	}
	for len(t.recent) > 1 && t.now-t.recent[1].Time.UnixNano() >= int64(Window) {
		t.recent = slices.Delete(t.recent, 0, 1)
	}
}

// link records the interval from prev to f, or leaves a gap.
func (t *timeline) link(prev, f *protocol.Frame, in ingest) {
	from, to := prev.Time.UnixNano(), f.Time.UnixNano()
	seconds := time.Duration(to - from).Seconds()
	// Thinned history skips sequence numbers. A frozen process skips only time.
	expected := max(float64(f.Seq)-float64(prev.Seq), 1) * t.hello.Interval.Seconds()
	if expected > 0 && seconds > max(4*expected, Window.Seconds()) {
		if prev == t.live {
			t.recent = nil
		}
		return
	}
	now := max(t.now, to)
	if t.pools == nil {
		t.pools, t.curedOn = make(map[string]*history[poolSample], len(f.Pools)), map[string]string{}
	}
	for i := range f.Pools {
		p := &f.Pools[i]
		old := poolIn(prev, p.Name, i)
		if old == nil || old.Epoch != p.Epoch {
			continue
		}
		h := t.pools[p.Name]
		if h == nil {
			h = new(history[poolSample])
			t.pools[p.Name] = h
		}
		if other := p.Diagnosis.Cure.Pool; other != "" && other != p.Name {
			t.curedOn[p.Name] = other
		}
		g, ok := gained(old, p, seconds)
		if h.doubted == from {
			continue
		}
		if !ok {
			h.doubted = to
			continue
		}
		h.insert(interval[poolSample]{from, to, poolSample{
			highest(p.Workers, old.LargestWorkers, p.LargestWorkers), gauge(p.Active), highest(p.Queued, old.LargestQueued, p.LargestQueued),
			gauge(p.RenewalPending), gauge(p.Adaptive.Limit),
			unreportedBy(p), sharedSettings(h, from, p.Settings), g,
		}})
		h.tidy(now, in.detail, in.tally.merge)
	}
	t.process.insert(interval[processSample]{from, to, sampleProcess(prev, f)})
	t.process.tidy(now, in.detail, mergeProcess)
	if len(t.pools) > len(f.Pools) && f == t.latest {
		t.forgetRemoved(f)
	}
}

// highest is a gauge as sampled, or else the record that it has set since the sample before.
func highest(sampled, oldRecord, record int) int32 {
	if record > oldRecord {
		return gauge(max(sampled, record))
	}
	return gauge(sampled)
}

// sharedSettings returns s as the sample that ends at a time holds it, or else a copy.
func sharedSettings(h *history[poolSample], end int64, s protocol.Settings) *protocol.Settings {
	if before := h.ending(end, end); len(before) > 0 && *before[0].data.settings == s {
		return before[0].data.settings
	}
	return new(s)
}

// forgetRemoved drops the history of pools that have been gone for a while, so
// that an application that makes up names does not fill the monitor.
func (t *timeline) forgetRemoved(f *protocol.Frame) {
	grace := Retention
	if len(t.pools) > 2*len(f.Pools)+64 {
		grace = 0
	}
	for name, h := range t.pools {
		if n := len(h.intervals); n == 0 || h.intervals[n-1].to < f.Time.Add(-grace).UnixNano() && poolIn(f, name, 0) == nil {
			delete(t.pools, name)
			delete(t.curedOn, name)
		}
	}
}

func (t *timeline) dropAfter(at int64) {
	for _, h := range t.pools {
		h.dropAfter(at)
	}
	t.process.dropAfter(at)
}

// base returns the sample of p that current figures count from, and the seconds
// since. It is nil if there is none. at is p's index in the latest frame.
func (t *timeline) base(p *protocol.Pool, at int) (old *protocol.Pool, g gain, seconds float64) {
	if t.latest != t.live {
		return nil, "", 0
	}
	for _, f := range t.recent {
		if h := t.pools[p.Name]; h != nil && h.doubted == f.Time.UnixNano() {
			continue
		}
		old, seconds = poolIn(f, p.Name, at), t.latest.Time.Sub(f.Time).Seconds()
		if g, ok := gained(old, p, seconds); ok {
			return old, g, seconds
		}
	}
	return nil, "", 0
}

func (t *tally) merge(intervals []interval[poolSample]) poolSample {
	for _, s := range intervals {
		t.add(s.data.gain, 1)
	}
	merged := peak(intervals)
	merged.gain = t.pack()
	return merged
}

// peak returns the highest gauges of intervals, with the last settings.
func peak(intervals []interval[poolSample]) poolSample {
	p := intervals[len(intervals)-1].data
	for i := range intervals {
		s := &intervals[i].data
		p.workers, p.active = max(p.workers, s.workers), max(p.active, s.active)
		p.queued, p.renewing = max(p.queued, s.queued), max(p.renewing, s.renewing)
		p.unreported |= s.unreported
		if p.limit > 0 {
			p.limit = max(p.limit, s.limit)
		}
	}
	return p
}

// poolIn finds a pool in f, looking first at the index where it is likely to be.
func poolIn(f *protocol.Frame, name string, likely int) *protocol.Pool {
	if i := poolIndex(f, name, likely); i >= 0 {
		return &f.Pools[i]
	}
	return nil
}

func poolIndex(f *protocol.Frame, name string, likely int) int {
	if f == nil {
		return -1
	}
	for step := range f.Pools {
		if i := (likely + step) % len(f.Pools); f.Pools[i].Name == name {
			return i
		}
	}
	return -1
}

func gauge(n int) int32 { return int32(min(max(n, 0), math.MaxInt32)) }
