package catalogcache

import "time"

// State says whether the cache has a copy that may serve.
type State string

const (
	// StateIdle means that the catalog has not been asked for yet, or is on its way.
	StateIdle State = "idle"
	// StateFresh means that the copy is within the fresh window.
	StateFresh State = "fresh"
	// StateStale means that the copy is past the fresh window and within the stale one.
	StateStale State = "stale"
	// StateUnavailable means that there is no copy young enough to serve.
	StateUnavailable State = "unavailable"
)

// Source says where the catalog comes from.
type Source string

const (
	SourceRemote Source = "remote"
	SourceFile   Source = "file"
)

// Status describes the cache at one moment.
type Status struct {
	State  State
	Source Source
	// Age is the time since the last good fetch, or zero if there was none.
	Age time.Duration
	// Entries and InvalidEntries are zero unless a copy serves.
	Entries        int
	InvalidEntries int
	// LastError says, in our own words, why the latest fetch failed; empty if it did not.
	LastError string
}

// Snapshot is a status with the catalog that it describes.
type Snapshot struct {
	Status
	// Catalog is nil unless the state is fresh or stale. It stays the same pointer for as
	// long as its content does, so it can key an index.
	Catalog *Catalog
}

// Status reports on the cache without fetching or reading anything.
func (c *Cache) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.snapshotLocked().Status
}

func (c *Cache) snapshotLocked() Snapshot {
	snapshot := Snapshot{Status: Status{State: StateUnavailable, Source: SourceRemote, LastError: c.lastError}}
	if c.config.File != "" {
		snapshot.Source = SourceFile
	}
	if c.catalog == nil {
		if c.lastError == "" {
			snapshot.State = StateIdle
		}
		return snapshot
	}
	age := wallClock().Sub(c.fetchedAt)
	snapshot.Age = max(age, 0)
	switch {
	// A copy dated in the future has no known age, so it is never fresh.
	case age >= 0 && age < seconds(c.config.Settings.FreshSeconds):
		snapshot.State = StateFresh
	case age.Abs() <= seconds(c.config.Settings.StaleSeconds):
		snapshot.State = StateStale
	default:
		return snapshot
	}
	snapshot.Catalog = c.catalog
	snapshot.Entries, snapshot.InvalidEntries = len(c.catalog.Entries), c.catalog.InvalidEntries
	return snapshot
}

// wallClock drops the monotonic reading, which stands still while a laptop sleeps.
func wallClock() time.Time { return time.Now().Round(0) }
