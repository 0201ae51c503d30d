package protocol

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// OneLine makes any text safe to show on one line of a terminal, window or
// log. Line ends and tabs become spaces. Other control characters, marks that
// turn the direction of writing and invalid UTF-8 become U+FFFD.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// FormatCapacity gives a queue capacity exactly, or as "unbounded".
func FormatCapacity(n int) string {
	if n == Unbounded {
		return "unbounded"
	}
	return strconv.Itoa(n)
}

// FormatSetting gives a duration that is a setting, or "off". It never rounds:
// an operator has to see what will apply.
func FormatSetting(d time.Duration) string {
	if d <= 0 {
		return "off"
	}
	var parts []string
	add := func(d, unit time.Duration, name string) {
		if d > 0 {
			parts = append(parts, strconv.FormatFloat(float64(d)/float64(unit), 'f', -1, 64)+" "+name)
		}
	}
	add(d.Truncate(time.Hour), time.Hour, "h")
	add((d % time.Hour).Truncate(time.Minute), time.Minute, "min")
	switch rest := d % time.Minute; {
	case rest >= time.Second:
		add(rest, time.Second, "s")
	case rest >= time.Millisecond:
		add(rest, time.Millisecond, "ms")
	case rest >= time.Microsecond:
		add(rest, time.Microsecond, "µs")
	default:
		add(rest, time.Nanosecond, "ns")
	}
	return strings.Join(parts, " ")
}

// either lists words as alternatives: "set, keep or undo".
func either(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// String says what happened, without the pool's name or the time.
func (e Event) String() string {
	switch {
	case e.Change != nil:
		return e.Change.String()
	case e.Alert != nil:
		return OneLine(e.Alert.Summary)
	case e.Stacks != nil:
		return "stacks taken as the pool turned unhealthy"
	}
	return "an event of an unknown kind"
}

// Label is t's name, fit to show.
func (t Task) Label() string {
	switch {
	case t.Other:
		return "(other)"
	case t.Name == "":
		return "(unnamed)"
	}
	return OneLine(t.Name)
}
