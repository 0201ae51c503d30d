//go:build unix

package ctl_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A sitting is lifeguardctl on a terminal of 80 by 24.
type sitting struct {
	*invocation
	keyboard io.Writer
	screen   transcript
}

func sit(t *testing.T, line string) *sitting {
	t.Setenv("TERM", "xterm-256color")
	keyboard, terminal, err := pty.Open()
	check(t, err)
	check(t, pty.Setsize(keyboard, &pty.Winsize{Cols: 80, Rows: 24}))
	s := &sitting{keyboard: keyboard}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(&s.screen, keyboard) // it ends in an error when the terminal closes
	}()
	t.Cleanup(func() {
		if t.Failed() {
			_, _ = io.WriteString(keyboard, "\n") // ends a read that would keep the terminal open
		}
		check(t, terminal.Close())
		<-copied
		check(t, keyboard.Close())
	})
	s.invocation = launch(t, terminal, strings.Fields(line)...)
	return s
}

func (s *sitting) answer(prompt, keys string) *sitting {
	s.t.Helper()
	s.screen.await(s.t, prompt)
	_, err := io.WriteString(s.keyboard, keys)
	check(s.t, err)
	return s
}

func TestDroppingTasksIsAskedAbout(t *testing.T) {
	_, p := shop(t)
	backlog(t, p)
	sit(t, "set orders --max-queue-wait 1ms").answer("drops 3 queued tasks. Go ahead? [y/N]", "\n").exits(1)
	if wait := p.Settings().MaxQueueWait; wait != 0 {
		t.Fatalf("after a no, the wait is %v", wait)
	}
	sit(t, "set orders --max-queue-wait 1ms").answer("[y/N]", " Y\n").exits(0)
	if wait := p.Settings().MaxQueueWait; wait != time.Millisecond {
		t.Errorf("after a yes, the wait is %v", wait)
	}
}

func TestFleetIsPreviewedAndRetried(t *testing.T) {
	_, pools := fleet(t)
	check(t, pools[2].ResizePool(1, 2))
	s := sit(t, "resize orders --core 3").answer("Go ahead?", "")
	wantSizes(t, pools[0], 4, 4, 10)
	s.answer("would apply to 2 of 3", "y\n").answer("Try the failed ones again?", "")
	check(t, pools[2].ResizePool(1, 4))
	s.answer("applied to 2 of 3", "y\n").exits(0)
	for _, p := range pools {
		wantSizes(t, p, 3, 4, 10)
	}
}

func TestMissingTokenIsAskedFor(t *testing.T) {
	a, _ := shop(t)
	s := sit(t, "stats --addr "+a.Addr()).answer("Token for", token+"\n")
	s.exits(0)
	s.screen.await(t, "orders")
}

func TestTopResizesALivePool(t *testing.T) {
	_, p := shop(t)
	s := sit(t, "top").answer("orders", "r3 9\r").answer("cancel", "")
	s.answer("try it for", "y")
	eventually(t, "the resize", func() bool { return p.Settings().MaxWorkers == 9 })
	s.answer("", "q").exits(0)
	s.screen.await(t, "\x1b[?1049l") // the shell's screen is back
}

func TestCancellingByNameIsAskedAboutWithItsCount(t *testing.T) {
	_, p := shop(t)
	hold(t, p, 2, "export")
	eventually(t, "the tasks to start", func() bool { return running(p) == 2 })
	sit(t, "cancel orders --name export").answer(`This would cancel 2 "export" tasks. Go ahead?`, "n\n").exits(1)
	sit(t, "cancel orders --name export").answer("[y/N]", "y\n").answer(`cancelled 2 "export" tasks`, "").exits(0)
}
