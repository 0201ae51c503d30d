package viewer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Field is a setting as people read and type it.
type Field struct {
	Name    string // as a flag: "max-queue-wait"
	Label   string
	Help    string
	Choices []string // all its values, if it has few

	// Format gives the setting exactly, in a form that Parse reads.
	Format func(protocol.Settings) string
	// Parse puts a typed value into a patch. Its error names the setting.
	// Whether the value suits the pool is for the agent to say.
	Parse func(text string, into *protocol.Patch) error
}

// Fields returns all the settings that can be changed in a running pool.
func Fields() []Field {
	type patch = protocol.Patch
	return []Field{
		field("core", "Core workers", "workers that stay when the pool is idle",
			func(p *patch) **int { return &p.CoreWorkers }, ParseSize, strconv.Itoa),
		field("max", "Max workers", "the most workers that the pool starts",
			func(p *patch) **int { return &p.MaxWorkers }, ParseSize, strconv.Itoa),
		field("queue", "Queue capacity", "tasks that may wait: a number, 0 for hand-off, or unbounded",
			func(p *patch) **int { return &p.QueueCapacity }, ParseCapacity, protocol.FormatCapacity),
		field("keep-alive", "Keep-alive", "how long an idle worker above core stays, such as 60s",
			func(p *patch) **time.Duration { return &p.KeepAlive }, parseKeepAlive, protocol.FormatSetting),
		field("core-timeout", "Core time-out", "whether idle core workers end too: on or off",
			func(p *patch) **bool { return &p.CoreTimeout }, parseSwitch, protocol.FormatSwitch, "on", "off"),
		choice("growth", "Growth", "whether a busy pool adds workers or queues first",
			func(p *patch) **protocol.Growth { return &p.Growth }, protocol.Eager, protocol.QueueFirst),
		choice("rejection", "Rejection", "what a full pool does with a new task",
			func(p *patch) **protocol.Rejection { return &p.Rejection },
			protocol.Abort, protocol.Block, protocol.CallerRuns, protocol.Discard, protocol.DiscardOldest),
		field("max-queue-wait", "Max queue wait", "drop tasks that have waited this long, such as 500ms, or off",
			func(p *patch) **time.Duration { return &p.MaxQueueWait }, ParseDuration, protocol.FormatSetting),
		field("renewal-delay", "Renewal delay", "the time between replaced workers, such as 1s, or off",
			func(p *patch) **time.Duration { return &p.RenewalDelay }, parseRenewalDelay, protocol.FormatSetting),
	}
}

// ParsePatch reads typed values by their fields' names, and reports all that
// are wrong.
func ParsePatch(typed map[string]string) (protocol.Patch, error) {
	var patch protocol.Patch
	var errs []error
	left := maps.Clone(typed)
	for _, f := range Fields() {
		if text, ok := typed[f.Name]; ok {
			errs = append(errs, f.Parse(text, &patch))
			delete(left, f.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		errs = append(errs, fmt.Errorf("no setting is named %q", name))
	}
	if err := errors.Join(errs...); err != nil {
		return protocol.Patch{}, err
	}
	return patch, nil
}

func field[T comparable](name, label, help string, slot func(*protocol.Patch) **T,
	parse func(string) (T, error), format func(T) string, choices ...string,
) Field {
	return Field{
		Name: name, Label: label, Help: help, Choices: choices,
		Format: func(s protocol.Settings) string {
			var value T
			if set := *slot(new(protocol.Diff(protocol.Settings{}, s))); set != nil {
				value = *set
			}
			return format(value)
		},
		Parse: func(text string, into *protocol.Patch) error {
			value, err := parse(text)
			if err != nil {
				return fmt.Errorf("%s: %w", strings.ToLower(label), err)
			}
			*slot(into) = &value
			return nil
		},
	}
}

func choice[T ~string](name, label, help string, slot func(*protocol.Patch) **T, values ...T) Field {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = string(v)
	}
	list := strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
	parse := func(text string) (T, error) {
		if i := slices.IndexFunc(words, func(w string) bool { return squash(w) == squash(text) }); i >= 0 {
			return values[i], nil
		}
		return "", fmt.Errorf("%.40q is not %s", strings.TrimSpace(text), list)
	}
	return field(name, label, help+": "+list, slot, parse, func(v T) string { return protocol.OneLine(string(v)) }, words...)
}

// parseKeepAlive refuses 0, which a pool would take for its default.
func parseKeepAlive(text string) (time.Duration, error) {
	d, err := ParseDuration(text)
	if err == nil && d == 0 {
		err = errors.New("it cannot be 0 or off; give a time such as 60s")
	}
	return d, err
}

// parseRenewalDelay refuses "0", which could mean off or no delay.
func parseRenewalDelay(text string) (time.Duration, error) {
	d, err := ParseDuration(text)
	switch {
	case err != nil || d > 0:
		return d, err
	case strings.Contains(text, "0"):
		return 0, errors.New("0 could mean off or at once; write off, or a time such as 1ms")
	}
	return -1, nil
}
