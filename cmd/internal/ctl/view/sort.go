package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Sorting orders the rows of each table that has a certain column.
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

// order returns t's rows, counted from 1, in the order in which to show them.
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
	return say.Sorted(rows, c.by, s.Reverse)
}
