package sample

import (
	"cmp"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/source"
)

// Name is the name under which the app's agent is listed.
const Name = "lifeguard-demo"

// Options are all optional.
type Options struct {
	Addr     string       // the agent's, on loopback; the default is a free port
	Token    string       // the default is LIFEGUARD_TOKEN, else a random one
	Incident string       // the Name of an incident to stage
	Logger   *slog.Logger // gets alerts, changes and rotated connections; nil is silent
}

// An App is the running shop. Its methods are safe for concurrent use.
type App struct {
	*shop
	agent *agent.Agent
}

// Start starts the pools, their load and an agent that local viewers can find.
func Start(o Options) (*App, error) {
	log := cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	s, err := openShop(log, o.Incident, rand.Uint64())
	if err != nil {
		return nil, err
	}
	// The app has no TLS, so its agent may only listen on loopback.
	addr := strings.TrimSpace(o.Addr)
	if strings.HasPrefix(addr, ":") {
		addr = "127.0.0.1" + addr
	}
	a, err := agent.Start(agent.Config{Name: Name, Addr: addr, Token: o.Token, Logger: log}, s.services()...)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return watched(s, a)
}

// watched adds what is no pool of ours to the agent. If that fails, it closes both.
func watched(s *shop, a *agent.Agent) (*App, error) {
	app := &App{shop: s, agent: a}
	if err := a.Watch(source.SQL(catalogue, s.catalogue)); err != nil {
		return nil, errors.Join(err, app.Close())
	}
	return app, nil
}

// Addr is the agent's host and port.
func (a *App) Addr() string { return a.agent.Addr() }

// Token is the agent's token.
func (a *App) Token() string { return a.agent.Token() }

// Agent is the agent that serves the app's pools.
func (a *App) Agent() *agent.Agent { return a.agent }

// Close stops the agent, the load and the pools, and waits for them.
func (a *App) Close() error { return errors.Join(a.agent.Close(), a.close()) }
