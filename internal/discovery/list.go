package discovery

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ErrGone says that the agent of an entry has ended.
var ErrGone = errors.New("the agent is no longer running")

// List returns this user's live agents, by name and then oldest first, and
// removes the files of dead ones. It fails only if it finds none and could not
// look everywhere.
func List() ([]Entry, error) {
	dirs, err := directories()
	var entries []Entry
	for _, dir := range dirs {
		found, dirErr := listIn(dir)
		entries, err = append(entries, found...), errors.Join(err, dirErr)
	}
	if entries == nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.Started.Compare(b.Started), cmp.Compare(a.stem, b.stem))
	})
	return entries, nil
}

func listIn(dir string) ([]Entry, error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if stem, ok := strings.CutSuffix(path, entrySuffix); ok {
			if e, ok := read(stem); ok {
				entries = append(entries, e)
			}
		} else if stem, ok := strings.CutSuffix(path, lockSuffix); ok {
			// A lock with no entry is being published, or its process died doing so.
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
				sweep(stem)
			}
		}
	}
	return entries, err
}

func read(stem string) (e Entry, ok bool) {
	if !sweep(stem) {
		return Entry{}, false
	}
	data, err := os.ReadFile(filepath.Clean(stem + entrySuffix))
	if err != nil || json.Unmarshal(data, &e) != nil {
		return Entry{}, false
	}
	e.stem = stem
	return e, e.onThisMachine()
}

// onThisMachine matters because a home directory can be shared between machines,
// and the token of another's agent must not go to this one's port. A host can be
// renamed while its agents run, and a Mac changes its name with its network.
func (e Entry) onThisMachine() bool {
	host, _ := os.Hostname()
	return e.Host == host || runtime.GOOS == "darwin" || hasOpen(e.PID, e.stem+lockSuffix)
}

// hasOpen reports whether Linux shows that a process has the file open.
func hasOpen(pid int, path string) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		// The name is unique, and its directory may be reached by another path.
		target, err := os.Readlink(descriptor)
		return err == nil && filepath.Base(target) == filepath.Base(path)
	})
}

// sweep reports whether an agent is alive, and removes its files if it is dead.
func sweep(stem string) (alive bool) {
	// The lock is shared, so that two who ask at once do not take each other for the agent.
	lock := flock.New(stem+lockSuffix, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if free || errors.Is(err, fs.ErrNotExist) {
		_ = lock.Unlock()
		_ = remove(stem) // tried again by the next List
		return false
	}
	return err == nil
}

// DialContext connects to the agent of an entry from [List], with TLS if it
// needs it; the network and address are ignored. It fails with [ErrGone] once
// that agent has ended, so the token never goes to whoever has its port now.
func (e Entry) DialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	if e.stem == "" || !sweep(e.stem) {
		return nil, ErrGone
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", e.Addr)
	if err != nil {
		return nil, err
	}
	// The agent gives up its lock before its port. If it still has the lock, it took this call.
	if !sweep(e.stem) {
		return nil, errors.Join(ErrGone, conn.Close())
	}
	if !e.TLS {
		return conn, nil
	}
	secure := tls.Client(conn, &tls.Config{InsecureSkipVerify: true}) //nolint:gosec // The lock proved who answers; certificates seldom name 127.0.0.1.
	if err := secure.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("TLS with the local agent: %w", err), conn.Close())
	}
	return secure, nil
}
