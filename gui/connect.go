package gui

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// showConnect opens the dialog for remote agents: new ones, or one to correct.
func (w *Window) showConnect(editing *viewer.Instance) {
	var m *modal
	var connect func()
	submit := func() { connect() }
	addr, token, ca := kit.NewEntry("host:port or wss://host/path", submit), kit.NewEntry("", submit), kit.NewEntry("optional", submit)
	token.Password = true
	remember, answer := kit.NewCheck("Remember, with the token in the system keyring", nil), newNotice()
	kit.Show(remember, w.saved != nil)
	var replaces viewer.ID
	first := addr
	if editing != nil {
		replaces = editing.ID
		known := w.targets[replaces]
		addr.SetText(cmp.Or(strings.TrimSpace(known.Addr), editing.Addr))
		token.SetText(known.Token)
		ca.SetText(known.CAFile)
		if editing.NeedsToken {
			first = token
		}
	}
	browse := kit.NewButton("Browse…", nil, func() {
		d := dialog.NewFileOpen(func(f fyne.URIReadCloser, err error) {
			if f != nil {
				ca.SetText(f.URI().Path())
				err = f.Close()
			}
			w.report(err)
		}, w.win)
		d.Show()
		d.Resize(fileDialogSize)
	})
	connect = func() {
		var targets []client.Target
		for text := range strings.SplitSeq(strings.Trim(addr.Text, ", "), ",") {
			targets = append(targets, client.Target{Addr: text, Token: token.Text, CAFile: strings.TrimSpace(ca.Text)})
		}
		if err := w.connect(targets, replaces, remember.Checked && w.saved != nil); err != nil {
			answer.fail(sentence(err))
			m.settle()
			return
		}
		m.close()
	}
	m = w.showModal("Connect to an app", 500, kit.Column(12,
		formRow("Address", addr, "For a fleet, give several with commas between."),
		formRow("Token", token, "The agent's Config.Token, or LIFEGUARD_TOKEN where the app runs."),
		formRow("CA file", kit.Split(6, kit.Grow(ca), browse), "PEM certificates to trust, if the agent uses TLS with your own CA."),
		remember, answer.content,
	), kit.NewPrimary("Connect", submit))
	w.win.Canvas().Focus(first)
}

// connect follows agents, and shows them: several as one fleet. An error is
// about an address, and nothing is connected then.
func (w *Window) connect(targets []client.Target, replaces viewer.ID, remember bool) error {
	for _, t := range targets {
		if _, err := t.URL(); err != nil {
			return err
		}
	}
	ids, err := w.follows(targets)
	if err != nil {
		return err
	}
	if replaces != "" && !slices.Contains(ids, replaces) {
		w.remove(replaces)
	}
	w.showReplay(nil)
	w.goTo(place{instance: ids[0], fleet: len(ids) > 1})
	for _, id := range ids {
		w.unsaved[id] = remember
	}
	return nil
}

// remember saves the connections that the user wants kept, once they have
// worked, so that a mistyped token does not replace a good one.
func (w *Window) remember() {
	if w.saving {
		return
	}
	var targets []client.Target
	for id, wanted := range w.unsaved {
		if in, _ := w.live.Instance(id); wanted && in.Status == viewer.Live {
			targets = append(targets, w.targets[id])
			delete(w.unsaved, id)
		}
	}
	if len(targets) == 0 {
		return
	}
	w.saving = true
	w.spawn(func(context.Context) func() {
		var failure error
		for _, t := range targets {
			failure = cmp.Or(w.saved.Remember(t), failure)
		}
		return func() {
			w.saving = false
			if failure != nil {
				w.toast.warn(sentence(failure))
			}
		}
	})
}

func (w *Window) follows(targets []client.Target) ([]viewer.ID, error) {
	ids, err := w.live.ConnectAll(targets...)
	for i, id := range ids {
		w.targets[id] = targets[i]
	}
	return ids, err
}

// browse follows the agents on this machine, and the remembered ones once the
// keyring has given their tokens. It is for a window with nothing else to show.
func (w *Window) browse() {
	w.browsing = true
	if err := w.live.FollowLocal(); err != nil {
		w.toast.warn(sentence(err))
	}
	if w.saved == nil {
		return
	}
	connections := w.saved.List()
	w.spawn(func(context.Context) func() {
		var targets []client.Target
		for _, c := range connections {
			targets = append(targets, w.saved.Target(c))
		}
		return func() {
			// The user may have been quicker than the keyring.
			_, err := w.follows(slices.DeleteFunc(targets, func(t client.Target) bool { return w.targets[viewer.ID(t.Addr)].Addr != "" }))
			w.report(err)
		}
	})
}

// disconnect drops the chosen instance, and forgets it if it was remembered.
func (w *Window) disconnect() {
	if s := &w.scene; len(s.chosen) == 1 && !s.replay {
		w.remove(s.chosen[0].ID)
		w.goTo(place{})
	}
}

func (w *Window) remove(id viewer.ID) {
	_, remote := w.targets[id]
	delete(w.targets, id)
	delete(w.unsaved, id)
	w.spawn(func(context.Context) func() {
		var err error
		if remote && w.saved != nil {
			if err = w.saved.Forget(string(id)); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
		w.live.Remove(id)
		return func() { w.report(err) }
	})
}
