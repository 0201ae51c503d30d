package viewer

import (
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CompareNames is the order of all names that people read: numbers count by
// their value, so that tenant-2 comes before tenant-10, and letter case only
// settles a tie.
func CompareNames(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		if m, n := leadingDigits(x), leadingDigits(y); m > 0 && n > 0 {
			// As text, since a name may hold more digits than any integer.
			i, j := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			if order := cmp.Or(len(i)-len(j), strings.Compare(i, j)); order != 0 {
				return order
			}
			x, y = x[m:], y[n:]
			continue
		}
		r, m := utf8.DecodeRuneInString(x)
		s, n := utf8.DecodeRuneInString(y)
		if order := cmp.Compare(unicode.ToLower(r), unicode.ToLower(s)); order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(len(x)-len(y), strings.Compare(a, b))
}

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

func (k PoolKey) compare(other PoolKey) int {
	return cmp.Or(CompareNames(k.Name, other.Name), CompareNames(k.App, other.App))
}

// pointers lets pools, members and instances be sorted, which are too large to copy for each comparison.
func pointers[T any](items []T) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range items {
			if !yield(&items[i]) {
				return
			}
		}
	}
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// toFront moves the item at an index before the others, unless the index is negative.
func toFront[T any](items []T, index int) {
	if index > 0 {
		item := items[index]
		copy(items[1:], items[:index])
		items[0] = item
	}
}
