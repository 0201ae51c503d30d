package agent

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/agent/internal/notify"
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

	// Webhook is a URL to which each of them is posted. Slack, Discord, Google
	// Chat, Teams and Alertmanager are known by their URLs and get their own
	// formats; any other receiver gets an [Alert] as JSON.
	Webhook string

	// WebhookFormat overrides what the URL suggests, as for a receiver behind a
	// relay: "json", "slack", "discord", "google-chat", "teams" or "alertmanager".
	WebhookFormat string

	WebhookClient *http.Client // for credentials or a private CA; optional
}

// An Alert says that a condition began in a pool, or that it is over. It has
// the fields App, Host, Pool, Time, Kind, Verdict, Recovered and Summary, and its
// String method puts them on one line.
type Alert = notify.Alert

func (a Alerts) clone() Alerts {
	a.Mute, a.Pools = slices.Clone(a.Mute), maps.Clone(a.Pools)
	for name, own := range a.Pools {
		own.Mute = slices.Clone(own.Mute)
		a.Pools[name] = own
	}
	return a
}

func (a Alerts) check() error {
	if err := a.checkConditions("Alerts"); err != nil {
		return err
	}
	for name, own := range a.Pools {
		field := fmt.Sprintf("Alerts.Pools[%q]", name)
		if own.Pools != nil || own.OnAlert != nil || own.Webhook != "" || own.WebhookFormat != "" || own.WebhookClient != nil {
			return fmt.Errorf("%s may only say when that pool raises an alert; set Pools, OnAlert and the webhook in Alerts itself", field)
		}
		if err := own.checkConditions(field); err != nil {
			return err
		}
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

// rulesFor takes each setting from the pool's own, the agent's or the default.
func (a Alerts) rulesFor(pool string) alert.Rules {
	own := ownOf(a.Pools, pool)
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
		Mute:       own.Mute,
		For:        cmp.Or(own.For, a.For, 5*time.Second),
		Recovery:   cmp.Or(own.Recovery, a.Recovery, 10*time.Second),
		HoldOff:    cmp.Or(own.HoldOff, a.HoldOff, 5*time.Minute),
	}
}
