package notify

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
)

// A format gives the body of the post for an alert that was raised age ago.
type format func(a Alert, age time.Duration) any

type object = map[string]any

const alertmanagerFormat = "alertmanager"

var chatFormats = map[string]format{
	"json":        func(a Alert, age time.Duration) any { return plainJSON(a, age) },
	"slack":       slack,
	"discord":     discord,
	"google-chat": googleChat,
	"teams":       teams,
}

// formatName returns the chosen format, or else the one that u suggests.
func formatName(chosen string, u *url.URL) (string, error) {
	if name := strings.Join(strings.Fields(strings.ToLower(chosen)), "-"); name != "" {
		names := append(slices.Sorted(maps.Keys(chatFormats)), alertmanagerFormat)
		if !slices.Contains(names, name) {
			return "", fmt.Errorf("Alerts.WebhookFormat is %q, which is none of %s", chosen, strings.Join(names, ", "))
		}
		return name, nil
	}
	host, path := "."+strings.ToLower(u.Hostname()), strings.TrimSuffix(u.Path, "/")
	within := func(domains ...string) bool {
		return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
	}
	isDiscord := within("discord.com", "discordapp.com")
	switch {
	case strings.HasSuffix(path, "/api/v2/alerts"):
		return alertmanagerFormat, nil
	// Slack's workflows, at other paths, take their variables from the plain form.
	case within("hooks.slack.com") && strings.HasPrefix(path, "/services/"), isDiscord && strings.HasSuffix(path, "/slack"):
		return "slack", nil
	case isDiscord:
		return "discord", nil
	case within("chat.googleapis.com"):
		return "google-chat", nil
	case within("api.powerplatform.com", "logic.azure.com", "webhook.office.com"):
		return "teams", nil
	}
	return "json", nil
}

const (
	// A chat shows when a message came, so one that is later than this says so.
	lateAfter = time.Minute

	// Discord takes 2,000 UTF-16 units, and escaping makes at most two of a character.
	discordLength = 1000

	// invisible breaks up what a service would read as a mention or a link.
	invisible = "\u200b"
)

func sentence(a Alert, age time.Duration) string {
	if age < lateAfter {
		return a.String()
	}
	return fmt.Sprintf("%s (This was %s ago.)", a, human.Duration(age))
}

// escaper disarms mentions and links, and makes the further replacements.
func escaper(pairs ...string) *strings.Replacer {
	return strings.NewReplacer(append(pairs, "@", "@"+invisible, "://", ":"+invisible+"//")...)
}

var (
	slackEscapes   = escaper("&", "&amp;", "<", "&lt;", ">", "&gt;", "](", "]"+invisible+"(")
	discordEscapes = escaper(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "<", `\<`, "[", `\[`, "]", `\]`)
	googleEscapes  = escaper("`", "'", "<", "<"+invisible)
	teamsEscapes   = escaper("{{", "{"+invisible+"{", "<", "<"+invisible)
)

// plainBody is the documented form. Chat services that copy Slack's read its text.
type plainBody struct {
	Version int `json:"version"`
	Alert
	Text string `json:"text"`
}

func plainJSON(a Alert, age time.Duration) plainBody {
	const version = 1
	return plainBody{version, a, slackEscapes.Replace(sentence(a, age))}
}

func slack(a Alert, age time.Duration) any {
	return object{"text": slackEscapes.Replace(sentence(a, age)), "mrkdwn": false}
}

func discord(a Alert, age time.Duration) any {
	return object{
		"content":          discordEscapes.Replace(fmt.Sprintf("%.*s", discordLength, sentence(a, age))),
		"allowed_mentions": object{"parse": []string{}},
	}
}

// googleChat refuses any field that it does not know. Its markup has no escapes,
// but is not read in a block of code.
func googleChat(a Alert, age time.Duration) any {
	return object{"text": "```\n" + googleEscapes.Replace(sentence(a, age)) + "\n```"}
}

// teams gets an Adaptive Card, in whose TextRun Markdown is not read. The plain
// fields stay, because flows that are not for Teams have the same URLs.
func teams(a Alert, age time.Duration) any {
	text := object{"type": "TextRun", "text": teamsEscapes.Replace(sentence(a, age))}
	card := object{
		"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2",
		"body": []object{{"type": "RichTextBlock", "inlines": []object{text}}},
	}
	return struct {
		plainBody
		Type        string   `json:"type"`
		Attachments []object `json:"attachments"`
	}{plainJSON(a, age), "message", []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}}}
}
