package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// NoLimit is the limit of a task name that has none. In a [Patch] it lifts one.
const NoLimit = -1

// NameLimits are the most workers that some task names may have. In JSON they
// are an object. Here they are that object's text, with its names in order, so
// that [Settings] can be compared and shared. Make them with [LimitsByName].
type NameLimits string

// LimitsByName returns workers as NameLimits. A negative number is [NoLimit].
func LimitsByName(workers map[string]int) NameLimits {
	if len(workers) == 0 {
		return ""
	}
	workers = maps.Clone(workers)
	for name, n := range workers {
		workers[name] = max(n, NoLimit)
	}
	text, _ := json.Marshal(workers) // no map of this type fails
	return NameLimits(text)
}

// LimitName returns a patch that limits one task name, or with [NoLimit] lifts
// its limit. It leaves other names alone.
func LimitName(name string, workers int) Patch {
	return Patch{}.WithLimits(map[string]int{name: workers})
}

// Map returns the limits in a map of the caller's own.
func (l NameLimits) Map() map[string]int {
	var workers map[string]int
	if l == "" || json.Unmarshal([]byte(l), &workers) != nil || workers == nil {
		return map[string]int{}
	}
	return workers
}

// Of returns the limit of a name, or [NoLimit].
func (l NameLimits) Of(name string) int { return limitIn(l.Map(), name) }

func limitIn(workers map[string]int, name string) int {
	if n, ok := workers[name]; ok {
		return n
	}
	return NoLimit
}

// Tightened returns the names that l gives fewer workers than they had before, in order.
func (l NameLimits) Tightened(before NameLimits) (names []string) {
	if l == before {
		return nil
	}
	old := before.Map()
	for name, n := range l.Map() {
		if was := limitIn(old, name); was == NoLimit || n < was {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (l NameLimits) changesTo(to NameLimits) map[string]int {
	if l == to {
		return nil
	}
	old, changes := l.Map(), to.Map()
	for name := range old {
		changes[name] = limitIn(changes, name)
	}
	maps.DeleteFunc(changes, func(name string, n int) bool { return limitIn(old, name) == n })
	return changes
}

func (l NameLimits) changedBy(changes map[string]int) NameLimits {
	if len(changes) == 0 {
		return l
	}
	workers := l.Map()
	maps.Copy(workers, changes)
	maps.DeleteFunc(workers, func(_ string, n int) bool { return n == NoLimit })
	return LimitsByName(workers)
}

// MarshalJSON implements [json.Marshaler].
func (l NameLimits) MarshalJSON() ([]byte, error) { return json.Marshal(l.Map()) }

// UnmarshalJSON takes null for [NoLimit]. As 0 it would stop the name.
func (l *NameLimits) UnmarshalJSON(data []byte) error {
	var given map[string]*int
	if err := json.Unmarshal(data, &given); err != nil {
		return fmt.Errorf("nameLimits must give each task name a whole number: %w", err)
	}
	workers := map[string]int{}
	for name, n := range given {
		if workers[name] = NoLimit; n != nil {
			workers[name] = *n
		}
	}
	*l = LimitsByName(workers)
	return nil
}

// FormatLimit gives a name's limit, or "off".
func FormatLimit(workers int) string {
	if workers < 0 {
		return "off"
	}
	return strconv.Itoa(workers)
}

// ParseLimit reads a name's limit: a number of workers, or "off" for [NoLimit].
func ParseLimit(text string) (int, error) {
	if slices.Contains([]string{"off", "none", "unlimited"}, plain(text)) {
		return NoLimit, nil
	}
	workers, err := parseSize(text)
	if err != nil {
		return 0, fmt.Errorf("%w; a limit is 0 or more workers, or off", err)
	}
	return workers, nil
}

var (
	bareName   = regexp.MustCompile(`^[\pL\pN_./:-]+$`)
	typedLimit = regexp.MustCompile(`^\s*("(?:[^"\\]|\\.)*"|[^=,"]+?)\s*=((?:,\d{3}\b|[^,])*),?`)
)

// String lists the limits as a person would type them: `export=2, "GET /a"=off`.
func (l NameLimits) String() string {
	var list []string
	workers := l.Map()
	for _, name := range slices.Sorted(maps.Keys(workers)) {
		written := name
		if !bareName.MatchString(name) {
			written = strconv.Quote(name)
		}
		list = append(list, written+"="+FormatLimit(workers[name]))
	}
	if list == nil {
		return "none"
	}
	return strings.Join(list, ", ")
}

func parseNameLimits(text string) (NameLimits, error) {
	workers := map[string]int{}
	for rest := text; strings.TrimSpace(rest) != "" || len(workers) == 0; {
		parts := typedLimit.FindStringSubmatch(rest)
		if parts == nil {
			return "", errors.New("write NAME=N or NAME=off, with commas between several, and double quotes around a name that has a comma or an equals sign")
		}
		name, err := strconv.Unquote(parts[1])
		if err != nil {
			name = parts[1]
		}
		if _, twice := workers[name]; twice {
			return "", fmt.Errorf("%.80q is given twice", name)
		}
		if workers[name], err = ParseLimit(parts[2]); err != nil {
			return "", err
		}
		rest = rest[len(parts[0]):]
	}
	return LimitsByName(workers), nil
}
