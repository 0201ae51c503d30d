package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// IsChange reports whether e is an entry in the change log.
func IsChange(e viewer.Event) bool { return e.Change != nil }

// IsTrial reports whether e is a change that is on trial.
func IsTrial(e viewer.Event) bool { return IsChange(e) && e.Change.Status == protocol.OnTrial }

// IsAlert reports whether e is an alert or its recovery notice.
func IsAlert(e viewer.Event) bool { return e.Alert != nil }

// IsCapture reports whether e holds the stacks taken as a pool turned unhealthy.
func IsCapture(e viewer.Event) bool { return e.Stacks != nil }

// Only returns the events of one kind.
func Only(events []viewer.Event, kind func(viewer.Event) bool) []viewer.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e viewer.Event) bool { return !kind(e) })
}

// Event adds one entry of the log. In a fleet it names the instance.
func (s *Sheet) Event(e viewer.Event, now time.Time, fleet bool) {
	where := e.Pool
	if fleet {
		where += " on " + e.Label
	}
	head := []Span{Faint.Of(Clock(e.Time) + " "), Strong.Of(where + ": ")}
	switch {
	case e.Change != nil:
		s.change(head, e, now)
	case e.Alert != nil && e.Alert.Recovered:
		s.Text(append(head, Good.Of("recovered from "+string(e.Alert.Kind)+". "), Plain.Of(e.String()))...)
	case e.Alert != nil:
		s.Text(append(head, Bad.Of(string(e.Alert.Kind)+" alert. "), Plain.Of(e.String()))...)
	default:
		s.Text(append(head, Plain.Of(e.String()))...)
	}
}

func (s *Sheet) change(head []Span, e viewer.Event, now time.Time) {
	c := e.Change
	status := Faint.Of(string(c.Status))
	if c.Status == protocol.OnTrial {
		status = Warning.Of("on trial, " + age(c.Until.Sub(now)) + " left")
	}
	s.Text(append(head, Plain.Of(e.String()), Faint.Of(" (change "+fmt.Sprint(e.ID)+", "), status, Faint.Of(", from "+c.From+")"))...)
	repeats := c.Op == protocol.OpCancel || c.Op == protocol.OpUndo && strings.HasSuffix(c.Note, c.From)
	if c.Note != "" && !repeats {
		s.indented(Plain.Of(c.Note))
	}
	if c.Before != nil && c.After != nil {
		s.indented(Faint.Of("before: "), Plain.Of(c.Before.String()))
		s.indented(Faint.Of("after:  "), Plain.Of(c.After.String()))
	}
}

func (s *Sheet) indented(spans ...Span) {
	const indent = "         "
	inner := Sheet{Width: max(0, s.Width-len(indent)), Color: s.Color}
	inner.Text(spans...)
	for _, line := range inner.Lines {
		s.Lines = append(s.Lines, indent+line)
	}
}
