package recording

import (
	"context"
	"errors"
	"io"

	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// ExportCSV asks for a file, and saves all the history that there is of the
// scene's open pool.
func ExportCSV(d Desk, s *scene.Scene) {
	p := s.Pool
	d.Dialogs.NewFile("Export "+p.Label+" as CSV", p.Label, ".csv", func(f io.WriteCloser, path string) {
		d.Work.Go(func(ctx context.Context) func() {
			points, err := s.Monitor.WholeSeries(ctx, p.Name, viewer.Range{}, p.Scope...)
			err = errors.Join(err, viewer.WriteCSV(f, p.Name, points), f.Close())
			return func() { d.tell("Saved "+human.Count(len(points), "row")+" to "+path, err) }
		})
	})
}
