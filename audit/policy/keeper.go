package policy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gatewayd/audit"
)

const (
	pollInterval   = 200 * time.Millisecond
	pollPatience   = 100 * time.Millisecond
	writerPatience = 10 * time.Second
)

// keeper is what Store and Tokens share: a watched file, the lock on its journal, and the reporting of faults.
type keeper struct {
	path        string
	journalPath string
	logger      *slog.Logger
	onChange    func([]audit.Change) error
	onError     func(error)

	// writers queue here, so that only one at a time polls for the file lock.
	writers sync.Mutex
	// mu is held while the state in force is replaced and callbacks run.
	mu sync.Mutex
	// reloadFault keeps the watched file from taking effect; journalFault only delays the audit log.
	reloadFault, journalFault atomic.Pointer[error]
	// repairFault keeps the watched file from saying what is in force.
	repairFault atomic.Pointer[error]
	// marked is set once this process has left a marker.
	marked atomic.Bool
}

func loggerOrDiscard(logger *slog.Logger) *slog.Logger {
	return cmp.Or(logger, slog.New(slog.DiscardHandler))
}

func (k *keeper) isDaemon() bool { return k.onChange != nil }

// ownSource is the source of the changes that this process is asked to make.
func (k *keeper) ownSource() audit.Source {
	if k.isDaemon() {
		return audit.SourceConsole
	}
	return audit.SourceCommand
}

// Err tells why the file as it stands is not in force, or gives nil.
func (k *keeper) Err() error {
	if fault := k.reloadFault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// report announces a fault once, however many polls meet it. A nil err ends it.
func (k *keeper) report(fault *atomic.Pointer[error], err error) {
	if err == nil {
		if fault.Swap(nil) != nil {
			k.logger.Info("working again", "file", k.path)
		}
		return
	}
	if last := fault.Swap(&err); last != nil && (*last).Error() == err.Error() {
		return
	}
	k.logger.Error("cannot follow a change", "file", k.path, "error", err)
	if k.onError != nil {
		k.onError(err)
	}
}

// exclusively runs work while no other goroutine or process uses the journal.
func (k *keeper) exclusively(work func() error) error {
	deadline := time.Now().Add(writerPatience)
	k.writers.Lock()
	defer k.writers.Unlock()
	release, err := lockFile(k.journalPath+".lock", time.Until(deadline))
	if err != nil {
		return err
	}
	defer release()
	k.mu.Lock()
	defer k.mu.Unlock()
	return work()
}

// poll calls refresh whenever the file reads the same twice running, which leaves an editor time to finish.
// It compares content, since an edit need not change size or time. refresh runs even when the journal
// cannot be locked, and is told so: nothing may hold back a revocation.
func (k *keeper) poll(ctx context.Context, refresh func(locked bool)) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	previous, _ := readFile(k.path)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		data, _ := readFile(k.path)
		if !bytes.Equal(data, previous) {
			previous = data
			continue
		}
		release, err := lockFile(k.journalPath+".lock", pollPatience)
		k.mu.Lock()
		if err != nil && !errors.Is(err, errLocked) {
			k.report(&k.journalFault, err)
		}
		refresh(err == nil)
		k.mu.Unlock()
		if err == nil {
			release()
		}
	}
}
