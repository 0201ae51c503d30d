package kit

import (
	"io"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
)

// OpenFile asks for a file to read. It gives chosen the path, or why the file
// cannot be read.
func OpenFile(w fyne.Window, chosen func(path string, err error)) {
	showLarge(dialog.NewFileOpen(func(f fyne.URIReadCloser, err error) {
		switch {
		case err != nil: // f is not nil, but holds no file
			chosen("", err)
		case f != nil:
			chosen(f.URI().Path(), f.Close())
		}
	}, w))
}

// NewFile asks where to save something. It gives chosen the file, open and
// empty, or why it cannot be written.
func NewFile(w fyne.Window, subject, extension string, chosen func(f io.WriteCloser, path string, err error)) {
	d := dialog.NewFileSave(func(f fyne.URIWriteCloser, err error) {
		switch {
		case err != nil:
			chosen(nil, "", err)
		case f != nil:
			chosen(f, f.URI().Path(), nil)
		}
	}, w)
	words := strings.FieldsFunc(subject, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	d.SetFileName(strings.Join(append(words, time.Now().Format("20060102-150405")), "-") + extension)
	showLarge(d)
}

func showLarge(d *dialog.FileDialog) {
	d.Show()
	d.Resize(fyne.NewSize(820, 520))
}
