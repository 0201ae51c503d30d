package kit

import (
	"math"
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/lifeguard-pools/lifeguard/protocol"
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
	Code    = Style{Size: 12, Tone: Ink, source: theme.DefaultTextMonospaceFont()}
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

// clip cuts text at more than any widget shows, so that a huge error message
// is not shaped whole.
func clip(text string) string {
	const most = 1000
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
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

// wrap breaks text into at most limit lines.
func (s Style) wrap(text string, width float32, limit int) (lines []string) {
	words := strings.Fields(text)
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

// Text shows plain text: one line, or wrapped up to a number of lines. What
// does not fit ends in an ellipsis, and its [Frame] shows all of it under the pointer.
type Text struct {
	widget.BaseWidget
	style    Style
	maxLines int // 0 unless it is a paragraph
	given    string
	text     string  // given, made safe
	natural  float32 // the width of text in one line
	fitted   float32 // the width that lines were made for; negative if none
	lines    []string
	objects  []fyne.CanvasObject
}

// NewText returns one line of text.
func NewText(text string, style Style) *Text { return NewParagraph(text, style, 0) }

// NewParagraph returns text that wraps to the width that it is given.
func NewParagraph(text string, style Style, maxLines int) *Text {
	t := &Text{style: style, maxLines: maxLines}
	t.ExtendBaseWidget(t)
	t.Set(text)
	return t
}

// String returns the whole text, though less may be shown.
func (t *Text) String() string { return t.text }

// Set changes the text.
func (t *Text) Set(text string) {
	if text == t.given {
		return
	}
	t.given, t.text, t.fitted, t.natural = text, protocol.OneLine(clip(text)), -1, 0
	t.arrange(t.Size())
}

// SetIn changes the text and its colour.
func (t *Text) SetIn(tone Tone, text string) {
	t.Set(text)
	t.SetTone(tone)
}

// SetOrHide changes the text, which takes no room while it is empty.
func (t *Text) SetOrHide(text string) {
	t.Set(text)
	Show(t, text != "")
}

// lineWidth measures only when asked, so that hidden pages cost nothing.
func (t *Text) lineWidth() float32 {
	if t.natural == 0 && t.maxLines == 0 {
		t.natural = t.style.width(t.text)
	}
	return t.natural
}

// isCut reports whether some of the text is left out.
func (t *Text) isCut() bool {
	unspaced := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return unspaced(strings.Join(t.lines, "")) != unspaced(t.text)
}

// SetLines changes how many lines a paragraph may take.
func (t *Text) SetLines(maxLines int) {
	if maxLines != t.maxLines {
		t.maxLines, t.fitted = maxLines, -1
		t.arrange(t.Size())
	}
}

// SetTone changes the colour.
func (t *Text) SetTone(tone Tone) {
	if tone != t.style.Tone {
		t.style.Tone = tone
		t.paint()
	}
}

// MinSize is the size of one whole line, or the height of a paragraph.
func (t *Text) MinSize() fyne.Size {
	return fyne.NewSize(t.lineWidth(), t.style.lineHeight()*float32(max(len(t.lines), 1)))
}

// CreateRenderer implements [fyne.Widget].
func (t *Text) CreateRenderer() fyne.WidgetRenderer { return render(t) }

func (t *Text) parts() []fyne.CanvasObject { return t.objects[:len(t.lines)] }

func (t *Text) arrange(size fyne.Size) {
	if size.Width != t.fitted && size.Width > 0 {
		t.fitted = size.Width
		switch {
		case t.maxLines > 0:
			t.lines = t.style.wrap(t.text, size.Width, t.maxLines)
		case t.lineWidth() > size.Width:
			t.lines = append(t.lines[:0], t.style.fit(t.text, size.Width))
		default:
			t.lines = append(t.lines[:0], t.text)
		}
		t.paint()
	} else if size.Width <= 0 {
		t.lines, t.fitted = t.lines[:0], -1
	}
	height := t.style.lineHeight()
	top := float32(int(max(0, size.Height-height*float32(len(t.lines))) / 2))
	for i, o := range t.parts() {
		place(o, 0, top+float32(i)*height, size.Width, height)
	}
}

func (t *Text) paint() {
	for len(t.objects) < len(t.lines) {
		t.objects = append(t.objects, &canvas.Text{TextSize: t.style.Size, TextStyle: t.style.Font, Alignment: t.style.Align, FontSource: t.style.source})
	}
	ink := Color(t.style.Tone)
	for i, o := range t.parts() {
		if line, ok := o.(*canvas.Text); ok {
			line.Text, line.Color = t.lines[i], ink
		}
	}
	canvas.Refresh(t)
}
