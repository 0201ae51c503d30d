package client_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A watcher notes what a link reports.
type watcher struct {
	mu       sync.Mutex
	messages []string
	status   client.Status
	errs     []error
}

func (w *watcher) message(m protocol.Message) {
	word := "other"
	switch {
	case m.Hello != nil:
		word = "hello"
	case m.Frame != nil:
		word = fmt.Sprint("frame-", m.Frame.Seq)
	case m.Past != nil:
		word = fmt.Sprint("past-", m.Past.Seq)
	case m.Synced:
		word = "synced"
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.messages = append(w.messages, word)
}

// expect waits for the next messages.
func (w *watcher) expect(t *testing.T, want string) {
	t.Helper()
	var got string
	n := len(strings.Fields(want))
	agenttest.Eventually(t, "these come: "+want, func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		if len(w.messages) >= n {
			got, w.messages = strings.Join(w.messages[:n], " "), w.messages[n:]
		}
		return got != ""
	})
	if got != want {
		t.Fatalf("messages: %s, want %s", got, want)
	}
}

// await waits for a status, and for a failure that says cause unless it is "".
func (w *watcher) await(t *testing.T, s client.Status, cause string) {
	t.Helper()
	agenttest.Eventually(t, fmt.Sprintf("the link is %v (%s)", s, cause), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.status == s && (cause == "" || slices.ContainsFunc(w.errs, func(err error) bool { return strings.Contains(fmt.Sprint(err), cause) }))
	})
}

func connect(t *testing.T, target client.Target, o client.Options) (*client.Link, *watcher) {
	w := new(watcher)
	o.OnMessage = w.message
	l := client.Connect(target, o, func(s client.Status, err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.status, w.errs = s, append(w.errs, err)
	})
	t.Cleanup(l.Close)
	return l, w
}

func TestLinkStates(t *testing.T) {
	t.Parallel()
	a := mock(t)
	a.Stop()
	l, w := connect(t, a.Target(), patient)
	w.await(t, client.Connecting, "the agent is stopped")
	if _, err := l.Do(t.Context(), setMax(8)); !errors.Is(err, client.ErrNotConnected) {
		t.Errorf("a command before the link is up: %v", err)
	}
	l.Retarget(client.Target{Addr: a.Addr(), Token: "wrong"})
	w.await(t, client.Refused, "token")
	a.Resume()
	l.Retarget(a.Target())
	w.await(t, client.Live, "")
	a.Stop()
	w.await(t, client.Stale, "dropped")
}

func TestCutLinkResumesWithoutRepeatingHistory(t *testing.T) {
	t.Parallel()
	a := mock(t)
	a.Backfill(2, nil)
	_, w := connect(t, a.Target(), patient)
	w.expect(t, "hello frame-3 past-1 past-2 synced")
	a.Stop()
	a.Step(nil)
	a.Step(nil)
	a.Resume()
	w.expect(t, "hello frame-5 past-3 past-4 synced")
	a.Restart()
	w.expect(t, "hello frame-1 synced")
}

const childEnv = "LIFEGUARD_TEST_CHILD"

// runChild is an application with a real agent. It ends with its standard input.
func runChild() {
	p, err := pool.New("orders", pool.Fixed(2, 10))
	if err == nil {
		_, err = agent.Start(agent.Config{}, p)
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func startChild(t *testing.T) (*exec.Cmd, discovery.Entry) {
	t.Helper()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), childEnv+"=1")
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr, child.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = in.Close(), child.Process.Kill(), child.Wait() })
	said, _ := bufio.NewReader(out).ReadString('\n')
	entries, err := discovery.List()
	if len(entries) != 1 {
		t.Fatalf("the child said %q; agents: %v, %v", said, entries, err)
	}
	return child, entries[0]
}

func TestAgentKilledMidCommand(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	child, entry := startChild(t)
	relay := agenttest.StartRelay(t, entry.Addr)
	l, w := connect(t, client.Target{Addr: relay.Addr(), Token: entry.Token}, patient)
	w.await(t, client.Live, "")

	// The relay holds the command on its way while the agent dies.
	held, release := relay.Hold()
	outcome := make(chan error)
	go func() {
		_, err := l.Do(t.Context(), setMax(8))
		outcome <- err
	}()
	select {
	case <-held:
	case err := <-outcome:
		t.Fatalf("the command was not held, and ended with %v", err)
	}
	_, _ = child.Process.Kill(), child.Wait()
	release()
	if err := <-outcome; !errors.Is(err, client.ErrDropped) {
		t.Errorf("the command ended with %v", err)
	}
	w.await(t, client.Stale, "")
	if _, err := client.Dial(t.Context(), client.Local(entry), patient); !errors.Is(err, discovery.ErrGone) {
		t.Errorf("dialling the dead agent: %v", err)
	}

	_, entry = startChild(t)
	l.Retarget(client.Local(entry))
	w.await(t, client.Live, "")
	if reply, err := l.Do(t.Context(), setMax(8)); err != nil || reply.Event.Change.Old.MaxWorkers != 2 {
		t.Errorf("a command to the new run: %+v, %v", reply, err)
	}
}
