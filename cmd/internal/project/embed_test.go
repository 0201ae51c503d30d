package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// publish commits the work tree, as it is now, to a new bare repository.
func publish(t *testing.T, env []string) string {
	repo := filepath.Join(t.TempDir(), "lifeguard.git")
	run(t, root, env, "git", "init", "--quiet", "--bare", "--initial-branch=main", repo)
	git := []string{"--git-dir", repo, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	run(t, root, env, "git", append(git, "add", "--", "go.mod", "go.sum", "agent", "internal", "pool", "poolhttp", "protocol")...)
	run(t, root, env, "git", append(git, "commit", "--quiet", "--message", "Publish")...)
	return repo
}

// The steps are those of docs/install.md.
func TestAnotherModuleEmbedsTheAgent(t *testing.T) {
	watchSources(t)
	env := []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"CGO_ENABLED=0", "GOWORK=off", "LIFEGUARD_DISCOVERY_DIR=" + t.TempDir(),
	}
	repo := publish(t, env)

	// A module cache of its own keeps this throwaway version out of the real one,
	// which serves the dependencies so that the test needs no network.
	downloads := filepath.Join(strings.TrimSpace(run(t, root, nil, "go", "env", "GOMODCACHE")), "cache", "download")
	proxy := strings.TrimSpace(run(t, root, nil, "go", "env", "GOPROXY"))
	env = append(env,
		"GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOSUMDB=off",
		"GOPROXY=file://"+filepath.ToSlash(downloads)+","+proxy,
		"GOPRIVATE="+module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+filepath.ToSlash(repo)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	)

	app := t.TempDir()
	if err := os.CopyFS(app, os.DirFS("testdata/shop")); err != nil {
		t.Fatal(err)
	}
	run(t, app, env, "go", "mod", "init", "example.com/shop")
	run(t, app, env, "go", "get", module+"/agent@main")
	if got, want := run(t, app, env, "go", "run", "."), "a viewer set max to 16\n"; got != want {
		t.Errorf("the application printed %q, want %q", got, want)
	}
	goMod, err := os.ReadFile(filepath.Join(app, "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{"replace", "fyne", "prometheus"} {
		if strings.Contains(string(goMod), unwanted) {
			t.Errorf("its go.mod mentions %s:\n%s", unwanted, goMod)
		}
	}
}
