package discovery

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Version is the version of the file's format. Later versions only add fields.
const Version = 1

// DirEnv names the environment variable that, when set, is the only directory
// in which agents are published and looked for.
const DirEnv = "LIFEGUARD_DISCOVERY_DIR"

// An agent's files share a stem and end in these.
const (
	entrySuffix = ".lifeguard.json"
	draftSuffix = ".lifeguard.tmp"
	lockSuffix  = ".lifeguard.lock"
)

// An Entry says how to reach an agent on this machine.
type Entry struct {
	Version int       `json:"version"` // set by Publish
	Name    string    `json:"name"`
	Host    string    `json:"host"` // set by Publish
	PID     int       `json:"pid"`  // set by Publish
	Run     string    `json:"run"`
	Started time.Time `json:"started"`
	Addr    string    `json:"addr"`
	Token   string    `json:"token"`
	TLS     bool      `json:"tls,omitempty"`

	stem string // set by List
}

// String describes e without its token.
func (e Entry) String() string { return fmt.Sprintf("%q (pid %d) at %s", e.Name, e.PID, e.Addr) }

// A File is a published entry. It is not safe for concurrent use.
type File struct {
	data []byte
	stem string
	lock *flock.Flock
}

// Publish lists e until the file is closed or the process ends. The caller
// keeps the File until then, and closes it before the listener at e.Addr.
func Publish(e Entry) (*File, error) {
	e.Version, e.PID = Version, os.Getpid()
	e.Host, _ = os.Hostname()
	data, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	return publish(data)
}

func publish(data []byte) (*File, error) {
	dirs, failures := directories()
	for _, dir := range dirs {
		f, err := publishIn(dir, data)
		if err == nil {
			// Without this, a service that is always killed and never listed would fill the directory.
			_, _ = listIn(dir)
			return f, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}

func publishIn(dir string, data []byte) (*File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	stem := filepath.Join(dir, fmt.Sprintf("%d-%s", os.Getpid(), rand.Text()))
	f := &File{data: data, stem: stem, lock: flock.New(stem+lockSuffix, flock.SetPermissions(0o600))}
	err := f.lock.Lock()
	if err == nil {
		err = os.WriteFile(stem+draftSuffix, data, 0o600)
	}
	if err == nil {
		err = os.Rename(stem+draftSuffix, stem+entrySuffix)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Refresh publishes the entry again if its files are gone, as they are when a
// cache is emptied or a logout takes the runtime directory away.
func (f *File) Refresh() error {
	if _, err := os.Stat(f.stem + entrySuffix); err == nil || !f.lock.Locked() {
		return nil
	}
	again, err := publish(f.data)
	if err != nil {
		return err
	}
	_ = f.Close() // what is left of it, the next List sweeps
	*f = *again
	return nil
}

// Close takes the entry off the list. It is safe to call more than once.
func (f *File) Close() error { return errors.Join(f.lock.Unlock(), remove(f.stem)) }

// remove takes the lock file last, since that is how List finds the others.
func remove(stem string) error {
	for _, suffix := range []string{entrySuffix, draftSuffix, lockSuffix} {
		if err := os.Remove(stem + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// directories returns where entries may be, the best place first. A service
// often has no runtime directory while its operator's shell has one.
func directories() ([]string, error) {
	if dir := os.Getenv(DirEnv); dir != "" {
		dir, err := filepath.Abs(dir)
		return []string{dir}, err
	}
	var dirs []string
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(runtime) {
		dirs = append(dirs, filepath.Join(runtime, "lifeguard"))
	}
	cache, err := os.UserCacheDir()
	if err == nil {
		dirs = append(dirs, filepath.Join(cache, "lifeguard", "agents"))
	}
	if dirs == nil {
		return nil, fmt.Errorf("no directory for local agents: %w; set %s", err, DirEnv)
	}
	return dirs, nil
}
