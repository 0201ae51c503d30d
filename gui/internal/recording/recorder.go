package recording

import (
	"context"
	"io"
	"path/filepath"

	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// A Desk is what saving a file needs of the window.
type Desk struct {
	Dialogs *kit.Dialogs
	Toast   *kit.Notice
	Work    *background.Group
}

// tell says how saving went.
func (d Desk) tell(success string, err error) {
	if err != nil {
		d.Toast.Fail(say.Sentence(err.Error()))
	} else {
		d.Toast.Done(success)
	}
	d.Work.Redraw()
}

// The Recorder saves the chosen instances to a file, and shows that it does.
type Recorder struct {
	Button *kit.Button
	desk   Desk
	scene  *scene.Scene
	active *viewer.Recorder
	path   string
}

// NewRecorder returns a recorder at rest.
func NewRecorder(d Desk) *Recorder {
	r := &Recorder{desk: d}
	r.Button = kit.NewButton("", nil, r.Toggle)
	return r
}

// Toggle asks for a file and starts to record, or stops.
func (r *Recorder) Toggle() {
	if r.active != nil {
		r.stop()
		return
	}
	s, name := r.scene, r.scene.Chosen[0].App
	if s.Fleet() {
		name = "fleet"
	}
	r.desk.Dialogs.NewFile("Record to a file", name, record.Extension, func(f io.WriteCloser, path string) {
		err := f.Close()
		if err == nil {
			r.path = path
			r.active, err = s.Monitor.Record(path, s.IDs...)
		}
		r.desk.tell("Recording to "+filepath.Base(path)+", from the start of the agent's history.", err)
	})
}

func (r *Recorder) stop() {
	active, path := r.active, r.path
	r.active = nil
	r.desk.Work.Go(func(context.Context) func() {
		err := active.Close()
		return func() { r.desk.tell("The recording is in "+path, err) }
	})
}

// StopIfFailed ends a recording that cannot be written, and says why.
func (r *Recorder) StopIfFailed() {
	if r.active != nil && r.active.Progress().Err != nil {
		r.stop()
	}
}

// Show brings the button up to date.
func (r *Recorder) Show(s *scene.Scene) {
	r.scene = s
	kit.Show(r.Button, r.active != nil || s.HasData() && !s.Replay)
	if r.active == nil {
		r.Button.Set("Record…", theme.MediaRecordIcon(), false)
	} else {
		r.Button.Set("Stop recording · "+human.Bytes(uint64(r.active.Progress().Bytes)), nil, true)
	}
}

// Close finishes the recording, if there is one.
func (r *Recorder) Close() error {
	if r.active == nil {
		return nil
	}
	return r.active.Close()
}
