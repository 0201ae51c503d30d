package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/notify"
	"github.com/lifeguard-pools/lifeguard/agent/internal/process"
	"github.com/lifeguard-pools/lifeguard/agent/internal/serve"
	"github.com/lifeguard-pools/lifeguard/agent/internal/state"
	"github.com/lifeguard-pools/lifeguard/agent/internal/watch"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// ErrClosed matches the error of [Agent.Register] and [Agent.Watch] after [Agent.Close].
var ErrClosed = watch.ErrClosed

// An Agent serves an application's pools to viewers. It is safe for concurrent use.
type Agent struct {
	config   Config
	hello    protocol.Hello
	watch    *watch.Watch
	notifier *notify.Notifier
	viewers  *serve.Handler
	state    *state.File // nil without a StateFile
	port     *port       // nil for an agent from New

	nameCheck *time.Timer
	closeOnce sync.Once
	closeErr  error
}

// Start starts an agent for the pools, and listens at c.Addr.
func Start(c Config, pools ...pool.Service) (*Agent, error) {
	a, err := newAgent(c, pools)
	if err != nil {
		return nil, fmt.Errorf("agent: %w", err)
	}
	if err := a.listen(); err != nil {
		return nil, errors.Join(fmt.Errorf("agent: %w", err), a.Close())
	}
	return a, nil
}

// New starts an agent that has no listener. Mount it, as an [http.Handler], on
// the application's own server, at a path that ends in /ws. Nobody can discover
// it, so it needs a token from c or the environment, or [Agent.Token] handed out.
func New(c Config, pools ...pool.Service) (*Agent, error) {
	if c.Addr != "" || c.TLS != nil {
		return nil, errors.New("agent: New has no listener, so Addr and TLS would do nothing; leave them out or use Start")
	}
	a, err := newAgent(c, pools)
	if err != nil {
		return nil, fmt.Errorf("agent: %w", err)
	}
	return a, nil
}

func newAgent(c Config, pools []pool.Service) (*Agent, error) {
	c, err := c.complete()
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	notifier, err := notify.New(notify.Config{
		App: c.Name, Host: host, Logger: c.Logger, OnAlert: c.Alerts.OnAlert,
		Webhook: c.Alerts.Webhook, WebhookFormat: c.Alerts.WebhookFormat, WebhookClient: c.Alerts.WebhookClient,
	})
	if err != nil {
		return nil, err
	}
	a := &Agent{
		config:   c,
		hello:    protocol.Hello{Name: c.Name, Host: host, PID: os.Getpid(), Run: rand.Text(), GoVersion: runtime.Version()},
		notifier: notifier,
	}
	a.openState()
	a.watch = watch.Start(watch.Config{
		Run:       a.hello.Run,
		Interval:  c.Interval,
		History:   c.History,
		Alerts:    c.Alerts.rulesFor,
		Limits:    c.Limits.of,
		Locked:    c.Limits.locked,
		ErrorText: c.ErrorText,
		State:     a.state,
		Process:   process.NewSampler().Sample,
		Notify:    a.notifier.Event,
		Trouble:   a.notifier.Trouble,
	})
	a.viewers, err = serve.NewHandler(serve.Config{
		Addr: c.Addr, TLS: c.TLS, AllowPlainText: c.AllowPlainText, AllowedHosts: c.AllowedHosts,
		Token: c.Token, ViewToken: c.ViewToken, MaxViewers: c.Limits.Viewers, Hello: a.hello,
	}, a.watch, notifier)
	if err != nil {
		a.watch.Close()
		notifier.Close()
		return nil, err
	}
	a.nameCheck = time.AfterFunc(registrationTime, a.warnOfUnusedNames)
	for _, p := range pools {
		if err := a.watch.Add(source.Pool(p)); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	return a, nil
}

// Addr returns the host:port at which the agent listens, or "" for an agent
// from [New]. The WebSocket is at /ws and takes "Authorization: Bearer TOKEN".
func (a *Agent) Addr() string {
	if a.port == nil {
		return ""
	}
	return a.port.listener.Addr().String()
}

// ServeHTTP serves one viewer, at whatever path the agent is mounted, until
// that viewer leaves or the agent is closed.
func (a *Agent) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.viewers.ServeHTTP(w, r) }

// Token returns the token that gives full control.
func (a *Agent) Token() string { return a.config.Token }

// Register adds a pool. Its name has to be free, or belong to a pool that has
// been shut down, which it then replaces.
func (a *Agent) Register(p pool.Service) error { return a.Watch(source.Pool(p)) }

// Watch adds a source of figures that need not be one of Lifeguard's pools. Its
// name has to be free, as for [Agent.Register].
func (a *Agent) Watch(s source.Source) error {
	if err := a.watch.Add(s); err != nil {
		return fmt.Errorf("agent: %w", err)
	}
	return nil
}

// Remove undoes the named pool's changes that are on trial, and stops serving
// it. The pool goes on running. Remove reports whether there was such a pool.
func (a *Agent) Remove(name string) bool { return a.watch.Remove(name) }

// Pools returns the registered pools and schedulers, by name.
func (a *Agent) Pools() []pool.Service { return a.watch.Pools() }

// Samples reads every pool and source now, and returns their figures by name,
// with their latest diagnoses. One that does not answer within a second has an
// Age. The samples share memory with the agent's: do not change what they point to.
func (a *Agent) Samples() []protocol.Pool { return a.watch.Samples() }

// Diagnosis returns the latest diagnosis of the named pool, if it is registered.
func (a *Agent) Diagnosis(name string) (protocol.Diagnosis, bool) { return a.watch.Diagnosis(name) }

// Close undoes the changes that are still on trial, tells the viewers, and
// stops the agent. The pools go on running. It waits only briefly for a viewer,
// callback or webhook that hangs, and is safe to call more than once.
func (a *Agent) Close() error {
	a.closeOnce.Do(func() {
		a.nameCheck.Stop()
		if a.port != nil {
			a.closeErr = a.port.close()
		}
		a.watch.Close()
		a.viewers.Close()
		a.notifier.Close()
	})
	return a.closeErr
}
