package ctl

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func (o *options) connections() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "connections",
		Short: "List, add and remove saved connections",
		Long: `List the saved connections, which the desktop monitor shares. --saved chooses
them all, and an --addr that is saved needs no --token.

Tokens go to the system keyring. Where there is none, they are asked for again.`,
		Example: `  lifeguardctl connections add wss://shop-1:7070 wss://shop-2:7070 --ca ca.pem
  lifeguardctl top --saved
  lifeguardctl connections remove wss://shop-2:7070`,
		Args: arguments(0, 0), RunE: o.withSaved(nil),
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "add ADDRESS...",
		Short:   "Save connections, once they are seen to work",
		Example: `  lifeguardctl connections add wss://shop-1:7070 --ca ca.pem`,
		Args:    arguments(1, viewer.MaxInstances), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.withSaved(func(cmd *cobra.Command, s *session, list *saved.Connections, addrs []string) error {
			o.addrs, o.apps, o.all, o.saved = addrs, nil, false, false
			targets, err := o.targets(cmd.Context(), s.console, false)
			for _, t := range targets {
				conn, dialErr := client.Dial(cmd.Context(), t.Target, client.Options{History: noHistory, Timeout: o.timeout})
				if dialErr != nil {
					err = errors.Join(err, fmt.Errorf("not saved: %w", dialErr))
					continue
				}
				conn.Close()
				ctx, stop := context.WithTimeout(cmd.Context(), o.timeout)
				saveErr := list.Remember(ctx, t.Target)
				if stop(); errors.Is(saveErr, saved.ErrNoKeyring) {
					s.note(t.Addr + ": " + saved.ErrNoKeyring.Error())
				} else {
					err = errors.Join(err, saveErr)
				}
			}
			return err
		}),
	}, &cobra.Command{
		Use:     "remove ADDRESS...",
		Short:   "Forget connections and their tokens",
		Example: `  lifeguardctl connections remove wss://shop-1:7070`,
		Args:    arguments(1, viewer.MaxInstances), ValidArgsFunction: o.completeAddr,
		RunE: o.withSaved(func(cmd *cobra.Command, _ *session, list *saved.Connections, addrs []string) error {
			ctx, stop := context.WithTimeout(cmd.Context(), o.timeout)
			defer stop()
			return errors.Join(each(addrs, func(addr string) error { return list.Forget(ctx, addr) })...)
		}),
	})
	return cmd
}

// withSaved edits the saved connections, if edit is set, and lists them.
func (o *options) withSaved(edit func(*cobra.Command, *session, *saved.Connections, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s := &session{console: newConsole(cmd), options: o}
		connections, err := saved.Open("", o.keyring)
		if err != nil {
			return err
		}
		if edit != nil {
			if err := edit(cmd, s, connections, args); err != nil {
				return err
			}
		}
		list := connections.List()
		return show(s, orEmpty(list), func(sheet *view.Sheet) {
			if len(list) == 0 {
				sheet.Text(view.Plain.Of("No connection is saved."))
				return
			}
			sheet.Table(view.NewTable(list,
				view.Column[saved.Connection]{Title: "ADDRESS", Cell: func(c saved.Connection) view.Styled { return view.Plain.Of(c.Addr) }},
				view.Column[saved.Connection]{Title: "CA FILE", Cell: func(c saved.Connection) view.Styled { return view.Plain.Of(c.CAFile) }},
			))
		})
	}
}
