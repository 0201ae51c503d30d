package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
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

	// Mute lists verdicts that raise no alert, such as undersized for a pool
	// that works through batches.
	Mute []protocol.Verdict

	For      time.Duration // how long queue waits or rejections go on before their alert; default: 5 s
	Recovery time.Duration // how long a condition is gone before the recovery notice; default: 10 s
	HoldOff  time.Duration // before the same alert of the same pool comes again; default: 5 min

	// Pools has the settings above for single pools, by name. A zero field there
	// leaves the agent's own setting in force. All pools share the receivers below.
	Pools map[string]Alerts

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
	Verdict   protocol.Verdict   `json:"verdict,omitempty"` // the one that raised it, if one did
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
	if err := a.checkConditions("Alerts"); err != nil {
		return err
	}
	for name, own := range a.Pools {
		field := fmt.Sprintf("Alerts.Pools[%q]", name)
		if own.Pools != nil || own.OnAlert != nil || own.Webhook != "" || own.WebhookClient != nil {
			return fmt.Errorf("%s may only say when that pool raises an alert; set Pools, OnAlert and the webhook in Alerts itself", field)
		}
		if err := own.checkConditions(field); err != nil {
			return err
		}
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

func (a Alerts) checkConditions(field string) error {
	if !(a.Rejections <= 1) {
		return fmt.Errorf("%s.Rejections (%v) is a share, so it is at most 1; 0.05 is 5%%", field, a.Rejections)
	}
	var known []protocol.Verdict
	for _, row := range protocol.Verdicts() {
		known = append(known, row.Verdict)
	}
	for _, v := range a.Mute {
		if !slices.Contains(known, v) {
			return fmt.Errorf("%s.Mute has %q, which is none of the verdicts %v", field, v, known)
		}
	}
	return nil
}

func (a Alerts) rules() alert.Rules { return a.rulesFor("") }

// rulesFor takes each setting from the pool's own, the agent's or the default.
func (a Alerts) rulesFor(pool string) alert.Rules {
	own := a.Pools[pool]
	if a.Off || own.Off {
		return alert.Rules{}
	}
	if own.Mute == nil {
		own.Mute = a.Mute
	}
	return alert.Rules{
		QueueWait:  cmp.Or(own.QueueWait, a.QueueWait, time.Second),
		Rejections: cmp.Or(own.Rejections, a.Rejections, 0.01),
		Stall:      cmp.Or(own.Stall, a.Stall, 30*time.Second),
		Verdicts:   !own.NoVerdicts && !a.NoVerdicts,
		Mute:       slices.Clone(own.Mute),
		For:        cmp.Or(own.For, a.For, 5*time.Second),
		Recovery:   cmp.Or(own.Recovery, a.Recovery, 10*time.Second),
		HoldOff:    cmp.Or(own.HoldOff, a.HoldOff, 5*time.Minute),
	}
}
