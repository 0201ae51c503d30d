// Package state is the file in which kept changes outlast a restart.
//
// Processes may share one. Each writes only the settings that it has changed, so
// replicas add to each other's changes, and other applications' are left alone.
package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/jsonfile"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// maxSize has room for every setting of as many pools as an agent serves.
	maxSize = 16 << 20

	// How long a disk or another process's lock is waited for. A command has four
	// seconds in all, while a start may be short of CPU and has only one try.
	storePatience, openPatience = 2 * time.Second, 10 * time.Second
)

// A Kept is the value that a viewer gave one setting, or one task name's limit.
type Kept struct {
	Pool   string
	Exact  bool // another pool's name differs only in case or spacing, so here those count
	Value  protocol.Patch
	Code   protocol.Patch // what the code had given it
	By, At string
}

// isFor takes a name as a viewer would, since a person may have typed it.
func (k *Kept) isFor(pool string) bool {
	return k.Pool == pool || !k.Exact && human.Fold(k.Pool) == human.Fold(pool)
}

// A File is one application's part of a state file. It is safe for concurrent use.
type File struct {
	path, app string
	writing   *guard.Turn

	mu     sync.Mutex
	pools  map[string][]Kept // as last read or written, by folded name
	others []string          // the other applications in it
}

// Open reads the file at path, which need not exist. After an error the File has
// nothing in it, and stores nothing until the file has been mended.
func Open(path, app string) (*File, error) {
	absolute, err := filepath.Abs(path) // the application may change its directory
	f := &File{path: cmp.Or(absolute, path), app: app, writing: guard.NewTurn()}
	if err != nil {
		return f, err
	}
	return f, f.inTurn(openPatience, func(context.Context) error {
		_, err := f.read()
		return err
	})
}

// Of returns what is kept for a pool.
func (f *File) Of(pool string) []Kept {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.pools[human.Fold(pool)]), func(k Kept) bool { return !k.isFor(pool) })
}

// Unused returns the names in the file that stand for none of some pools.
func (f *File) Unused(pools []string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	unused := maps.Clone(f.pools)
	for _, pool := range pools {
		delete(unused, human.Fold(pool))
	}
	return slices.Sorted(maps.Keys(unused))
}

// OtherApps returns the other applications that have changes in the file.
func (f *File) OtherApps() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.others
}

// Store forgets the settings of a pool that touched names, and then adds kept.
func (f *File) Store(pool string, touched protocol.Patch, kept []Kept) error {
	return f.inTurn(storePatience, func(ctx context.Context) error {
		return jsonfile.Edit(ctx, f.path, func() (contents, error) {
			file, err := f.read()
			if err != nil {
				return file, err
			}
			file.Changes = slices.DeleteFunc(file.Changes, func(e entry) bool {
				old, _ := e.meaning() // read has passed those that it owns
				return f.owns(e) && old.isFor(pool) && old.Value.Without(touched).IsZero()
			})
			for _, k := range kept {
				file.Changes = append(file.Changes, entryOf(f.app, k))
			}
			return contents{format.Version, append([]entry{}, file.Changes...)}, f.take(file)
		})
	})
}

func (f *File) inTurn(patience time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := guard.Wait(ctx, f.writing.Go(ctx, func() error { return work(ctx) }))
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the disk, or another process that has the file's lock, has not answered for %v", patience)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

func (f *File) read() (file contents, err error) {
	switch info, err := os.Stat(f.path); {
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		return file, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return file, fmt.Errorf("it is over the limit of %d MB", maxSize>>20)
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return file, err
	}
	if file, err = jsonfile.Parse[contents](format, data); err != nil {
		return file, err
	}
	return file, f.take(file)
}

func (f *File) owns(e entry) bool { return human.Fold(e.App) == human.Fold(f.app) }

// take remembers the application's part of a file, unless any entry is wrong.
func (f *File) take(file contents) error {
	pools, others := map[string][]Kept{}, map[string]bool{}
	for i, e := range file.Changes {
		if !f.owns(e) && strings.TrimSpace(e.App) != "" {
			others[e.App] = true // a newer release may have settings that this one does not know
			continue
		}
		k, err := e.meaning()
		key := human.Fold(e.Pool)
		if err == nil && slices.ContainsFunc(pools[key], func(other Kept) bool {
			return (other.isFor(k.Pool) || k.isFor(other.Pool)) && other.Value.Without(k.Value).IsZero()
		}) {
			err = fmt.Errorf("pool %.80q has that setting twice; remove one", e.Pool)
		}
		if err != nil {
			return fmt.Errorf("change %d: %w", i+1, err)
		}
		pools[key] = append(pools[key], k)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pools, f.others = pools, slices.Sorted(maps.Keys(others))
	return nil
}
