package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Setting describes one field of [Settings] and of [Patch].
type Setting struct {
	Key     SettingKey
	Flag    string // on a command line: "max-queue-wait"
	Label   string // in a form: "Max queue wait"
	Word    string // in the log: "max queue wait"
	Help    string // with its choices, if it has any
	Kind    SettingKind
	Choices []string // all its values, if it has few

	Column             string // in a CSV file, if it has one
	Metric, MetricHelp string // of its gauge; a choice has a series for each value

	least    int              // of a size
	most     func(Limits) int // of a size, if the agent limits it
	off      offRule          // of a duration
	revision int              // the first in which agents had it

	// Of a setting that can cost tasks: whether a change of it can turn more of
	// them away, and the worst that its value can do to them, with words for that.
	narrows func(from, to Settings) bool
	loses   func(Settings, exposed) (risk, string)

	inSettings, inPatch int // its fields
}

// SettingKind says how a setting is typed and shown.
type SettingKind int

// The kinds of setting.
const (
	SizeSetting       SettingKind = iota + 1 // an int
	CapacitySetting                          // an int, which may be Unbounded
	DurationSetting                          // a time.Duration
	SwitchSetting                            // a bool
	ChoiceSetting                            // a string, one of Choices
	NameLimitsSetting                        // a number for each of some task names
)

// AllSettings describes the settings, in the order in which people see them.
func AllSettings() []Setting { return slices.Clone(settingTable) }

// Setting returns the setting that has the key k, if this release knows it.
func (k SettingKey) Setting() (Setting, bool) {
	for _, s := range settingTable {
		if s.Key == k {
			return s, true
		}
	}
	return Setting{}, false
}

// FindSetting returns the setting that a person means: "max-queue-wait" and
// "MaxQueueWait" are the same. Its error lists the settings.
func FindSetting(typed string) (Setting, error) {
	var flags []string
	for _, s := range settingTable {
		if name := squash(typed); name == squash(s.Flag) || name == squash(string(s.Key)) {
			return s, nil
		}
		flags = append(flags, s.Flag)
	}
	return Setting{}, fmt.Errorf("no setting is named %.40q; use %s", typed, either(flags))
}

func choices[T ~string](values ...T) (words []string) {
	for _, v := range values {
		words = append(words, string(v))
	}
	return words
}

// linkSettings finds each row's fields, and fills in what follows from the rest.
func linkSettings(table []Setting) []Setting {
	for i := range table {
		s := &table[i]
		s.inSettings, s.inPatch = fieldOf[Settings](s.Key), fieldOf[Patch](s.Key)
		s.Word = cmp.Or(s.Word, strings.ToLower(s.Label))
		if s.Kind == SwitchSetting {
			s.Choices = []string{"on", "off"}
		}
		if s.Choices != nil {
			s.Help += ": " + either(s.Choices)
		}
	}
	return table
}

func fieldOf[T Settings | Patch](key SettingKey) int {
	for field := range reflect.TypeFor[T]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == string(key) {
			return field.Index[0]
		}
	}
	panic(fmt.Sprintf("protocol: %v has no field for the setting %q", reflect.TypeFor[T](), key))
}

func (s *Setting) value(in *Settings) reflect.Value {
	return reflect.ValueOf(in).Elem().Field(s.inSettings)
}

func (s *Setting) slot(in *Patch) reflect.Value { return reflect.ValueOf(in).Elem().Field(s.inPatch) }

func (s *Setting) put(into *Patch, value reflect.Value) {
	slot := s.slot(into)
	slot.Set(reflect.New(slot.Type().Elem()))
	slot.Elem().Set(value.Convert(slot.Type().Elem()))
}

// In reports whether p names s.
func (s Setting) In(p Patch) bool { return !s.slot(&p).IsNil() }

// Patch returns a patch that names only s, with its value in from.
func (s Setting) Patch(from Settings) (p Patch) {
	s.put(&p, s.value(&from))
	return p
}

// Format gives the value of s exactly, in a form that [Setting.Parse] reads.
func (s Setting) Format(in Settings) string {
	switch v := s.value(&in); s.Kind {
	case SizeSetting, CapacitySetting:
		return FormatCapacity(int(v.Int()))
	case DurationSetting:
		return FormatSetting(time.Duration(v.Int()))
	case SwitchSetting:
		if v.Bool() {
			return "on"
		}
		return "off"
	case NameLimitsSetting:
		return in.NameLimits.String()
	default:
		return OneLine(v.String())
	}
}

// Number gives the value of s for a metric or a column. A duration is in
// seconds, off is 0, unbounded is +Inf, a choice is its place in Choices, and
// limits are counted.
func (s Setting) Number(in Settings) float64 {
	switch v := s.value(&in); {
	case s.Kind == DurationSetting:
		return max(0, time.Duration(v.Int()).Seconds())
	case (s.Kind == SizeSetting || s.Kind == CapacitySetting) && v.Int() == Unbounded:
		return math.Inf(1)
	case s.Kind == ChoiceSetting:
		return float64(slices.Index(s.Choices, v.String()))
	case s.Kind == NameLimitsSetting:
		return float64(len(in.NameLimits.Map()))
	case s.Kind != SwitchSetting:
		return float64(v.Int())
	case v.Bool():
		return 1
	}
	return 0
}

// Range returns the sizes that a viewer may give s in a pool with the limits l.
// If s is not a size, or l is unknown, ok is false.
func (s Setting) Range(l Limits) (least, most int, ok bool) {
	if s.most == nil || l == (Limits{}) {
		return s.least, 0, false
	}
	return s.least, s.most(l), true
}

// Parse puts a value, as a person typed it, into a patch. Its error names the
// setting. The limits, which may be zero, serve only to word that error:
// whether a value suits the pool is for the agent to say.
func (s Setting) Parse(text string, l Limits, into *Patch) error {
	value, err := s.parse(text)
	if errors.Is(err, errOutOfRange) && s.Kind != NameLimitsSetting {
		if least, most, ok := s.Range(l); ok {
			err = fmt.Errorf("%w; give %d to %s", err, least, FormatCapacity(most))
		} else {
			err = fmt.Errorf("%w; give %d or more, up to the pool's limit", err, least)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", strings.ToLower(s.Label), err)
	}
	s.put(into, reflect.ValueOf(value))
	return nil
}

func (s *Setting) parse(text string) (any, error) {
	switch s.Kind {
	case SizeSetting:
		return parseSize(text)
	case CapacitySetting:
		return parseCapacity(text)
	case DurationSetting:
		return s.off.parse(text)
	case SwitchSetting:
		return parseSwitch(text)
	case NameLimitsSetting:
		return parseNameLimits(text)
	default:
		return parseChoice(text, s.Choices)
	}
}
