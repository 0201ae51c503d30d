// Package connections makes and ends the window's links to agents, and remembers
// those that the user wants kept.
package connections

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// Connections are an [intent.Links].
type Connections struct {
	Monitor *viewer.Monitor
	// OpenSaved reads the remembered connections. With nil, none are kept.
	OpenSaved func() (*saved.Connections, error)
	Dialogs   *kit.Dialogs
	Toast     *kit.Notice
	Work      *background.Group
	// Connected is told of the instances that the user has just asked for.
	Connected func([]viewer.ID)

	remotes  map[viewer.ID]*remote
	browsing bool
	edits    []savedEdit // to be made, in order
}

type remote struct {
	target client.Target
	// Once the link has worked, the target is remembered if the user wants that, and
	// the one that it corrects is forgotten. Until then a slip of typing loses nothing.
	remember bool
	corrects viewer.ID
}

type savedEdit func(context.Context, *saved.Connections) error

// Connect follows agents. After an error about an address, it follows none.
func (c *Connections) Connect(targets []client.Target) ([]viewer.ID, error) {
	for _, t := range targets {
		if _, err := t.URL(); err != nil {
			return nil, err
		}
	}
	if c.remotes == nil {
		c.remotes = map[viewer.ID]*remote{}
	}
	ids, err := c.Monitor.ConnectAll(targets...)
	for i, id := range ids {
		if id != "" {
			c.remotes[id] = &remote{target: targets[i]}
		}
	}
	return ids, err
}

// complete adds what is remembered of each target. The keyring may keep it
// waiting, so it is not for the UI goroutine.
func (c *Connections) complete(ctx context.Context, targets func(*saved.Connections) []client.Target) ([]client.Target, error) {
	if c.OpenSaved == nil {
		return targets(nil), nil
	}
	known, err := c.OpenSaved()
	if err != nil {
		return nil, err
	}
	list := targets(known)
	for i := range list {
		if list[i], err = known.Complete(ctx, list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Browse follows the agents on this machine, and the remembered ones. It is for
// a window with nothing else to show, and does nothing the second time.
func (c *Connections) Browse() {
	if c.browsing {
		return
	}
	c.browsing = true
	c.warn(c.Monitor.FollowLocal())
	if c.OpenSaved == nil {
		return
	}
	c.Work.Go(func(ctx context.Context) func() {
		targets, err := c.complete(ctx, func(known *saved.Connections) (all []client.Target) {
			for _, connection := range known.List() {
				all = append(all, client.Target{Addr: connection.Addr, CAFile: connection.CAFile})
			}
			return all
		})
		return func() {
			// The user may have been quicker than the keyring.
			_, failure := c.Connect(slices.DeleteFunc(targets, func(t client.Target) bool { return c.remotes[viewer.ID(t.Addr)] != nil }))
			c.warn(cmp.Or(err, failure))
		}
	})
}

func (c *Connections) warn(err error) {
	if err != nil {
		c.Toast.Warn(say.Sentence(err.Error()))
	}
}

// Retry implements [intent.Links].
func (c *Connections) Retry(id viewer.ID) { c.Monitor.Retry(id) }

// Remove implements [intent.Links]. It forgets the connection too.
func (c *Connections) Remove(id viewer.ID) {
	in, _ := c.Monitor.Instance(id)
	id = cmp.Or(in.Origin, id)
	if c.remotes[id] != nil {
		c.forget(id)
	}
	c.drop(id)
	c.Work.Redraw()
}

func (c *Connections) drop(id viewer.ID) {
	delete(c.remotes, id)
	c.Monitor.Remove(id)
}

func (c *Connections) forget(id viewer.ID) {
	c.edit(func(ctx context.Context, known *saved.Connections) error {
		if err := known.Forget(ctx, string(id)); !errors.Is(err, saved.ErrNotSaved) {
			return err
		}
		return nil
	})
}

// RememberWorking saves the connections that were waiting to prove themselves.
func (c *Connections) RememberWorking() {
	for id, r := range c.remotes {
		if !r.remember && r.corrects == "" {
			continue
		}
		if !slices.ContainsFunc(c.Monitor.Instances(), func(in viewer.Instance) bool { return in.Origin == id && in.Status == viewer.Live && in.Synced }) {
			continue
		}
		if target := r.target; r.remember {
			c.edit(func(ctx context.Context, known *saved.Connections) error { return known.Remember(ctx, target) })
		}
		if r.corrects != "" && c.remotes[r.corrects] == nil {
			c.forget(r.corrects)
		}
		r.remember, r.corrects = false, ""
	}
}

// edit changes the remembered connections in the background, after the edits before.
func (c *Connections) edit(e savedEdit) {
	if c.OpenSaved == nil {
		return
	}
	if c.edits = append(c.edits, e); len(c.edits) == 1 {
		c.makeFirstEdit()
	}
}

func (c *Connections) makeFirstEdit() {
	e := c.edits[0]
	c.Work.Go(func(ctx context.Context) func() {
		known, err := c.OpenSaved()
		if err == nil {
			err = e(ctx, known)
		}
		return func() {
			c.warn(err)
			if c.edits = c.edits[1:]; len(c.edits) > 0 {
				c.makeFirstEdit()
			}
		}
	})
}
