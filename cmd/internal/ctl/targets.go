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
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	addrEnv  = "LIFEGUARD_ADDR"
	tokenEnv = "LIFEGUARD_TOKEN"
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
	if env := os.Getenv(addrEnv); !o.chosen() && strings.TrimSpace(env) != "" {
		o.addrs = strings.Split(env, ",")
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
func (o *options) token() (token string, given bool) {
	if len(o.tokens) == 1 {
		return o.tokens[0], true
	}
	token = strings.TrimSpace(os.Getenv(tokenEnv))
	return token, token != ""
}

func (o *options) remoteTargets(ctx context.Context, c *console) ([]target, error) {
	if o.addrs == nil && !o.saved {
		return nil, nil
	}
	token, given := o.token()
	saved, savedErr := viewer.OpenSaved("")
	addrs := o.addrs
	var connections []viewer.Connection
	if savedErr == nil {
		connections = saved.List()
	}
	if o.saved {
		if len(connections) == 0 {
			return nil, cmp.Or(savedErr, errors.New("no connection is saved; add one with: lifeguardctl connections add ADDRESS"))
		}
		for _, connection := range connections {
			addrs = append(slices.Clip(addrs), connection.Addr)
		}
	}
	var targets []target
	for i, addr := range addrs {
		t := client.Target{Addr: strings.TrimSpace(addr), Token: token, CAFile: o.ca}
		own := len(o.tokens) > 1 && i < len(o.tokens)
		if own {
			t.Token = o.tokens[i]
		}
		_, err := t.URL()
		if err != nil {
			return nil, cli.Usagef("%w", err)
		}
		if i := slices.IndexFunc(connections, func(c viewer.Connection) bool {
			url, _ := client.Target{Addr: t.Addr, CAFile: cmp.Or(t.CAFile, c.CAFile)}.URL() // a CA turns TLS on
			return url == c.Addr
		}); i >= 0 {
			t.CAFile = cmp.Or(t.CAFile, connections[i].CAFile)
			if !given && !own {
				t.Token = saved.Target(connections[i]).Token
			}
		}
		if t.Token == "" && !given && c.interactive {
			if t.Token, err = c.askSecret(ctx, "Token for "+t.Addr+": "); err != nil {
				return nil, err
			}
		}
		targets = append(targets, target{Target: t, flag: "--addr " + quoted(t.Addr)})
	}
	return targets, nil
}

func (o *options) localTargets() ([]target, error) {
	entries, err := discovery.List()
	if err != nil {
		return nil, fmt.Errorf("cannot look for local agents: %w", err)
	}
	hasPID := func(e discovery.Entry, app string) bool { return strings.TrimSpace(app) == strconv.Itoa(e.PID) }
	hasName := func(e discovery.Entry, app string) bool { return strings.EqualFold(strings.TrimSpace(app), e.Name) }
	for _, app := range o.apps {
		if !slices.ContainsFunc(entries, func(e discovery.Entry) bool { return hasPID(e, app) || hasName(e, app) }) {
			return nil, fmt.Errorf("no local agent has the name or process ID %q; running now:%s", app, listLocal())
		}
	}
	token, given := o.token()
	var targets []target
	for _, e := range entries {
		t := target{Target: client.Local(e), flag: "--app " + strconv.Itoa(e.PID)}
		switch {
		case o.apps == nil || o.all || slices.ContainsFunc(o.apps, func(app string) bool { return hasName(e, app) }):
			t.local = e.Name
		case !slices.ContainsFunc(o.apps, func(app string) bool { return hasPID(e, app) }):
			continue
		}
		if given && token != e.Token {
			t.Token, t.local = token, ""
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
