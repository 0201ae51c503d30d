package snapshot

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Texts remembers texts that the application's code has worded, each under a
// key K and for a version V of what it is about. Code that blocks or panics
// costs only its own text. The zero value is ready, but not for concurrent use.
type Texts[K, V comparable] struct {
	used, unused map[K]*text[V]
}

type text[V comparable] struct {
	errand guard.Errand[wording[V]]
	wording[V]
}

type wording[V comparable] struct {
	version V
	words   string
}

// Get returns the text for a version other than the zero one, and calls word if
// that is new. If word is slow it returns the text before, if any.
func (t *Texts[K, V]) Get(key K, version V, word func() string) string {
	known := t.used[key]
	if known == nil {
		if known = t.unused[key]; known == nil {
			known = new(text[V])
		}
		if t.used == nil {
			t.used = map[K]*text[V]{}
		}
		t.used[key] = known
	}
	if known.version != version {
		fetched, ok := known.errand.Fetch(func() wording[V] { return wording[V]{version, word()} })
		if ok {
			known.wording = fetched
		} else if !known.errand.Away() {
			known.wording = wording[V]{version: version} // it panicked
		}
	}
	return known.words
}

// Sweep forgets the keys that nobody has asked for since the last sweep.
func (t *Texts[K, V]) Sweep() { t.used, t.unused = nil, t.used }

// FirstLine returns the first line of s that says anything.
func FirstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return strings.Clone(strings.TrimSpace(line))
}

// Name makes a task's name fit the wire. Names that differ go on differing,
// since viewers and metrics use them as keys.
func Name(s string) string {
	if len(s) <= protocol.MaxNameLength && utf8.ValidString(s) {
		return s
	}
	mark := fmt.Sprintf(" #%08x", crc32.ChecksumIEEE([]byte(s)))
	return Clip(s, protocol.MaxNameLength-len(mark)) + mark
}

// Clip returns s as valid UTF-8 of at most limit bytes.
func Clip(s string, limit int) string {
	const ellipsis = "…"
	s = strings.ToValidUTF8(s, string(utf8.RuneError))
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}
