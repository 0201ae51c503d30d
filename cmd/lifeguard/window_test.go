package main

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
)

// The test's process is the application, and the window is another.
func TestRealWindowChangesAnotherProcess(t *testing.T) {
	startDisplay(t)
	orders, err := pool.New("orders", pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10, Prestart: true})
	if err != nil {
		t.Fatal(err)
	}
	w := openWindow(t)
	w.shows("No apps yet")

	a, err := agent.Start(agent.Config{Name: "shop", Logger: slog.New(slog.DiscardHandler)}, orders)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(a.Close(), orders.Shutdown(context.Background())); err != nil {
			t.Error(err)
		}
	})
	w.click("orders")
	w.shows("now core 2, max 4")

	before := orders.Settings()
	w.fill("ctrl+r", "9")
	w.fill("Tab", "3")
	w.click("Resize")
	w.shows("is below")
	w.fill("ctrl+u", "-5")
	w.click("Resize queue")
	w.shows("negative")
	w.shows("now core 2, max 4")
	if got := orders.Settings(); got != before {
		t.Fatalf("refused sizes changed the settings from %+v to %+v", before, got)
	}

	w.fill("ctrl+r", "3")
	w.fill("Tab", "8")
	w.click("Resize")
	w.shows("now core 3, max 8")
	if s := orders.Settings(); s.CoreWorkers != 3 || s.MaxWorkers != 8 || s.QueueCapacity != 10 {
		t.Fatalf("after the resize the pool has %+v, want 3/8/10", s)
	}

	w.fill("ctrl+u", "50")
	w.xdotool("key", "Return")
	w.shows("now 50")
	if got := orders.Settings().QueueCapacity; got != 50 {
		t.Fatalf("after the resize the queue holds %d, want 50", got)
	}

	workers := uint64(orders.Stats().Workers)
	w.shows("orders: queue 10 → 50")
	w.xdotool("key", "ctrl+l")
	eventually(t, "the pool to renew its workers", func() bool { return orders.Stats().Renewed == workers })
	w.shows("renewed so far")

	w.click("Changes")
	w.shows("core 2 → 3, max 4 → 8")
	w.shows("renew workers")
	w.quit()
}

func TestScreenshot(t *testing.T) {
	startDisplay(t)
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Run(agenttest.Interval, nil)
	path := filepath.Join(t.TempDir(), "out.png")

	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	out, err := lifeguard(t, "--token", "wrong", "--screenshot", path).CombinedOutput()
	if _, missing := os.Stat(path); err == nil || missing == nil || !bytes.Contains(out, []byte("the token is missing or wrong")) {
		t.Errorf("with a wrong token: error %v, file error %v, output:\n%s", err, missing, out)
	}

	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)
	if out, err := lifeguard(t, "--screenshot", path, "--theme", "dark").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	// Only a healthy pool is drawn in green in this part of the window.
	green := 0
	for y := 180; y < 230; y++ {
		for x := 230; x < 560; x++ {
			if r, g, _, _ := picture.At(x, y).RGBA(); g > 0xa000 && r < 0x7000 {
				green++
			}
		}
	}
	if size := picture.Bounds().Size(); size.X != 1280 || size.Y != 720 || green == 0 {
		t.Errorf("the screenshot is %v with %d green pixels in its first row, want 1280×720 with a healthy pool", size, green)
	}
}

func TestSignalEndsTheWindowCleanly(t *testing.T) {
	startDisplay(t)
	w := openWindow(t, "--demo")
	w.shows("orders")
	stuck := time.AfterFunc(patience, func() { _ = w.cmd.Process.Kill() })
	defer stuck.Stop()
	if err := errors.Join(w.cmd.Process.Signal(syscall.SIGTERM), w.cmd.Wait()); err != nil {
		t.Error(err)
	}
	if left, _ := filepath.Glob(filepath.Join(os.Getenv(discovery.DirEnv), "*")); len(left) > 0 {
		t.Errorf("the sample app left %v behind", left)
	}
}

func TestDisplayThatDoesNotAnswer(t *testing.T) {
	isolate(t)
	t.Setenv("DISPLAY", filepath.Join(t.TempDir(), "none"))
	out, err := lifeguard(t).CombinedOutput()
	exit, _ := errors.AsType[*exec.ExitError](err)
	if exit == nil || exit.ExitCode() != cli.ExitFailed || !bytes.Contains(out, []byte("lifeguardctl top")) || bytes.Contains(out, []byte("goroutine ")) {
		t.Errorf("got %v, want advice and no panic:\n%s", err, out)
	}
}

func TestVersionIsAllThatIsPrinted(t *testing.T) {
	t.Setenv("LANGUAGE", "")
	for _, locale := range []string{"C", "C.UTF-8", "de_DE.UTF-8"} {
		t.Setenv("LC_ALL", locale)
		if out, err := lifeguard(t, "--version").CombinedOutput(); err != nil || bytes.Count(out, []byte("\n")) != 1 {
			t.Errorf("under %s: error %v, output:\n%s", locale, err, out)
		}
	}
}

func TestCommandLineFaults(t *testing.T) {
	isolate(t)
	text := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(text, []byte("these are my notes, and nothing more"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		args   []string
		status int
		want   string
	}{
		{nil, cli.ExitFailed, "there is no display"},
		{[]string{"--demo"}, cli.ExitFailed, "lifeguardctl top"},
		{[]string{text}, cli.ExitFailed, "not a"},
		{[]string{text + ".gone"}, cli.ExitFailed, "no such file"},
		{[]string{"--demo", text}, cli.ExitUsage, "only one of"},
		{[]string{"--demo", "--addr", ":7070"}, cli.ExitUsage, "only one of"},
		{[]string{"--addr", "shop"}, cli.ExitUsage, "the port is missing"},
		{[]string{"--token", "x"}, cli.ExitUsage, "--addr"},
		{[]string{"--theme", "pink"}, cli.ExitUsage, "light, dark or system"},
	} {
		var out strings.Builder
		cmd := command()
		cmd.SetErr(&out)
		if status := cli.Run(t.Context(), cmd, tt.args...); status != tt.status || !strings.Contains(out.String(), tt.want) {
			t.Errorf("%q: status %d and %q, want %d and %q", tt.args, status, &out, tt.status, tt.want)
		}
	}
}
