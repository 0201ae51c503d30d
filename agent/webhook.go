package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	webhookVersion = 1
	webhookTimeout = 5 * time.Second
)

// webhookPauses come before the second and third try.
var webhookPauses = [...]time.Duration{time.Second, 4 * time.Second}

// Chat services read these in "text" as mentions and links.
var chatEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "](", "]\u200b(")

type webhook struct {
	url    string
	client *http.Client
	ctx    context.Context
	close  context.CancelFunc
}

func newWebhook(a Alerts) *webhook {
	if a.Webhook == "" {
		return nil
	}
	h := &webhook{url: a.Webhook, client: a.WebhookClient}
	if h.client == nil {
		h.client = &http.Client{
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
			// A redirect would turn the post into a GET that seems to succeed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	h.ctx, h.close = context.WithCancel(context.Background())
	return h
}

func (h *webhook) post(a Alert) error {
	body, err := json.Marshal(struct {
		Version int `json:"version"`
		Alert
		Text string `json:"text"`
	}{webhookVersion, a, chatEscapes.Replace(a.String())})
	if err != nil {
		return err
	}
	again, err := h.try(body)
	for _, pause := range webhookPauses {
		if !again {
			break
		}
		select {
		case <-time.After(pause):
			again, err = h.try(body)
		case <-h.ctx.Done():
			again = false
		}
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // the URL is often a secret
	}
	if err != nil {
		return fmt.Errorf("the webhook missed the %s alert of pool %q: %w", a.Kind, a.Pool, err)
	}
	return nil
}

func (h *webhook) try(body []byte) (again bool, err error) {
	ctx, cancel := context.WithTimeout(h.ctx, webhookTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := h.client.Do(req)
	if err != nil {
		return true, err
	}
	_ = resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		again = resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests
		return again, fmt.Errorf("it answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return false, nil
}
