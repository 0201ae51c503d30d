package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestASourceIsJudgedByTheFiguresThatItHas(t *testing.T) {
	total := func(rate, seconds float64) *uint64 { return new(uint64(rate * seconds)) }
	busy := func(queued int) source.Figures {
		return source.Figures{Max: new(4), Workers: new(4), Active: new(4), Queued: &queued}
	}
	for _, tt := range []struct {
		name    string
		figures func(seconds float64) source.Figures
		want    protocol.Verdict
		says    string
	}{
		{"a full queue", func(float64) source.Figures {
			return source.Figures{QueueCapacity: new(100), Queued: new(100)}
		}, protocol.Undersized, "capacity is 100, with 100 waiting"},
		{"a queue that grows", func(s float64) source.Figures {
			return source.Figures{QueueCapacity: new(10000), Queued: new(int(20 * s))}
		}, protocol.Undersized, "waiting"},
		{"a queue that stays short", func(float64) source.Figures {
			return source.Figures{QueueCapacity: new(10000), Queued: new(30)}
		}, protocol.Healthy, "30 waiting"},
		{"a full semaphore", func(float64) source.Figures {
			return source.Figures{Max: new(4), Active: new(4)}
		}, protocol.Healthy, "4 of 4 workers are in use; it does not tell"},
		{"submitters that wait", func(float64) source.Figures { return busy(20) }, protocol.Undersized, "20 waiting"},
		{"a batch that will soon be done", func(s float64) source.Figures { return busy(2000 - int(100*s)) }, protocol.Healthy, "waiting"},
		{"a backlog that passes quickly", func(s float64) source.Figures {
			f := busy(5)
			f.Succeeded = total(1000, s)
			return f
		}, protocol.Healthy, "succeed a second"},
		{"tasks that are refused", func(s float64) source.Figures {
			f := busy(0)
			f.Succeeded, f.Rejected = total(40, s), total(20, s)
			return f
		}, protocol.Undersized, "are refused"},
		{"tasks that fail", func(s float64) source.Figures {
			f := busy(0)
			f.Succeeded, f.Failed = total(2, s), total(40, s)
			return f
		}, protocol.Failing, "fail"},
		{"tasks that stop finishing", func(s float64) source.Figures {
			f := busy(9)
			f.Succeeded = total(40, min(s, 1))
			return f
		}, protocol.Stuck, "No worker has come free"},
		{"waits with no count of the waiters", func(s float64) source.Figures {
			return source.Figures{Max: new(4), Active: new(4), Waits: &protocol.Timing{Count: *total(40, s), Seconds: 20 * s}}
		}, protocol.Undersized, "20 waiting for about 500 ms"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			withRig(t, pool.Fixed(1, 1), func(r *rig) {
				start := time.Now()
				r.must(r.watch.Add(source.Func("own", func() source.Figures { return tt.figures(time.Since(start).Seconds()) })))
				pass(10 * time.Second)
				if d := r.shown("own").Diagnosis; d.Verdict != tt.want || !strings.Contains(d.Summary, tt.says) || !d.Fix.IsZero() {
					r.Errorf("diagnosis = %+v", d)
				}
			})
		})
	}
}
