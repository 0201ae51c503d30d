package kit

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
)

// wordTable is a table of words, 20 high each, that fills a window.
type wordTable struct {
	*Table[string]
	canvas fyne.Canvas
	built  int
}

func newWordTable(t *testing.T) *wordTable {
	test.NewTempApp(t).Settings().SetTheme(Light)
	w := new(wordTable)
	w.Table = NewTable(TableSpec[string]{Height: Even[string](20), Key: func(word string) RowKey { return RowKey{word} }, NewRow: func() (fyne.CanvasObject, func(string)) {
		w.built++
		text := NewText("", Body)
		return text, text.Set
	}})
	window := test.NewTempWindow(t, w.Table)
	window.SetPadded(false)
	window.Resize(fyne.NewSize(200, 200))
	w.canvas = window.Canvas()
	return w
}

func (w *wordTable) show(words ...string) windowtest.Screen {
	w.Set(words, "nothing")
	Settle(w.Table)
	return windowtest.Read(w.canvas)
}

// lines gives the word on each of the first lines, or "_".
func lines(s windowtest.Screen) string {
	words := []string{"_", "_", "_", "_"}
	for _, l := range s {
		words[int(l.At.Y/20)] = l.Text
	}
	return strings.Join(words, "")
}

func TestTableBuildsOnlyTheRowsInView(t *testing.T) {
	table := newWordTable(t)
	rows := make([]string, 10_000)
	for i := range rows {
		rows[i] = "row " + strconv.Itoa(i)
	}
	table.show(rows...)
	table.Reveal(func(row string) bool { return row == "row 9999" })
	if s := table.show(rows...); !s.Has("row 9999") || s.Has("row 0") || table.built > 12 {
		t.Errorf("at the end, %d rows were built and these are shown: %s", table.built, s)
	}
	if s := table.show(rows[:2]...); len(s) != 2 || !s.Has("row 0") {
		t.Errorf("shrunk to two rows, it shows: %s", s)
	}
	if s := table.show(); s.String() != "nothing" {
		t.Errorf("empty, it shows: %s", s)
	}
}

func TestRowsHoldStillOnlyWhileThePointerAimsAtThem(t *testing.T) {
	table := newWordTable(t)
	synctest.Test(t, func(t *testing.T) {
		expect := func(when, want string, words ...string) {
			t.Helper()
			if got := lines(table.show(words...)); got != want {
				t.Errorf("%s, the lines are %s, want %s", when, got, want)
			}
		}
		table.show("a", "b", "c")
		test.MoveMouse(table.canvas, fyne.NewPos(50, 50))
		expect("under the pointer", "_bcd", "d", "c", "b")
		time.Sleep(aimingTime)
		expect("with the pointer parked", "dcb_", "d", "c", "b")
		test.MoveMouse(table.canvas, fyne.NewPos(50, 150))
		expect("with the pointer below the rows", "ab__", "a", "b")
	})
}

func TestDoubleClickCountsOnceWhateverItLandsOn(t *testing.T) {
	test.NewTempApp(t)
	synctest.Test(t, func(t *testing.T) {
		var done string
		row, button := NewTap(Blank(), 0, func() { done += "row " }), NewButton("Undo", nil, func() { done += "button " })
		here, beside := fyne.PointEvent{AbsolutePosition: fyne.NewPos(90, 40)}, fyne.PointEvent{AbsolutePosition: fyne.NewPos(110, 40)}
		for _, tt := range []struct {
			between string
			do      func()
			want    string
		}{
			{"a moment", func() { time.Sleep(doubleClickTime - 1) }, "row "},
			{"a pause", func() { time.Sleep(doubleClickTime) }, "row button "},
			{"a move", func() { button.MouseMoved(&desktop.MouseEvent{PointEvent: beside}) }, "row button "},
			{"typing", func() { NewEntry("", nil).TypedRune('8') }, "row button "},
		} {
			done = ""
			row.MouseMoved(&desktop.MouseEvent{PointEvent: beside})
			row.Tapped(&here)
			tt.do()
			if button.Tapped(&here); done != tt.want {
				t.Errorf("two clicks with %s between did %q, want %q", tt.between, done, tt.want)
			}
		}
	})
}
