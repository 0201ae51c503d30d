package cli_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
)

func TestRunTurnsErrorsIntoStatuses(t *testing.T) {
	const hint = "Run 'tool sub --help' for usage.\n"
	for _, tt := range []struct {
		name      string
		args      []string
		err       error
		signalled bool
		status    int
		stderr    string
	}{
		{name: "success"},
		{name: "failure", err: errors.New("no"), status: 1, stderr: "tool: no\n"},
		{name: "control characters", err: errors.New("a\x1b[2J\nb"), status: 1, stderr: "tool: a\ufffd[2J\nb\n"},
		{name: "usage", err: cli.Usagef("give %d", 2), status: 2, stderr: "tool: give 2\n" + hint},
		{name: "unknown flag", args: []string{"--nope"}, status: 2, stderr: "tool: unknown flag: --nope\n" + hint},
		{name: "clean stop", signalled: true},
		{name: "cut short", signalled: true, err: fmt.Errorf("wait: %w", context.Canceled), status: 130, stderr: "tool: interrupted\n"},
		{name: "failure while stopping", signalled: true, err: errors.New("disk full"), status: 1, stderr: "tool: disk full\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if tt.signalled {
				cancel()
			}
			root := &cobra.Command{Use: "tool"}
			root.AddCommand(&cobra.Command{Use: "sub", RunE: func(*cobra.Command, []string) error { return tt.err }})
			var stderr strings.Builder
			root.SetErr(&stderr)
			status := cli.Run(ctx, root, append([]string{"sub"}, tt.args...)...)
			if status != tt.status || stderr.String() != tt.stderr {
				t.Errorf("got status %d and %q, want %d and %q", status, stderr.String(), tt.status, tt.stderr)
			}
		})
	}
}

func TestVersionFlag(t *testing.T) {
	root := &cobra.Command{Use: "tool", RunE: func(*cobra.Command, []string) error { return errors.New("ran") }}
	var stdout strings.Builder
	root.SetOut(&stdout)
	status := cli.Run(t.Context(), root, "--version")
	if got := stdout.String(); status != 0 || !strings.HasPrefix(got, "tool version ") || !strings.Contains(got, runtime.GOOS) {
		t.Errorf("got status %d and %q", status, got)
	}
}
