package gui

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

var fileDialogSize = fyne.NewSize(820, 520)

func (w *Window) chooseRecording() {
	d := dialog.NewFileOpen(func(f fyne.URIReadCloser, err error) {
		if f != nil {
			err = f.Close()
			w.openRecording(f.URI().Path())
		}
		w.report(err)
	}, w.win)
	d.Show()
	d.Resize(fileDialogSize)
}

// chooseNewFile asks where to save something. The file is open and empty when
// use gets it.
func (w *Window) chooseNewFile(subject, extension string, use func(f io.WriteCloser, path string)) {
	d := dialog.NewFileSave(func(f fyne.URIWriteCloser, err error) {
		if f != nil && err == nil {
			use(f, f.URI().Path())
		}
		w.report(err)
	}, w.win)
	words := strings.FieldsFunc(subject, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	d.SetFileName(strings.Join(append(words, time.Now().Format("20060102-150405")), "-") + extension)
	d.Show()
	d.Resize(fileDialogSize)
}

func (w *Window) report(err error) {
	if err != nil {
		w.toast.fail(sentence(err))
	}
	w.refresh()
}

// exportCSV saves all the history that there is of the open pool.
func (w *Window) exportCSV() {
	if s := w.scene; s.pool != nil {
		w.chooseNewFile(s.pool.Name, ".csv", func(f io.WriteCloser, path string) { w.writeCSV(&s, f, path) })
	}
}

func (w *Window) writeCSV(s *scene, f io.WriteCloser, path string) {
	replay := w.player.replay
	w.spawn(func(ctx context.Context) func() {
		var points []viewer.Point
		var err error
		if replay != nil {
			points, err = replay.WholeSeries(ctx, s.pool.Name, viewer.Range{}, s.ids...)
		} else {
			points = s.monitor.Series(s.pool.Name, viewer.Range{}, s.ids...)
		}
		err = errors.Join(err, viewer.WriteCSV(f, s.pool.Name, points), f.Close())
		return func() {
			w.toast.done("Saved " + protocol.FormatCount(len(points), "row") + " to " + path)
			w.report(err)
		}
	})
}

// The recorder saves the chosen instances to a file, and shows that it does.
type recorder struct {
	w      *Window
	button *kit.Button
	active *viewer.Recorder
	path   string
}

func newRecorder(w *Window) *recorder {
	r := &recorder{w: w}
	r.button = kit.NewButton("", nil, r.toggle)
	return r
}

func (r *recorder) toggle() {
	s := r.w.scene
	switch {
	case r.active != nil:
		r.stop()
	case s.hasData() && !s.replay:
		r.w.chooseNewFile(s.chosen[0].Hello.Name, record.Extension, func(f io.WriteCloser, path string) {
			r.w.report(errors.Join(f.Close(), r.start(path, s.ids)))
		})
	}
}

func (r *recorder) start(path string, ids []viewer.ID) error {
	active, err := r.w.live.Record(path, ids...)
	if err == nil {
		r.active, r.path = active, path
		r.w.toast.done("Recording to " + filepath.Base(path) + ", from the start of the agent's history.")
	}
	return err
}

func (r *recorder) stop() {
	active, path := r.active, r.path
	r.active = nil
	r.w.spawn(func(context.Context) func() {
		err := active.Close()
		return func() {
			r.w.toast.done("The recording is in " + path)
			r.w.report(err)
		}
	})
}

func (r *recorder) update(s *scene) {
	if r.active != nil && r.active.Progress().Err != nil {
		r.stop()
	}
	kit.Show(r.button, r.active != nil || s.hasData() && !s.replay)
	if r.active == nil {
		r.button.Set("Record…", theme.MediaRecordIcon(), false)
	} else {
		r.button.Set("Stop recording · "+protocol.FormatBytes(uint64(r.active.Progress().Bytes)), nil, true)
	}
}

func (r *recorder) close() error {
	if r.active == nil {
		return nil
	}
	return r.active.Close()
}
