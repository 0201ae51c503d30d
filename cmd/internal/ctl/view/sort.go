package view

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Sorting orders the rows of each table that has a certain column. It goes by
// what the cells say, so any table can be sorted, and rows that read the same stay in order.
type Sorting struct {
	Column  string // its title or the start of it, as people type it
	Reverse bool

	titles []string // of the tables so far
	found  bool
}

// Err says that no table had the column.
func (s *Sorting) Err() error {
	if s.Column == "" || s.found || s.titles == nil {
		return nil
	}
	return fmt.Errorf("%.40q does not name one column; choose from %s", s.Column, say.All(s.titles))
}

func letters(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

func (s *Sorting) column(t Table) *column {
	var begun []*column
	for i := range t.columns {
		c := &t.columns[i]
		title, typed := letters(c.cells[0].Text), letters(s.Column)
		if name := strings.ToLower(strings.ReplaceAll(c.cells[0].Text, " ", "-")); !slices.Contains(s.titles, name) {
			s.titles = append(s.titles, name)
		}
		if title == typed || typed == "name" && i == 0 {
			return c
		} else if strings.HasPrefix(title, typed) {
			begun = append(begun, c)
		}
	}
	if len(begun) != 1 {
		return nil
	}
	return begun[0]
}

// order returns t's rows, counted from 1, in the order in which to show them:
// names as people count, the largest figure or the worst verdict first, and unknown figures last.
func (s *Sorting) order(t Table) []int {
	rows := make([]int, t.rows)
	for i := range rows {
		rows[i] = i + 1
	}
	if s == nil || s.Column == "" {
		return rows
	}
	c := s.column(t)
	if c == nil {
		return rows
	}
	s.found = true
	direction := 1
	if s.Reverse {
		direction = -1
	}
	sizes := make([]float64, len(c.cells))
	for _, row := range rows {
		if cell := c.cells[row]; c.right {
			sizes[row] = float64(direction) * sizeOf(cell.Text)
		} else {
			sizes[row] = float64(direction * slices.Index([]Tone{Good, Accent, Warning, Bad}, cell.Tone))
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int {
		order := cmp.Compare(sizes[b], sizes[a]) // NaN is the least
		if c.right {
			return order
		}
		return cmp.Or(order, direction*viewer.CompareNames(c.cells[a].Text, c.cells[b].Text))
	})
	return rows
}

var (
	// A number as package human writes it, with the seconds or minutes that may follow.
	writtenNumber = regexp.MustCompile(`(\d+(?:\.\d+)?)([kMGT]| (?:ns|µs|ms|s|min|h)\b)?(?: (\d+)( s| min))?`)

	units = map[string]float64{
		"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12,
		" ns": 1e-9, " µs": 1e-6, " ms": 1e-3, " s": 1, " min": time.Minute.Seconds(), " h": time.Hour.Seconds(),
	}
)

// sizeOf reads the first figure in a cell, such as the 4 of "4/200". It is NaN if there is none.
func sizeOf(text string) float64 {
	parts := writtenNumber.FindStringSubmatch(text)
	switch {
	case strings.HasPrefix(text, "∞"):
		return math.Inf(1)
	case text == "now":
		return 0
	case parts == nil:
		return math.NaN()
	}
	first, _ := strconv.ParseFloat(parts[1], 64)
	second, _ := strconv.ParseFloat(parts[3], 64) // 0 if there is none
	return first*units[parts[2]] + second*units[parts[4]]
}
