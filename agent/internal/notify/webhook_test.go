package notify

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf16"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const hookURL = "https://chat.test/hook/s3cr3t-path?key=s3cr3t-key"

// A post is a request that the receiver got.
type post struct {
	after       time.Duration
	method, url string
	body        string
}

// A rig is a notifier whose webhook is a function, on a fake clock.
type rig struct {
	*Notifier
	start  time.Time
	answer func(w http.ResponseWriter, r *http.Request, try int) error

	mu    sync.Mutex
	posts []post
	log   bytes.Buffer
}

func withRig(t *testing.T, c Config, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{start: time.Now(), answer: func(http.ResponseWriter, *http.Request, int) error { return nil }}
		c.App, c.Host, c.Logger, c.WebhookClient = "shop", "web-1", slog.New(slog.NewTextHandler(&r.log, nil)), &http.Client{Transport: r}
		var err error
		if r.Notifier, err = New(c); err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		test(t, r)
	})
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.posts = append(r.posts, post{time.Since(r.start), request.Method, request.URL.String(), string(body)})
	w := httptest.NewRecorder()
	if err := r.answer(w, request, len(r.posts)); err != nil {
		return nil, err
	}
	response := w.Result()
	response.Request = request
	return response, nil
}

func (r *rig) raise(pool string, a protocol.Alert) {
	r.Event(protocol.Event{Pool: pool, Time: time.Now(), Alert: &a})
}

// after closes the notifier after a while, and returns the posts and the log.
func (r *rig) after(d time.Duration) ([]post, string) {
	time.Sleep(d)
	r.Close()
	return r.posts, r.log.String()
}

var stall = protocol.Alert{Kind: protocol.AlertStall, Summary: "No task has finished."}

func TestARateLimitIsWaitedOut(t *testing.T) {
	for retryAfter, want := range map[string]time.Duration{
		"10":                            10 * time.Second,
		"2.5":                           2500 * time.Millisecond,
		"1200":                          20 * time.Minute,
		"Sat, 01 Jan 2000 00:00:30 GMT": 30 * time.Second, // the fake clock starts at that midnight
		"":                              time.Second,
		"-1":                            time.Second,
		"soon":                          time.Second,
	} {
		withRig(t, Config{Webhook: hookURL}, func(t *testing.T, r *rig) {
			r.answer = func(w http.ResponseWriter, _ *http.Request, try int) error {
				if try == 1 {
					w.Header().Set("Retry-After", retryAfter)
					http.Error(w, "slow down", http.StatusTooManyRequests)
				}
				return nil
			}
			r.raise("first", stall)
			r.raise("second", stall)
			posts, log := r.after(time.Hour)
			if len(posts) != 3 || posts[1].after != want || !strings.Contains(posts[1].body, "first") || !strings.Contains(posts[2].body, "second") {
				t.Fatalf("Retry-After %q: %v", retryAfter, posts)
			}
			if !strings.Contains(log, "429 Too Many Requests: slow down") || strings.Contains(log, "missed") || strings.Contains(posts[1].body, " ago.") != (want > lateAfter) {
				t.Errorf("Retry-After %q: log %s; body %s", retryAfter, log, posts[1].body)
			}
		})
	}
}

func TestABurstOfAlertsGetsThroughARateLimitInOrder(t *testing.T) {
	withRig(t, Config{Webhook: hookURL}, func(t *testing.T, r *rig) {
		var taken []int
		var open time.Time
		r.answer = func(w http.ResponseWriter, _ *http.Request, try int) error {
			if time.Now().Before(open) {
				w.Header().Set("Retry-After", "2")
				w.WriteHeader(http.StatusTooManyRequests)
			} else {
				taken, open = append(taken, try-1), time.Now().Add(2*time.Second)
			}
			return nil
		}
		for i := range 500 {
			r.raise(fmt.Sprint("pool-", i), stall)
		}
		posts, _ := r.after(time.Hour)
		for i, try := range taken {
			if !strings.Contains(posts[try].body, fmt.Sprintf(`"pool-%d"`, i)) {
				t.Fatalf("post %d is %s", i, posts[try].body)
			}
		}
		if len(taken) != 500 {
			t.Errorf("%d of 500 arrived", len(taken))
		}
	})
}

func TestEveryAlertThatIsMissedIsLoggedWithoutTheURL(t *testing.T) {
	status := func(code int) func(http.ResponseWriter, *http.Request, int) error {
		return func(w http.ResponseWriter, r *http.Request, _ int) error {
			w.Header().Set("Location", "https://elsewhere.test"+r.URL.RequestURI())
			http.Error(w, "cannot POST\n\x1b"+r.URL.RequestURI(), code)
			return nil
		}
	}
	for _, tt := range []struct {
		says    string
		answer  func(http.ResponseWriter, *http.Request, int) error
		retried bool
	}{
		{"302 Found, a redirect to https://elsewhere.test;", status(302), false},
		{"307 Temporary Redirect", status(307), false},
		{"404 Not Found: cannot POST", status(404), false},
		{"500 Internal Server Error: cannot POST", status(500), true},
		{"429", status(429), true},
		{"no route", func(http.ResponseWriter, *http.Request, int) error { return errors.New("no route") }, true},
	} {
		withRig(t, Config{Webhook: hookURL}, func(t *testing.T, r *rig) {
			const alerts = 3 * floodBurst
			r.answer = tt.answer
			for range alerts {
				r.raise("orders", stall)
			}
			posts, log := r.after(usefulFor + time.Minute)
			if strings.Count(log, "the webhook missed an alert") != alerts || !strings.Contains(log, tt.says) || strings.Contains(log, "s3cr3t") || strings.Contains(log, `\x1b`) {
				t.Errorf("%s: the log is %s", tt.says, log)
			}
			if len(posts) > alerts != tt.retried || slices.ContainsFunc(posts, func(p post) bool { return p.url != hookURL || p.method != http.MethodPost }) {
				t.Errorf("%s: %d posts, the last %v", tt.says, len(posts), posts[len(posts)-1])
			}
		})
	}
}

func TestARedirectIsFollowedOnlyAsAPostToTheSameServer(t *testing.T) {
	for _, tt := range []struct {
		from, to string
		code     int
		followed bool
	}{
		{"https://chat.test/a", "/b", 307, true},
		{"http://chat.test/a", "https://chat.test/b", 308, true},
		{"https://chat.test/a", "/b", 302, false},
		{"https://chat.test/a", "/b", 301, false},
		{"https://chat.test/a", "http://chat.test/b", 308, false},
		{"https://chat.test/a", "https://chat.test:8443/b", 307, false},
	} {
		withRig(t, Config{Webhook: tt.from}, func(t *testing.T, r *rig) {
			r.answer = func(w http.ResponseWriter, request *http.Request, _ int) error {
				if request.URL.Path == "/a" {
					http.Redirect(w, request, tt.to, tt.code)
				}
				return nil
			}
			r.raise("orders", stall)
			posts, log := r.after(time.Hour)
			if len(posts) == 2 != tt.followed || strings.Contains(log, "missed") == tt.followed || posts[len(posts)-1].body == "" {
				t.Errorf("%+v: %v; log: %s", tt, posts, log)
			}
		})
	}
}

func TestCloseLogsWhatItCutsShort(t *testing.T) {
	withRig(t, Config{Webhook: hookURL}, func(t *testing.T, r *rig) {
		r.answer = func(w http.ResponseWriter, _ *http.Request, _ int) error {
			w.Header().Set("Retry-After", "60")
			w.WriteHeader(http.StatusTooManyRequests)
			return nil
		}
		r.raise("orders", stall)
		r.raise("mail", stall)
		if _, log := r.after(0); strings.Count(log, "missed an alert") != 2 || time.Since(r.start) != flushTimeout {
			t.Errorf("after %v the log is %s", time.Since(r.start), log)
		}
	})
}

func TestABadWebhookIsNamedAndNotQuoted(t *testing.T) {
	for says, c := range map[string]Config{
		"starts with https://": {Webhook: "chat.test/s3cr3t"},
		"none of discord,":     {Webhook: hookURL, WebhookFormat: "slak"},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%v, want %q", err, says)
		}
	}
}

// field follows keys and first items down a JSON document.
func field(document any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := document.([]any); ok {
			document = list[0]
		}
		fields, _ := document.(object)
		document = fields[key]
	}
	return document
}

func TestEachChatServiceGetsItsFormatAndNamesStayText(t *testing.T) {
	const (
		name     = "<!here> @all <users/all> *a* `b` [c](https://d.test) {{DATE(x)}}\n"
		cardText = "attachments.content.body.inlines.text"
	)
	for _, tt := range []struct {
		url, format string
		text        string   // the path of the sentence
		fields      int      // at the top
		never       []string // besides mentions and links
		has         object
	}{
		{"\ufeff" + hookURL + "\r\n", "", "text", 9, []string{"<", "]("}, object{"version": 1.0, "pool": name, "kind": "stall"}},
		{"https://hooks.slack.com/services/T/B/x", "", "text", 2, []string{"<"}, object{"mrkdwn": false}},
		{"https://discord.com/api/webhooks/1/x/slack", "", "text", 2, []string{"<"}, nil},
		{"https://discord.com/api/webhooks/1/x", "", "content", 2, []string{" *", " `", " <", " ["}, object{"allowed_mentions.parse": []any{}}},
		{"https://chat.googleapis.com/v1/spaces/A/messages?key=k", "", "text", 1, []string{"<users", "`b"}, nil},
		{hookURL, " Google Chat", "text", 1, []string{"<users", "`b"}, nil},
		{"https://a.1.environment.api.powerplatform.com:443/x", "", cardText, 11, []string{"{{"}, object{
			"type": "message", "attachments.contentType": "application/vnd.microsoft.card.adaptive",
			"attachments.content.type": "AdaptiveCard", "attachments.content.body.inlines.type": "TextRun",
		}},
		{"https://prod-1.westeurope.logic.azure.com/workflows/x", "", cardText, 11, nil, object{"pool": name}},
		{"https://notdiscord.com/api/webhooks/1/x", "", "text", 9, nil, nil},
	} {
		withRig(t, Config{Webhook: tt.url, WebhookFormat: tt.format}, func(t *testing.T, r *rig) {
			r.raise(name, stall)
			posts, _ := r.after(time.Hour)
			var body object
			if err := json.Unmarshal([]byte(posts[0].body), &body); err != nil || len(posts) != 1 || len(body) != tt.fields {
				t.Fatalf("%s: %v, %v", tt.url, posts, err)
			}
			text, _ := field(body, tt.text).(string)
			if !strings.Contains(text, "of shop on web-1: "+stall.Summary) ||
				slices.ContainsFunc(append(tt.never, "@all", "https://"), func(markup string) bool { return strings.Contains(text, markup) }) {
				t.Errorf("%s: the text is %q", tt.url, text)
			}
			for path, want := range tt.has {
				if got := field(body, path); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("%s: %s is %v, want %v", tt.url, path, got, want)
				}
			}
		})
	}
}

func TestALongAlertFitsADiscordMessage(t *testing.T) {
	for _, filler := range []string{"*", "@", "🌊"} {
		content, _ := field(discord(Alert{Summary: strings.Repeat(filler, 3000)}, 0), "content").(string)
		if units := len(utf16.Encode([]rune(content))); units > 2000 || units < discordLength {
			t.Errorf("%s: %d units", filler, units)
		}
	}
}

func TestAnAlertFiresInAlertmanagerUntilItsRecovery(t *testing.T) {
	withRig(t, Config{Webhook: "http://alertmanager.test:9093/api/v2/alerts"}, func(t *testing.T, r *rig) {
		r.raise("orders", protocol.Alert{Kind: protocol.AlertVerdict, Verdict: protocol.Undersized})
		time.Sleep(repeatEvery + time.Second)
		r.raise("orders", protocol.Alert{Kind: protocol.AlertVerdict, Verdict: protocol.Failing})
		time.Sleep(repeatEvery)
		r.raise("orders", protocol.Alert{Kind: protocol.AlertVerdict, Verdict: protocol.Failing, Recovered: true})
		posts, _ := r.after(time.Hour)
		var got []string
		for _, p := range posts {
			var alerts []managedAlert
			if err := json.Unmarshal([]byte(p.body), &alerts); err != nil {
				t.Fatal(err)
			}
			for _, a := range alerts {
				got = append(got, fmt.Sprint(p.after, " ", a.Labels["pool"], " ", a.Labels["verdict"], " ", a.Labels["severity"], " firing=", a.EndsAt.IsZero()))
			}
		}
		if want := []string{
			"0s orders undersized warning firing=true", "30s orders undersized warning firing=true",
			"31s orders undersized warning firing=false", "31s orders failing critical firing=true",
			"1m0s orders failing critical firing=true", "1m1s orders failing critical firing=false",
		}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
