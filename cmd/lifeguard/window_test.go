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
	"testing/fstest"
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
	w.attempt("the pool's page", w.click("orders"), w.see("now core 2, max 4"))

	before := orders.Settings()
	w.attempt("a core above max", w.fill("ctrl+r", "9"), w.fill("Tab", "3"), w.click("Resize"), w.see("is below"))
	w.attempt("a negative queue", w.fill("ctrl+u", "-5"), w.click("Resize queue"), w.see("-5 is"))
	if got := orders.Settings(); got != before {
		t.Fatalf("refused sizes changed the settings from %+v to %+v", before, got)
	}

	w.attempt("a resize", w.fill("ctrl+r", "3"), w.fill("Tab", "8"), w.click("Resize"), w.see("now core 3, max 8"))
	if s := orders.Settings(); s.CoreWorkers != 3 || s.MaxWorkers != 8 || s.QueueCapacity != 10 {
		t.Fatalf("after the resize the pool has %+v, want 3/8/10", s)
	}
	w.attempt("a longer queue", w.fill("ctrl+u", "50"), w.press("Return"), w.see("now 50"))
	if got := orders.Settings().QueueCapacity; got != 50 {
		t.Fatalf("after the resize the queue holds %d, want 50", got)
	}

	workers := uint64(orders.Stats().Workers)
	w.attempt("a renewal", w.press("ctrl+l"), func() bool { return w.soon(func() bool { return orders.Stats().Renewed > 0 }) })
	eventually(t, "the pool to renew all its workers", func() bool { return orders.Stats().Renewed >= workers })
	w.shows("renewed so far")

	w.attempt("the log", w.click("Changes"), w.see("core 2 → 3, max 4 → 8"), w.see("renew workers"))
	w.quit()
}

func TestWindowComesBackAtItsSize(t *testing.T) {
	startDisplay(t)
	w := openWindow(t)
	w.shows("No apps yet")
	wide, _ := w.screen.Find("No apps yet")
	w.xdotool("getwindowfocus", "-f", "windowsize", "900", "600")
	eventually(t, "the page to be narrower", func() bool {
		now, found := w.read().Find("No apps yet")
		return found && now.At.X < wide.At.X-100
	})
	w.quit()
	openWindow(t).shows("No apps yet")
	eventually(t, "the window to have its last size", func() bool {
		size, _ := exec.Command("xdotool", "getwindowfocus", "-f", "getwindowgeometry").Output()
		return bytes.Contains(size, []byte("900x600"))
	})
}

func TestScreenshot(t *testing.T) {
	startDisplay(t)
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Run(agenttest.Interval, nil)
	path := filepath.Join(t.TempDir(), "out.png")

	// On a busy machine the command may run out of time, or catch the link stale.
	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	eventually(t, "a wrong token to be named as the cause", func() bool {
		out, err := lifeguard(t, "--token", "wrong", "--screenshot", path).CombinedOutput()
		if _, missing := os.Stat(path); err == nil || missing == nil {
			t.Fatalf("with a wrong token: error %v, file error %v, output:\n%s", err, missing, out)
		}
		t.Logf("%s", out)
		return bytes.Contains(out, []byte("the token is missing or wrong"))
	})
	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)
	eventually(t, "a picture of a healthy pool", func() bool {
		out, err := lifeguard(t, "--screenshot", path, "--theme", "dark").CombinedOutput()
		t.Logf("%s", out)
		return err == nil && showsAHealthyPool(t, path)
	})
}

func showsAHealthyPool(t *testing.T, path string) bool {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if size := picture.Bounds().Size(); size.X != 1280 || size.Y != 720 {
		t.Fatalf("the screenshot is %v, want 1280×720", size)
	}
	// Only a healthy pool is drawn in green in this part of the window.
	for y := 180; y < 230; y++ {
		for x := 230; x < 560; x++ {
			if r, g, _, _ := picture.At(x, y).RGBA(); g > 0xa000 && r < 0x7000 {
				return true
			}
		}
	}
	return false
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

func TestAddressIsNotDialledWhileTheSavedConnectionsCannotBeRead(t *testing.T) {
	isolate(t)
	config, err := os.UserConfigDir()
	if err == nil {
		err = os.CopyFS(config, fstest.MapFS{"lifeguard/connections.json": {Data: []byte(`{"version": 1, "connections": [{"ca_file": "ca.pem"}]}`)}})
	}
	if err != nil {
		t.Fatal(err)
	}
	if out, err := lifeguard(t, "--addr", agenttest.Start(t).Addr()).CombinedOutput(); err == nil || !bytes.Contains(out, []byte("ca_file")) {
		t.Errorf("got %v, want an error that names the key:\n%s", err, out)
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
