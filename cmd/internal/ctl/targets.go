package ctl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

var errNoAgent = errors.New("no agent is running on this machine as this user; start an application that embeds one, such as lifeguard-demo, or give --addr and --token")

// A target is an agent that the command line chose.
type target struct {
	client.Target
	flag  string // chooses it alone
	local string // its name, if it is any local agent of that name that is meant
}

// chosen reports whether the flags name agents.
func (o *options) chosen() bool { return o.addrs != nil || o.apps != nil || o.all || o.saved }

// targets returns the chosen agents. With no choice, that is the one local
// agent, or with anyLocal set however many there are.
func (o *options) targets(ctx context.Context, c *console, anyLocal bool) ([]target, error) {
	if !o.chosen() {
		o.addrs = cli.EnvAddrs()
	}
	if len(o.tokens) > 1 && len(o.tokens) != len(o.addrs) {
		return nil, cli.Usagef("there are %d of --token and %d of --addr; give one token for all, or one for each", len(o.tokens), len(o.addrs))
	}
	remote, err := o.remoteTargets(ctx, c)
	if err != nil || o.chosen() && o.apps == nil && !o.all {
		return remote, err
	}
	local, err := o.localTargets()
	switch {
	case err != nil:
		return nil, err
	case anyLocal:
	case len(local)+len(remote) == 0:
		return nil, errNoAgent
	case len(local) > 1 && !o.chosen():
		return nil, cli.Usagef("%d agents are running on this machine; choose with --app NAME or --app PID, or take --all:%s", len(local), listLocal())
	}
	return append(remote, local...), nil
}

// token returns the token that was given for all agents, if any.
func (o *options) token() (text string, given bool) {
	if len(o.tokens) == 1 {
		return token.Clean(o.tokens[0]), true
	}
	text = token.Clean(os.Getenv(cli.TokenEnv))
	return text, text != ""
}

func (o *options) remoteTargets(ctx context.Context, c *console) ([]target, error) {
	if o.addrs == nil && !o.saved {
		return nil, nil
	}
	// Without the file nothing is dialled, since it may be what turns TLS on.
	connections, err := saved.Open("", o.keyring)
	if err != nil {
		return nil, err
	}
	addrs := o.addrs
	if o.saved {
		list := connections.List()
		if len(list) == 0 {
			return nil, errors.New("no connection is saved; add one with: lifeguardctl connections add ADDRESS")
		}
		addrs = slices.Concat(addrs, each(list, func(c saved.Connection) string { return c.Addr }))
	}
	shared, given := o.token()
	unlocking, stop := context.WithTimeout(ctx, o.timeout)
	defer stop()
	targets := make([]target, len(addrs))
	for i, addr := range addrs {
		t := client.Target{Addr: strings.TrimSpace(addr), Token: shared, CAFile: o.ca}
		if len(o.tokens) > 1 && i < len(o.tokens) {
			t.Token = token.Clean(o.tokens[i])
		}
		if _, err := t.URL(); err != nil {
			return nil, cli.Usagef("%w", err)
		}
		targets[i].flag = "--addr " + quoted(t.Addr)
		if targets[i].Target, err = connections.Complete(unlocking, t); err != nil && (ctx.Err() != nil || !c.interactive) {
			return nil, cmp.Or(ctx.Err(), err)
		} else if err != nil {
			c.note(err.Error())
		}
	}
	// Questions come last, so that the time taken over them is not the keyring's.
	for i := range targets {
		if t := &targets[i]; t.Token == "" && !given && c.interactive {
			if t.Token, err = c.askSecret(ctx, "Token for "+t.Addr+": "); err != nil {
				return nil, err
			}
		}
	}
	return targets, nil
}

func (o *options) localTargets() ([]target, error) {
	entries, err := discovery.List()
	if err != nil {
		return nil, fmt.Errorf("cannot look for local agents: %w", err)
	}
	byPID, byName := map[string]bool{}, map[string]bool{} // of runs
	for _, app := range o.apps {
		app = strings.TrimSpace(app)
		choose := func(chosen map[string]bool, nameOf func(discovery.Entry) string) (found bool) {
			for _, e := range entries {
				if strings.EqualFold(app, nameOf(e)) {
					chosen[e.Run], found = true, true
				}
			}
			return found
		}
		if !choose(byPID, func(e discovery.Entry) string { return strconv.Itoa(e.PID) }) &&
			!choose(byName, func(e discovery.Entry) string { return e.Name }) &&
			!choose(byName, func(e discovery.Entry) string { return human.AppOf(e.Name, e.Host) }) {
			return nil, fmt.Errorf("no local agent has the name or process ID %q; running now:%s", app, listLocal())
		}
	}

	shared, given := o.token()
	var targets []target
	for _, e := range entries {
		t := target{Target: client.Local(e), flag: "--app " + strconv.Itoa(e.PID)}
		switch {
		case o.apps == nil || o.all || byName[e.Run]:
			t.local = e.Name
		case !byPID[e.Run]:
			continue
		}
		if given && shared != e.Token {
			t.Token, t.local = shared, ""
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func listLocal() string {
	const most = 20
	entries, _ := discovery.List() // the caller has just listed them
	var list strings.Builder
	for _, e := range entries[:min(most, len(entries))] {
		fmt.Fprintf(&list, "\n  %q, process %d", e.Name, e.PID)
	}
	if len(entries) > most {
		fmt.Fprintf(&list, "\n  and %d more", len(entries)-most)
	}
	return cmp.Or(list.String(), " none")
}
