package gui

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A status is how something stands, told by shape, colour and word alike.
type status struct {
	shape kit.Shape
	tone  kit.Tone
	word  string
}

func unhealthy(v protocol.Verdict) bool { return v != protocol.Healthy && v != "" }

func verdictStatus(v protocol.Verdict) status {
	switch {
	case !unhealthy(v):
		return status{kit.Tick, kit.Good, string(protocol.Healthy)}
	case v == protocol.Stuck, v == protocol.StaleWork: // no useful work gets done
		return status{kit.Octagon, kit.Bad, string(v)}
	default:
		return status{kit.Triangle, kit.Warn, string(v)}
	}
}

func poolStatus(p *protocol.Pool, stale bool) status {
	switch {
	case stale:
		return status{kit.Clock, kit.Muted, "stale"}
	case p.State != protocol.Running && p.State != "" && !unhealthy(p.Diagnosis.Verdict):
		return status{kit.Ring, kit.Muted, string(p.State)}
	default:
		return verdictStatus(p.Diagnosis.Verdict)
	}
}

func linkStatus(in *viewer.Instance) status {
	switch {
	case in.Status == viewer.Refused:
		return status{kit.Lock, kit.Bad, "refused"}
	case in.Status == viewer.Stale:
		return status{kit.Clock, kit.Warn, "stale"}
	case in.Status == viewer.Connecting && in.Recorded:
		return status{kit.Ring, kit.Muted, "later"}
	case in.Status == viewer.Connecting:
		return status{kit.Ring, kit.Muted, "connecting"}
	case in.Hello.ViewOnly:
		return status{kit.Lock, kit.Accent, "view only"}
	default:
		return status{kit.Dot, kit.Good, "live"}
	}
}

// instanceStatus is the link's status, or the worst verdict while it is up.
func instanceStatus(in *viewer.Instance) status {
	if in.Status == viewer.Live {
		return verdictStatus(in.Verdict)
	}
	return linkStatus(in)
}

func (s status) showIn(p *kit.Pill) { p.Set(s.shape, s.tone, s.word) }

// figureTone dims a figure that is no longer current.
func figureTone(stale bool) kit.Tone {
	if stale {
		return kit.Faint
	}
	return kit.Ink
}

// alarmTone picks out a figure that should be zero.
func alarmTone[N uint64 | float64](n N) kit.Tone {
	if n > 0 {
		return kit.Bad
	}
	return kit.Faint
}

// count is exact while the digits still mean something to a reader.
func count[N int | uint64](n N) string {
	if n < 100_000 {
		return strconv.Itoa(int(n))
	}
	return protocol.FormatNumber(float64(n))
}

func outOf(part, whole int) string {
	if whole >= protocol.Unbounded {
		return count(part) + " / ∞"
	}
	return count(part) + " / " + count(whole)
}

func knownRate(known bool, perSecond float64) string {
	if !known {
		return protocol.Unknown
	}
	return protocol.FormatRate(perSecond)
}

func p99(p viewer.Percentiles) string {
	if !p.Known {
		return protocol.Unknown
	}
	return protocol.FormatDuration(p.P99)
}

// elapsed is coarse, so that it does not tick in the corner of the eye.
func elapsed(d time.Duration) string {
	if d >= 5*time.Minute {
		d = d.Truncate(time.Minute)
	}
	return protocol.FormatDuration(max(d, 0).Truncate(time.Second))
}

func clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, p := range parts {
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, " · ")
}

// sentence gives a reason its capital and full stop. It leaves alone a first
// word that may be a name.
func sentence(reason any) string {
	s := strings.TrimSpace(fmt.Sprint(reason))
	first, _, _ := strings.Cut(s, " ")
	if s == "" {
		return ""
	}
	if strings.Trim(strings.TrimRight(first, ":,"), "abcdefghijklmnopqrstuvwxyz") == "" {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	if !strings.ContainsAny(s[len(s)-1:], ".?!") {
		s += "."
	}
	return s
}
