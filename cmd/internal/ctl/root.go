package ctl

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/keyring"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// options are the flags that commands share.
type options struct {
	keyring saved.Keyring

	addrs, tokens, apps []string
	only                []netip.Addr
	ca                  string
	all, saved, oneApp  bool
	timeout             time.Duration
	json                bool

	sorting     view.Sorting // commands that print tables
	replay, at  string       // commands that read
	yes, dryRun bool         // commands that change
	trial       time.Duration
}

// Command returns lifeguardctl's root command, ready for one run.
func Command() *cobra.Command { return command(keyring.System{}) }

func command(tokens saved.Keyring) *cobra.Command {
	o := &options{keyring: tokens, timeout: client.DefaultTimeout}
	root := &cobra.Command{
		Use:   "lifeguardctl",
		Short: "Watch and change the worker pools of running Go services",
		Long: `lifeguardctl watches and changes the worker pools of running Go services.

It talks to the one Lifeguard agent on this machine, unless flags choose
another or several. One app's pools of the same name add up.`,
		Example: `  lifeguardctl top
  lifeguardctl diagnose orders
  lifeguardctl resize orders --core 8 --max 16 --for 5m
  lifeguardctl stats --addr wss://shop-1:7070 --token "$TOKEN" --json`,
	}
	flags := root.PersistentFlags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.addrs, "addr", nil, "an agent's `address`, with TLS unless it is local or ws://; repeat for a fleet ($"+cli.AddrEnv+")")
	flags.StringArrayVar(&o.tokens, "token", nil, "the `token`, or one for each --addr ($"+cli.TokenEnv+")")
	flags.StringVar(&o.ca, "ca", "", "use TLS, and trust the CA in this PEM `file`")
	flags.Func("only", "of a DNS name's addresses, only this `IP`; repeat for more", func(text string) error {
		ip, err := netip.ParseAddr(strings.TrimSpace(text))
		if o.only = append(o.only, ip); err != nil {
			return fmt.Errorf("%q is not an IP address; the list command shows them", text)
		}
		return nil
	})
	flags.StringArrayVar(&o.apps, "app", nil, "local agents with this `name` or process ID")
	flags.BoolVar(&o.all, "all", false, "every agent on this machine")
	flags.BoolVar(&o.saved, "saved", false, "every saved connection")
	flags.BoolVar(&o.oneApp, "one-app", false, "take the agents for instances of one app, whatever their names")
	flags.Var((*durationFlag)(&o.timeout), "timeout", "how long to wait for an agent")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	cobra.CheckErr(root.RegisterFlagCompletionFunc("app", completeApp))
	cobra.CheckErr(root.RegisterFlagCompletionFunc("addr", o.completeAddr))
	root.SetFlagErrorFunc(explainFlagError)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			cmd.Flags().SortFlags = false
			root.AddCommand(cmd)
		}
	}
	group("Watch:", o.sortable(o.list()), o.sortable(o.stats()), o.top(), o.history(), o.alerts(), o.mute(), o.unmute())
	group("Find the cause:", o.diagnose(), o.graph(), o.workers(), o.sortable(o.tasks()), o.sortable(o.errors()), o.times(), o.sortable(o.jobs()), o.process())
	group("Change:", o.resize(), o.resizeQueue(), o.set(), o.limit(), o.pause(), o.resume(), o.renew(), o.cancel(), o.changes(), o.drift(), o.keep(), o.undo())
	group("Save:", o.report(), o.record(), o.export(), o.connections())
	return root
}

// explainFlagError names the flag whose value is wrong, and then the cause.
func explainFlagError(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	if err = invalid.Unwrap(); invalid.GetFlag().Value.Type() == "uint" {
		err = errors.New("give a whole number, 0 or more")
	}
	return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, err)
}

// arguments checks that a command has from least to most arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; write %s %s", cmd.Parent().CommandPath(), cmd.Use)
		case len(args) > most:
			return fmt.Errorf("%q is one argument too many; write %s %s", args[most], cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

// A durationFlag is a flag for a length of time above 0, as people type it.
type durationFlag time.Duration

func (s *durationFlag) Set(text string) error {
	d, err := protocol.ParseDuration(text)
	if err == nil && d == 0 {
		return errors.New("give a time above 0, such as 30s or 5m")
	}
	*s = durationFlag(d)
	return err
}

func (s *durationFlag) String() string {
	if *s == 0 {
		return "0" // which --help takes for no default
	}
	return time.Duration(*s).String()
}

func (s *durationFlag) Type() string { return "time" }
