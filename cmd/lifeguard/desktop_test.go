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
const patience = 5 * time.Minute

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
	screen  windowtest.Screen // as last read
	moment  time.Duration     // how long a step of an attempt may take
}

func openWindow(t testing.TB, args ...string) *window {
	w := &window{t: t, cmd: lifeguard(t, args...), moment: 2 * time.Second}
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
			t.Logf("the screen: %s\nthe window's output:\n%s", w.screen, &w.log)
		}
	})
	var id []byte
	eventually(t, "the window to open", func() bool {
		id, _ = exec.Command("xdotool", "search", "--onlyvisible", "--pid", strconv.Itoa(w.cmd.Process.Pid), "--name", "--all", "^Lifeguard").Output()
		return len(id) > 0
	})
	eventually(t, "the window to have the keyboard", func() bool {
		id := strings.TrimSpace(string(id))
		focused, _ := exec.Command("xdotool", "windowmove", id, "0", "0", "windowfocus", id, "getwindowfocus", "-f").Output()
		return strings.TrimSpace(string(focused)) == id
	})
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

func (w *window) read() windowtest.Screen {
	w.t.Helper()
	w.screen = nil
	fmt.Fprintln(w.ask)
	if err := w.answers.Decode(&w.screen); err != nil {
		w.t.Fatalf("the window has gone: %v", err)
	}
	return w.screen
}

// shows waits for a text that stays once it has come.
func (w *window) shows(text string) {
	w.t.Helper()
	eventually(w.t, strconv.Quote(text), func() bool { return w.read().Has(text) })
}

// A step does one thing as a user would, and reports whether it took.
type step func() bool

// attempt takes steps in turn, and starts again with more patience if one does
// not take. On a busy machine the link goes stale for a moment, and the controls
// with it, or a message is gone before it is read. Steps must bear repeating.
func (w *window) attempt(what string, steps ...step) {
	w.t.Helper()
	eventually(w.t, what, func() bool {
		for _, took := range steps {
			if !took() {
				w.moment *= 2
				return false
			}
		}
		return true
	})
}

func (w *window) soon(holds func() bool) bool {
	for deadline := time.Now().Add(w.moment); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (w *window) see(text string) step {
	return func() bool { return w.soon(func() bool { return w.read().Has(text) }) }
}

func (w *window) press(key string) step {
	return func() bool {
		w.xdotool("key", key)
		return true
	}
}

// click comes from the side, so that it is never taken for half of a double click.
func (w *window) click(text string) step {
	return func() bool {
		var label windowtest.Label
		found := w.soon(func() (ok bool) {
			label, ok = w.read().Find(text)
			return ok && !label.Disabled
		})
		if x, y := int(label.At.X), strconv.Itoa(int(label.At.Y)); found {
			w.xdotool("mousemove", strconv.Itoa(x-8), y, "mousemove", strconv.Itoa(x), y, "click", "1")
		}
		return found
	}
}

// fill presses a key that leads to an entry, and types text in place of what is there.
func (w *window) fill(key, text string) step {
	return func() bool {
		w.xdotool("key", key)
		w.xdotool("type", "--delay", "0", "--", text)
		return w.soon(func() bool {
			entry, _ := w.read().Focused()
			return entry.Text == text
		})
	}
}

// quit closes the window as its user does, and wants a clean exit.
func (w *window) quit() {
	w.t.Helper()
	w.xdotool("key", "ctrl+q")
	if err := w.cmd.Wait(); err != nil {
		w.t.Errorf("after Ctrl+Q: %v", err)
	}
}
