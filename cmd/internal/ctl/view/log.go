package view

import (
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Event adds one entry of the log. In a fleet it names the instance.
func (s *Sheet) Event(e viewer.Event, now time.Time, fleet bool) {
	where := e.Pool
	if e.IsRestart() {
		where = e.Label
	} else if fleet {
		where += " on " + e.Label
	}
	row := say.Event(e, now)
	line := []Styled{Faint.Of(say.Clock(e.Time) + " "), Strong.Of(where + ": ")}
	switch {
	case e.IsChange():
		line = append(line, Plain.Of(row.What), Faint.Of(fmt.Sprintf(" (change %d, ", e.ID)), Status(row.Status), Faint.Of(", from "+row.By+")"))
	case e.IsAlert() && e.Alert.Recovered:
		line = append(line, Good.Of("recovered from "+string(e.Alert.Kind)+". "), Plain.Of(row.What))
	case e.IsAlert():
		line = append(line, Bad.Of(string(e.Alert.Kind)+" alert. "), Plain.Of(row.What), Faint.Of(" ("), Status(row.Status), Faint.Of(")"))
	default:
		line = append(line, Plain.Of(row.What))
	}
	s.Text(line...)
	for _, detail := range []string{row.Note, row.Before, row.After} {
		if detail != "" {
			s.Indented(Plain.Of(detail))
		}
	}
}

// Indented adds a paragraph below an entry of the log.
func (s *Sheet) Indented(parts ...Styled) { s.indented("         ", parts...) }

func (s *Sheet) indented(indent string, parts ...Styled) {
	inner := Sheet{Width: max(0, s.Width-len(indent)), Color: s.Color}
	inner.Text(parts...)
	for _, line := range inner.Lines {
		s.Lines = append(s.Lines, indent+line)
	}
}
