package protocol

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ParsePatch reads typed values by their settings' Flag, as [Setting.Parse]
// does, and reports all that are wrong.
func ParsePatch(typed map[string]string, l Limits) (Patch, error) {
	var patch Patch
	var errs []error
	left := maps.Clone(typed)
	for _, s := range settingTable {
		if text, ok := typed[s.Flag]; ok {
			errs = append(errs, s.Parse(text, l, &patch))
			delete(left, s.Flag)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		errs = append(errs, fmt.Errorf("no setting is named %q", name))
	}
	if err := errors.Join(errs...); err != nil {
		return Patch{}, err
	}
	return patch, nil
}

// wholeSettings are those that a patch names whole or not at all. It names the
// limits one by one: each is like a setting of its own.
var wholeSettings = slices.DeleteFunc(AllSettings(), func(s Setting) bool { return s.Kind == NameLimitsSetting })

// Limits returns the task names that p limits or lifts, in a map of the caller's own.
func (p Patch) Limits() map[string]int {
	if p.NameLimits == nil {
		return map[string]int{}
	}
	return p.NameLimits.Map()
}

// WithLimits returns p with these limits in place of its own.
func (p Patch) WithLimits(workers map[string]int) Patch {
	if p.NameLimits = nil; len(workers) > 0 {
		p.NameLimits = new(LimitsByName(workers))
	}
	return p
}

// Diff returns the smallest patch that turns from into to.
func Diff(from, to Settings) (p Patch) {
	for i := range wholeSettings {
		if s := &wholeSettings[i]; !s.value(&from).Equal(s.value(&to)) {
			s.put(&p, s.value(&to))
		}
	}
	return p.WithLimits(from.NameLimits.changesTo(to.NameLimits))
}

// IsZero reports whether p names no setting.
func (p Patch) IsZero() bool { return p.WithLimits(p.Limits()) == Patch{} }

// Settings returns the settings that p names.
func (p Patch) Settings() (named []Setting) {
	for i := range settingTable {
		if s := &settingTable[i]; !s.slot(&p).IsNil() {
			named = append(named, *s)
		}
	}
	return named
}

func (p Patch) whole() []Setting { return p.WithLimits(nil).Settings() }

// Parts splits p into a patch for each setting, and for each task name's limit.
func (p Patch) Parts() (parts []Patch) {
	values, limits := p.Apply(Settings{}), p.Limits()
	for _, s := range p.whole() {
		parts = append(parts, s.Patch(values))
	}
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		parts = append(parts, LimitName(name, limits[name]))
	}
	return parts
}

// Apply returns to with the patch's settings in it.
func (p Patch) Apply(to Settings) Settings {
	for i := range wholeSettings {
		if s := &wholeSettings[i]; !s.slot(&p).IsNil() {
			s.value(&to).Set(s.slot(&p).Elem())
		}
	}
	to.NameLimits = to.NameLimits.changedBy(p.Limits())
	return to
}

// From returns a patch that names what p names, with the values in from. Given
// the settings before p, it is the patch that undoes p.
func (p Patch) From(from Settings) Patch {
	for _, s := range p.whole() {
		s.put(&p, s.value(&from))
	}
	limits, values := p.Limits(), from.NameLimits.Map()
	for name := range limits {
		limits[name] = limitIn(values, name)
	}
	return p.WithLimits(limits)
}

// With returns p and q together. Where both name a setting, q wins.
func (p Patch) With(q Patch) Patch {
	for _, s := range q.whole() {
		s.slot(&p).Set(s.slot(&q))
	}
	limits := p.Limits()
	maps.Copy(limits, q.Limits())
	return p.WithLimits(limits)
}

// Without returns p less what q names.
func (p Patch) Without(q Patch) Patch {
	for _, s := range q.whole() {
		s.slot(&p).SetZero()
	}
	limits := p.Limits()
	for name := range q.Limits() {
		delete(limits, name)
	}
	return p.WithLimits(limits)
}

// Within returns the part of p that q names too.
func (p Patch) Within(q Patch) Patch { return p.Without(p.Without(q)) }

// String lists p's settings in words: "max 16, queue 500".
func (p Patch) String() string { return p.words(p.Apply(Settings{})) }

// Describe says what p does to the settings from: "max 4 → 16". It leaves out
// the settings that stay as they are.
func (p Patch) Describe(from Settings) string {
	to := p.Apply(from)
	return Diff(from, to).words(from, to)
}

// words gives what p names with its values in each of stages.
func (p Patch) words(stages ...Settings) string {
	var list []string
	add := func(what string, value func(Settings) string) {
		var values []string
		for _, stage := range stages {
			values = append(values, value(stage))
		}
		list = append(list, what+" "+strings.Join(values, " → "))
	}
	for _, s := range p.whole() {
		add(s.Word, s.Format)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Limits())) {
		add(fmt.Sprintf("limit of %q", Task{Name: name}.Label()), func(s Settings) string { return FormatLimit(s.NameLimits.Of(name)) })
	}
	if list == nil {
		return "no change"
	}
	return strings.Join(list, ", ")
}
