package trail

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// The defaults hold about one and a half million records.
	defaultMaxFileBytes = 32 << 20
	defaultMaxFiles     = 16

	checkInterval = 10 * time.Millisecond
	retryInterval = 250 * time.Millisecond
	maxPending    = 1 << 16
)

// ErrClosed is the error of an append after Close.
var ErrClosed = errors.New("the audit log is closed")

// Config sets up a Log.
type Config struct {
	Dir string
	// MaxFileBytes is where a file is rotated; 32 MiB by default.
	MaxFileBytes int64
	// MaxFiles counts the current file too; 16 by default, and at least 2.
	MaxFiles int
	Logger   *slog.Logger
}

// Log appends to the audit log. Only one process may have a folder's Log open.
type Log struct {
	config  Config
	failing atomic.Bool
	buffers sync.Pool

	mu     sync.Mutex
	file   *activeFile // nil when it has to be opened again
	closed bool
	// These times space out looks at the path, probes of a failing disk, and rotations that fail.
	checked, probed, rotationFailed time.Time

	pendingMu sync.Mutex
	pending   map[call]int
}

// call ties a write's two records together.
type call struct{ requestID, operation string }

// Open opens the log for appending, and creates it if need be.
func Open(config Config) (*Log, error) {
	if config.Dir == "" || config.MaxFileBytes < 0 || config.MaxFiles < 0 || config.MaxFiles == 1 {
		return nil, errors.New("the audit log needs a folder, a file size above 0 and at least 2 files")
	}
	config.MaxFileBytes = cmp.Or(config.MaxFileBytes, defaultMaxFileBytes)
	config.MaxFiles = cmp.Or(config.MaxFiles, defaultMaxFiles)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	file, err := openActive(config.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the audit log: %w", err)
	}
	return &Log{
		config:  config,
		file:    file,
		pending: map[call]int{},
		buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }},
	}, nil
}

// Append returns once the operating system has the line, so the record outlives this process.
// It neither changes nor keeps record.
func (l *Log) Append(record *Record) error { return l.append(record, false) }

// AppendSynced returns once the line is on disk. Concurrent callers share one fsync.
func (l *Log) AppendSynced(record *Record) error { return l.append(record, true) }

func (l *Log) append(record *Record, synced bool) error {
	stored := record.normalized()
	key := call{stored.RequestID, stored.Operation}
	stored.AfterPending = stored.Outcome != OutcomePending && l.endPending(key)

	line := l.buffers.Get().(*bytes.Buffer)
	defer l.buffers.Put(line)
	line.Reset()
	if err := stored.encode(line); err != nil {
		return fmt.Errorf("cannot encode an audit record: %w", err)
	}
	file, end, err := l.write(line.Bytes(), synced)
	if err != nil {
		return err
	}
	if stored.Outcome == OutcomePending {
		l.beginPending(key)
	}
	if !synced {
		return nil
	}
	if err := file.syncThrough(end); err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.file == file {
			_ = l.dropFile()
		}
		return l.noteHealth(err)
	}
	return nil
}

func (l *Log) beginPending(key call) {
	l.pendingMu.Lock()
	defer l.pendingMu.Unlock()
	if len(l.pending) >= maxPending {
		clear(l.pending) // So many are not in flight: their callers never came back.
	}
	l.pending[key]++
}

func (l *Log) endPending(key call) bool {
	l.pendingMu.Lock()
	defer l.pendingMu.Unlock()
	return takeOne(l.pending, key)
}

// takeOne removes one occurrence of key from a multiset.
func takeOne[K comparable](counts map[K]int, key K) bool {
	count := counts[key]
	if count > 1 {
		counts[key]--
	} else if count == 1 {
		delete(counts, key)
	}
	return count > 0
}

func (l *Log) write(line []byte, synced bool) (file *activeFile, end int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, 0, ErrClosed
	}
	if err = l.prepare(len(line), synced); err == nil {
		end, err = l.file.write(line, synced)
	}
	return l.file, end, l.noteHealth(err)
}

// prepare sees to it that l.file is the file at the log's path, with room for size bytes.
func (l *Log) prepare(size int, alwaysCheck bool) (err error) {
	if l.file != nil && (alwaysCheck || l.failing.Load() || time.Since(l.checked) >= checkInterval) {
		l.checked = time.Now()
		if !l.file.isInPlace() {
			l.config.Logger.Warn("the audit log was deleted, replaced or edited; opening it again", "file", l.file.Name())
			_ = l.dropFile()
		}
	}
	if l.file == nil {
		if l.file, err = openActive(l.config.Dir); err != nil {
			return err
		}
	}
	if used := l.file.size.Load(); used == 0 || used+int64(size) <= l.config.MaxFileBytes || time.Since(l.rotationFailed) < retryInterval {
		return nil
	}
	_ = l.dropFile() // A failed fsync reaches those who wait for it.
	if err := rotate(l.config.Dir, l.config.MaxFiles-1); err != nil {
		// Windows cannot rename a file that is being read. Growing for a while is better than refusing calls.
		l.rotationFailed = time.Now()
		l.config.Logger.Warn("cannot rotate the audit log", "error", err)
	}
	l.file, err = openActive(l.config.Dir)
	return err
}

func (l *Log) dropFile() error {
	file := l.file
	l.file = nil
	return file.close()
}

// noteHealth logs only the turns between working and failing.
func (l *Log) noteHealth(err error) error {
	if err == nil {
		if l.failing.Load() && l.failing.Swap(false) {
			l.config.Logger.Info("the audit log can be written again")
		}
		return nil
	}
	if !l.failing.Swap(true) {
		l.config.Logger.Error("the audit log cannot be written", "error", err)
	}
	return fmt.Errorf("cannot write the audit log: %w", err)
}

// Failing reports whether the log cannot be written. After a failure it tries the disk itself,
// so it turns false again even if nothing is appended.
func (l *Log) Failing() bool {
	if !l.failing.Load() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed && time.Since(l.probed) >= retryInterval {
		l.probed = time.Now()
		err := l.prepare(0, true)
		if err == nil {
			err = l.file.probe()
		}
		_ = l.noteHealth(err)
	}
	return l.failing.Load()
}

// Close puts all records on disk.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.file == nil {
		return nil
	}
	l.file.wanted = l.file.size.Load()
	return l.dropFile()
}

// Resize sets new bounds, as Config describes them. They apply from the next record, and surplus files go at the next rotation.
func (l *Log) Resize(maxFileBytes int64, maxFiles int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.config.MaxFileBytes, l.config.MaxFiles = maxFileBytes, maxFiles
}
