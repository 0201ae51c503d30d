package recording

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/report"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// SaveReport asks for a file, and writes up the scene's open pool or else its
// chosen instances.
func SaveReport(d Desk, s *scene.Scene) {
	const longestName = 24
	subject, name := report.Subject{Instances: s.IDs}, cmp.Or(s.Chosen[0].App, s.Chosen[0].Label)
	switch {
	case s.Pool != nil:
		subject.Pools, name = []viewer.PoolKey{s.Pool.Key}, s.Pool.Label
	case s.Fleet():
		name = "fleet"
	}
	write := func(ctx context.Context, to io.Writer, format report.Format) error {
		m, err := s.Monitor.Recall()
		if err != nil {
			return err
		}
		r, err := report.Gather(ctx, m, subject)
		if err != nil {
			return err
		}
		return r.Write(to, format)
	}
	title := "Save a report on " + say.Shortened(name, longestName) + " (.html, or .md for a ticket)"
	d.Dialogs.NewFile(title, name, string(report.HTML), func(f io.WriteCloser, path string) {
		done := "Saved the report to " + path
		format, err := report.FormatOf(path)
		if err != nil {
			format, done = report.HTML, "Saved the report, as HTML, to "+path
		}
		d.Work.Go(func(ctx context.Context) func() {
			err := errors.Join(write(ctx, f, format), f.Close())
			return func() { d.tell(done, err) }
		})
	})
}
