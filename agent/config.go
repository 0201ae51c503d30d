package agent

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/internal/token"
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

	// StateFile is where the changes that viewers keep are stored, to be made again
	// as their pools are registered after a restart. Trials and pauses are not stored,
	// and a setting that the code has changed since is left as the code gives it.
	// Default: none, so a restart undoes every change.
	StateFile string

	// ErrorText rewords the first line of a task's or a job's latest error before
	// viewers and recordings get it. Returning "" withholds it, as does a panic.
	// It may be called for several pools at once. Default: the line as it is.
	ErrorText func(pool, task, text string) string

	Limits Limits
	Alerts Alerts
	Logger *slog.Logger // gets changes, alerts and failures; default: slog.Default()
}

const (
	tokenEnv     = "LIFEGUARD_TOKEN"
	viewTokenEnv = "LIFEGUARD_VIEW_TOKEN"

	shortestInterval, longestInterval = 10 * time.Millisecond, 10 * time.Second
	longestHistory                    = 24 * time.Hour
)

// complete returns c with its defaults, or all that is wrong with it.
func (c Config) complete() (Config, error) {
	c.Name = snapshot.Clip(cmp.Or(strings.TrimSpace(c.Name), programName()), protocol.MaxNameLength)
	c.Token = cmp.Or(token.Clean(c.Token), token.Clean(os.Getenv(tokenEnv)), rand.Text())
	c.ViewToken = cmp.Or(token.Clean(c.ViewToken), token.Clean(os.Getenv(viewTokenEnv)))
	c.Interval = cmp.Or(c.Interval, 250*time.Millisecond)
	c.History = cmp.Or(c.History, 15*time.Minute)
	c.Limits.Viewers = cmp.Or(c.Limits.Viewers, 32)
	c.Limits, c.Alerts = c.Limits.clone(), c.Alerts.clone()
	c.Alerts.Webhook, c.StateFile = strings.TrimSpace(c.Alerts.Webhook), strings.TrimSpace(c.StateFile)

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

func checkToken(field, t string) error {
	if err := token.Check(t); err != nil {
		return fmt.Errorf("the %s %w", field, err)
	}
	return nil
}
