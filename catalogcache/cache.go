package catalogcache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// ErrClosed is returned by Get once the cache is closed.
var ErrClosed = errors.New("the catalog cache is closed")

const flightKey = "catalog"

// Config is what a Cache needs.
type Config struct {
	Settings Settings
	// StateDir holds the last good copy. If empty, none is kept.
	StateDir string
	// File, if set, is read in place of the site, and no copy is kept.
	File   string
	Logger *slog.Logger
	// OnFetch, if set, is told one of the Outcome constants after each fetch.
	OnFetch func(outcome string)
	// Transport is for tests; the address stays fixed.
	Transport http.RoundTripper
}

// Cache serves the catalog to any number of goroutines.
type Cache struct {
	config  Config
	client  *http.Client
	group   singleflight.Group
	running sync.WaitGroup
	restore sync.Once

	mu        sync.Mutex
	catalog   *Catalog
	fetchedAt time.Time
	failedAt  time.Time
	lastError string
	flight    *flight // the refresh that a newcomer may join
	closed    bool
}

// flight adds to singleflight what it lacks: a count of those who still wait.
type flight struct {
	ctx     context.Context
	cancel  context.CancelFunc
	waiters int
}

// New checks the settings. It reads and fetches nothing.
func New(config Config) (*Cache, error) {
	if err := config.Settings.Validate(); err != nil {
		return nil, fmt.Errorf("catalog settings: %w", err)
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	if config.OnFetch == nil {
		config.OnFetch = func(string) {}
	}
	if config.File != "" {
		config.StateDir = ""
	}
	return &Cache{config: config, client: newClient(config.Transport)}, nil
}

// Get returns the catalog, and first refreshes it if it is not fresh. A failed fetch is a
// state, not an error. The error is ctx's or ErrClosed, and the snapshot beside it still
// holds the best copy at hand.
func (c *Cache) Get(ctx context.Context) (Snapshot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	snapshot := c.snapshotLocked()
	if !c.closed && (snapshot.State == StateFresh || c.pausedLocked()) {
		return snapshot, nil
	}
	if !c.closed && ctx.Err() == nil {
		c.awaitRefreshLocked(ctx)
		snapshot = c.snapshotLocked()
	}
	if snapshot.Catalog == nil {
		snapshot.State = StateUnavailable
	}
	if c.closed {
		return snapshot, ErrClosed
	}
	return snapshot, ctx.Err()
}

// Close aborts a fetch in progress and waits for it to end.
func (c *Cache) Close() {
	c.mu.Lock()
	c.closed = true
	if c.flight != nil {
		c.retireLocked(c.flight)
	}
	c.mu.Unlock()
	c.running.Wait()
	c.client.CloseIdleConnections()
}

func (c *Cache) pausedLocked() bool {
	return c.lastError != "" && wallClock().Sub(c.failedAt).Abs() < seconds(c.config.Settings.RetrySeconds)
}

// awaitRefreshLocked starts or joins a refresh, and releases the lock while it waits.
// The group's key is taken and forgotten only under the lock, together with c.flight, so
// the function given to DoChan runs exactly when a flight is new.
func (c *Cache) awaitRefreshLocked(ctx context.Context) {
	if c.flight == nil {
		c.flight = new(flight)
		c.flight.ctx, c.flight.cancel = context.WithCancel(context.Background())
		c.running.Add(1)
	}
	joined := c.flight
	joined.waiters++
	done := c.group.DoChan(flightKey, func() (any, error) {
		defer c.running.Done()
		c.refresh(joined.ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.retireLocked(joined)
		return nil, nil
	})

	c.mu.Unlock()
	select {
	case <-done:
	case <-ctx.Done():
	}
	c.mu.Lock()

	if joined.waiters--; joined.waiters == 0 {
		c.retireLocked(joined)
	}
}

// retireLocked cancels a flight and sees to it that nobody joins it.
func (c *Cache) retireLocked(f *flight) {
	f.cancel()
	if c.flight == f {
		c.flight = nil
		c.group.Forget(flightKey)
	}
}

func (c *Cache) refresh(ctx context.Context) {
	c.restore.Do(c.restoreCopy)
	if c.Status().State == StateFresh {
		return
	}
	catalog, failed := c.fetch(ctx)
	if failed != nil {
		c.recordFailure(failed)
		return
	}
	c.mu.Lock()
	previous := c.catalog
	c.mu.Unlock()
	if reflect.DeepEqual(previous, catalog) {
		catalog = previous
	} else {
		c.config.Logger.Info("catalog loaded", "entries", len(catalog.Entries), "invalid_entries", catalog.InvalidEntries)
	}
	now := wallClock()
	c.mu.Lock()
	c.catalog, c.fetchedAt, c.lastError = catalog, now, ""
	c.mu.Unlock()
	c.config.OnFetch(OutcomeOK)

	if c.config.StateDir == "" {
		return
	}
	if err := saveCopy(c.config.StateDir, catalog, now); err != nil {
		c.config.Logger.Warn("the catalog could not be saved, and will not survive a restart", "error", err)
	}
}

func (c *Cache) recordFailure(failed *FetchError) {
	// An abort says nothing about the site, so the next caller need not pause.
	if failed.Outcome != OutcomeAborted {
		c.mu.Lock()
		c.failedAt, c.lastError = wallClock(), failed.Reason
		c.mu.Unlock()
		c.config.Logger.Warn("catalog fetch failed", "outcome", failed.Outcome, "reason", failed.Reason)
	}
	c.config.OnFetch(failed.Outcome)
}

func (c *Cache) restoreCopy() {
	if c.config.StateDir == "" {
		return
	}
	catalog, fetchedAt, err := loadCopy(c.config.StateDir, c.config.Settings)
	if err != nil {
		c.config.Logger.Warn("the saved catalog is ignored", "file", storeName, "error", err)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catalog, c.fetchedAt = catalog, fetchedAt
}
