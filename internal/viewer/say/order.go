package say

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A Rank is a cell's place in a sorted column: the largest Size comes first, and then
// names as people count. Cells rank by what they say, so rows that read the same stay in order.
type Rank struct {
	Size    float64
	Name    string
	Unknown bool // it goes last, whichever way the column is sorted
}

// NameRank is that of a name or a sentence.
func NameRank(text string) Rank { return Rank{Name: text, Unknown: text == ""} }

// Rank puts the worst status first.
func (s Status) Rank() Rank { return Rank{Size: float64(s.Level), Name: s.Word} }

var (
	// A number as package human writes it, with the seconds or minutes that may follow.
	writtenNumber = regexp.MustCompile(`(\d+(?:\.\d+)?)([kMGT]| (?:ns|µs|ms|s|min|h|[KMGT]iB)\b)?(?: (\d+)( s| min))?`)

	units = map[string]float64{
		"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, " KiB": 1 << 10, " MiB": 1 << 20, " GiB": 1 << 30, " TiB": 1 << 40,
		" ns": 1e-9, " µs": 1e-6, " ms": 1e-3, " s": 1, " min": time.Minute.Seconds(), " h": time.Hour.Seconds(),
	}
)

// FigureRank is that of the first figure in a cell, such as the 4 of "4/200".
func FigureRank(text string) Rank {
	if strings.HasPrefix(text, "∞") {
		return Rank{Size: math.Inf(1)}
	}
	parts := writtenNumber.FindStringSubmatch(text)
	if parts == nil || strings.HasPrefix(text, human.Unknown) {
		return Rank{Unknown: text != justNow}
	}
	first, _ := strconv.ParseFloat(parts[1], 64)
	second, _ := strconv.ParseFloat(parts[3], 64) // 0 if there is none
	return Rank{Size: first*units[parts[2]] + second*units[parts[4]]}
}

// Sorted returns rows in the order of their ranks.
func Sorted[R any](rows []R, rank func(R) Rank, reverse bool) []R {
	ranks, order := make([]Rank, len(rows)), make([]int, len(rows))
	for i, row := range rows {
		ranks[i], order[i] = rank(row), i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := ranks[i], ranks[j]
		switch {
		case a.Unknown && !b.Unknown:
			return 1
		case b.Unknown && !a.Unknown:
			return -1
		case reverse:
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(b.Size, a.Size), viewer.CompareNames(a.Name, b.Name))
	})
	sorted := make([]R, len(rows))
	for to, from := range order {
		sorted[to] = rows[from]
	}
	return sorted
}
