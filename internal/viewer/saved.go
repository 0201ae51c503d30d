package viewer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/zalando/go-keyring"

	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	savedVersion   = 1
	keyringService = "Lifeguard"
)

// ErrNoKeyring says that a connection was saved, but not its token.
var ErrNoKeyring = errors.New("the system keyring is not available, so the token will be asked for again")

// A Connection is a remembered agent. Its token is in the system keyring.
type Connection struct {
	Addr   string `json:"addr"`
	CAFile string `json:"caFile,omitempty"`
}

type savedFile struct {
	Version     int          `json:"version"`
	Connections []Connection `json:"connections"`
}

// Saved is the list of remembered agents. It is safe for concurrent use. Each
// change reads the file again, so the window and the terminal can share it.
type Saved struct {
	path string

	mu   sync.Mutex
	list []Connection
}

// OpenSaved reads the list at path, or for "" at lifeguard/connections.json in
// the user's configuration directory. A missing file is an empty list.
func OpenSaved(path string) (*Saved, error) {
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return nil, fmt.Errorf("no place for saved connections: %w", err)
		}
		path = filepath.Join(dir, "lifeguard", "connections.json")
	}
	s := &Saved{path: path}
	if err := s.load(); err != nil {
		return nil, err
	}
	return s, nil
}

// List returns the connections, oldest first. Each Addr is a URL, and is the
// [ID] that a monitor gives to that agent.
func (s *Saved) List() []Connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.list)
}

// Target returns c with its token, or with none if the keyring has none to
// give. A locked keyring may keep it waiting for the user.
func (s *Saved) Target(c Connection) client.Target {
	token, _ := keyring.Get(keyringService, c.Addr)
	return client.Target{Addr: c.Addr, Token: token, CAFile: c.CAFile}
}

// Remember adds or updates a connection, and puts its token, if it has one, in
// the keyring. If only that fails, the error matches [ErrNoKeyring].
func (s *Saved) Remember(t client.Target) error {
	address, err := t.URL()
	if err != nil {
		return err
	}
	c := Connection{Addr: address}
	if t.CAFile != "" {
		if c.CAFile, err = filepath.Abs(t.CAFile); err != nil {
			return err
		}
	}
	err = s.change(func() error {
		if i := s.index(address); i >= 0 {
			s.list[i] = c
		} else {
			s.list = append(s.list, c)
		}
		return nil
	})
	if err != nil || t.Token == "" {
		return err
	}
	if err := keyring.Set(keyringService, address, t.Token); err != nil {
		return fmt.Errorf("%w (%w)", ErrNoKeyring, err)
	}
	return nil
}

// Forget removes a connection and its token. If there is no such connection the
// error matches [fs.ErrNotExist].
func (s *Saved) Forget(addr string) error {
	address, err := client.ParseAddress(addr)
	if err != nil {
		return err
	}
	err = s.change(func() error {
		i := s.index(address)
		// host:port with a CA file was saved as a wss URL.
		if secure, err := (client.Target{Addr: addr, CAFile: "any"}).URL(); i < 0 && err == nil {
			i = s.index(secure)
		}
		if i < 0 {
			return fmt.Errorf("%s: %w", address, errNotSaved{})
		}
		address = s.list[i].Addr
		s.list = slices.Delete(s.list, i, i+1)
		return nil
	})
	if err == nil {
		_ = keyring.Delete(keyringService, address) // there may be no token, or no keyring
	}
	return err
}

type errNotSaved struct{}

func (errNotSaved) Error() string { return "no such connection is saved" }
func (errNotSaved) Unwrap() error { return fs.ErrNotExist }

func (s *Saved) index(address string) int {
	return slices.IndexFunc(s.list, func(c Connection) bool { return c.Addr == address })
}

// change never writes over a file that it could not read.
func (s *Saved) change(edit func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.load(); err != nil {
		return err
	}
	before := slices.Clone(s.list)
	if err := edit(); err != nil {
		return err
	}
	if err := s.store(); err != nil {
		s.list = before
		return fmt.Errorf("cannot save connections: %w", err)
	}
	return nil
}

func (s *Saved) load() error {
	data, err := os.ReadFile(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read saved connections: %w", err)
	}
	file := savedFile{Version: savedVersion}
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) > 0 {
		file.Version = 0
		err := json.Unmarshal(data, &file)
		switch {
		case file.Version > savedVersion:
			return fmt.Errorf("%s is version %d, from a newer Lifeguard; this one reads version %d", s.path, file.Version, savedVersion)
		case err != nil:
			return fmt.Errorf("%s is not a list of connections in UTF-8 JSON; mend or remove it: %w", s.path, err)
		case file.Version < 1:
			return fmt.Errorf("%s has no version; mend or remove it", s.path)
		}
	}
	for i, c := range file.Connections {
		if file.Connections[i].Addr, err = (client.Target{Addr: c.Addr, CAFile: c.CAFile}).URL(); err != nil {
			return fmt.Errorf("%s: connection %d: %w", s.path, i+1, err)
		}
	}
	s.list = file.Connections
	return nil
}

// store replaces the file in one step, so a crash leaves the old list or the new.
func (s *Saved) store() error {
	data, err := json.MarshalIndent(savedFile{savedVersion, append([]Connection{}, s.list...)}, "", "  ")
	if err != nil {
		return err
	}
	path := s.path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".connections-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(append(data, '\n'))
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
