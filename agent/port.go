package agent

import (
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/serve"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
)

// A port is an agent's own listener, and its place in the list of local agents.
type port struct {
	listener *serve.Listener
	listing  *discovery.File // nil if it is not listed
}

func (a *Agent) listen() error {
	listener, err := serve.Listen(a.viewers)
	if err != nil {
		return err
	}
	a.port = &port{listener: listener}
	if a.config.NoDiscovery {
		return nil
	}
	addr := *listener.Addr()
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	a.port.listing, err = discovery.Publish(discovery.Entry{
		Name: a.config.Name, Run: a.hello.Run, Started: time.Now(), Addr: addr.String(), Token: a.config.Token, TLS: a.config.TLS != nil,
	})
	if err != nil {
		a.notifier.Log(slog.LevelWarn, "local viewers cannot discover this agent; give them its address and set "+tokenEnv,
			slog.String("addr", a.Addr()), slog.String("error", err.Error()))
	}
	return nil
}

// close leaves the list first, so that no token goes to the port's next owner.
func (p *port) close() (err error) {
	if p.listing != nil {
		err = p.listing.Close()
	}
	return errors.Join(err, p.listener.Close())
}
