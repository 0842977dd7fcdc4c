package policy

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// AwaitDaemon lets a command wait until a running daemon has put its change into force, which the daemon shows
// by taking the change from the journal. It reports whether that happened before ctx ended.
func (k *keeper) AwaitDaemon(ctx context.Context) bool {
	// A marker goes by no journal. The daemon sees it at its next poll but one.
	if k.marked.Load() {
		time.Sleep(4 * pollInterval)
		return true
	}
	for {
		if j, err := readJournal[jsontext.Value](k.journalPath); err == nil && len(j.Pending) == 0 {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(10 * time.Millisecond):
		}
	}
}
