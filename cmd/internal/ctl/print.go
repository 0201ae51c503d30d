package ctl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
)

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
