package trail

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// FileName is the name of the file that is being written.
const FileName = "audit.jsonl"

// activeFile is the open audit.jsonl. Log.mu guards all but syncThrough.
type activeFile struct {
	*os.File
	identity os.FileInfo
	size     atomic.Int64
	// torn says that the file ends in part of a line.
	torn bool
	// wanted is the size up to which some caller waits for an fsync.
	wanted int64

	syncMu  sync.Mutex
	synced  int64
	syncErr error
}

func openActive(dir string) (*activeFile, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, FileName), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		_ = file.Chmod(0o600) // Not every file system has modes.
	}
	f := &activeFile{File: file, identity: info}
	f.size.Store(info.Size())
	if info.Size() > 0 {
		var last [1]byte
		_, _ = file.ReadAt(last[:], info.Size()-1) // If in doubt, a blank line does no harm.
		f.torn = last[0] != '\n'
	} else if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // Not every platform can sync a folder.
		folder.Close()
	}
	return f, nil
}

func (f *activeFile) isInPlace() bool {
	info, err := os.Stat(f.Name())
	return err == nil && os.SameFile(info, f.identity) && info.Size() == f.size.Load()
}

// write gives the file's size after the line.
func (f *activeFile) write(line []byte, wantSync bool) (int64, error) {
	if f.torn {
		line = slices.Concat([]byte("\n"), line)
	}
	written, err := f.Write(line)
	if err != nil {
		f.takeBack(written)
		return 0, err
	}
	f.torn = false
	end := f.size.Add(int64(written))
	if wantSync {
		f.wanted = end
	}
	return end, nil
}

// takeBack removes the last bytes written, or else leaves them for the next write to close off.
func (f *activeFile) takeBack(written int) {
	if written == 0 {
		return
	}
	info, err := f.Stat()
	if err != nil || info.Size() != f.size.Load()+int64(written) || f.Truncate(f.size.Load()) != nil {
		f.size.Add(int64(written))
		f.torn = true
	}
}

// probe tries whether there is room for a disk block, with blanks that no reader takes for a record.
func (f *activeFile) probe() error {
	written, err := f.Write(bytes.Repeat([]byte(" "), 4096))
	if err == nil {
		err = f.Sync()
	}
	f.takeBack(written)
	return err
}

// syncThrough returns once the first end bytes are on disk. One fsync serves all who queued up behind the last.
func (f *activeFile) syncThrough(end int64) error {
	f.syncMu.Lock()
	defer f.syncMu.Unlock()
	if f.synced >= end {
		return nil
	}
	// After a failed fsync, a second one may succeed though the data is lost.
	if f.syncErr == nil {
		size := f.size.Load()
		if f.syncErr = f.Sync(); f.syncErr == nil {
			f.synced = size
		}
	}
	return f.syncErr
}

func (f *activeFile) close() error { return errors.Join(f.syncThrough(f.wanted), f.Close()) }

func rotatedPath(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("audit-%06d.jsonl", number))
}

// rotatedNumbers lists the rotated files, oldest first.
func rotatedNumbers(dir string) (numbers []int, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "audit-"), ".jsonl"))
		if err == nil && rotatedPath("", number) == entry.Name() {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// rotate gives audit.jsonl the next number, and deletes all but the newest keep rotated files.
func rotate(dir string, keep int) error {
	numbers, err := rotatedNumbers(dir)
	if err != nil {
		return err
	}
	next := 1
	if len(numbers) > 0 {
		next = numbers[len(numbers)-1] + 1
	}
	if err := os.Rename(filepath.Join(dir, FileName), rotatedPath(dir, next)); err != nil {
		return err
	}
	for _, number := range numbers[:max(0, len(numbers)+1-keep)] {
		err = errors.Join(err, os.Remove(rotatedPath(dir, number)))
	}
	return err
}
