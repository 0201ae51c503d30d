package saved

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/internal/jsonfile"
	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

var format = jsonfile.Format{
	Version: 1,
	Example: `{"version": 1, "connections": [{"addr": "...", "caFile": "..."}]}`,
	Keys:    [2][]string{{"version", "connections"}, {"addr", "caFile"}},
	Barred:  map[string]string{"token": `tokens are kept in the system keyring; remove "token" from the file`},
}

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
	file, err := jsonfile.Parse[contents](format, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	entries := make([]entry, len(file.Connections))
	for i, written := range file.Connections {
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

// editFile never writes over a file that it could not read.
func editFile(ctx context.Context, path string, edit func([]entry) ([]entry, error)) (entries []entry, err error) {
	err = jsonfile.Edit(ctx, path, func() (_ contents, err error) {
		if entries, err = readFile(path); err == nil {
			entries, err = edit(entries)
		}
		file := contents{Version: format.Version, Connections: make([]Connection, len(entries))}
		for i, e := range entries {
			file.Connections[i] = e.written
		}
		return file, err
	})
	return entries, err
}
