package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The exit statuses.
const (
	ExitOK          = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// Main runs root on the calling goroutine, and exits. The first interrupt,
// termination or hang-up signal ends the command's context, and a second one
// ends the process.
func Main(root *cobra.Command) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // asking for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, root, os.Args[1:]...))
}

// Run executes root with args, prints any error on root's error stream, and
// returns the exit status. A command for which a signal is the normal way to
// stop returns nil.
func Run(ctx context.Context, root *cobra.Command, args ...string) int {
	root.Version = Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(withNegativesAsWords(args))
	started := false
	onStart(root, func() { started = true })

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return ExitOK
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		root.PrintErrln(root.Name() + ": interrupted")
		return ExitInterrupted
	}
	// An error may quote a pool's name or an agent's reply.
	root.PrintErr(root.Name() + ": ")
	for line := range strings.Lines(err.Error()) {
		root.PrintErrln(strings.TrimRight(protocol.OneLine(line), " "))
	}
	if _, usage := errors.AsType[usageError](err); usage || !started {
		root.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
		return ExitUsage
	}
	return ExitFailed
}

var negativeNumber = regexp.MustCompile(`^-\d[\d,.]*[kKmM]?$`)

// withNegativesAsWords puts a space before each negative number, which would
// else be read as flags, so that its command can say what it takes. The result
// is never nil, for which cobra reads os.Args.
func withNegativesAsWords(args []string) []string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = negativeNumber.ReplaceAllString(arg, " $0")
	}
	return words
}

// onStart tells cobra's own errors, which all come before a command starts and
// have no type, from those of the command.
func onStart(cmd *cobra.Command, start func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			start()
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, start)
	}
}

// Usagef returns an error, formatted as by [fmt.Errorf], that blames the
// command line.
func Usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }
