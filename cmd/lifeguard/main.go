package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/sample"
	_ "github.com/lifeguard-pools/lifeguard/cmd/lifeguard/internal/locale"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func main() { cli.Main(command()) }

// A request is what the command line asks for.
type request struct {
	demo       bool
	incident   string
	targets    []client.Target
	file       string
	pool       string
	theme      string
	screenshot string
}

var themes = []string{"light", "dark", "system"}

func command() *cobra.Command {
	var r request
	var addrs []string
	var token, ca string
	cmd := &cobra.Command{
		Use:   "lifeguard [--demo | --addr ADDR | FILE]",
		Short: "Watch and change the worker pools of running Go programs",
		Long: `Lifeguard shows the pools of programs that embed its agent, says why work is
piling up, and resizes or renews them with no restart.

With no arguments it lists the programs on this machine and the remembered
remote ones. FILE is a recording to replay.`,
		Example: `  lifeguard --demo
  lifeguard --addr wss://shop.example:7070 --ca ca.pem
  lifeguard --addr :7071,:7072,:7073
  lifeguard incident.lifeguard --pool orders --screenshot orders.png`,
		Args:                  cobra.MaximumNArgs(1),
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.demo = r.demo || r.incident != ""
			if len(args) > 0 {
				r.file = args[0]
			}
			if !r.demo && len(args) == 0 && !cmd.Flags().Changed("addr") {
				addrs = cli.EnvAddrs()
			}
			for _, addr := range addrs {
				r.targets = append(r.targets, client.Target{Addr: addr, Token: cmp.Or(token, os.Getenv(cli.TokenEnv)), CAFile: ca})
			}
			if len(addrs) == 0 && (cmd.Flags().Changed("addr") || token != "" || ca != "") {
				return cli.Usagef("say which agent is meant with --addr or LIFEGUARD_ADDR")
			}
			if err := r.check(); err != nil {
				return cli.Usagef("%w", err)
			}
			return run(cmd.Context(), r)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&r.demo, "demo", false, "run the sample app in this process, and show it")
	f.StringVar(&r.incident, "incident", "", "run the demo with an incident: "+strings.Join(sample.IncidentNames(), ", "))
	f.StringSliceVar(&addrs, "addr", nil, "the agent's `address`, or several for a fleet; another machine gets TLS unless you write ws:// (default $LIFEGUARD_ADDR)")
	f.StringVar(&token, "token", "", "the agent's token (default $LIFEGUARD_TOKEN)")
	f.StringVar(&ca, "ca", "", "PEM `file` of the certificates to trust")
	f.StringVar(&r.pool, "pool", "", "open at the pool of this `name`")
	f.StringVar(&r.theme, "theme", "", "light, dark or system (default: as last chosen)")
	f.StringVar(&r.screenshot, "screenshot", "", "save the window to this PNG `file` once it has data, and exit")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("theme", cobra.FixedCompletions(themes, cobra.ShellCompDirectiveNoFileComp)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("incident", cobra.FixedCompletions(sample.IncidentNames(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (r *request) check() error {
	if r.demo && len(r.targets) > 0 || r.file != "" && (r.demo || len(r.targets) > 0) {
		return errors.New("give only one of --demo, --addr and FILE")
	}
	if r.theme = strings.ToLower(strings.TrimSpace(r.theme)); r.theme != "" && !slices.Contains(themes, r.theme) {
		return fmt.Errorf("the theme %q is not light, dark or system", r.theme)
	}
	for _, t := range r.targets {
		if _, err := t.URL(); err != nil {
			return err
		}
	}
	return nil
}
