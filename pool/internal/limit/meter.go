package limit

import (
	"math"
	"time"
)

const (
	// settleShare of a limit's worth of new work must end before any counts.
	settleShare = 0.6

	// A block has blockTasks, or at a small limit fewBlockTasks and two for each seat. It lasts
	// blockRuns, and at least blockTime, so as to span the scheduler's time slices.
	blockTasks    = 18.0
	fewBlockTasks = 6.0
	blockRuns     = 0.5
	blockTime     = 20 * time.Millisecond

	// longRun is the most run times that one task counts as, in settling and in the run time itself.
	longRun = 2.0

	// A run time over staleRun is forgotten if trustedTasks in a row took under briefRun of it, and no long
	// one is still at work. A shorter one holds no trial open for long, and the next burst may need it.
	staleRun, briefRun = time.Minute, 0.01
)

// A meter sums tasks into blocks, leaving out those that end too soon after a change.
type meter struct {
	mix     mix
	run     float64 // seconds that tasks have lately run, leaning to the long ones, which hold the seats
	brief   int     // tasks in a row that ran far less
	lastEnd time.Duration
	fullAt  time.Duration // when a task last ended with no seat free

	changedAt time.Duration
	unsettled float64 // run times that tasks which start after changedAt have yet to finish
	block     tally
	blockFrom time.Duration
}

// runs returns so many run times.
func (m *meter) runs(n float64) time.Duration { return duration(n * m.run) }

// settle drops the block, and waits for a share of so many tasks that start after since.
func (m *meter) settle(since time.Duration, tasks float64) {
	m.changedAt, m.unsettled, m.block = since, settleShare*tasks, tally{}
}

// isFresh reports whether the task started under the present limit.
func (m *meter) isFresh(s *Sample) bool { return s.start() >= m.changedAt }

// learnRun moves the run time towards that of s, and returns how many run times s counts as.
func (m *meter) learnRun(s *Sample) (runs float64) {
	ran := s.Run.Seconds()
	if m.brief++; ran >= briefRun*m.run || s.Outcome != Succeeded {
		m.brief = 0
	}
	if m.run == 0 || m.run > staleRun.Seconds() && m.brief >= trustedTasks && s.AtWork == 1 {
		m.run = ran
	}
	runs = min(longRun, (ran+instant)/(m.run+instant))
	m.run += (ran - m.run) * math.Sqrt(runs) / min(paceMemory, fewBlockTasks+float64(s.AtWork))
	return runs
}

// add reports whether s has gone into the block. It is full if no seat was free.
func (m *meter) add(s *Sample, full bool) (counted bool) {
	if full {
		m.fullAt = s.Now
	}
	gap, worth := min(max(0, s.Now-m.lastEnd), s.Run), 0.0 // the rest of the gap was idle
	if s.Outcome == Succeeded {
		worth = m.mix.add(s)
	}
	m.lastEnd = s.Now
	runs := m.learnRun(s)
	if m.unsettled <= 0 {
		m.block.add(s, worth, gap, full, s.start() < m.fullAt)
		m.block.meanWorth = m.mix.meanWorth()
		return true
	}
	if s.Outcome == refused { // there is no long one to wait for
		runs = 1
	}
	if m.isFresh(s) {
		m.unsettled -= runs * float64(s.Weight)
	}
	m.unsettled = min(m.unsettled, 2*float64(s.AtWork)+1) // the limit may be far above the load
	m.blockFrom = s.Now
	return false
}

func (m *meter) hasBlock(limit int) bool {
	return m.block.tasks >= min(blockTasks, fewBlockTasks+2*float64(limit)) && m.lastEnd-m.blockFrom >= max(m.runs(blockRuns), blockTime)
}

func (m *meter) takeBlock() (block tally) {
	block, m.block, m.blockFrom = m.block, tally{}, m.lastEnd
	return block
}
