package protocol

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// IsZero reports whether p names no setting.
func (p Patch) IsZero() bool { return p == Patch{} }

// String lists p's settings in words: "max 16, queue 500".
func (p Patch) String() string { return p.words(Patch{}) }

// Describe says what p does to the settings from: "max 4 → 16". It leaves out
// the settings that stay as they are.
func (p Patch) Describe(from Settings) string {
	to := p.Apply(from)
	return Diff(from, to).words(Diff(to, from))
}

func (p Patch) words(old Patch) string {
	var list []string
	list = phrase(list, "core", old.CoreWorkers, p.CoreWorkers, strconv.Itoa)
	list = phrase(list, "max", old.MaxWorkers, p.MaxWorkers, strconv.Itoa)
	list = phrase(list, "queue", old.QueueCapacity, p.QueueCapacity, FormatCapacity)
	list = phrase(list, "keep-alive", old.KeepAlive, p.KeepAlive, FormatSetting)
	list = phrase(list, "core time-out", old.CoreTimeout, p.CoreTimeout, FormatSwitch)
	list = phrase(list, "growth", old.Growth, p.Growth, word)
	list = phrase(list, "rejection", old.Rejection, p.Rejection, word)
	list = phrase(list, "max queue wait", old.MaxQueueWait, p.MaxQueueWait, FormatSetting)
	list = phrase(list, "renewal delay", old.RenewalDelay, p.RenewalDelay, FormatSetting)
	if list == nil {
		return "no change"
	}
	return strings.Join(list, ", ")
}

func phrase[T comparable](list []string, name string, from, to *T, format func(T) string) []string {
	switch {
	case to == nil:
		return list
	case from == nil:
		return append(list, name+" "+format(*to))
	}
	return append(list, name+" "+format(*from)+" → "+format(*to))
}

// FormatSetting gives a duration that is a setting, or "off". It never rounds:
// an operator has to see what will apply.
func FormatSetting(d time.Duration) string {
	if d <= 0 {
		return "off"
	}
	short := FormatDuration(d)
	if back, _ := time.ParseDuration(strings.NewReplacer(" min", "m", " ", "").Replace(short)); back == d {
		return short
	}
	if d < time.Minute && d%time.Millisecond == 0 {
		return strconv.FormatFloat(float64(d.Milliseconds())/1000, 'f', -1, 64) + " s"
	}
	return d.String()
}

// FormatSwitch gives a setting that is "on" or "off".
func FormatSwitch(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func word[T Growth | Rejection](w T) string { return OneLine(string(w)) }

// String says what was done: "max 4 → 16", "renew workers".
func (c Change) String() string {
	switch c.Op {
	case OpRenew:
		return "renew workers"
	case OpCancel:
		return strings.TrimSpace("cancel " + OneLine(c.Note))
	case OpUndo:
		return "undo: " + Diff(c.Old, c.New).Describe(c.Old)
	default:
		return Diff(c.Old, c.New).Describe(c.Old)
	}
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

// String gives the effect's figures: "100/s arrive, 45/s succeed, p99 wait 500 ms".
func (e Effect) String() string {
	return fmt.Sprintf("%s arrive, %s succeed, p99 wait %s", FormatRate(e.Arrivals), FormatRate(e.Successes), FormatDuration(e.WaitP99))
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
