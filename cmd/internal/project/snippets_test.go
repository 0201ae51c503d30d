package project

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	markdown "github.com/yuin/goldmark/ast"
)

// A go block in the docs is a whole file, or a snippet: declarations, or
// statements that make up the body of a func() error. A snippet may leave out
// the imports below and may use the names in given. A page declares more names
// for its snippets in a comment: <!-- go: var mux *http.ServeMux -->.
const given = "var (ctx context.Context; err error; p *pool.Pool)"

var implied = strings.Fields(`
	bufio bytes cmp context crypto/tls crypto/x509 database/sql encoding/json errors flag fmt io log log/slog
	maps math math/rand/v2 net net/http net/http/httputil net/url os os/signal runtime slices strconv strings
	sync sync/atomic syscall testing time
	github.com/prometheus/client_golang/prometheus github.com/prometheus/client_golang/prometheus/promhttp
	google.golang.org/grpc google.golang.org/grpc/codes google.golang.org/grpc/status
	go.opentelemetry.io/otel go.opentelemetry.io/otel/attribute go.opentelemetry.io/otel/trace
	` + module + `/agent/source ` + module + `/poolgrpc ` + module + `/poolotel
	` + module + `/pool ` + module + `/poolhttp ` + module + `/agent ` + module + `/agent/prom
	` + module + `/protocol ` + module + `/protocol/client ` + module + `/protocol/discovery ` + module + `/protocol/record`)

var (
	hiddenDeclarations = regexp.MustCompile(`(?s)<!--\s*go:(.*?)-->`)
	leadingImports     = regexp.MustCompile(`^(?:\s*import\s*(?:\([^)]*\)|.*))*`)
	allowedInSnippet   = regexp.MustCompile(`declared and not used|imported (as \w+ )?and not used|missing function body`)
)

// A compiler checks code as the Go compiler's front end does.
type compiler struct {
	t        *testing.T
	files    *token.FileSet
	exports  map[string]string // import path to the file with its export data
	importer types.Importer
}

func newCompiler(t *testing.T) *compiler {
	watchSources(t)
	c := &compiler{t: t, files: token.NewFileSet(), exports: map[string]string{}}
	c.build(implied...)
	c.importer = importer.ForCompiler(c.files, "gc", func(path string) (io.ReadCloser, error) {
		if _, ok := c.exports[path]; !ok {
			c.build(path)
		}
		return os.Open(c.exports[path])
	})
	return c
}

func (c *compiler) build(paths ...string) {
	out := run(c.t, root, nil, "go", append([]string{"list", "-e", "-export", "-f", "{{.ImportPath}}={{.Export}}"}, paths...)...)
	for line := range strings.Lines(out) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), "=")
		c.exports[path] = export
	}
}

func (c *compiler) checkPage(p page) (blocks int, err error) {
	var hidden string
	for _, m := range hiddenDeclarations.FindAllSubmatchIndex(p.source, -1) {
		hidden += position(p, m[2]) + string(p.source[m[2]:m[3]]) + "\n"
	}
	for _, n := range p.nodes {
		if b, ok := n.(*markdown.FencedCodeBlock); ok && string(b.Language(p.source)) == "go" && b.Lines().Len() > 0 {
			blocks++
			err = errors.Join(err, c.checkBlock(position(p, b.Lines().At(0).Start), string(b.Lines().Value(p.source)), hidden))
		}
	}
	return blocks, err
}

// position makes errors name the page's own lines.
func position(p page, offset int) string {
	return fmt.Sprintf("/*line %s:%d:1*/", p.name, p.lineAt(offset))
}

func (c *compiler) parse(source string) (*ast.File, error) {
	return parser.ParseFile(c.files, "", source, parser.SkipObjectResolution)
}

func (c *compiler) checkBlock(at, code, hidden string) error {
	if _, err := parser.ParseFile(c.files, "", code, parser.PackageClauseOnly); err == nil {
		file, err := c.parse(at + code)
		if err != nil {
			return err
		}
		return c.check(false, file)
	}
	file, err := c.parse("package docs;" + at + code)
	if err != nil {
		imports := leadingImports.FindString(code)
		body := strings.TrimPrefix(code, imports)
		file, err = c.parse("package docs;" + at + imports + strings.Repeat(";", min(1, len(imports))) + "func _() error {{" + body + "}; return nil}")
	}
	if err != nil {
		return err
	}
	files := []*ast.File{file}
	for _, declarations := range []string{hidden, given} {
		file, err := c.parse("package docs;" + declarations)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	for _, file := range files {
		addImplied(file)
	}
	return c.check(true, files...)
}

func addImplied(file *ast.File) {
	name := func(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }
	wanted := map[string]string{}
	ast.Inspect(file, func(n ast.Node) bool {
		if s, ok := n.(*ast.SelectorExpr); ok {
			qualifier := types.ExprString(s.X)
			if i := slices.IndexFunc(implied, func(p string) bool { return name(p) == qualifier }); i >= 0 {
				wanted[qualifier] = implied[i]
			}
		}
		return true
	})
	for _, spec := range file.Imports {
		delete(wanted, name(strings.Trim(spec.Path.Value, `"`)))
	}
	if len(wanted) == 0 {
		return // go/types cannot take an import declaration that is empty
	}
	decl := &ast.GenDecl{Tok: token.IMPORT}
	for _, importPath := range slices.Sorted(maps.Values(wanted)) {
		decl.Specs = append(decl.Specs, &ast.ImportSpec{Path: &ast.BasicLit{Kind: token.STRING, Value: `"` + importPath + `"`}})
	}
	file.Decls = slices.Insert(file.Decls, 0, ast.Decl(decl))
}

// check lets an earlier file's declaration of a name hide a later file's.
func (c *compiler) check(snippet bool, files ...*ast.File) (err error) {
	config := types.Config{Importer: c.importer, Error: func(e error) {
		te, _ := errors.AsType[types.Error](e)
		hidden := te.Pos > files[0].FileEnd && strings.Contains(te.Msg, "redeclared") || strings.HasPrefix(te.Msg, "\t")
		if !snippet || !hidden && !allowedInSnippet.MatchString(te.Msg) {
			err = errors.Join(err, e)
		}
	}}
	_, _ = config.Check("docs", c.files, files, nil) // its error is the first of those above
	return err
}

func TestDocsCodeCompiles(t *testing.T) {
	c := newCompiler(t)
	total := 0
	for _, p := range readPages(t) {
		blocks, err := c.checkPage(p)
		if total += blocks; err != nil {
			t.Error(err)
		}
	}
	if total == 0 {
		t.Error("found no go block in the docs")
	}
}

func TestBrokenSnippetsAreFound(t *testing.T) {
	c := newCompiler(t)
	for _, tt := range []struct{ code, want string }{
		{"s := p.Stats()\nreturn p.ResizePool(size, 4)", ""},
		{"import \"hash/fnv\"\n\nh := fnv.New32()", ""},
		{"var size = time.Second\nfunc f() { fmt.Println(size.Seconds(), err) }", ""},
		{"package main\nfunc main() {}", ""},
		{"\nreturn p.Enlarge()", "a.md:5:10: p.Enlarge undefined"},
		{"p.ResizePool(1)", "not enough arguments"},
		{"if {", "missing condition"},
		{"import \"no/such\"", "could not import"},
		{"package main\nfunc main() { fmt.Println() }", "undefined: fmt"},
		{"package main\nfunc main() { x := 1 }", "not used"},
	} {
		_, err := c.checkPage(parsePage("a.md", []byte("<!-- go: var size int -->\n\n```go\n"+tt.code+"\n```\n")))
		if (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q: got %v, want %q", tt.code, err, tt.want)
		}
	}
}
