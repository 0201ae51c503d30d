package agent

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// flushTimeout is how long Close waits for alerts, and then for log lines.
const flushTimeout = 2 * time.Second

// A notifier tells the application what happens. None of its methods but close blocks.
type notifier struct {
	app, host string
	logger    *slog.Logger
	onAlert   func(Alert)
	webhook   *webhook

	lines, calls, posts outlet
	troubles, refusals  *rate.Limiter
}

func newNotifier(c Config, host string) *notifier {
	n := &notifier{
		app: c.Name, host: host, logger: c.Logger, onAlert: c.Alerts.OnAlert, webhook: newWebhook(c.Alerts),
		troubles: rate.NewLimiter(rate.Every(10*time.Second), 10),
		refusals: rate.NewLimiter(rate.Every(10*time.Second), 10),
	}
	for name, o := range map[string]*outlet{"log": &n.lines, "OnAlert": &n.calls, "webhook": &n.posts} {
		o.failed = n.trouble
		o.missed = func(count int) {
			n.write(slog.LevelWarn, "notices were dropped because their receiver is too slow", slog.String("receiver", name), slog.Int("count", count))
		}
	}
	n.lines.failed = func(error) {} // the logger itself panicked, so there is nowhere to say so
	return n
}

func (n *notifier) write(level slog.Level, message string, attrs ...slog.Attr) {
	cmp.Or(n.logger, slog.Default()).LogAttrs(context.Background(), level, "lifeguard: "+message, attrs...)
}

func (n *notifier) log(level slog.Level, message string, attrs ...slog.Attr) {
	n.lines.send(func() { n.write(level, message, attrs...) })
}

func (n *notifier) trouble(err error) {
	if n.troubles.Allow() {
		n.log(slog.LevelError, "agent error", slog.String("error", err.Error()))
	}
}

// turnedAway logs a viewer that was refused or dropped.
func (n *notifier) turnedAway(what, viewer, reason string) {
	if n.refusals.Allow() {
		n.log(slog.LevelWarn, what, slog.String("viewer", viewer), slog.String("reason", reason))
	}
}

func (n *notifier) event(e protocol.Event) {
	switch {
	case e.Change != nil:
		n.change(e)
	case e.Alert != nil:
		n.alert(Alert{App: n.app, Host: n.host, Pool: e.Pool, Time: e.Time, Kind: e.Alert.Kind, Recovered: e.Alert.Recovered, Summary: e.Alert.Summary})
	}
}

func (n *notifier) change(e protocol.Event) {
	c := e.Change
	attrs := []slog.Attr{slog.String("pool", e.Pool), slog.Uint64("id", e.ID), slog.String("change", c.String()), slog.String("from", c.From)}
	if !c.Until.IsZero() {
		attrs = append(attrs, slog.Time("until", c.Until))
	}
	if c.Note != "" && c.Op != protocol.OpCancel {
		attrs = append(attrs, slog.String("note", c.Note))
	}
	level := slog.LevelInfo
	if c.From == protocol.FromApplication {
		level = slog.LevelDebug // it knows, and may do so all day
	}
	n.log(level, "pool changed", attrs...)
}

func (n *notifier) alert(a Alert) {
	level, message := slog.LevelWarn, "alert"
	if a.Recovered {
		level, message = slog.LevelInfo, "recovered"
	}
	n.log(level, message, slog.String("pool", a.Pool), slog.String("kind", string(a.Kind)), slog.String("summary", a.Summary))
	if n.onAlert != nil {
		n.calls.send(func() { n.onAlert(a) })
	}
	if n.webhook != nil {
		n.posts.send(func() {
			if err := n.webhook.post(a); err != nil {
				n.trouble(err)
			}
		})
	}
}

// close gives up on a receiver that hangs, or that is itself closing the agent.
func (n *notifier) close() {
	drain(&n.calls, &n.posts)
	if n.webhook != nil {
		n.webhook.close()
		drain(&n.posts)
	}
	drain(&n.lines)
}

func drain(outlets ...*outlet) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var all sync.WaitGroup
	for _, o := range outlets {
		all.Go(func() { o.drain(ctx) })
	}
	all.Wait()
}
