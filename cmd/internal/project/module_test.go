package project

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const (
	module = "github.com/lifeguard-pools/lifeguard"
	root   = "../../.."
)

// run returns the output of a command that must succeed.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, exit.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// goList returns the words that `go list` prints for a template.
func goList(t *testing.T, env []string, format string, args ...string) []string {
	t.Helper()
	return strings.Fields(run(t, root, env, "go", append([]string{"list", "-f", format}, args...)...))
}
