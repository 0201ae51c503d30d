//go:build unix

package cli_test

import (
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
)

func TestColorGoesOnlyToATerminalThatWantsIt(t *testing.T) {
	keyboard, screen, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = keyboard.Close(), screen.Close() })
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	if !cli.Color(screen) || cli.Color(new(strings.Builder)) {
		t.Errorf("a terminal: %v; a buffer: %v", cli.Color(screen), cli.Color(new(strings.Builder)))
	}
	if t.Setenv("NO_COLOR", "1"); cli.Color(screen) {
		t.Error("NO_COLOR was ignored")
	}
}
