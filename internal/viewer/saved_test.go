package viewer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func savedWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "connections.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVersion1ConnectionsOpenWhole(t *testing.T) {
	sample := string(must(os.ReadFile("testdata/connections-version1.json")))
	want := []Connection{{Addr: "ws://127.0.0.1:7070/ws"}, {"wss://shop.example.com/lifeguard/ws", "/etc/shop/ca.pem"}}
	edited := "\ufeff" + strings.NewReplacer("\n", "\r\n", "ws://127.0.0.1:7070/ws", " :7070").Replace(sample)
	for _, content := range []string{sample, edited} {
		if got := must(OpenSaved(savedWith(t, content))).List(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTokensGoToTheKeyringOnly(t *testing.T) {
	keyring.MockInit()
	path := filepath.Join(t.TempDir(), "new", "connections.json")
	window, terminal := must(OpenSaved(path)), must(OpenSaved(path))
	if err := errors.Join(
		window.Remember(client.Target{Addr: ":7070", Token: "old"}),
		terminal.Remember(client.Target{Addr: "shop.test:7070", Token: "hunter3", CAFile: "ca.pem"}),
		window.Remember(client.Target{Addr: "http://127.0.0.1:7070", Token: "hunter2"}),
	); err != nil {
		t.Fatal(err)
	}
	s := must(OpenSaved(path))
	list := s.List()
	if len(list) != 2 || s.Target(list[0]).Token != "hunter2" || !filepath.IsAbs(list[1].CAFile) || strings.Contains(string(must(os.ReadFile(path))), "hunter") {
		t.Fatalf("the file holds %s", must(os.ReadFile(path)))
	}
	if err := s.Forget("SHOP.test:7070"); err != nil || s.Target(list[1]).Token != "" || len(must(OpenSaved(path)).List()) != 1 {
		t.Errorf("after Forget: %v, %v", err, s.List())
	}
	if err := s.Forget(":1"); !errors.Is(err, fs.ErrNotExist) || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
		t.Errorf("forgetting what is not there: %v; or files are left over", err)
	}
}

func TestWithoutAKeyringTheAddressIsStillSaved(t *testing.T) {
	keyring.MockInitWithError(errors.New("no session bus"))
	s := must(OpenSaved(savedWith(t, "")))
	if err := s.Remember(client.Target{Addr: ":7070", Token: "hunter2"}); !errors.Is(err, ErrNoKeyring) || s.Target(s.List()[0]).Token != "" {
		t.Errorf("%v; %v", err, s.List())
	}
}

func TestUnreadableConnectionsAreNeverOverwritten(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2, "connections": {}}`:              "version 2, from a newer Lifeguard",
		`{"version": 1, "connections": [`:                "mend or remove it",
		`{"connections": []}`:                            "has no version",
		`{"version": 1, "connections": [{"addr": "x"}]}`: "connection 1: address",
	} {
		path := savedWith(t, "")
		s := must(OpenSaved(path))
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := s.Remember(client.Target{Addr: ":7070"}); err == nil || !strings.Contains(err.Error(), want) || string(must(os.ReadFile(path))) != content {
			t.Errorf("%s: %v, want %q and the file untouched", content, err, want)
		}
	}
}
