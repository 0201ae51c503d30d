package ctl

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A console is where a command prints and asks. Results go to out, and
// everything else to log.
type console struct {
	in          io.Reader
	out, log    io.Writer
	interactive bool // someone is there to answer
}

func newConsole(cmd *cobra.Command) *console {
	c := &console{in: cmd.InOrStdin(), out: cmd.OutOrStdout(), log: cmd.ErrOrStderr()}
	c.interactive = isTerminal(c.in) && isTerminal(c.log)
	return c
}

func descriptor[Stream any](stream Stream) int {
	if f, ok := any(stream).(*os.File); ok {
		return int(f.Fd())
	}
	return -1
}

func isTerminal[Stream any](stream Stream) bool { return term.IsTerminal(descriptor(stream)) }

func write(w io.Writer, fill func(*view.Sheet)) error {
	width, _, _ := term.GetSize(descriptor(w)) // 0 if it is not a terminal
	sheet := view.Sheet{Width: max(0, width), Color: cli.Color(w)}
	fill(&sheet)
	_, err := io.WriteString(w, sheet.String())
	return err
}

// note tells the user something that is not a result.
func (c *console) note(text string) {
	_ = write(c.log, func(s *view.Sheet) { s.Text(view.Plain.Of(text)) }) // there is nowhere left to report to
}

// confirm asks a question whose default answer is no.
func (c *console) confirm(ctx context.Context, question string) (bool, error) {
	answer, err := c.ask(ctx, question+" [y/N] ", func() (string, error) {
		line, _ := bufio.NewReader(c.in).ReadString('\n') // the end of input is a no
		return line, nil
	})
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}

func (c *console) askSecret(ctx context.Context, prompt string) (string, error) {
	fd := descriptor(c.in)
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() {
		_ = term.Restore(fd, before) // an interrupt would leave echo off
		fmt.Fprintln(c.log)
	}()
	return c.ask(ctx, prompt, func() (string, error) {
		secret, err := term.ReadPassword(fd)
		return string(secret), err
	})
}

func (c *console) ask(ctx context.Context, prompt string, read func() (string, error)) (string, error) {
	fmt.Fprint(c.log, protocol.OneLine(prompt))
	return cli.Await(ctx, read)
}
