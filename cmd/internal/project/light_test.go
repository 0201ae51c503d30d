package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The replace line is the README's.
func TestApplicationKeepsItsPinsAndGainsNoViewer(t *testing.T) {
	watchSources(t)
	pins := map[string]string{
		"github.com/prometheus/client_golang": "v1.20.5",
		"github.com/spf13/cobra":              "v1.8.1",
		"golang.org/x/sys":                    "v0.28.0",
	}
	app, env := t.TempDir(), []string{"GOWORK=off", "CGO_ENABLED=0"}
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	source := "package main\n"
	for _, path := range []string{module + "/pool", module + "/agent", module + "/agent/prom", module + "/poolhttp", "github.com/spf13/cobra", "golang.org/x/sys/cpu"} {
		source += fmt.Sprintf("import _ %q\n", path)
	}
	if err := os.WriteFile(filepath.Join(app, "main.go"), []byte(source+"func main() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, app, env, "go", "mod", "init", "example.com/shop")
	for path, version := range pins {
		run(t, app, env, "go", "mod", "edit", "-require", path+"@"+version)
	}
	run(t, app, env, "go", "mod", "edit", "-replace", module+"="+checkout)
	run(t, app, env, "go", "mod", "tidy")
	run(t, app, env, "go", "build")

	for line := range strings.Lines(run(t, app, env, "go", "list", "-m", "-f", "{{.Path}} {{.Version}}", "all")) {
		path, version, _ := strings.Cut(strings.TrimSpace(line), " ")
		if pin, pinned := pins[path]; pinned && version != pin {
			t.Errorf("%s went from %s to %s", path, pin, version)
		}
		delete(pins, path)
		for _, unwanted := range []string{"fyne", "charm", "keyring", "google.golang.org/grpc", "opentelemetry"} {
			if strings.Contains(path, unwanted) {
				t.Errorf("the application's module graph has %s", path)
			}
		}
	}
	if len(pins) > 0 {
		t.Errorf("its graph lacks %v", pins)
	}
}
