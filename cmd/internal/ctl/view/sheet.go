package view

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Tone is how text stands out. It never carries a meaning that the words lack.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Faint
	Strong
	Good
	Warning
	Bad
	Accent
	Selected
)

// levelTones give each level of a status its look.
var levelTones = [...]Tone{say.Quiet: Faint, say.Good: Good, say.Active: Accent, say.Old: Warning, say.Warn: Warning, say.Bad: Bad}

// Status returns a status in its tone.
func Status(s say.Status) Styled { return levelTones[s.Level].Of(s.Word) }

// The sixteen basic colours follow the terminal's theme, light or dark.
var styles = [...]ansi.Style{
	Faint:    ansi.Style{}.Faint(),
	Strong:   ansi.Style{}.Bold(),
	Good:     ansi.Style{}.ForegroundColor(ansi.Green),
	Warning:  ansi.Style{}.ForegroundColor(ansi.Yellow),
	Bad:      ansi.Style{}.ForegroundColor(ansi.Red).Bold(),
	Accent:   ansi.Style{}.ForegroundColor(ansi.Cyan),
	Selected: ansi.Style{}.Reverse(true),
}

// Styled is text in one tone.
type Styled struct {
	Text string
	Tone Tone
}

// Of returns text in this tone.
func (t Tone) Of(text string) Styled { return Styled{text, t} }

// A Sheet collects lines that are safe to print.
type Sheet struct {
	Width   int // in cells; 0 means that lines may be any length
	Color   bool
	Sorting *Sorting // nil leaves rows as they are
	Lines   []string
}

// Line adds one line, cut to the sheet's width. With no parts it is blank.
func (s *Sheet) Line(parts ...Styled) {
	line := s.join(parts)
	if s.Width > 0 {
		line = ansi.Truncate(line, s.Width, "…")
	}
	s.Lines = append(s.Lines, line)
}

// Text adds a paragraph, wrapped to the sheet's width.
func (s *Sheet) Text(parts ...Styled) {
	// Each word has its own escapes, so that any line can be shown without the one before.
	var words []Styled
	for _, part := range parts {
		for word := range strings.SplitAfterSeq(part.Text, " ") {
			text := strings.TrimSuffix(word, " ")
			words = append(words, part.Tone.Of(text), Plain.Of(word[len(text):]))
		}
	}
	s.Lines = append(s.Lines, strings.Split(ansi.Wrap(s.join(words), s.Width, ""), "\n")...)
}

// Gap adds a blank line, unless the sheet is empty or ends in one.
func (s *Sheet) Gap() {
	if n := len(s.Lines); n > 0 && s.Lines[n-1] != "" {
		s.Line()
	}
}

// String returns the lines, each with its line end.
func (s *Sheet) String() string {
	if len(s.Lines) == 0 {
		return ""
	}
	return strings.Join(s.Lines, "\n") + "\n"
}

func (s *Sheet) join(parts []Styled) string {
	var b strings.Builder
	for _, part := range parts {
		text := protocol.OneLine(part.Text)
		if s.Color && part.Tone != Plain && text != "" {
			text = styles[part.Tone].Styled(text)
		}
		b.WriteString(text)
	}
	return strings.TrimRight(b.String(), " ")
}
