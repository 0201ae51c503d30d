package project

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A page is a Markdown file of the docs.
type page struct {
	name   string // from the repository's root
	source []byte
	nodes  []ast.Node // in reading order
}

func parsePage(name string, source []byte) page {
	p := page{name: name, source: source}
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(tree, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.nodes = append(p.nodes, n)
		}
		return ast.WalkContinue, nil
	})
	return p
}

func readPages(t *testing.T) []page {
	t.Helper()
	var pages []page
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil || len(paths) == 0 {
			t.Errorf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, parsePage(filepath.ToSlash(path[len(root)+1:]), source))
		}
	}
	return pages
}

func (p page) lineAt(offset int) int { return 1 + bytes.Count(p.source[:offset], []byte("\n")) }
