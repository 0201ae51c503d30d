package kit

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
)

func luminance(c color.Color) float64 {
	r, g, b, _ := c.RGBA()
	linear := func(v uint32) float64 {
		if f := float64(v) / 0xffff; f > 0.04045 {
			return math.Pow((f+0.055)/1.055, 2.4)
		}
		return float64(v) / 0xffff / 12.92
	}
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

// Text has the contrast that WCAG asks at level AA, and so do the charts' lines.
func TestContrast(t *testing.T) {
	for _, th := range []Theme{Light, Dark} {
		check := func(ink, ground Tone, least float64) {
			a, b := luminance(th.Color(ink, 0))+0.05, luminance(th.Color(ground, 0))+0.05
			if ratio := max(a, b) / min(a, b); ratio < least {
				t.Errorf("%s: %s on %s has contrast %.2f, want %v", th, ink, ground, ratio, least)
			}
		}
		for _, ink := range []Tone{Ink, Muted, Faint, Accent, Good, Warn, Bad} {
			for _, ground := range []Tone{Surface, Panel, Ground} {
				check(ink, ground, 4.5)
			}
		}
		for _, status := range []Tone{Accent, Good, Warn, Bad, Muted} {
			for _, ink := range []Tone{status, Ink, Muted} {
				check(ink, Tint(status), 4.5)
			}
		}
		for _, series := range []Tone{Blue, Green, Amber, Red, Violet} {
			check(series, Surface, 3)
		}
		check(theme.ColorNameForegroundOnPrimary, theme.ColorNamePrimary, 4.5)
	}
}

func TestTextStaysInItsBox(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Light)
	long := "/var/lib/" + strings.Repeat("very-long-", 5) + "name.csv"
	for _, tt := range []struct {
		text       *Text
		start, end string
	}{
		{NewText("a rather long line of\nwords that cannot fit", Body), "a rather long line of w", "…"},
		{NewText("checkout-service-europe-west pid 4711", Body.Name()), "checkout", "pid 4711"},
		{NewParagraph("Saved to "+long, Body, 9), "Saved to/var/lib/", "name.csv"},
		{NewParagraph(strings.Repeat("word ", 100_000), Body, 3), "word word", "…"},
	} {
		tt.text.Resize(fyne.NewSize(180, 200))
		shown := strings.Join(tt.text.lines, "")
		tooWide := slices.ContainsFunc(tt.text.lines, func(line string) bool { return Body.width(line) > 180 })
		if tooWide || len(tt.text.lines) > max(tt.text.maxLines, 1) || !strings.HasPrefix(shown, tt.start) || !strings.HasSuffix(shown, tt.end) {
			t.Errorf("shown as %q, want it to fit and run from %q to %q", tt.text.lines, tt.start, tt.end)
		}
	}
}

func TestALineDoesNotEndBetweenANumberAndItsUnit(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Light)
	for text, want := range map[string]string{
		"tasks take 104 ms, at most": "tasks take",
		"tasks take 104 seats":       "tasks take 104",
	} {
		if got := Body.wrap(text, Body.width("tasks take 104")+4, 3); got[0] != want {
			t.Errorf("%q is broken as %q, want a first line of %q", text, got, want)
		}
	}
}

func TestMinorColumnsGiveWayFromTheRight(t *testing.T) {
	cols := Cols{{Share: 1}, {Width: 100, Minor: true}, {Width: 100}, {Width: 100, Minor: true}}
	for row, want := range map[float32][]float32{600: {230, 100, 100, 100}, 400: {144, 100, 100, 0}, 300: {158, 0, 100, 0}, 135: {48, 0, 50, 0}} {
		if got, _ := cols.Widths(row); !slices.Equal(got, want) {
			t.Errorf("in a row of %v the widths are %v, want %v", row, got, want)
		}
	}
}

func TestCaretRestsWhileUnusedAndStopsWithItsDialog(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Light)
	dialogs, entry := NewDialogs(test.NewTempWindow(t, Blank())), NewEntry("", nil)
	d := dialogs.Show("Name", 300, entry)
	d.Focus(entry)
	entry.used = entry.used.Add(-blinkTime)
	if d.Settle(); !entry.ring.on {
		t.Error("the caret of an unused entry still blinks")
	}
	if entry.TypedRune('a'); entry.ring.on || entry.Text != "a" {
		t.Errorf("after a key the entry holds %q, and rests: %v", entry.Text, entry.ring.on)
	}
	entry.used = entry.used.Add(-blinkTime)
	d.Settle()
	if d.Close(); entry.ring.on {
		t.Error("the entry was not told that it has lost the keyboard")
	}
}

func TestCodeShowsItsUnderscores(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Light)
	for _, scale := range []float32{1, 1.5, 2} {
		c := software.NewCanvas()
		c.SetScale(scale)
		c.SetContent(NewText("____", Code))
		picture, darkest := c.Capture(), 1.0
		for y := range picture.Bounds().Dy() {
			darkest = min(darkest, luminance(picture.At(picture.Bounds().Dx()/2, y)))
		}
		if darkest > luminance(Color(Ground))*2/3 {
			t.Errorf("at scale %v the darkest pixel has a luminance of %.2f", scale, darkest)
		}
	}
}
