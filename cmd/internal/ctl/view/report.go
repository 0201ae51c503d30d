package view

import "github.com/lifeguard-pools/lifeguard/internal/viewer/change"

// Report adds how a change went on each instance. Failures come last, where a
// long list leaves them in sight.
func (s *Sheet) Report(r change.Report) {
	for _, failures := range []bool{false, true} {
		for _, result := range r.Results {
			mark := Good.Of("ok     ")
			if failures {
				mark = Bad.Of("FAILED ")
			}
			if (result.Err != nil) == failures {
				s.Text(mark, Strong.Of(result.Label+": "), Plain.Of(result.String()))
			}
		}
	}
	s.Text(Strong.Of(r.Plan.Pool+": "), Plain.Of(r.Summary()))
}
