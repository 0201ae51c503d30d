package saved_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf16"

	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/saved/savedtest"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "connections.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func holding(connections string) string {
	return "{\n\"version\": 1,\n\"connections\": [\n" + connections + "\n]}"
}

func TestVersion1ConnectionsOpenWhole(t *testing.T) {
	sample := string(must(os.ReadFile("testdata/connections-version1.json")))
	want := []saved.Connection{{Addr: "ws://127.0.0.1:7070/ws"}, {Addr: "wss://shop.example.com/lifeguard/ws", CAFile: "/etc/shop/ca.pem"}}
	edited := "\ufeff" + strings.NewReplacer("\n", "\r\n", "ws://127.0.0.1:7070/ws", " :7070", "caFile", "CAFile").Replace(sample)
	wide := string(must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(edited)))))
	for _, content := range []string{sample, edited, wide} {
		if got := must(saved.Open(fileWith(t, content), nil)).List(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAMistakeInTheFileIsNamedAndNothingIsErased(t *testing.T) {
	for content, want := range map[string]string{
		holding(`{"addr": ":1", "ca_file": "ca.pem"}`):              `line 4: the key "ca_file" is unknown; the keys there are "addr" and "caFile"`,
		holding(`{"addr": ":1", "caFile": "ca.pem",}`):              `line 4: JSON allows no comma before '}'`,
		holding(`{"addr": ":1"},`):                                  `line 4: JSON allows no comma before ']'`,
		holding("{\"addr\": \":1\",\n\"addr\": \":2\"}"):            `line 5: the key "addr" comes twice`,
		holding(`{"addr": ":1", "token": "hunter2"}`):               "system keyring",
		holding(`{"addr": ":1", "tls": {"ca": {"file": "x"}}}`):     `"tls" is unknown`,
		holding(`{"addr": ":1", "caFile": "C:\temp\new.pem"}`):      `write each \ of a path as`,
		holding(`{"addr": "ws://shop.test:1", "caFile": "ca.pem"}`): "does not use TLS",
		holding(`":1"`):          "line 4: a JSON string does not belong there",
		holding(`{"addr": "x"}`): "connection 1: address",
		holding("{\"addr\": \":1\", \"caFile\": \"\xe9.pem\"}"):               "not in UTF-8",
		`{"version": 1, "connections": [{"addr": ":1"}], "caFile": "ca.pem"}`: `"caFile" is unknown`,
		`{"version": 1, "conections": [{"addr": ":1"}]}`:                      `"conections" is unknown`,
		`{"version": 2, "connections": {}}`:                                   "version 2, from a newer Lifeguard",
		`{"version": 1, "connections": [`:                                     "unexpected end",
		`{"connections": []}`:                                                 "has no version",
	} {
		path := fileWith(t, "")
		before := must(saved.Open(path, nil))
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, openErr := saved.Open(path, nil)
		for _, err := range []error{openErr, before.Remember(t.Context(), client.Target{Addr: ":7070"}), before.Forget(t.Context(), ":1")} {
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: %v, want %q", content, err, want)
			}
		}
		if got := string(must(os.ReadFile(path))); got != content {
			t.Errorf("%s became %s", content, got)
		}
	}
}

func TestARelativeCAFileIsBesideTheFileAndStaysAsWritten(t *testing.T) {
	path := fileWith(t, holding(`{"addr": ":7070", "caFile": "certs/ca.pem"}, {"addr": ":7071", "caFile": "~/ca.pem"}`))
	c := must(saved.Open(path, &savedtest.Keyring{}))
	got := must(c.Complete(t.Context(), client.Target{Addr: "7070"}))
	if got.Addr != "wss://127.0.0.1:7070/ws" || got.CAFile != filepath.Join(filepath.Dir(path), "certs", "ca.pem") {
		t.Errorf("got %s with %s", got.Addr, got.CAFile)
	}
	if got, want := c.List()[1].CAFile, filepath.Join(must(os.UserHomeDir()), "ca.pem"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	err := errors.Join(c.Remember(t.Context(), got), c.Remember(t.Context(), client.Target{Addr: ":7072"}))
	if text := string(must(os.ReadFile(path))); err != nil || !strings.Contains(text, `"certs/ca.pem"`) {
		t.Errorf("%v; the file holds %s", err, text)
	}
}

func TestTokensGoToTheKeyringOnly(t *testing.T) {
	ctx, keyring, path := t.Context(), &savedtest.Keyring{}, filepath.Join(t.TempDir(), "new", "connections.json")
	window, terminal := must(saved.Open(path, keyring)), must(saved.Open(path, keyring))
	if err := errors.Join(
		window.Remember(ctx, client.Target{Addr: ":7070", Token: "old"}),
		terminal.Remember(ctx, client.Target{Addr: "shop.test:7070", Token: "hunter3", CAFile: "ca.pem"}),
		window.Remember(ctx, client.Target{Addr: "http://127.0.0.1:7070", Token: "hunter2\n"}),
	); err != nil {
		t.Fatal(err)
	}
	c := must(saved.Open(path, keyring))
	list, text := c.List(), string(must(os.ReadFile(path)))
	if len(list) != 2 || must(c.Complete(ctx, client.Target{Addr: ":7070"})).Token != "hunter2" || !filepath.IsAbs(list[1].CAFile) || strings.Contains(text, "hunter") {
		t.Fatalf("the file holds %s", text)
	}
	err := c.Forget(ctx, "SHOP.test:7070")
	if token, _ := keyring.Get(ctx, list[1].Addr); err != nil || token != "" || len(must(saved.Open(path, keyring)).List()) != 1 {
		t.Errorf("after Forget: %v, %q, %v", err, token, c.List())
	}
	if err := c.Forget(ctx, ":1"); !errors.Is(err, saved.ErrNotSaved) {
		t.Errorf("forgetting what is not there: %v", err)
	}
}

func TestATokenSavedForTLSIsNotGivenToAPlainAddress(t *testing.T) {
	c := must(saved.Open(fileWith(t, ""), &savedtest.Keyring{}))
	for _, addr := range []string{"wss://secure.test:7070", "ws://private.test:7070"} {
		if err := c.Remember(t.Context(), client.Target{Addr: addr, Token: "hunter2"}); err != nil {
			t.Fatal(err)
		}
	}
	for typed, want := range map[string]client.Target{
		"secure.test:7070":      {Addr: "wss://secure.test:7070/ws", Token: "hunter2"},
		"ws://secure.test:7070": {Addr: "ws://secure.test:7070"},
		"private.test:7070":     {Addr: "ws://private.test:7070/ws", Token: "hunter2"},
	} {
		if got := must(c.Complete(t.Context(), client.Target{Addr: typed})); got != want {
			t.Errorf("%s: got %s with the token %q", typed, got.Addr, got.Token)
		}
	}
}

func TestProgramsThatSaveAtOnceLoseNothing(t *testing.T) {
	path := fileWith(t, "")
	var programs sync.WaitGroup
	for i := range 8 {
		programs.Go(func() {
			if err := must(saved.Open(path, nil)).Remember(t.Context(), client.Target{Addr: fmt.Sprint(7000 + i)}); err != nil {
				t.Error(err)
			}
		})
	}
	programs.Wait()
	if list := must(saved.Open(path, nil)).List(); len(list) != 8 {
		t.Errorf("the file holds %v", list)
	}
}

func TestWithoutAKeyringTheAddressIsStillSaved(t *testing.T) {
	c := must(saved.Open(fileWith(t, ""), &savedtest.Keyring{Err: errors.New("no bus")}))
	err := c.Remember(t.Context(), client.Target{Addr: ":7070", Token: "hunter2"})
	if !errors.Is(err, saved.ErrNoKeyring) || len(c.List()) != 1 || must(c.Complete(t.Context(), client.Target{Addr: ":7070"})).Token != "" {
		t.Errorf("%v; %v", err, c.List())
	}
}

func TestALockedKeyringIsNamedWhenTimeIsUp(t *testing.T) {
	c := must(saved.Open(fileWith(t, holding(`{"addr": ":7070"}`)), &savedtest.Keyring{Locked: true}))
	synctest.Test(t, func(t *testing.T) {
		target := client.Target{Addr: ":7070"}
		for _, call := range []func(context.Context) error{
			func(ctx context.Context) error { _, err := c.Complete(ctx, target); return err },
			func(ctx context.Context) error { return c.Remember(ctx, client.Target{Addr: ":7070", Token: "x"}) },
			func(ctx context.Context) error { return c.Forget(ctx, target.Addr) },
		} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if err := call(ctx); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "keyring") {
				t.Errorf("got %v", err)
			}
			cancel()
		}
	})
}
