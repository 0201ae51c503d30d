package ctl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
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

// show prints a result: value with --json, and else what fill writes.
func show[T any](s *session, value T, fill func(*view.Sheet)) error {
	if s.json {
		return printJSON(s.out, value, true)
	}
	return s.writeSorted(fill)
}

// writeSorted prints a result with its tables as --sort asks, or nothing if that is not understood.
func (s *session) writeSorted(fill func(*view.Sheet)) error {
	sorting := s.sorting
	err := write(s.out, func(sheet *view.Sheet) {
		sheet.Sorting = &sorting
		if fill(sheet); sorting.Err() != nil {
			sheet.Lines = nil
		}
	})
	if sorting.Err() != nil {
		return cli.Usagef("--sort: %w", sorting.Err())
	}
	return err
}

// sortable gives cmd, which prints tables, the flags to sort them.
func (o *options) sortable(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&o.sorting.Column, "sort", "", "sort by this `column`: names from A to Z, figures from the largest")
	cmd.Flags().BoolVar(&o.sorting.Reverse, "reverse", false, "sort the other way")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch sorted := o.sorting.Column != ""; {
		case sorted && o.json:
			return errors.New("--sort is for tables; sort JSON with a tool such as jq")
		case !sorted && o.sorting.Reverse:
			return errors.New("--reverse needs --sort")
		}
		return nil
	}
	return cmd
}

// unescaped are the controls that JSON allows as they are, and a terminal obeys.
var unescaped = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// mostIndented bytes of JSON are more than anyone reads. Indenting takes longer than encoding.
const mostIndented = 1 << 20

// printJSON prints value on one line, unless it is to be indented.
func printJSON[T any](w io.Writer, value T, indent bool) error {
	var compact, indented bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	data := compact.Bytes()
	if indent && len(data) <= mostIndented && json.Indent(&indented, data, "", "  ") == nil {
		data = indented.Bytes()
	}
	if slices.Max(data) >= 0x7f {
		data = unescaped.ReplaceAllFunc(data, func(r []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(r)[0]) })
	}
	_, err := w.Write(data)
	return err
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

// ask returns when ctx ends. Nothing can stop read, but the process is then about to exit.
func (c *console) ask(ctx context.Context, prompt string, read func() (string, error)) (string, error) {
	fmt.Fprint(c.log, protocol.OneLine(prompt))
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

var shellSafe = regexp.MustCompile(`^[\w./:@=+,-]+$`)

// quoted makes text one word of a command that the user may paste into a shell.
func quoted(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
