package notify

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// flushTimeout is how long Close waits for alerts, and then for log lines.
const flushTimeout = 2 * time.Second

// A flood of failures or of refused viewers gets so many lines, and then one at times.
const (
	floodBurst = 10
	floodPause = 10 * time.Second
)

// Config names the application and its receivers, as the agent's Config does.
type Config struct {
	App, Host string
	Logger    *slog.Logger
	OnAlert   func(Alert)

	Webhook, WebhookFormat string
	WebhookClient          *http.Client
}

// A Notifier is safe for concurrent use. None of its methods but Close blocks.
type Notifier struct {
	config  Config
	webhook *webhook // nil if there is none

	lines, calls, posts queue
	troubles, refusals  *rate.Limiter
}

// New returns a notifier, or what is wrong with the webhook.
func New(c Config) (_ *Notifier, err error) {
	n := &Notifier{
		config:   c,
		troubles: rate.NewLimiter(rate.Every(floodPause), floodBurst),
		refusals: rate.NewLimiter(rate.Every(floodPause), floodBurst),
	}
	for name, q := range map[string]*queue{"log": &n.lines, "OnAlert": &n.calls, "webhook": &n.posts} {
		q.failed = n.Trouble
		q.missed = func(count int) {
			n.Log(slog.LevelWarn, "notices were dropped because their receiver is too slow", slog.String("receiver", name), slog.Int("count", count))
		}
	}
	n.lines.failed = func(error) {} // the logger itself panicked, so there is nowhere to say so
	n.lines.missed = func(count int) {
		n.write(slog.LevelWarn, "log lines were dropped because the logger is too slow", slog.Int("count", count))
	}
	n.webhook, err = newWebhook(c, &n.posts, n.Log)
	return n, err
}

func (n *Notifier) write(level slog.Level, message string, attrs ...slog.Attr) {
	cmp.Or(n.config.Logger, slog.Default()).LogAttrs(context.Background(), level, "lifeguard: "+message, attrs...)
}

// Log writes a line to the application's log.
func (n *Notifier) Log(level slog.Level, message string, attrs ...slog.Attr) {
	n.lines.send(func() { n.write(level, message, attrs...) })
}

// Trouble logs a failure of the agent.
func (n *Notifier) Trouble(err error) {
	if n.troubles.Allow() {
		n.Log(slog.LevelError, "agent error", slog.String("error", err.Error()))
	}
}

// TurnedAway logs a viewer that was refused or dropped.
func (n *Notifier) TurnedAway(what, viewer, reason string) {
	if n.refusals.Allow() {
		n.Log(slog.LevelWarn, what, slog.String("viewer", viewer), slog.String("reason", reason))
	}
}

// Event passes on a change or an alert.
func (n *Notifier) Event(e protocol.Event) {
	switch {
	case e.Change != nil:
		n.change(e)
	case e.Alert != nil:
		n.alert(Alert{
			App: n.config.App, Host: n.config.Host, Pool: e.Pool, Time: e.Time,
			Kind: e.Alert.Kind, Verdict: e.Alert.Verdict, Recovered: e.Alert.Recovered, Summary: e.Alert.Summary,
		}, e.Alert.Muted)
	}
}

func (n *Notifier) change(e protocol.Event) {
	c := e.Change
	attrs := []slog.Attr{slog.String("pool", e.Pool), slog.Uint64("id", e.ID), slog.String("change", c.String()), slog.String("from", c.From)}
	if !c.Until.IsZero() {
		attrs = append(attrs, slog.Time("until", c.Until))
	}
	if c.Note != "" && !c.Op.Info().NoteInWords {
		attrs = append(attrs, slog.String("note", c.Note))
	}
	level, message := slog.LevelInfo, "pool changed"
	switch {
	case c.From == protocol.FromApplication:
		level = slog.LevelDebug // it knows, and may do so all day
	case c.Status == protocol.Lost:
		level, message = slog.LevelWarn, "a kept change was lost"
	}
	n.Log(level, message, attrs...)
}

func (n *Notifier) alert(a Alert, muted bool) {
	level, message := slog.LevelWarn, "alert"
	if a.Recovered {
		level, message = slog.LevelInfo, "recovered"
	}
	if muted {
		level, message = slog.LevelInfo, message+" while muted"
	}
	n.Log(level, message, slog.String("pool", a.Pool), slog.String("kind", string(a.Kind)), slog.String("summary", a.Summary))
	if n.config.OnAlert != nil && !muted {
		n.calls.send(func() { n.config.OnAlert(a) })
	}
	if n.webhook != nil && !muted {
		n.webhook.send(a)
	}
}

// Close gives up on a receiver that hangs, or that is itself closing the agent.
// What was not delivered is logged.
func (n *Notifier) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	n.calls.flush(ctx)
	if n.webhook != nil {
		n.posts.flush(ctx)
		n.webhook.close() // the posts that are left now fail at once
	}
	ctx, cancel = context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	n.posts.flush(ctx)
	if left := n.calls.close() + n.posts.close(); left > 0 {
		n.Log(slog.LevelWarn, "the agent closed before these notices were delivered", slog.Int("count", left))
	}
	n.lines.flush(ctx)
	n.lines.close()
}
