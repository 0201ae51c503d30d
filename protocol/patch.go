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

// Diff returns the smallest patch that turns from into to.
func Diff(from, to Settings) (p Patch) {
	for i := range settingTable {
		if s := &settingTable[i]; !s.value(&from).Equal(s.value(&to)) {
			s.put(&p, s.value(&to))
		}
	}
	return p
}

// IsZero reports whether p names no setting.
func (p Patch) IsZero() bool { return p == Patch{} }

// Settings returns the settings that p names.
func (p Patch) Settings() []Setting {
	return slices.DeleteFunc(AllSettings(), func(s Setting) bool { return !s.In(p) })
}

// Apply returns to with the patch's settings in it.
func (p Patch) Apply(to Settings) Settings {
	for i := range settingTable {
		if s := &settingTable[i]; !s.slot(&p).IsNil() {
			s.value(&to).Set(s.slot(&p).Elem())
		}
	}
	return to
}

// From returns a patch that names what p names, with the values in from. Given
// the settings before p, it is the patch that undoes p.
func (p Patch) From(from Settings) Patch {
	for _, s := range p.Settings() {
		s.put(&p, s.value(&from))
	}
	return p
}

// With returns p and q together. Where both name a setting, q wins.
func (p Patch) With(q Patch) Patch {
	for _, s := range q.Settings() {
		s.slot(&p).Set(s.slot(&q))
	}
	return p
}

// Without returns p less what q names.
func (p Patch) Without(q Patch) Patch {
	for _, s := range q.Settings() {
		s.slot(&p).SetZero()
	}
	return p
}

// Within returns the part of p that q names too.
func (p Patch) Within(q Patch) Patch { return p.Without(p.Without(q)) }

// String lists p's settings in words: "max 16, queue 500".
func (p Patch) String() string {
	to := p.Apply(Settings{})
	return p.words(func(s Setting) string { return s.Format(to) })
}

// Describe says what p does to the settings from: "max 4 → 16". It leaves out
// the settings that stay as they are.
func (p Patch) Describe(from Settings) string {
	to := p.Apply(from)
	return Diff(from, to).words(func(s Setting) string { return s.Format(from) + " → " + s.Format(to) })
}

func (p Patch) words(value func(Setting) string) string {
	var list []string
	for _, s := range p.Settings() {
		list = append(list, s.Word+" "+value(s))
	}
	if list == nil {
		return "no change"
	}
	return strings.Join(list, ", ")
}
