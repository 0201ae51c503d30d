package record

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// This file fixes the order of a frame's fields in version 1 of the format. A
// change to it needs a new version, and this one kept for reading.

// A frameCoder holds the columns of one block.
type frameCoder struct {
	coder
	own     row
	latency histogramColumns
	pools   []poolColumns
}

// A row hands out columns in the order in which they are asked for.
type row struct {
	columns []column
	phrases []phrase
}

type (
	poolColumns struct {
		own, fix   row
		histograms [4]histogramColumns
		tasks      []taskColumns
		jobIDs     []column
		jobs       map[uint64]*row // by ID, since their order changes
	}
	taskColumns struct {
		row
		counts [4]uint64 // of its timings in the last frame
	}
	histogramColumns struct {
		first, length, micros column
		buckets               []column
	}
)

// A walk goes through the fields of one row. It stores only when reading: a
// frame that is being written is shared.
type walk struct {
	*coder
	row          *row
	column, word int
}

func (c *coder) walk(r *row) walk { return walk{coder: c, row: r} }

func (w *walk) nextColumn() *column {
	if w.column++; w.column > len(w.row.columns) {
		w.row.columns = extend(w.coder, w.row.columns, w.column, 1)
	}
	return &w.row.columns[w.column-1]
}

func store[T any](w *walk, field *T, v T) {
	if w.reading {
		*field = v
	}
}

type integer interface{ ~int | ~int64 | ~uint64 }

func numbers[T integer](w *walk, m model, fields ...*T) {
	for _, field := range fields {
		store(w, field, T(w.number(w.nextColumn(), m, int64(*field))))
	}
}

// near codes a field as its difference from what it should be.
func near(w *walk, field *uint64, expected uint64) {
	store(w, field, expected+uint64(w.number(w.nextColumn(), level, int64(*field-expected))))
}

func (w *walk) flags(fields ...*bool) {
	for _, field := range fields {
		var v int64
		if *field {
			v = 1
		}
		store(w, field, w.number(w.nextColumn(), fixed, v) != 0)
	}
}

func texts[T ~string](w *walk, fields ...*T) {
	for _, field := range fields {
		w.word++
		w.row.phrases = extend(w.coder, w.row.phrases, w.word, 2)
		store(w, field, T(w.string(&w.row.phrases[w.word-1], string(*field))))
	}
}

func (w *walk) time(field *time.Time) {
	if v := w.number(w.nextColumn(), fixed, nanos(*field)); v != 0 {
		store(w, field, time.Unix(0, v))
	}
}

func nanos(t time.Time) int64 {
	if t.Before(time.Unix(0, earliest)) || t.After(time.Unix(0, latest)) {
		return 0
	}
	return t.UnixNano()
}

func (w *walk) float(field *float64) {
	store(w, field, math.Float64frombits(uint64(w.number(w.nextColumn(), fixed, int64(math.Float64bits(*field))))))
	w.bad = w.bad || math.IsNaN(*field) || math.IsInf(*field, 0)
}

func (w *walk) age(field *time.Duration) {
	store(w, field, time.Duration(w.number(w.nextColumn(), level, field.Microseconds()))*time.Microsecond)
}

// seconds codes a sum less a part of it that is known, and returns the sum, all
// in microseconds.
func (w *walk) seconds(col *column, field *float64, known int64) int64 {
	micros := known + w.number(col, total, int64(min(max(math.Round(*field*1e6), -1<<62), 1<<62))-known)
	store(w, field, float64(micros)/1e6)
	return micros
}

// optional codes whether a field is set and then its value, or the zero value.
func optional[T any](w *walk, field **T, code func(*T)) {
	var value T
	set := *field != nil
	if set {
		value = **field
	}
	w.flags(&set)
	if code(&value); set && w.reading {
		*field = new(value)
	}
}

// list codes a list's length, and makes the list when reading.
func list[T any](w *walk, field *[]T, most int, itemSize int64) []T {
	n := w.length(w.nextColumn(), len(*field), most, itemSize)
	if n > 0 && w.reading {
		*field = make([]T, n)
	}
	return (*field)[:n]
}

func (c *frameCoder) frame(f *protocol.Frame) {
	w := c.walk(&c.own)
	texts(&w, &f.Run)
	numbers(&w, total, &f.Seq)

	p := &f.Process
	optional(&w, &p.CPU, w.float)
	optional(&w, &p.HostCPU, w.float)
	optional(&w, &p.Memory, func(v *uint64) { numbers(&w, level, v) })
	optional(&w, &p.Threads, func(v *int) { numbers(&w, level, v) })
	w.float(&p.CPULimit)
	w.flags(&p.CPULimited, &p.MemoryLimited)
	numbers(&w, fixed, &p.MemoryLimit)
	numbers(&w, fixed, &p.HostCores, &p.MaxProcs)
	numbers(&w, level, &p.Goroutines)
	numbers(&w, level, &p.Heap, &p.GCCycles)
	numbers(&w, level, &p.GCPause)
	w.histogram(&c.latency, &p.SchedLatency)
	w.seconds(&c.latency.micros, &p.SchedLatency.Seconds, 0)

	pools := list(&w, &f.Pools, protocol.MaxPools, 400)
	c.pools = extend(&c.coder, c.pools, len(pools), 16)
	for i := 0; i < len(pools) && !c.bad; i++ {
		c.pool(&c.pools[i], &pools[i])
	}
}

func (c *coder) pool(cols *poolColumns, p *protocol.Pool) {
	w := c.walk(&cols.own)
	texts(&w, &p.Name)
	texts(&w, &p.State)
	numbers(&w, fixed, &p.Epoch)
	w.flags(&p.Scheduler, &p.Ordered)
	w.settings(&p.Settings)
	numbers(&w, fixed, &p.Limits.MaxWorkers, &p.Limits.QueueCapacity)
	numbers(&w, level, &p.Workers, &p.Active, &p.Queued, &p.Blocked, &p.Scheduled, &p.RenewalPending, &p.LargestWorkers, &p.LargestQueued)
	w.age(&p.OldestQueued)
	w.age(&p.LongestRunning)
	w.diagnosis(&cols.fix, &p.Diagnosis)

	// A pool's totals are the sums of its tasks', so they cost next to nothing.
	var sum protocol.Outcomes
	var micros [4]int64
	tasks := list(&w, &p.Tasks, maxRows, 160)
	cols.tasks = extend(c, cols.tasks, len(tasks), 3)
	for i := range tasks {
		c.task(&cols.tasks[i], &tasks[i], &micros)
		sum = sum.Add(tasks[i].Outcomes)
	}
	expected := outcomes(&sum)
	for i, field := range outcomes(&p.Outcomes) {
		store(&w, field, *expected[i]+uint64(w.number(w.nextColumn(), total, int64(*field-*expected[i]))))
	}
	near(&w, &p.Accepted, uint64(p.Scheduled+p.Active+p.Queued)+p.Succeeded+p.Failed+p.Expired+p.Discarded+p.Cancelled+p.Abandoned+p.CallerRan)
	numbers(&w, total, &p.Renewed, &p.Skipped)
	for i, h := range [...]*protocol.Histogram{&p.Wait, &p.Run.Succeeded, &p.Run.Failed, &p.Run.Interrupted} {
		w.histogram(&cols.histograms[i], h)
		w.seconds(&cols.histograms[i].micros, &h.Seconds, micros[i])
	}

	jobs := list(&w, &p.Jobs, maxRows, 88)
	cols.jobIDs = extend(c, cols.jobIDs, len(jobs), 1)
	if len(jobs) > 0 && (cols.jobs == nil || len(cols.jobs) > 4*len(jobs)) {
		cols.jobs = map[uint64]*row{}
	}
	for i := range jobs {
		store(&w, &jobs[i].ID, uint64(c.number(&cols.jobIDs[i], fixed, int64(jobs[i].ID))))
		if cols.jobs[jobs[i].ID] == nil {
			cols.jobs[jobs[i].ID] = new(row)
		}
		c.job(cols.jobs[jobs[i].ID], &jobs[i])
	}
}

func outcomes(o *protocol.Outcomes) [10]*uint64 {
	return [...]*uint64{&o.Succeeded, &o.Failed, &o.Panicked, &o.Interrupted, &o.Rejected, &o.Expired, &o.Discarded, &o.Cancelled, &o.Abandoned, &o.CallerRan}
}

func (w *walk) settings(s *protocol.Settings) {
	numbers(w, fixed, &s.CoreWorkers, &s.MaxWorkers, &s.QueueCapacity)
	numbers(w, fixed, &s.KeepAlive, &s.MaxQueueWait, &s.RenewalDelay)
	w.flags(&s.CoreTimeout)
	texts(w, &s.Growth)
	texts(w, &s.Rejection)
}

func (w *walk) diagnosis(fix *row, d *protocol.Diagnosis) {
	texts(w, &d.Verdict)
	texts(w, &d.Summary, &d.Advice)
	w.time(&d.Since)
	hasFix := d.Fix != protocol.Patch{}
	if w.flags(&hasFix); hasFix {
		w.fix(fix, &d.Fix)
	}
}

func (c *coder) fix(r *row, fix *protocol.Patch) {
	w := new(c.walk(r))
	for _, field := range [...]**int{&fix.CoreWorkers, &fix.MaxWorkers, &fix.QueueCapacity} {
		optional(w, field, func(v *int) { numbers(w, fixed, v) })
	}
	for _, field := range [...]**time.Duration{&fix.KeepAlive, &fix.MaxQueueWait, &fix.RenewalDelay} {
		optional(w, field, func(v *time.Duration) { numbers(w, fixed, v) })
	}
	optional(w, &fix.CoreTimeout, func(v *bool) { w.flags(v) })
	optional(w, &fix.Growth, func(v *protocol.Growth) { texts(w, v) })
	optional(w, &fix.Rejection, func(v *protocol.Rejection) { texts(w, v) })
}

func (c *coder) task(r *taskColumns, t *protocol.Task, micros *[4]int64) {
	w := c.walk(&r.row)
	texts(&w, &t.Name)
	w.flags(&t.Other)
	fields := outcomes(&t.Outcomes)
	numbers(&w, total, fields[:]...)
	expected := [...]uint64{t.Succeeded + t.Failed + t.Expired, t.Succeeded, t.Failed - t.Interrupted, t.Interrupted}
	for i, timing := range [...]*protocol.Timing{&t.Wait, &t.RunSucceeded, &t.RunFailed, &t.RunInterrupted} {
		near(&w, &timing.Count, expected[i])
		col := w.nextColumn()
		if timing.Count == r.counts[i] {
			// A sum moves only with its count, and these frames would blur its mean step.
			col.last = w.seconds(&column{last: col.last}, &timing.Seconds, 0)
		} else {
			w.seconds(col, &timing.Seconds, 0)
		}
		r.counts[i], micros[i] = timing.Count, micros[i]+col.last
	}
}

func (c *coder) job(r *row, j *protocol.Job) {
	w := c.walk(r)
	texts(&w, &j.Name, &j.Kind, &j.LastError)
	w.flags(&j.Running)
	w.time(&j.Next)
	numbers(&w, fixed, &j.Period, &j.Lateness)
	numbers(&w, total, &j.Runs, &j.Failures, &j.Skipped)
}

// histogram codes the buckets. Their columns go by bucket number, so they stay
// in place as the histogram widens.
func (w *walk) histogram(cols *histogramColumns, h *protocol.Histogram) {
	const buckets = protocol.MaxBucket + 1
	first := w.length(&cols.first, h.First, buckets, 0)
	n := w.length(&cols.length, len(h.Counts), buckets-first, 8)
	store(w, &h.First, first)
	if n == 0 {
		return
	}
	cols.buckets = extend(w.coder, cols.buckets, first+n, 1)
	columns := cols.buckets[first : first+n]
	if !w.reading {
		for i, count := range h.Counts {
			w.number(&columns[i], total, int64(count))
		}
		return
	}
	h.Counts = make([]uint64, n)
	for i := range columns {
		if !w.still(&columns[i], total, 0) { // saves a call for most
			w.number(&columns[i], total, 0)
		}
		h.Counts[i] = uint64(columns[i].last)
	}
}
