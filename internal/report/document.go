// Package report writes up what a monitor holds, for someone who was not there:
// as a file, or as a few lines for the clipboard.
//
// [Gather] decides all that a report says, and puts it into a [Report] as plain
// text. The two templates only lay that out, and escape every piece of it.
package report

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"text/template"

	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Report is a write-up that is ready to be laid out.
type Report struct {
	Title    string
	Headline string // what happened, in one sentence
	Status   say.Status
	About    string // the time that it covers, and where it comes from
	Sections []section
	Footer   string
}

type section struct {
	Title  string
	Blocks []block
}

// A block has any of these parts, which are shown in this order.
type block struct {
	Heading string
	Lead    string // the first words of Text, which stand out
	Text    string
	Table   *table
	Charts  []chart
	Code    string
	Note    string // small print
}

type table struct {
	Columns []column
	Rows    [][]cell
}

type column struct {
	Title  string
	Figure bool
}

type cell struct {
	Text  string
	Level say.Level
}

// newTable takes a title that begins with "#" for that of a column of figures.
func newTable(titles ...string) *table {
	t := new(table)
	for _, title := range titles {
		title, figure := strings.CutPrefix(title, "#")
		t.Columns = append(t.Columns, column{title, figure})
	}
	return t
}

// add adds a row, and returns it so that cells can be given a level.
func (t *table) add(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
	return row
}

// dropEmpty removes the columns in which no row has anything.
func (t *table) dropEmpty() *table {
	kept := &table{Rows: make([][]cell, len(t.Rows))}
	for i, c := range t.Columns {
		used := false
		for _, row := range t.Rows {
			used = used || row[i].Text != ""
		}
		if !used {
			continue
		}
		kept.Columns = append(kept.Columns, c)
		for j, row := range t.Rows {
			kept.Rows[j] = append(kept.Rows[j], row[i])
		}
	}
	return kept
}

// A Format is a kind of file, by its usual extension.
type Format string

// The formats.
const (
	HTML     Format = ".html"
	Markdown Format = ".md"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(strings.TrimSpace(path))) {
	case ".html", ".htm":
		return HTML, nil
	case ".md", ".markdown":
		return Markdown, nil
	}
	return "", fmt.Errorf("a report's file ends in .html, or in .md for Markdown, and %q does not", filepath.Base(path))
}

var (
	//go:embed report.html.tmpl
	htmlSource string
	//go:embed report.md.tmpl
	markdownSource string

	htmlTemplate = sync.OnceValue(func() *htmltemplate.Template {
		return htmltemplate.Must(htmltemplate.New("").Funcs(htmltemplate.FuncMap{"class": levelClass}).Parse(htmlSource))
	})
	markdownTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{"text": markdownText, "fenced": fenced}).Parse(markdownSource))
	})
)

func levelClass(l say.Level) string {
	return [...]string{say.Quiet: "", say.Good: "good", say.Active: "active", say.Old: "warn", say.Warn: "warn", say.Bad: "bad"}[l]
}

// Write lays r out. HTML is one file that loads nothing and has no script.
func (r *Report) Write(w io.Writer, f Format) error {
	buffered := bufio.NewWriter(w)
	var err error
	if f == Markdown {
		err = markdownTemplate().Execute(buffered, r)
	} else {
		err = htmlTemplate().Execute(buffered, r)
	}
	return errors.Join(err, buffered.Flush())
}
