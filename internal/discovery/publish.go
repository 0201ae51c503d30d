package discovery

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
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

// refreshEvery is how often a listing is checked. It matters because an agent
// that made up its token, and then lost its file, could never be reached again.
const refreshEvery = 10 * time.Second

// A File is a published entry.
type File struct {
	entry Entry
	name  string // of its files, less their suffixes; viewers hold on to it
	stem  string
	lock  *flock.Flock

	stop       context.CancelFunc
	refreshing sync.WaitGroup
}

// Publish lists e until the file is closed or the process ends. The caller
// closes the File before the listener at e.Addr.
func Publish(e Entry) (*File, error) {
	e.Version, e.PID = Version, os.Getpid()
	f := &File{entry: e, name: fmt.Sprintf("%d-%s", e.PID, rand.Text())}
	if err := f.publish(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop = stop
	f.refreshing.Go(func() {
		for ticks := time.Tick(refreshEvery); ; {
			select {
			case <-ticks:
				_ = f.refresh() // tried again at the next tick
			case <-ctx.Done():
				return
			}
		}
	})
	return f, nil
}

func (f *File) publish() error {
	dirs, failures := directories()
	for _, dir := range dirs {
		err := f.publishIn(dir)
		if err == nil {
			// Without this, a service that is always killed and never listed would fill the directory.
			_, _ = listIn(dir)
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (f *File) publishIn(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f.stem = filepath.Join(dir, f.name)
	f.lock = flock.New(f.stem+lockSuffix, flock.SetPermissions(0o600))
	err := f.lock.Lock()
	if err == nil {
		err = f.write()
	}
	if err != nil {
		return errors.Join(err, f.withdraw())
	}
	return nil
}

func (f *File) write() error {
	f.entry.Host, _ = os.Hostname()
	data, err := json.Marshal(f.entry)
	if err == nil {
		err = os.WriteFile(f.stem+draftSuffix, data, 0o600)
	}
	if err == nil {
		err = os.Rename(f.stem+draftSuffix, f.stem+entrySuffix)
	}
	return err
}

// refresh publishes the entry again if its files are gone, as they are when a
// cache is emptied or a logout takes the runtime directory away, and writes it
// again if the host has been renamed.
func (f *File) refresh() error {
	if _, err := os.Stat(f.stem + entrySuffix); err != nil {
		_ = f.withdraw() // what is left of it, the next List sweeps
		return f.publish()
	}
	if host, _ := os.Hostname(); host != f.entry.Host {
		return f.write()
	}
	return nil
}

// Close takes the entry off the list. It is safe to call again.
func (f *File) Close() error {
	f.stop()
	f.refreshing.Wait()
	return f.withdraw()
}

func (f *File) withdraw() error { return errors.Join(f.lock.Unlock(), remove(f.stem)) }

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
