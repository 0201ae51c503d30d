package say

import (
	"fmt"
	"go/format"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// GoCode gives the code that would make a drift's live settings the pool's own. It is
// empty for a kind of pool whose code is not known.
func GoCode(p *viewer.Pool, d viewer.Drift) string {
	switch {
	case p.Kind == "sql" && d.Live.MaxWorkers == protocol.Unbounded:
		return "db.SetMaxOpenConns(0)"
	case p.Kind == "sql":
		return fmt.Sprintf("db.SetMaxOpenConns(%d)", d.Live.MaxWorkers)
	case p.Kind != "":
		return ""
	}
	// What a Config has if it leaves a field out.
	unsaid := protocol.Settings{KeepAlive: time.Minute, RenewalDelay: time.Second, Growth: protocol.Eager, Rejection: protocol.Abort}
	changed := protocol.Diff(d.Code, d.Live)
	lines := []string{"config := pool.Config{"}
	for _, s := range protocol.Diff(unsaid, d.Live).With(changed).Settings() {
		if s.Key == protocol.SettingPaused || s.Key == protocol.SettingNameLimits {
			continue
		}
		line := goName(string(s.Key)) + ": " + goValue(s, d.Live) + ","
		if s.In(changed) {
			line += " // was " + goValue(s, d.Code)
		}
		lines = append(lines, line)
	}
	if p.Ordered {
		lines = append(lines, "Ordered: true,")
	}
	lines = append(lines, "}")
	limits := d.Live.NameLimits.Map()
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		lines = append(lines, fmt.Sprintf("err = p.LimitName(%q, %d)", name, limits[name]))
	}
	code, _ := format.Source([]byte(strings.Join(lines, "\n"))) // what a strange agent sends may be no Go, and then there is none
	return strings.ReplaceAll(string(code), "\t", "    ")
}

// goName turns "maxWorkers" and "caller-runs" into the names that package pool has for them.
func goName(word string) (name string) {
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return !unicode.IsLetter(r) || r > unicode.MaxASCII }) {
		name += strings.ToUpper(part[:1]) + part[1:]
	}
	return name
}

func goValue(s protocol.Setting, in protocol.Settings) string {
	switch text := s.Format(in); {
	case s.Kind == protocol.SwitchSetting:
		return strconv.FormatBool(s.Number(in) == 1)
	case s.Kind == protocol.ChoiceSetting, text == protocol.FormatCapacity(protocol.Unbounded):
		return "pool." + goName(text)
	case s.Key == protocol.SettingRenewalDelay && in.RenewalDelay < 0:
		return "-1"
	case s.Kind == protocol.DurationSetting:
		return goDuration(time.Duration(math.Round(s.Number(in) * float64(time.Second))))
	default:
		return text
	}
}

func goDuration(d time.Duration) string {
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"}, {time.Millisecond, "Millisecond"}, {time.Microsecond, "Microsecond"}} {
		if d > 0 && d%unit.length == 0 {
			return fmt.Sprintf("%d * time.%s", int64(d/unit.length), unit.name)
		}
	}
	return strconv.FormatInt(int64(d), 10)
}
