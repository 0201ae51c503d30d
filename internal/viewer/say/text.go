package say

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Count is exact while the digits still mean something to a reader.
func Count[N int | uint64](n N) string {
	const mostExact = 99_999
	if n > mostExact {
		return human.Number(float64(n))
	}
	return strconv.Itoa(int(n))
}

// Digits is for a number that is never rounded, such as an ID.
func Digits[N int | uint64](n N) string { return fmt.Sprint(n) }

// Capacity is Count for the size of a queue or a pool, which may have no bound.
func Capacity(n int) string {
	if n >= protocol.Unbounded {
		return "∞"
	}
	return Count(n)
}

// Cores gives a number of cores with its noun.
func Cores(n float64) string {
	if n == 1 {
		return "1 core"
	}
	return human.Number(n) + " cores"
}

// Elapsed is coarse, so that it does not tick in the corner of the eye.
func Elapsed(d time.Duration) string {
	const secondsMatterUpTo = 5 * time.Minute
	if d >= secondsMatterUpTo {
		d = d.Truncate(time.Minute)
	}
	return human.Duration(max(d, 0).Truncate(time.Second))
}

// Clock gives a time of day in this machine's zone.
func Clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

// Shortened cuts the middle out of a name of more than some characters, since
// names that are made by a program differ at either end.
func Shortened(name string, most int) string {
	runes := []rune(name)
	if len(runes) <= most {
		return name
	}
	tail := (most - 1) / 2
	return string(runes[:most-1-tail]) + "…" + string(runes[len(runes)-tail:])
}

// Dotted joins the parts that are not empty.
func Dotted(parts ...string) string { return joined(" · ", parts...) }

// All joins one or more items as a sentence does.
func All(items []string) string { return human.List(items, "and") }

// Some is [All] for names, of which there may be many: "a, b and 7 more pools".
func Some(names []string, noun string) string {
	const mostNamed, longestName = 3, 40
	var named []string
	for _, name := range names[:min(len(names), mostNamed)] {
		named = append(named, Shortened(protocol.OneLine(name), longestName))
	}
	if len(names) > mostNamed {
		named[mostNamed-1] = human.Count(len(names)-mostNamed+1, "more "+noun)
	}
	return All(named)
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Sentence gives a reason its capital and full stop. It leaves alone a first
// word that may be a name.
func Sentence(reason string) string {
	s := strings.TrimSpace(protocol.OneLine(reason))
	if s == "" {
		return ""
	}
	if first, _, _ := strings.Cut(s, " "); strings.Trim(strings.TrimRight(first, ":,"), "abcdefghijklmnopqrstuvwxyz") == "" {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	if !strings.ContainsAny(s[len(s)-1:], ".?!") {
		s += "."
	}
	return s
}

// Optional gives a value, unless it is nil and so not known.
func Optional[T any](value *T, format func(T) string) string {
	if value == nil {
		return human.Unknown
	}
	return format(*value)
}
