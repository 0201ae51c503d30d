package project

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

var (
	htmlLink    = regexp.MustCompile(`<[^<>]*\b(?:src|srcset|href)="([^"]+)"`)
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

func (p page) links() []string {
	var links []string
	for _, n := range p.nodes {
		var html []byte
		switch n := n.(type) {
		case *ast.Link:
			links = append(links, string(n.Destination))
		case *ast.Image:
			links = append(links, string(n.Destination))
		case *ast.HTMLBlock:
			html = n.Lines().Value(p.source)
		case *ast.RawHTML:
			html = n.Segments.Value(p.source)
		}
		for _, m := range htmlLink.FindAllSubmatch(html, -1) {
			links = append(links, string(m[1]))
		}
	}
	return links
}

// anchors names the headings as GitHub does.
func (p page) anchors() []string {
	var anchors []string
	for _, n := range p.nodes {
		if h, ok := n.(*ast.Heading); ok {
			title := strings.ToLower(string(h.Lines().Value(p.source)))
			anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-"))
		}
	}
	return anchors
}

func brokenLinks(pages []page) []string {
	var broken []string
	for _, p := range pages {
		for _, link := range p.links() {
			if err := resolve(pages, p, link); err != nil {
				broken = append(broken, fmt.Sprintf("%s: link to %s: %v", p.name, link, err))
			}
		}
	}
	return broken
}

func resolve(pages []page, from page, link string) error {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "" {
		return err
	}
	name := from.name
	if u.Path != "" {
		name = path.Join(path.Dir(from.name), u.Path)
	}
	i := slices.IndexFunc(pages, func(p page) bool { return p.name == name })
	switch {
	case !filepath.IsLocal(name):
		return fmt.Errorf("%s is outside the repository", name)
	case i < 0:
		_, err = os.Stat(filepath.Join(root, name))
	case u.Fragment != "" && !slices.Contains(pages[i].anchors(), u.Fragment):
		err = fmt.Errorf("%s has only %v", name, pages[i].anchors())
	}
	return err
}

func TestDocsLinksResolve(t *testing.T) {
	for _, broken := range brokenLinks(readPages(t)) {
		t.Error(broken)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	for link, want := range map[string]int{
		"[a](../go.mod) [b](#the-top-view) [c](b.md#the-top-view) [d](https://example.com/x)": 0,
		"[a](gone.md)":             1,
		"![a](gone.png)":           1,
		`<img src="gone.png">`:     1,
		"| a |\n|-|\n| [b](#no) |": 1,
		"[a](../../outside.md)":    1,
	} {
		p := parsePage("docs/b.md", []byte("# The `top` view\n\n"+link+"\n"))
		if got := brokenLinks([]page{p}); len(got) != want {
			t.Errorf("%q: got %q, want %d broken", link, got, want)
		}
	}
}
