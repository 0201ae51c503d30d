package watch

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type wordedBy func() string

func (f wordedBy) Error() string { return f() }

func (r *rig) fail(name string, err error) {
	r.Helper()
	r.must(r.pool.Execute(r.Context(), func(context.Context) error { return err }, pool.Named(name)))
	pass(time.Second)
}

func (r *rig) wantErrors(want string) {
	r.Helper()
	var texts []string
	s := r.shown("orders")
	for _, task := range s.Tasks {
		texts = append(texts, task.Name+"="+task.LastError)
	}
	if got := strings.Join(texts, " "); got != want || s.Age != 0 {
		r.Errorf("errors = %q in a sample that is %v old, want %q", got, s.Age, want)
	}
}

func TestAnErrorMethodThatBlocksOrPanicsCostsOnlyItsText(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		blocks := wordedBy(func() string { <-r.Context().Done(); return "" })
		r.fail("blocks", blocks)
		r.fail("panics", wordedBy(func() string { panic("nil") }))
		r.fail("sound", errors.New("first"))
		r.fail("sound", errors.New("\nsecond\r\nmore"))
		r.wantErrors("blocks= panics= sound=second")

		c := pool.Scheduled(1, 5)
		c.OnError = func(error) {}
		jobs, err := pool.NewScheduler("jobs", c)
		r.must(err)
		defer jobs.ShutdownNow()
		_, err = jobs.ScheduleAtFixedRate(r.Context(), 0, time.Second, func(context.Context) error { return blocks })
		r.must(err)
		pass(time.Second)
		r.must(r.register(jobs))
		pass(10 * time.Second)
		if s := r.shown("jobs"); s.Age != 0 || s.Failed < 10 {
			r.Errorf("the scheduler's sample is %v old, with %d failures", s.Age, s.Failed)
		}
	})
}

func TestTheApplicationRewordsOrWithholdsErrors(t *testing.T) {
	var done chan struct{}
	reword := func(c *Config) {
		done = make(chan struct{})
		c.ErrorText = func(pool, task, text string) string {
			switch task {
			case "hidden":
				return ""
			case "panics":
				panic(text)
			case "blocks":
				<-done
			}
			return pool + ":" + strings.ReplaceAll(text, "ann@example.com", "…")
		}
	}
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		defer close(done)
		for _, name := range []string{"mail", "hidden", "panics", "blocks"} {
			r.fail(name, errors.New("to ann@example.com"))
		}
		r.wantErrors("mail=orders:to … hidden= panics= blocks=")
	}, reword)
}

func TestViewersSeeWorkThatGoesOn(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		defer r.hold(2, func(_ context.Context, gate <-chan struct{}) error { <-gate; return nil }, pool.Named("deaf"))()
		pass(3 * time.Second)
		if s := r.shown("orders"); s.BusySeconds != 6 || len(s.Tasks) != 1 || s.Tasks[0].Running != 2 || s.Tasks[0].BusySeconds != 6 || s.Tasks[0].LongestRunning != 3*time.Second {
			r.Errorf("sample = %+v", s)
		}
		list := protocol.Command{Op: protocol.OpWorkers}
		r.do(protocol.Command{Op: protocol.OpCancel, Task: r.do(list).Workers.Workers[0].TaskID})
		if workers := r.do(list).Workers.Workers; !workers[0].CancelRequested || workers[1].CancelRequested {
			r.Errorf("workers = %+v", workers)
		}
	})
}
