// Package saved keeps the agents that a user has asked a viewer to remember:
// their addresses in a file that people may edit, and their tokens in a [Keyring].
package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

var (
	// ErrNoKeyring says that a connection was saved, but not its token.
	ErrNoKeyring = errors.New("the system keyring is not available, so the token will be asked for again")
	// ErrNotSaved says that there is no such connection to forget.
	ErrNotSaved = errors.New("no such connection is saved")
)

// A Keyring keeps tokens by their agent's URL. A locked one may wait for the
// user, so each method returns when ctx ends.
type Keyring interface {
	Get(ctx context.Context, url string) (token string, err error)
	Set(ctx context.Context, url, token string) error
	Delete(ctx context.Context, url string) error
}

// A Connection is a remembered agent.
type Connection struct {
	Addr   string `json:"addr"`
	CAFile string `json:"caFile,omitempty"`
}

// Connections are the remembered agents. They are safe for concurrent use, and
// several programs may share their file.
type Connections struct {
	path    string
	noPath  error // why there is no path, as for a user with no home directory
	keyring Keyring

	mu      sync.Mutex
	entries []entry
}

// Open reads the connections at path, or for "" at lifeguard/connections.json in
// the user's configuration directory. A missing file is an empty list.
//
// After an error, connect to no address that the file might have held: it may
// be the file that turns TLS on.
func Open(path string, k Keyring) (*Connections, error) {
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return &Connections{noPath: fmt.Errorf("no place for saved connections: %w", err), keyring: k}, nil
		}
		path = filepath.Join(dir, "lifeguard", "connections.json")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	entries, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return &Connections{path: path, keyring: k, entries: entries}, nil
}

// List returns the connections, oldest first. Each Addr is what
// [client.Target.URL] gives, and each CAFile is an absolute path.
func (c *Connections) List() []Connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := make([]Connection, len(c.entries))
	for i, e := range c.entries {
		list[i] = e.meant
	}
	return list
}

// Complete fills in what t lacks from the connection that is saved for its
// address, if there is one: the scheme, the CA file and the token.
//
// The only error is that ctx ended while the keyring was asked. The target is
// then complete but for its token, as it is where there is no keyring.
func (c *Connections) Complete(ctx context.Context, t client.Target) (client.Target, error) {
	c.mu.Lock()
	found, ok := find(c.entries, t)
	c.mu.Unlock()
	if !ok {
		return t, nil
	}
	t.Addr, t.CAFile = found.Addr, cmp.Or(t.CAFile, found.CAFile)
	if token.Clean(t.Token) != "" {
		return t, nil
	}
	var err error
	if t.Token, err = c.keyring.Get(ctx, found.Addr); err != nil && ctx.Err() != nil {
		return t, fmt.Errorf("the system keyring did not give the token of %s; unlock it, or give the token (%w)", found.Addr, ctx.Err())
	}
	return t, nil
}

// Remember adds or updates a connection, and puts its token, if it has one, in
// the keyring. If only that fails, the error matches [ErrNoKeyring].
func (c *Connections) Remember(ctx context.Context, t client.Target) error {
	url, err := t.URL()
	if err != nil {
		return err
	}
	added := Connection{Addr: url}
	if t.CAFile != "" {
		if added.CAFile, err = filepath.Abs(t.CAFile); err != nil {
			return err
		}
	}
	err = c.change(ctx, func(entries []entry) ([]entry, error) {
		i := slices.IndexFunc(entries, func(e entry) bool { return e.meant.Addr == url })
		if i < 0 {
			return append(entries, entry{added, added}), nil
		}
		if entries[i].meant != added {
			entries[i] = entry{added, added}
		}
		return entries, nil
	})
	secret := token.Clean(t.Token)
	if err != nil || secret == "" {
		return err
	}
	if err := c.keyring.Set(ctx, url, secret); err != nil {
		return fmt.Errorf("%w (%w)", ErrNoKeyring, err)
	}
	return nil
}

// Forget removes a connection and its token. If there is no such connection the
// error matches [ErrNotSaved].
func (c *Connections) Forget(ctx context.Context, addr string) error {
	t := client.Target{Addr: addr}
	url, err := t.URL()
	if err != nil {
		return err
	}
	err = c.change(ctx, func(entries []entry) ([]entry, error) {
		found, ok := find(entries, t)
		if !ok {
			return nil, fmt.Errorf("%s: %w", url, ErrNotSaved)
		}
		url = found.Addr
		return slices.DeleteFunc(entries, func(e entry) bool { return e.meant.Addr == url }), nil
	})
	if err != nil {
		return err
	}
	// Any other error says that there is no token, or no keyring.
	if c.keyring.Delete(ctx, url) != nil && ctx.Err() != nil {
		return fmt.Errorf("%s is forgotten, but the system keyring did not answer and may still have its token (%w)", url, ctx.Err())
	}
	return nil
}

// find takes an address with no scheme for a connection with either, TLS first.
func find(entries []entry, t client.Target) (Connection, bool) {
	forms := []string{t.Addr}
	if !strings.Contains(t.Addr, "://") {
		bare := strings.TrimFunc(t.Addr, token.IsPadding)
		forms = []string{"wss://" + bare, "ws://" + bare}
	}
	for _, t.Addr = range forms {
		url, err := t.URL()
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.meant.Addr == url }); err == nil && i >= 0 {
			return entries[i].meant, true
		}
	}
	return Connection{}, false
}

func (c *Connections) change(ctx context.Context, edit func([]entry) ([]entry, error)) error {
	if c.noPath != nil {
		return c.noPath
	}
	entries, err := editFile(ctx, c.path, edit)
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot save connections: %w", err)
	}
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = entries
	return nil
}
