package ctl_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/saved/savedtest"
	"github.com/lifeguard-pools/lifeguard/pool"
)

const token = "test-token"

// tokens is the present test's keyring. Tests here set the environment, so none runs beside another.
var tokens *savedtest.Keyring

func TestMain(m *testing.M) {
	_ = os.Setenv("NO_PROXY", "*") // a proxy would be asked for the tests' own names
	goleak.VerifyTestMain(m)
}

// isolate keeps a test from the user's own agents, connections and keyring.
func isolate(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	for _, name := range []string{"LIFEGUARD_ADDR", "LIFEGUARD_TOKEN", "LIFEGUARD_VIEW_TOKEN"} {
		t.Setenv(name, "")
	}
	tokens = new(savedtest.Keyring)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPool(t *testing.T, name string, c pool.Config) *pool.Pool {
	t.Helper()
	c.OnError = func(error) {}
	p, err := pool.New(name, c)
	check(t, err)
	t.Cleanup(func() {
		p.ShutdownNow()
		<-p.Done()
	})
	return p
}

func serve(t *testing.T, c agent.Config, pools ...pool.Service) *agent.Agent {
	t.Helper()
	c.Name, c.Token = cmp.Or(c.Name, "shop"), cmp.Or(c.Token, token)
	c.Interval, c.Logger = 20*time.Millisecond, slog.New(slog.DiscardHandler)
	a, err := agent.Start(c, pools...)
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

// shop starts the one local agent, whose pool "orders" is 2/4/10.
func shop(t *testing.T) (*agent.Agent, *pool.Pool) {
	isolate(t)
	p := newPool(t, "orders", pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10, RenewalDelay: 10 * time.Millisecond, Prestart: true})
	return serve(t, agent.Config{ViewToken: "view-token"}, p), p
}

func waitForCancel(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// hold gives p tasks that last until they are cancelled.
func hold(t *testing.T, p *pool.Pool, n int, name string) {
	t.Helper()
	for range n {
		check(t, p.Execute(context.Background(), waitForCancel, pool.Named(name)))
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A transcript is output that a test reads while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *transcript) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *transcript) await(t *testing.T, text string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the output was:\n%s", o)
		}
	}()
	eventually(t, text, func() bool { return strings.Contains(o.String(), text) })
}

// An invocation is one run of lifeguardctl.
type invocation struct {
	t        *testing.T
	args     []string
	out, log transcript
	signal   context.CancelFunc
	done     chan struct{}
	status   int
}

// launch starts lifeguardctl on a terminal or, if that is nil, as a script does.
func launch(t *testing.T, terminal io.ReadWriter, args ...string) *invocation {
	ctx, signal := context.WithCancel(t.Context())
	i := &invocation{t: t, args: args, signal: signal, done: make(chan struct{})}
	root := ctl.CommandWith(tokens)
	check(t, root.PersistentFlags().Set("timeout", "2m")) // by default, a pause of 2 s makes a link stale
	root.SetIn(strings.NewReader(""))
	root.SetOut(&i.out)
	root.SetErr(&i.log)
	if terminal != nil {
		root.SetIn(terminal)
		root.SetOut(terminal)
		root.SetErr(terminal)
	}
	go func() {
		defer close(i.done)
		i.status = cli.Run(ctx, root, args...)
	}()
	t.Cleanup(func() { <-i.done })
	return i
}

func run(t *testing.T, line string, more ...string) *invocation {
	i := launch(t, nil, append(strings.Fields(line), more...)...)
	<-i.done
	return i
}

// exits waits for the end, and checks the status.
func (i *invocation) exits(status int) *invocation {
	i.t.Helper()
	if <-i.done; i.status != status {
		i.t.Fatalf("%q: status %d, want %d\n%s%s", i.args, i.status, status, &i.out, &i.log)
	}
	return i
}

// prints checks standard output, in which any run of spaces counts as one.
func (i *invocation) prints(parts ...string) *invocation {
	i.t.Helper()
	return i.has(&i.out, parts)
}

// says checks standard error.
func (i *invocation) says(parts ...string) *invocation {
	i.t.Helper()
	return i.has(&i.log, parts)
}

func (i *invocation) has(o *transcript, parts []string) *invocation {
	i.t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(o.String()), " "), part) {
			i.t.Errorf("%q: %q is missing from:\n%s", i.args, part, o)
		}
	}
	return i
}

func decode[T any](i *invocation) (value T) {
	i.t.Helper()
	if err := json.Unmarshal([]byte(i.out.String()), &value); err != nil {
		i.t.Fatalf("%q: %v in:\n%s", i.args, err, &i.out)
	}
	return value
}

func wantSizes(t *testing.T, p *pool.Pool, core, most, queue int) {
	t.Helper()
	if s := p.Settings(); s.CoreWorkers != core || s.MaxWorkers != most || s.QueueCapacity != queue {
		t.Errorf("the pool is %d/%d/%d, want %d/%d/%d", s.CoreWorkers, s.MaxWorkers, s.QueueCapacity, core, most, queue)
	}
}
