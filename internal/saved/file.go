package saved

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	fileVersion = 1
	lockRetry   = 10 * time.Millisecond
)

// contents are what the file holds.
type contents struct {
	Version     int          `json:"version"`
	Connections []Connection `json:"connections"`
}

// An entry is a connection as its user wrote it, which is how it is written
// back, and as it is meant.
type entry struct{ written, meant Connection }

func readFile(path string) ([]entry, error) {
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read saved connections: %w", err)
	}
	list, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	entries := make([]entry, len(list))
	for i, written := range list {
		meant, err := resolve(written, filepath.Dir(path))
		if err != nil {
			return nil, fmt.Errorf("%s: connection %d: %w", path, i+1, err)
		}
		entries[i] = entry{written, meant}
	}
	return entries, nil
}

// resolve turns the address into a URL, and the CA file into an absolute path.
func resolve(c Connection, dir string) (_ Connection, err error) {
	if strings.ContainsFunc(c.CAFile, unicode.IsControl) {
		return c, fmt.Errorf(`the caFile %q has a control character in it; write each \ of a path as \\ or /`, c.CAFile)
	}
	c.CAFile = strings.TrimFunc(c.CAFile, token.IsPadding)
	if rest, ok := strings.CutPrefix(c.CAFile, "~/"); ok {
		if dir, err = os.UserHomeDir(); err != nil {
			return c, err
		}
		c.CAFile = rest
	}
	if c.CAFile != "" && !filepath.IsAbs(c.CAFile) {
		c.CAFile = filepath.Join(dir, c.CAFile)
	}
	c.Addr, err = client.Target{Addr: c.Addr, CAFile: c.CAFile}.URL()
	return c, err
}

// editFile reads the file afresh under a lock, so that it loses no other
// program's change, and never writes over a file that it could not read.
func editFile(ctx context.Context, path string, edit func([]entry) ([]entry, error)) ([]entry, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(filepath.Dir(path), ".connections.lock"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }() // the system frees it at the latest when the process ends

	entries, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if entries, err = edit(entries); err != nil {
		return nil, err
	}
	file := contents{Version: fileVersion, Connections: make([]Connection, len(entries))}
	for i, e := range entries {
		file.Connections[i] = e.written
	}
	data, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return nil, err
	}
	return entries, replaceFile(path, append(data, '\n'))
}

// replaceFile takes one step, so a crash leaves the old list or the new.
func replaceFile(path string, data []byte) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".connections-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
