package discovery

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const childEnv = "DISCOVERY_TEST_PUBLISH"

func TestMain(m *testing.M) {
	if addr := os.Getenv(childEnv); addr != "" {
		f, err := Publish(Entry{Name: "child", Addr: addr, Token: "secret"})
		fmt.Println(err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		runtime.KeepAlive(f)
		return
	}
	m.Run()
}

func isolate(t *testing.T) (dir string) {
	dir = filepath.Join(t.TempDir(), "agents")
	t.Setenv(DirEnv, dir)
	return dir
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func announce(t *testing.T, name string) *File {
	f := must(Publish(Entry{Name: name, Addr: "127.0.0.1:1", Token: "secret"}))
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func listed() string {
	var names []string
	for _, e := range must(List()) {
		names = append(names, e.Name)
	}
	return strings.Join(names, " ")
}

func TestAnAgentIsListedUntilItCloses(t *testing.T) {
	dir := isolate(t)
	if got := listed(); got != "" {
		t.Fatalf("listed %q before any", got)
	}
	b, a := announce(t, "b"), announce(t, "a")
	if e := must(List())[0]; listed() != "a b" || e.Token != "secret" || e.PID != os.Getpid() || strings.Contains(fmt.Sprint(e), "secret") {
		t.Fatalf("listed %q, first %#v", listed(), e)
	}
	for _, path := range append(must(filepath.Glob(filepath.Join(dir, "*"))), dir) {
		if mode := must(os.Stat(path)).Mode(); mode.Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	if err := errors.Join(a.Close(), a.Close(), b.Close()); err != nil || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("Close = %v, and left %v", err, must(os.ReadDir(dir)))
	}
}

func TestAListingOutlivesItsDirectory(t *testing.T) {
	dir := isolate(t)
	synctest.Test(t, func(t *testing.T) {
		f := announce(t, "a")
		known := must(List())[0]
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
		if time.Sleep(refreshEvery + time.Second); listed() != "a" || !sweep(known.stem) {
			t.Errorf("listed %q; a viewer that knew it finds it alive: %v", listed(), sweep(known.stem))
		}
		err := f.Close()
		if time.Sleep(2 * refreshEvery); err != nil || listed() != "" {
			t.Errorf("listed %q after Close: %v", listed(), err)
		}
	})
}

func TestAnAgentIsStillListedAfterItsHostIsRenamed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a Mac lists the agents of any name, and Windows restarts to take a new one")
	}
	isolate(t)
	synctest.Test(t, func(t *testing.T) {
		f := announce(t, "a")
		rewrite := func(host string, pid int) {
			f.entry.Host = host
			e := f.entry
			e.PID = pid
			if err := os.WriteFile(f.stem+entrySuffix, must(json.Marshal(e)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if rewrite("another-machine", os.Getppid()); listed() != "" {
			t.Error("an agent of another machine is listed")
		}
		if rewrite("the-old-name", os.Getpid()); listed() != "a" {
			t.Fatal("it is not listed")
		}
		if err := f.refresh(); err != nil || must(List())[0].Host != must(os.Hostname()) {
			t.Errorf("its file keeps the old name, which hides it from older viewers: %v", err)
		}
	})
}

func TestAKilledAgentIsForgottenThoughItsPortAndPIDLiveOn(t *testing.T) {
	dir := isolate(t)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), childEnv+"="+listener.Addr().String())
	stdin, stdout := must(child.StdinPipe()), must(child.StdoutPipe())
	defer func() { _ = stdin.Close() }()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if line := must(bufio.NewReader(stdout).ReadString('\n')); line != "<nil>\n" {
		t.Fatalf("the child says %s", line)
	}
	entry := must(List())[0]
	_ = must(entry.DialContext(t.Context(), "", "")).Close()

	_ = child.Process.Kill()
	_ = child.Wait()
	path := entry.stem + entrySuffix
	reused := strings.Replace(string(must(os.ReadFile(path))), fmt.Sprintf(`"pid":%d`, entry.PID), fmt.Sprintf(`"pid":%d`, os.Getpid()), 1)
	if err := os.WriteFile(path, []byte(reused), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := listed(); got != "" || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("listed %q, and kept %v", got, must(os.ReadDir(dir)))
	}
	if _, err := entry.DialContext(t.Context(), "", ""); !errors.Is(err, ErrGone) {
		t.Errorf("DialContext = %v, want ErrGone", err)
	}
}

func TestFilesOfEveryVersionAndState(t *testing.T) {
	dir := isolate(t)
	host := must(os.Hostname())
	for _, text := range []string{
		`{"version":1,"name":"first","host":%q,"pid":7,"run":"R","started":"2027-01-02T09:00:00Z","addr":"127.0.0.1:7070","token":"T","tls":true}`,
		`{"version":2,"name":"later","host":%q,"novel":[1]}`,
		`{"version":1,"name":"broken","host":%q`,
	} {
		if err := os.WriteFile(announce(t, "").stem+entrySuffix, fmt.Appendf(nil, text, host), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	longAgo := time.Now().Add(-time.Hour)
	for name, stays := range map[string]bool{"notes.json": true, "died" + lockSuffix: false, "orphan" + entrySuffix: false} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, []byte("{}"), 0o600), os.Chtimes(path, longAgo, longAgo)); err != nil {
			t.Fatal(err)
		}
		if got := listed(); got != "first later" {
			t.Errorf("listed %q", got)
		}
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: stays = %v, want %v", name, err == nil, stays)
		}
	}
	if e := must(List())[0]; e.PID != 7 || e.Run != "R" || e.Started.Hour() != 9 || e.Addr != "127.0.0.1:7070" || e.Token != "T" || !e.TLS {
		t.Errorf("version 1 reads as %#v", e)
	}
}

func TestAShellFindsAServiceThatHasNoRuntimeDirectory(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(DirEnv, "")
	t.Setenv("XDG_RUNTIME_DIR", "")
	announce(t, "service")
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	announce(t, "shell")
	if got := listed(); got != "service shell" {
		t.Errorf("listed %q", got)
	}
}

func TestListingNeverSweepsAnAgentThatIsStarting(t *testing.T) {
	isolate(t)
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			for j := range 25 {
				name := fmt.Sprintf("(%d.%d)", i, j)
				f := announce(t, name)
				if !strings.Contains(listed(), name) {
					t.Errorf("%s is not listed", name)
				}
				_ = f.Close()
			}
		})
	}
	all.Wait()
}
