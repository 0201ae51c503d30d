// Package likeness tells which error texts are of one kind: those that differ
// only in such things as ids, addresses, paths and quoted values.
package likeness

import (
	"slices"
	"strings"
	"unicode"
)

// blank stands for a word in which texts of one kind differ.
const blank = "…"

const (
	openers = "([{<"
	closers = ")]}>,;:."
	quotes  = "\"'`"
)

// A number after one of these words says what went wrong, and not with what.
var codeWords = []string{"status", "statuscode", "status_code", "code", "http", "sqlstate", "errno", "error", "answered", "returned", "responded"}

// longestCode is the length of an SQLSTATE. Anything longer is more likely an id.
const longestCode = 5

// Key returns what all texts of one kind have in common.
func Key(text string) string {
	all := words(text)
	before := ""
	for i, word := range all {
		if varies(before, word) {
			all[i] = site(word) + blank
		}
		if word != "=" {
			before = word
		}
	}
	return strings.Join(all, " ")
}

// site returns a URL up to its path, which tells one dependency from another.
// A host with digits may be one replica of many.
func site(word string) string {
	scheme, rest, _ := strings.Cut(word, "://")
	if host, _, ok := strings.Cut(rest, "/"); ok && !strings.ContainsAny(scheme+host, "0123456789@"+blank) {
		return scheme + "://" + host
	}
	return ""
}

// Blend returns a text that stands for two of one kind: it has a blank wherever
// they differ. Its Key is theirs.
func Blend(a, b string) string {
	if a == b {
		return a
	}
	blended, other := words(a), words(b)
	for i := range min(len(blended), len(other)) {
		if blended[i] != other[i] {
			blended[i] = blankBetween(blended[i], other[i])
		}
	}
	return strings.Join(blended, " ")
}

// blankBetween keeps what two words share of a label such as "id=", of a path, and of their punctuation.
func blankBetween(a, b string) string {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	head := a[:strings.LastIndexAny(a[:shared], "/="+openers)+1]
	tail := a[len(strings.TrimRight(a, closers)):]
	if !strings.HasSuffix(b, tail) {
		tail = ""
	}
	if i := strings.IndexAny(head, quotes); i >= 0 && opensQuote(head, i) && strings.Count(head, head[i:i+1])%2 == 1 {
		tail = head[i:i+1] + tail
	}
	return head + blank + tail
}

// words splits text at the spaces that are not inside quotes.
func words(text string) (all []string) {
	start := 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == ' ':
			if i > start {
				all = append(all, text[start:i])
			}
			start = i + 1
		case opensQuote(text, i):
			i += 1 + strings.IndexByte(text[i+1:], text[i]) // it stays put if the quote is not closed
		}
	}
	return all
}

// opensQuote tells a quotation mark from an apostrophe.
func opensQuote(text string, i int) bool {
	return strings.IndexByte(quotes, text[i]) >= 0 && (i == 0 || strings.IndexByte(openers+" =:", text[i-1]) >= 0)
}

func varies(before, word string) bool {
	bare := func(s string) string { return strings.Trim(s, openers+closers) }
	if label, value, ok := strings.Cut(word, "="); ok && label != "" && value != "" {
		before, word = label, value
	}
	word = bare(word)
	switch {
	case word == "":
		return false
	case opensQuote(word, 0), strings.ContainsAny(word, "/\\@"+blank):
		return true
	case !strings.ContainsFunc(word, unicode.IsDigit):
		return false
	}
	return len(word) > longestCode || !slices.Contains(codeWords, strings.ToLower(bare(before)))
}
