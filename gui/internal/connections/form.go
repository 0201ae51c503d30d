package connections

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A form is the dialog for remote agents: new ones, or one to correct.
type form struct {
	*Connections
	corrects        viewer.ID
	addr, token, ca *kit.Entry
	remember        *kit.Check
	answer          *kit.Notice
	dialog          *kit.Dialog
}

// Add implements [intent.Links].
func (c *Connections) Add() { c.showForm() }

// Edit implements [intent.Links].
func (c *Connections) Edit(in viewer.Instance) {
	f := c.showForm()
	f.corrects = in.Origin
	f.addr.SetText(in.Addr)
	if r := c.remotes[in.Origin]; r != nil {
		f.token.SetText(r.target.Token)
		f.ca.SetText(r.target.CAFile)
	}
	f.dialog.Focus(f.token)
	if !in.NeedsToken {
		f.dialog.Focus(f.addr)
	}
}

func (c *Connections) showForm() *form {
	f := &form{Connections: c, answer: kit.NewNotice(), remember: kit.NewCheck("Remember, with the token in the system keyring", nil)}
	f.addr, f.token, f.ca = kit.NewEntry("host:port or wss://host/path", f.submit), kit.NewEntry("", f.submit), kit.NewEntry("optional", f.submit)
	f.token.Password = true
	kit.Show(f.remember, c.OpenSaved != nil)
	browse := kit.NewButton("Browse…", nil, func() {
		c.Dialogs.Browse("", func(path string, err error) {
			if err != nil {
				f.fail(err)
			} else {
				f.ca.SetText(path)
			}
		})
	})
	row := func(label string, input fyne.CanvasObject, help string) fyne.CanvasObject {
		return kit.Column(3, kit.NewText(label, kit.Strong), input, kit.NewParagraph(help, kit.Tiny, 2))
	}
	f.dialog = c.Dialogs.Show("Connect to an app", 500, kit.Column(12,
		row("Address", f.addr, "Another machine is reached with TLS, unless you write ws://. For a fleet, give several with commas between, or a DNS name that has them all."),
		row("Token", f.token, "The agent's Config.Token, or LIFEGUARD_TOKEN where the app runs."),
		row("CA file", kit.Split(6, kit.Grow(f.ca), browse), "PEM certificates to trust, if the agent uses TLS with your own CA."),
		f.remember, f.answer.Content,
	), kit.NewPrimary("Connect", f.submit))
	f.dialog.Focus(f.addr)
	return f
}

func (f *form) fail(err error) {
	f.answer.Fail(say.Sentence(err.Error()))
	f.dialog.Settle()
}

func (f *form) submit() {
	var typed []client.Target
	for addr := range strings.SplitSeq(strings.Trim(f.addr.Text, ", "), ",") {
		typed = append(typed, client.Target{Addr: addr, Token: f.token.Text, CAFile: strings.TrimSpace(f.ca.Text)})
	}
	remember := f.remember.Checked
	f.answer.Busy("Looking for a remembered token…")
	f.dialog.Settle()
	f.Work.Go(func(ctx context.Context) func() {
		targets, err := f.complete(ctx, func(*saved.Connections) []client.Target { return typed })
		return func() {
			switch {
			case !f.dialog.IsOpen():
			case err != nil:
				f.fail(err)
			default:
				f.connect(targets, remember)
			}
		}
	})
}

func (f *form) connect(targets []client.Target, remember bool) {
	// If the one to correct has never worked, it may itself have been a correction.
	original := f.corrects
	if r := f.remotes[original]; r != nil && r.corrects != "" {
		original = r.corrects
	}
	ids, err := f.Connect(targets)
	if err != nil {
		f.fail(err)
		return
	}
	if f.corrects != "" && !slices.Contains(ids, f.corrects) {
		f.drop(f.corrects)
	}
	for _, id := range ids {
		f.remotes[id].remember, f.remotes[id].corrects = remember, original
	}
	f.dialog.Close()
	f.Connected(ids)
}
