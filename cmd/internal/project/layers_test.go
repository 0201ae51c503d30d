package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }

// watchSources makes `go test` run the test again when a Go file changes. It
// notices what a test opens, but not what the test's child processes do.
func watchSources(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && path != root && strings.HasPrefix(d.Name(), "."):
			return filepath.SkipDir
		case filepath.Ext(path) == ".go", d.Name() == "go.mod":
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLayers(t *testing.T) {
	watchSources(t)
	const fyne, prometheus = "fyne.io", "github.com/prometheus"
	for _, tt := range []struct {
		rule     string
		packages []string
		only     []string // if set, all that they may import beyond the standard library
		never    []string
		noCgo    bool
	}{
		{rule: "pool needs only the standard library", packages: []string{"./pool"}, only: []string{module + "/pool"}},
		{rule: "poolhttp adds nothing to pool", packages: []string{"./poolhttp"}, only: []string{module + "/pool", module + "/poolhttp"}},
		{rule: "protocol imports nothing of the project", packages: []string{"./protocol"}, never: []string{module}},
		{rule: "viewers meet the agent only in protocol", packages: []string{"./gui/...", "./protocol/...", "./cmd/lifeguardctl"}, never: []string{module + "/pool", module + "/agent"}},
		{rule: "state and charts do not import Fyne", packages: []string{"./internal/viewer/...", "./gui/internal/chart/..."}, never: []string{fyne}},
		{rule: "an application compiles no viewer and no Prometheus", packages: []string{"./pool", "./poolhttp", "./agent"}, never: []string{fyne, prometheus, module + "/gui", "charm.land", "github.com/spf13"}, noCgo: true},
		{rule: "the terminal commands need no GUI", packages: []string{"./cmd/lifeguardctl", "./cmd/lifeguard-demo"}, never: []string{fyne}, noCgo: true},
	} {
		t.Run(tt.rule, func(t *testing.T) {
			cgo := []string{"CGO_ENABLED=1"}
			deps := append([]string{"-deps"}, tt.packages...)
			imports := goList(t, cgo, "{{if and .DepOnly (not .Standard)}}{{.ImportPath}}{{end}}", deps...)
			for _, path := range imports {
				holds := func(dir string) bool { return within(path, dir) }
				if slices.ContainsFunc(tt.never, holds) || tt.only != nil && !slices.ContainsFunc(tt.only, holds) {
					t.Errorf("%v imports %s", tt.packages, path)
				}
			}
			if tt.noCgo {
				if users := goList(t, cgo, "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", deps...); len(users) > 0 {
					t.Errorf("%v compiles cgo in %v", tt.packages, users)
				}
			}
		})
	}
}
