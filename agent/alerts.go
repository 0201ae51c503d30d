package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Alerts say when the agent raises an alert and where that goes, besides the
// log and the viewers. A zero field has its default, and a negative one is off.
type Alerts struct {
	Off bool // no alerts at all

	QueueWait  time.Duration // of the p99 or the oldest queued task; default: 1 s
	Rejections float64       // share of arriving tasks that are rejected or dropped; default: 0.01
	Stall      time.Duration // with work waiting and no task finished; default: 30 s
	NoVerdicts bool          // no alerts for unhealthy verdicts

	For      time.Duration // how long queue waits or rejections go on before their alert; default: 5 s
	Recovery time.Duration // how long a condition is gone before the recovery notice; default: 10 s
	HoldOff  time.Duration // before the same alert of the same pool comes again; default: 5 min

	// OnAlert gets each alert and recovery notice in order, on a goroutine of the agent's.
	OnAlert func(Alert)

	// Webhook is a URL to which each of them is posted as JSON.
	Webhook       string
	WebhookClient *http.Client // for credentials or a private CA; optional
}

// An Alert says that a condition began in a pool, or that it is over.
type Alert struct {
	App       string             `json:"app"`
	Host      string             `json:"host"`
	Pool      string             `json:"pool"`
	Time      time.Time          `json:"time"`
	Kind      protocol.AlertKind `json:"kind"`
	Recovered bool               `json:"recovered"`
	Summary   string             `json:"summary"`
}

// String puts the alert on one line.
func (a Alert) String() string {
	state := "Alert"
	if a.Recovered {
		state = "Recovered"
	}
	return protocol.OneLine(fmt.Sprintf("%s: pool %s of %s on %s: %s", state, a.Pool, a.App, a.Host, a.Summary))
}

func (a Alerts) check() error {
	if !(a.Rejections <= 1) {
		return fmt.Errorf("Alerts.Rejections (%v) is a share, so it is at most 1; 0.05 is 5%%", a.Rejections)
	}
	if a.Webhook == "" {
		return nil
	}
	// The error leaves the URL out, since it is often a secret.
	if u, err := url.Parse(a.Webhook); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("Alerts.Webhook must be a URL that starts with https:// or http://")
	}
	return nil
}

func (a Alerts) rules() alert.Rules {
	if a.Off {
		return alert.Rules{}
	}
	return alert.Rules{
		QueueWait:  cmp.Or(a.QueueWait, time.Second),
		Rejections: cmp.Or(a.Rejections, 0.01),
		Stall:      cmp.Or(a.Stall, 30*time.Second),
		Verdicts:   !a.NoVerdicts,
		For:        cmp.Or(a.For, 5*time.Second),
		Recovery:   cmp.Or(a.Recovery, 10*time.Second),
		HoldOff:    cmp.Or(a.HoldOff, 5*time.Minute),
	}
}
