package kit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
)

// Browse lets the user pick a file to read, starting in a folder if one is given. It
// gives chosen the path, or why the file cannot be read.
func (all *Dialogs) Browse(folder string, chosen func(path string, err error)) {
	browse(dialog.NewFileOpen(func(f fyne.URIReadCloser, err error) {
		switch {
		case err != nil: // f is not nil, but holds no file
			chosen("", err)
		case f != nil:
			chosen(f.URI().Path(), f.Close())
		}
	}, all.window), folder)
}

func browse(d *dialog.FileDialog, folder string) {
	if start, err := storage.ListerForURI(storage.NewFileURI(folder)); folder != "" && err == nil {
		d.SetLocation(start)
	}
	d.Show()
	d.Resize(fyne.NewSize(820, 520))
}

// A pathForm asks for a path, and stays open with the reason if that will not do.
type pathForm struct {
	*Dialog
	entry  *Entry
	fault  *Notice
	folder string // where a name without one is
}

func (all *Dialogs) askPath(title, verb string, submit, browse func(*pathForm)) *pathForm {
	home, _ := os.UserHomeDir()
	f := &pathForm{fault: NewNotice(), folder: cmp.Or(all.folder, home)}
	f.entry = NewEntry("The file's path", func() { submit(f) })
	body := Column(8,
		Row(8, Grow(f.entry), NewButton("Browse…", nil, func() { browse(f) })),
		NewText("A name alone is in "+f.folder, Small.Name()), f.fault.Content)
	f.Dialog = all.Show(title, 620, body, NewPrimary(verb, func() { submit(f) }))
	f.Focus(f.entry)
	return f
}

// path reads the entry as a shell or a file manager would have meant it.
func (f *pathForm) path() (string, error) {
	typed := strings.TrimSpace(f.entry.Text)
	if n := len(typed); n > 1 && typed[0] == typed[n-1] && (typed[0] == '"' || typed[0] == '\'') {
		typed = typed[1 : n-1]
	}
	if link, err := url.Parse(typed); err == nil && link.Scheme == "file" {
		typed = link.Path
	}
	if home, err := os.UserHomeDir(); err == nil && (typed == "~" || strings.HasPrefix(filepath.ToSlash(typed), "~/")) {
		typed = home + typed[1:]
	}
	if typed == "" {
		return "", errors.New("type the path of a file")
	}
	if !filepath.IsAbs(typed) {
		typed = filepath.Join(f.folder, typed)
	}
	// Opening a pipe would hold up the window.
	if info, err := os.Stat(typed); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", typed)
	}
	return typed, nil
}

// done closes the form if there is no error, and reports whether it did.
func (f *pathForm) done(path string, err error) bool {
	if err != nil {
		f.fault.Fail(err.Error())
		f.Settle()
		return false
	}
	f.all.folder = filepath.Dir(path)
	f.Close()
	return true
}

// OpenFile asks for a file to read, typed or browsed for.
func (all *Dialogs) OpenFile(title string, chosen func(path string)) {
	finish := func(f *pathForm, path string, err error) {
		if f.done(path, err) {
			chosen(path)
		}
	}
	all.askPath(title, "Open", func(f *pathForm) {
		path, err := f.path()
		if err == nil {
			_, err = os.Stat(path)
		}
		finish(f, path, err)
	}, func(f *pathForm) {
		all.Browse(f.folder, func(path string, err error) { finish(f, path, err) })
	})
}

// NewFile asks where to save something, and gives chosen the file, open and
// empty. A name with no extension gets this one.
func (all *Dialogs) NewFile(title, subject, extension string, chosen func(f io.WriteCloser, path string)) {
	form := all.askPath(title, "Save", func(f *pathForm) { f.create(extension, chosen) }, (*pathForm).chooseFolder)
	words := strings.FieldsFunc(subject, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	form.suggest(strings.Join(append(words, time.Now().Format("20060102-150405")), "-") + extension)
}

func (f *pathForm) suggest(path string) {
	f.entry.SetText(path)
	f.Focus(f.entry)
	f.entry.TypedShortcut(new(fyne.ShortcutSelectAll))
}

// chooseFolder does without Fyne's dialog for saving, which empties the file before it answers.
func (f *pathForm) chooseFolder() {
	browse(dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if err != nil {
			f.done("", err)
		} else if folder != nil {
			f.suggest(filepath.Join(folder.Path(), filepath.Base(f.entry.Text)))
		}
	}, f.all.window), f.folder)
}

func (f *pathForm) create(extension string, chosen func(io.WriteCloser, string)) {
	path, err := f.path()
	if err != nil {
		f.done("", err)
		return
	}
	if filepath.Ext(path) == "" {
		path += extension
	}
	finish := func(file *os.File, err error) {
		if f.done(path, err) {
			chosen(file, path)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if !errors.Is(err, fs.ErrExist) {
		finish(file, err)
		return
	}
	f.all.Ask(Question{Title: "Replace " + filepath.Base(path) + "?", Detail: "What " + path + " holds now will be lost.", Yes: "Replace", No: "Keep it"},
		func() { finish(os.Create(path)) })
}
