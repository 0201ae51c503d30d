package gui

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/gui/internal/timeline"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// showLive shows live agents: several as one fleet.
func (w *Window) showLive(ids []viewer.ID) {
	w.load(nil)
	// A DNS name may turn out to be a fleet.
	all := w.live.Instances()
	soleName := !slices.ContainsFunc(all, func(in viewer.Instance) bool { return in.Origin != ids[0] || client.Target{Addr: in.Addr}.Name() == "" })
	w.navigator.GoTo(scene.Location{Instance: ids[0], All: len(ids) > 1 || soleName})
}

// showReplay puts a recording in place of the live agents, or for nil the reverse.
func (w *Window) showReplay(r *viewer.Replay) {
	w.load(r)
	w.navigator.GoTo(scene.Location{All: r != nil}) // agents that were recorded together are one fleet
}

func (w *Window) load(r *viewer.Replay) {
	w.player.Load(r)
	w.pages.charted.Timeline = timeline.Timeline{}
	if r == nil {
		w.follow(w.live)
	} else {
		w.follow(r.Monitor)
	}
}

func (w *Window) chooseRecording() { w.dialogs.OpenFile("Open a recording", w.openRecording) }

func (w *Window) openRecording(path string) {
	w.toast.Busy("Opening " + filepath.Base(path) + "…")
	w.refresh()
	w.work.Go(func(context.Context) func() {
		r, err := viewer.OpenReplay(path)
		return func() {
			if err != nil {
				w.toast.Fail(say.Sentence(err.Error()))
			} else {
				w.toast.Clear()
				w.showReplay(r)
			}
		}
	})
}
