package undo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	extension = ".jsonl"
	// diskBlock is the least that a file takes, so it also bounds the number of files.
	diskBlock     = 4096
	sweepInterval = 10 * time.Minute
)

// ErrNotFound is an id that was never stored, or whose record has expired.
var ErrNotFound = errors.New("no such operation")

// Limits bound the store. The oldest records go first.
type Limits struct {
	MaxAge   time.Duration
	MaxBytes int64
}

// Config sets up a Store.
type Config struct {
	Dir string
	// Limits is asked at each use.
	Limits func() Limits
	Logger *slog.Logger
}

// Store has one file for each write. Its first line is the record as it stood before the change, and each
// further line sets some fields, so a torn line loses only itself. Calls for one id must not overlap.
type Store struct {
	config  Config
	closing chan struct{}
	sweeper sync.WaitGroup

	lock sync.Mutex
	// used is what the files took at the last sweep, and what has been reserved since.
	used  int64
	swept bool
}

// Open starts to sweep the folder. A folder that cannot be used shows only when a write needs it.
func Open(config Config) *Store {
	s := &Store{config: config, closing: make(chan struct{})}
	s.sweeper.Go(func() {
		for {
			s.lock.Lock()
			err := s.sweep(0)
			s.lock.Unlock()
			if err != nil {
				config.Logger.Warn("the undo store cannot be tidied", "error", err)
			}
			select {
			case <-s.closing:
				return
			case <-time.After(sweepInterval):
			}
		}
	})
	return s
}

// Close ends the sweeping.
func (s *Store) Close() {
	close(s.closing)
	s.sweeper.Wait()
}

func (s *Store) path(id string) string { return filepath.Join(s.config.Dir, id+extension) }

// Begin returns once the record is on disk. It takes the place of an expired one of the same id.
func (s *Store) Begin(record Record) error {
	record.Format, record.State = Format, Started
	line, err := encode(record)
	if err != nil {
		return err
	}
	if err := s.reserve(onDisk(int64(len(line)))); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path(record.ID), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(s.config.Dir, 0o700) == nil {
		file, err = os.OpenFile(s.path(record.ID), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	// Side by side, the two syncs can share one commit of the file system's journal.
	var syncs sync.WaitGroup
	defer syncs.Wait()
	syncs.Go(func() {
		if folder, err := os.Open(s.config.Dir); err == nil {
			_ = folder.Sync() // Not every platform can sync a folder.
			folder.Close()
		}
	})
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		s.Forget(record.ID)
	}
	return err
}

// Amend sets the fields of changes that are not zero. It does not wait for the disk:
// a power cut can at worst make a finished write read as an interrupted one.
func (s *Store) Amend(id string, changes Record) error {
	line, err := encode(changes)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(s.path(id), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		line = slices.Concat([]byte("\n"), line) // closes off a torn line
		err = s.reserve(onDisk(info.Size()+int64(len(line))) - onDisk(info.Size()))
	}
	if err == nil {
		_, err = file.Write(line)
	}
	return errors.Join(err, file.Close())
}

// Forget drops the record of a write that changed nothing.
func (s *Store) Forget(id string) {
	if err := os.Remove(s.path(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.config.Logger.Warn("an undo record cannot be removed", "error", err)
	}
}

// Find reads a record. id may be any text.
func (s *Store) Find(id string) (Record, error) {
	if !idForm.MatchString(id) {
		return Record{}, ErrNotFound
	}
	text, err := os.ReadFile(s.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return Record{}, ErrNotFound
	} else if err != nil {
		return Record{}, err
	}
	var record Record
	for line := range bytes.Lines(text) {
		if !jsontext.Value(line).IsValid() {
			continue
		}
		if err := json.Unmarshal(line, &record); err != nil || record.Format != Format {
			return Record{}, fmt.Errorf("%s is not an undo record of format %d", s.path(id), Format)
		}
	}
	// With no whole line, the write never began.
	if record.ID != id || time.Since(record.Time) > s.config.Limits().MaxAge {
		return Record{}, ErrNotFound
	}
	return record, nil
}

func encode(record Record) ([]byte, error) {
	return json.Marshal(record, jsontext.AllowInvalidUTF8(true))
}

func onDisk(size int64) int64 { return (size/diskBlock + 1) * diskBlock }

// reserve makes room for size more bytes.
func (s *Store) reserve(size int64) error {
	limit := s.config.Limits().MaxBytes
	if size > limit {
		return fmt.Errorf("a record of %d bytes is larger than the whole undo store", size)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.swept || s.used+size > limit {
		if err := s.sweep(size); err != nil {
			return err
		}
	}
	s.used += size
	return nil
}

// sweep removes what has expired. If room more bytes would not fit, it frees a tenth more, so that sweeps stay rare.
func (s *Store) sweep(room int64) error {
	entries, err := os.ReadDir(s.config.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Chmod(s.config.Dir, 0o700) // It may not exist yet, and not every file system has modes.
	var files []fs.FileInfo
	var used int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && idForm.MatchString(strings.TrimSuffix(entry.Name(), extension)) {
			files = append(files, info)
			used += onDisk(info.Size())
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	limits := s.config.Limits()
	keep := limits.MaxBytes - room
	if used > keep {
		keep -= limits.MaxBytes / 10
	}
	for _, file := range files {
		if used <= keep && time.Since(file.ModTime()) <= limits.MaxAge {
			break
		}
		if err := os.Remove(filepath.Join(s.config.Dir, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		used -= onDisk(file.Size())
	}
	s.used, s.swept = used, true
	return nil
}
