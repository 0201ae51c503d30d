package agent

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Config sets up an agent. The zero value is safe and needs no set-up on one machine.
type Config struct {
	Name string // shown to viewers; default: the program's name
	Addr string // host:port; default: a free port on 127.0.0.1

	Token     string // default: LIFEGUARD_TOKEN, else a random one
	ViewToken string // lets a viewer see all and change nothing; default: LIFEGUARD_VIEW_TOKEN, else none

	Interval time.Duration // between samples, from 10 ms to 10 s; default: 250 ms
	History  time.Duration // kept for late viewers, up to 24 h; default: 15 min; negative: none

	// TLS is the agent's certificate. Viewers on other machines need TLS, unless
	// AllowPlainText says that the network between is private.
	TLS            *tls.Config
	AllowPlainText bool

	// AllowedHosts are the names under which viewers reach the agent, besides
	// localhost, IP addresses, the name in Addr and those in the certificates.
	// "*.example.com" allows the names below a domain, and "*" allows all.
	AllowedHosts []string

	NoDiscovery bool // do not leave the address and token for local viewers

	Limits Limits
	Alerts Alerts
	Logger *slog.Logger // gets changes, alerts and failures; default: slog.Default()
}

// Limits bound what viewers can do. A zero field has its default.
type Limits struct {
	// MaxWorkers and QueueCapacity are the largest sizes that a viewer may give
	// a pool. The default is ten times the size that it was registered with: for
	// workers at least 64 and, unless registered with more, at most 2,000; for
	// the queue at least 10,000.
	MaxWorkers, QueueCapacity int

	Pools   map[string]PoolLimits // by name, in place of the two above
	Viewers int                   // connected at once; default: 32
}

// PoolLimits are the [Limits] of one pool.
type PoolLimits struct {
	MaxWorkers, QueueCapacity int
}

const (
	tokenEnv     = "LIFEGUARD_TOKEN"
	viewTokenEnv = "LIFEGUARD_VIEW_TOKEN"

	maxTokenLength = 4096

	shortestInterval, longestInterval = 10 * time.Millisecond, 10 * time.Second
	longestHistory                    = 24 * time.Hour
)

// complete returns c with its defaults, or all that is wrong with it.
func (c Config) complete() (Config, error) {
	c.Name = snapshot.Clip(cmp.Or(strings.TrimSpace(c.Name), programName()), protocol.MaxNameLength)
	// A token from a file or a secret store often ends in a line end.
	c.Token = cmp.Or(strings.TrimSpace(c.Token), strings.TrimSpace(os.Getenv(tokenEnv)), rand.Text())
	c.ViewToken = cmp.Or(strings.TrimSpace(c.ViewToken), strings.TrimSpace(os.Getenv(viewTokenEnv)))
	c.Interval = cmp.Or(c.Interval, 250*time.Millisecond)
	c.History = cmp.Or(c.History, 15*time.Minute)
	c.Limits.Viewers = cmp.Or(c.Limits.Viewers, 32)
	c.Limits.Pools = maps.Clone(c.Limits.Pools)
	c.Alerts.Webhook = strings.TrimSpace(c.Alerts.Webhook)

	errs := []error{checkToken("Token", c.Token), checkToken("ViewToken", c.ViewToken), c.Limits.check(), c.Alerts.check()}
	if c.Token == c.ViewToken {
		errs = append(errs, errors.New("ViewToken is the same as Token, so it would allow changes"))
	}
	if c.Interval < shortestInterval || c.Interval > longestInterval {
		errs = append(errs, fmt.Errorf("the Interval (%v) must be from %v to %v", c.Interval, shortestInterval, longestInterval))
	}
	if c.History > longestHistory {
		errs = append(errs, fmt.Errorf("the History (%v) is over the limit of %v", c.History, longestHistory))
	}
	return c, errors.Join(errs...)
}

func programName() string {
	if len(os.Args) == 0 {
		return "app"
	}
	return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
}

func checkToken(field, token string) error {
	if len(token) > maxTokenLength || strings.ContainsFunc(token, unicode.IsControl) {
		return fmt.Errorf("the %s must be one line of at most %d bytes", field, maxTokenLength)
	}
	return nil
}

func (l Limits) check() error {
	if min(l.MaxWorkers, l.QueueCapacity, l.Viewers) < 0 {
		return errors.New("the Limits cannot be negative; use 0 for a default")
	}
	for name, own := range l.Pools {
		if min(own.MaxWorkers, own.QueueCapacity) < 0 {
			return fmt.Errorf("the Limits of pool %q cannot be negative; use 0 for a default", name)
		}
	}
	return nil
}

func (l Limits) of(pool string, registered protocol.Settings) protocol.Limits {
	own, standard := l.Pools[pool], snapshot.DefaultLimits(registered)
	return protocol.Limits{
		MaxWorkers:    cmp.Or(own.MaxWorkers, l.MaxWorkers, standard.MaxWorkers),
		QueueCapacity: cmp.Or(own.QueueCapacity, l.QueueCapacity, standard.QueueCapacity),
	}
}
