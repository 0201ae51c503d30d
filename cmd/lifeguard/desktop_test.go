package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
)

// asWindow makes the test binary be the real command. It also tells the test
// what is on its screen, once for each line of input.
const asWindow = "LIFEGUARD_TEST_AS_WINDOW"

// patience is long, as the machine may be busy. No passing test waits it out.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(asWindow) == "" {
		os.Exit(m.Run())
	}
	go func() {
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			var screen windowtest.Screen
			fyne.DoAndWait(func() { screen = windowtest.Read(fyne.CurrentApp().Driver().AllWindows()[0].Canvas()) })
			if json.NewEncoder(os.Stdout).Encode(screen) != nil {
				return
			}
		}
	}()
	main()
}

// isolate keeps the test away from this user's agents, settings and keyring.
func isolate(t testing.TB) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", discovery.DirEnv} {
		dir := t.TempDir()
		if err := os.Chmod(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv(name, dir)
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+t.TempDir()+"/none")
	for _, name := range []string{"DISPLAY", "LIFEGUARD_ADDR", "LIFEGUARD_TOKEN"} {
		t.Setenv(name, "")
	}
	t.Setenv("FYNE_SCALE", "1")
}

// startDisplay gives the test an X server of its own.
func startDisplay(t testing.TB) {
	for _, tool := range []string{"Xvfb", "xdotool"} {
		if _, err := exec.LookPath(tool); err != nil || runtime.GOOS != "linux" {
			if os.Getenv("CI") != "" {
				t.Fatalf("CI has to drive the real window, but has no %s on Linux", tool)
			}
			t.Skipf("the real window needs %s on Linux", tool)
		}
	}
	isolate(t)
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-dpi", "96", "-nolisten", "tcp", "-noreset")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM) // so that it removes its socket
		kill := time.AfterFunc(5*time.Second, func() { _ = server.Process.Kill() })
		_ = server.Wait()
		kill.Stop()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb did not start: %v", err)
	}
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
	// A busy X server takes a late key release for a held key, and repeats it.
	if xset, err := exec.LookPath("xset"); err == nil {
		_ = exec.Command(xset, "r", "off").Run()
	}
}

func lifeguard(t testing.TB, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asWindow+"=1")
	return cmd
}

// A window is the monitor in a process of its own, worked by mouse and keyboard.
type window struct {
	t       testing.TB
	cmd     *exec.Cmd
	ask     io.Writer
	answers *json.Decoder
	log     bytes.Buffer
}

func openWindow(t testing.TB, args ...string) *window {
	w := &window{t: t, cmd: lifeguard(t, args...)}
	w.cmd.Stderr = &w.log
	w.ask, _ = w.cmd.StdinPipe()
	out, _ := w.cmd.StdoutPipe()
	w.answers = json.NewDecoder(out)
	if err := w.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = w.cmd.Wait() // the test's context has killed it
		if t.Failed() {
			t.Logf("the window's output:\n%s", &w.log)
		}
	})
	var id []byte
	eventually(t, "the window to open", func() bool {
		id, _ = exec.Command("xdotool", "search", "--onlyvisible", "--pid", strconv.Itoa(w.cmd.Process.Pid), "--name", "--all", "^Lifeguard").Output()
		return len(id) > 0
	})
	w.xdotool("windowmove", strings.TrimSpace(string(id)), "0", "0", "windowfocus", "--sync", strings.TrimSpace(string(id)))
	return w
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *window) xdotool(args ...string) {
	w.t.Helper()
	if out, err := exec.Command("xdotool", args...).CombinedOutput(); err != nil {
		w.t.Fatalf("xdotool %v: %v\n%s", args, err, out)
	}
}

func (w *window) until(what string, holds func(windowtest.Screen) bool) {
	w.t.Helper()
	var screen windowtest.Screen
	met := false
	defer func() {
		if !met {
			w.t.Logf("the screen: %s", screen)
		}
	}()
	eventually(w.t, what, func() bool {
		screen = nil
		fmt.Fprintln(w.ask)
		if err := w.answers.Decode(&screen); err != nil {
			w.t.Fatalf("the window has gone while waiting for %s: %v", what, err)
		}
		return holds(screen)
	})
	met = true
}

func (w *window) shows(text string) {
	w.t.Helper()
	w.until(strconv.Quote(text), func(s windowtest.Screen) bool { return s.Has(text) })
}

func (w *window) click(text string) {
	w.t.Helper()
	var label windowtest.Label
	w.until("something to click named "+text, func(s windowtest.Screen) (ok bool) {
		label, ok = s.Find(text)
		return ok && !label.Disabled
	})
	w.xdotool("mousemove", strconv.Itoa(int(label.At.X)), strconv.Itoa(int(label.At.Y)), "click", "1")
}

// fill presses a key that leads to an entry, and types text in place of what is there.
func (w *window) fill(key, text string) {
	w.t.Helper()
	w.xdotool("key", key)
	w.xdotool("type", "--delay", "0", "--", text)
	w.until("an entry to hold "+text, func(s windowtest.Screen) bool {
		entry, _ := s.Focused()
		return entry.Text == text
	})
}

// quit closes the window as its user does, and wants a clean exit.
func (w *window) quit() {
	w.t.Helper()
	w.xdotool("key", "ctrl+q")
	if err := w.cmd.Wait(); err != nil {
		w.t.Errorf("after Ctrl+Q: %v", err)
	}
}
