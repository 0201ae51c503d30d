package kit

import (
	"math"
	"regexp"
	"sort"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// A Style is a step of the type scale.
type Style struct {
	Size  float32
	Font  fyne.TextStyle
	Tone  Tone
	Align fyne.TextAlign
	name  bool
	// source replaces the theme's font. For each style of its own, Fyne loads
	// 8 MB of emoji and fallbacks.
	source fyne.Resource
}

// The type scale.
var (
	Figure  = Style{Size: 21, Font: fyne.TextStyle{Bold: true}, Tone: Ink}
	Title   = Style{Size: 17, Font: fyne.TextStyle{Bold: true}, Tone: Ink}
	Heading = Style{Size: 15, Font: fyne.TextStyle{Bold: true}, Tone: Ink}
	Strong  = Style{Size: 13, Font: fyne.TextStyle{Bold: true}, Tone: Ink}
	Body    = Style{Size: 13, Tone: Ink}
	Small   = Style{Size: 12, Tone: Muted}
	Tiny    = Style{Size: 11, Tone: Muted}
	Caption = Style{Size: 11, Font: fyne.TextStyle{Bold: true}, Tone: Faint}
	// At 12, Fyne leaves so little room below this font's baseline that underscores vanish.
	Code = Style{Size: 12.5, Tone: Ink, source: theme.DefaultTextMonospaceFont()}
)

// In returns s in another tone.
func (s Style) In(t Tone) Style { s.Tone = t; return s }

// Right returns s aligned to the right.
func (s Style) Right() Style { s.Align = fyne.TextAlignTrailing; return s }

// Name returns s for names, which are shortened in the middle because they
// tend to differ at the end.
func (s Style) Name() Style { s.name = true; return s }

// Centered returns s aligned to the middle.
func (s Style) Centered() Style { s.Align = fyne.TextAlignCenter; return s }

func (s Style) lineHeight() float32 { return float32(math.Ceil(float64(s.Size) * 1.37)) }

func (s Style) width(text string) float32 {
	if text == "" {
		return 0
	}
	size, _ := fyne.CurrentApp().Driver().RenderedTextSize(text, s.Size, s.Font, s.source)
	return float32(math.Ceil(float64(size.Width)))
}

// fit shortens text to a width, with an ellipsis.
func (s Style) fit(text string, width float32) string {
	runes := []rune(text)
	cut := func(n int) string {
		tail := 0
		if s.name {
			tail = min(n, max(n/2, 5))
		}
		return strings.TrimRight(string(runes[:n-tail]), " ") + "…" + string(runes[len(runes)-tail:])
	}
	n := sort.Search(len(runes), func(n int) bool { return s.width(cut(n+1)) > width })
	if n == 0 {
		return ""
	}
	return cut(n)
}

// unit matches a word that belongs on the line of the number before it.
var unit = regexp.MustCompile(`^([nµm]?s|min|h|[KMGT]iB)\b`)

// splitWords splits text where a line may end.
func splitWords(text string) (words []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(words) - 1; last >= 0 && endsInDigit(words[last]) && unit.MatchString(word) {
			words[last] += " " + word
		} else {
			words = append(words, word)
		}
	}
	return words
}

func endsInDigit(word string) bool { return unicode.IsDigit(rune(word[len(word)-1])) }

// wrap breaks text into at most limit lines.
func (s Style) wrap(text string, width float32, limit int) (lines []string) {
	words := splitWords(text)
	space := s.width("x x") - s.width("xx")
	for len(words) > 0 {
		// Words are measured singly, because Fyne remembers each measurement
		// and the words of a sentence outlast its numbers.
		n, used := 1, s.width(words[0])
		for ; n < len(words) && used+space+s.width(words[n]) <= width; n++ {
			used += space + s.width(words[n])
		}
		last := len(lines) == limit-1
		if last {
			n = len(words)
		}
		line := strings.Join(words[:n], " ")
		words = words[n:]
		if s.width(line) > width {
			whole := line
			line = s.fit(whole, width)
			// A path or an address that is too long goes on in the next line.
			if head := strings.TrimSuffix(line, "…"); !last && head != "" {
				line, words = head, append([]string{whole[len(head):]}, words...)
			}
		}
		lines = append(lines, line)
	}
	return lines
}
