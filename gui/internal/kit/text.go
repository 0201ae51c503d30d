package kit

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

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

// clip cuts text at more than any widget shows, so that a huge error message
// is not shaped whole.
func clip(text string) string {
	const most = 1000
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
