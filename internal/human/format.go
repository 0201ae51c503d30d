package human

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Unknown stands in for a figure that has no value.
const Unknown = "–"

// Duration rounds d for reading: "850 µs", "1.2 s", "2 min 30 s".
func Duration(d time.Duration) string {
	switch {
	case d == 0:
		return "0 s"
	case d < 0:
		return "-" + Duration(-max(d, -math.MaxInt64))
	case d < 999_500*time.Microsecond:
		return scaled(float64(d), 1000, " ns", " µs", " ms")
	case d < 59_500*time.Millisecond:
		return rounded(d.Seconds()) + " s"
	case d.Round(time.Second) < time.Hour:
		return sixtieths(int64(d.Round(time.Second)/time.Second), " min", " s")
	}
	return sixtieths(int64(d.Round(time.Minute)/time.Minute), " h", " min")
}

// Number rounds n for reading: "0.25", "7.5", "120", "1.2k", "34M".
func Number(n float64) string { return scaled(n, 1000, "", "k", "M", "G", "T", "P", "E") }

// Rate rounds a rate for reading: "1.2k/s".
func Rate(perSecond float64) string {
	return scaled(perSecond, 1000, "/s", "k/s", "M/s", "G/s", "T/s", "P/s", "E/s")
}

// Bytes rounds a size for reading: "512 MiB".
func Bytes(n uint64) string {
	return scaled(float64(n), 1024, " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB")
}

// Percent rounds a share, of which 1 is the whole, for reading: "42%".
func Percent(share float64) string { return scaled(100*share, 1000, "%") }

// Count gives a number with its noun: "1 worker", "4 workers".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List joins one or more items as a sentence does: "a, b and c".
func List(items []string, conjunction string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Effect gives a pool's figures next to a change: "100/s arrive, 45/s succeed,
// p99 wait 500 ms".
func Effect(e protocol.Effect) string {
	wait := Unknown // no wait was timed
	if e.WaitP99 > 0 {
		wait = Duration(e.WaitP99)
	}
	return fmt.Sprintf("%s arrive, %s succeed, p99 wait %s", Rate(e.Arrivals), Rate(e.Successes), wait)
}

func scaled(n, step float64, units ...string) string {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return Unknown
	}
	for len(units) > 1 && math.Abs(n) >= step-0.5 {
		n, units = n/step, units[1:]
	}
	return rounded(n) + units[0]
}

// rounded keeps whole numbers from 10 up, and two digits below that.
func rounded(n float64) string {
	scale := 1.0
	switch size := math.Abs(n); {
	case size < 0.005:
		return "0"
	case size < 1:
		scale = 100
	case size < 10:
		scale = 10
	case size >= 1e6:
		return strconv.FormatFloat(n, 'g', 2, 64)
	}
	return strconv.FormatFloat(math.Round(n*scale)/scale, 'f', -1, 64)
}

func sixtieths(n int64, whole, part string) string {
	s := strconv.FormatInt(n/60, 10) + whole
	if n%60 != 0 {
		s += " " + strconv.FormatInt(n%60, 10) + part
	}
	return s
}
