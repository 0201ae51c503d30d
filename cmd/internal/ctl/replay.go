package ctl

import (
	"fmt"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (s *session) openRecording(n needs) (err error) {
	open, history := viewer.OpenReplayWith, n.history
	if n.skims {
		open = viewer.SkimReplay
	}
	if history == allHistory {
		history = viewer.ReplayHistory
	}
	if s.recording, err = open(s.replay, history); err != nil {
		return err
	}
	s.use(s.recording.Monitor)
	if notice := s.recording.Notice(); notice != "" {
		s.note(notice)
	}
	if s.at == "" {
		return nil
	}
	from, to := s.recording.Span()
	at, err := parseMoment(s.at, from, to)
	if err != nil {
		return cli.Usagef("--at: %w", err)
	}
	return s.recording.Seek(at)
}

// parseMoment reads a time between from and to.
func parseMoment(text string, from, to time.Time) (time.Time, error) {
	text, from, to = strings.TrimSpace(text), from.Local(), to.Local()
	at, err := time.Parse(time.RFC3339, text)
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if clock, clockErr := time.Parse(layout, text); clockErr == nil {
			at, err = time.Date(from.Year(), from.Month(), from.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, time.Local), nil
			if at.Before(from.Truncate(time.Second)) { // the recording may pass midnight
				at = at.AddDate(0, 0, 1)
			}
		}
	}
	if err != nil {
		length, fromEnd := strings.CutPrefix(text, "-")
		d, err := protocol.ParseDuration(length)
		if err != nil {
			return at, fmt.Errorf("%q is not a time of day such as 14:03:20, or a length such as 90s or -90s", text)
		}
		if at = from.Add(d); fromEnd {
			at = to.Add(-d)
		}
	}
	if at.Before(from.Truncate(time.Second)) || at.After(to) {
		return at, fmt.Errorf("%s is outside the recording, which runs from %s to %s", text, from.Format(time.DateTime), to.Format(time.DateTime))
	}
	return at, nil
}
