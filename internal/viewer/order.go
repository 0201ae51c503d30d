package viewer

import (
	"cmp"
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
