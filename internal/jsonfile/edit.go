package jsonfile

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 10 * time.Millisecond

// Edit replaces a file with what edit returns. It holds a lock meanwhile, so an
// edit that reads the file afresh loses no other program's change. A crash leaves
// the old file or the new, and an error from edit leaves the old.
func Edit[T any](ctx context.Context, path string, edit func() (T, error)) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	hidden := filepath.Join(dir, "."+strings.TrimSuffix(name, ".json"))
	lock := flock.New(hidden+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // the system frees it at the latest when the process ends

	contents, err := edit()
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(contents, "", "  ")
	if err != nil {
		return err
	}
	return replace(path, hidden+".draft", append(data, '\n'))
}

// replace always takes the same draft, so that those of killed programs do not pile up.
func replace(path, draft string, data []byte) error {
	_ = os.Remove(draft) // if one is there and stays, making it fails
	f, err := os.OpenFile(filepath.Clean(draft), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}
