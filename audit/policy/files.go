package policy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const maxFileBytes = 4 << 20

var (
	// ErrReadOnly says that a file was left alone because its owner made it read-only.
	ErrReadOnly = errors.New("the file is read-only")
	// ErrDaemonRunning says that another process holds the state folder.
	ErrDaemonRunning = errors.New("another gatewayd is already running")

	errLocked = errors.New("another gatewayd process holds the lock")
)

// LockStateDir creates the state folder and claims it for one daemon. The claim ends with the process.
func LockStateDir(dir string) (release func(), err error) {
	if err := makeStateDir(dir); err != nil {
		return nil, err
	}
	release, err = lockFile(filepath.Join(dir, "daemon.lock"), 0)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("%w on the state folder %s: stop it, or give this one its own --state-dir", ErrDaemonRunning, dir)
	}
	return release, err
}

func makeStateDir(dir string) error {
	if dir == "" {
		return errors.New("no state folder is set")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot create the state folder: %w", err)
	}
	return nil
}

// lockFile excludes other processes, and other goroutines too.
func lockFile(path string, patience time.Duration) (release func(), err error) {
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held && patience > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		held, err = lock.TryLockContext(ctx, 3*time.Millisecond)
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("cannot take the lock: %w", err)
	}
	if !held {
		return nil, fmt.Errorf("%w %s", errLocked, path)
	}
	inheritOwner(path, filepath.Dir(path))
	return func() { _ = lock.Unlock() }, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}
	return data, err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// checkWritable is needed because a rename would replace even a read-only file.
func checkWritable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return ErrReadOnly
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return file.Close()
}

// replaceFile leaves either the old content or the new, 0600, whenever it is interrupted.
// The caller holds a lock for path. lastCheck, if set, may call it off just before the rename.
func replaceFile(path string, data []byte, lastCheck func() error) error {
	// A fixed name, so that crashes do not pile up copies of secrets.
	dir := filepath.Dir(path)
	draft := filepath.Join(dir, "."+filepath.Base(path)+".tmp")
	_ = os.Remove(draft)
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	inheritOwner(draft, path, dir)
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if lastCheck != nil {
		if err := lastCheck(); err != nil {
			return err
		}
	}
	if err := atomic.ReplaceFile(draft, path); err != nil {
		return err
	}
	syncFolder(dir)
	return nil
}

func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // Not every platform can sync a folder.
		folder.Close()
	}
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
