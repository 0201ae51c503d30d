package notify

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/url"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/token"
)

const (
	// The pause before another try doubles from the first to the longest.
	firstPause, longestPause = time.Second, time.Minute

	// failingFor is how long one alert is tried at a receiver that fails. The
	// fault may lie in that alert, and the others wait behind it.
	failingFor = 10 * time.Minute

	// usefulFor is the age at which an alert is not tried again. It outlasts the
	// rate limit of a chat service when a thousand pools raise one at once.
	usefulFor = time.Hour
)

// A webhook posts alerts in order. Only its queue's goroutine uses its format.
type webhook struct {
	receiver receiver
	format   format
	queue    *queue
	log      func(slog.Level, string, ...slog.Attr)
	ctx      context.Context
	close    context.CancelFunc

	alertmanager *alertmanager // nil for other receivers
	repeating    bool          // a repeat of its open alerts is due
}

func newWebhook(c Config, q *queue, log func(slog.Level, string, ...slog.Attr)) (*webhook, error) {
	address := token.Clean(c.Webhook)
	if address == "" {
		return nil, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The error leaves the URL out, since it is often a secret.
		return nil, errors.New("Alerts.Webhook must be a URL that starts with https:// or http://")
	}
	name, err := formatName(c.WebhookFormat, u)
	if err != nil {
		return nil, err
	}
	h := &webhook{receiver: newReceiver(u, c.WebhookClient), format: chatFormats[name], queue: q, log: log}
	if name == alertmanagerFormat {
		h.alertmanager = &alertmanager{}
		h.format = h.alertmanager.body
	}
	h.ctx, h.close = context.WithCancel(context.Background())
	return h, nil
}

func (h *webhook) send(a Alert) {
	raised := time.Now()
	h.queue.send(func() {
		if err := h.deliver(a, raised); err != nil {
			h.report(slog.LevelError, "the webhook missed an alert", a, err)
		}
		h.repeatLater()
	})
}

func (h *webhook) deliver(a Alert, raised time.Time) error {
	firstTry := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		body, err := json.Marshal(h.format(a, time.Since(raised)))
		if err != nil {
			return err
		}
		failure := h.receiver.post(h.ctx, body)
		if failure == nil {
			return nil
		}
		left := usefulFor - time.Since(raised)
		if !failure.busy {
			left = min(left, failingFor-time.Since(firstTry))
		}
		if failure.final || left <= 0 || h.ctx.Err() != nil {
			return failure
		}
		if pause == firstPause {
			h.report(slog.LevelWarn, "the webhook did not take an alert; trying again", a, failure)
		}
		select {
		case <-time.After(min(max(pause, failure.retryAfter), left)):
		case <-h.ctx.Done():
			return failure
		}
	}
}

// report is not rate-limited: each line may be the only trace of its alert.
func (h *webhook) report(level slog.Level, message string, a Alert, err error) {
	h.log(level, message, slog.String("pool", a.Pool), slog.String("kind", string(a.Kind)), slog.Bool("recovered", a.Recovered), slog.String("error", err.Error()))
}

// repeatLater keeps the open alerts firing in an Alertmanager.
func (h *webhook) repeatLater() {
	if h.alertmanager == nil || len(h.alertmanager.open) == 0 || h.repeating {
		return
	}
	h.repeating = true
	go func() {
		select {
		case <-time.After(repeatEvery):
			h.queue.send(h.repeat)
		case <-h.ctx.Done():
		}
	}()
}

// repeat tries once, since the next repeat says the same.
func (h *webhook) repeat() {
	h.repeating = false
	if body, err := json.Marshal(h.alertmanager.firing()); err == nil && len(h.alertmanager.open) > 0 {
		if failure := h.receiver.post(h.ctx, body); failure != nil && h.ctx.Err() == nil {
			h.log(slog.LevelWarn, "Alertmanager missed a repeat of the open alerts", slog.String("error", failure.Error()))
		}
	}
	h.repeatLater()
}
