package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// start runs the command, and returns what it prints as it starts and a
// function that interrupts it.
func start(t *testing.T, args ...string) (greeting string, interrupt func()) {
	t.Helper()
	t.Setenv(discovery.DirEnv, t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	cmd := command()
	cmd.SetOut(w)
	cmd.SetErr(t.Output())
	status := make(chan int, 1)
	go func() {
		status <- cli.Run(ctx, cmd, args...)
		_ = w.Close() // always nil
	}()
	interrupt = sync.OnceFunc(func() {
		cancel()
		if got := <-status; got != cli.ExitOK {
			t.Errorf("exit status %d", got)
		}
	})
	t.Cleanup(interrupt)
	for lines := bufio.NewScanner(r); lines.Scan(); {
		if greeting += lines.Text() + "\n"; strings.Contains(greeting, "Ctrl-C") {
			return greeting, interrupt
		}
	}
	t.Fatalf("it ended after printing %q", greeting)
	return "", nil
}

func find(t *testing.T, pattern, text string) string {
	t.Helper()
	m := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if m == nil {
		t.Fatalf("no %s in %q", pattern, text)
	}
	return m[1]
}

func TestItCanBeFoundUntilItStops(t *testing.T) {
	t.Setenv("LIFEGUARD_TOKEN", "secret-for-the-demo")
	greeting, interrupt := start(t, "--incident", "stuck", "--addr", ":0")
	addr := find(t, `listens on (127\.0\.0\.1:\d+)`, greeting)
	if !strings.Contains(greeting, "Staging stuck in the pool database") || strings.Contains(greeting, "secret") {
		t.Errorf("it printed %q", greeting)
	}
	conn, err := client.Dial(t.Context(), client.Target{Addr: addr, Token: "secret-for-the-demo"}, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if found, err := discovery.List(); err != nil || len(found) != 1 || found[0].Addr != addr {
		t.Errorf("found %v, %v; want the agent at %s", found, err, addr)
	}
	interrupt()
	if found, err := discovery.List(); err != nil || len(found) != 0 {
		t.Errorf("found %v, %v after it stopped", found, err)
	}
}

func TestBadFlagsAreRefusedWithTheirCause(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	for _, tt := range []struct {
		flag, value, want string
		status            int
	}{
		{"--incident", "fire", "the incidents are undersized", cli.ExitUsage},
		{"--metrics", taken.Addr().String(), "--metrics: listen", cli.ExitFailed},
		{"--metrics", "localhost", "missing port", cli.ExitFailed},
		{"--addr", taken.Addr().String(), taken.Addr().String(), cli.ExitFailed},
	} {
		var stderr strings.Builder
		cmd := command()
		cmd.SetErr(&stderr)
		if got := cli.Run(t.Context(), cmd, tt.flag, tt.value); got != tt.status || !strings.Contains(stderr.String(), tt.want) {
			t.Errorf("%s %s: status %d and %q, want %d and %q", tt.flag, tt.value, got, &stderr, tt.status, tt.want)
		}
	}
}
