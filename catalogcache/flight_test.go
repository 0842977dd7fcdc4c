package catalogcache

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"gatewayd/catalogcache/catalogtest"
)

// slowSite answers once release is closed, and takes a second to notice an abort. It has no
// socket, so that synctest can tell when every caller is waiting.
type slowSite struct {
	release         chan struct{}
	started, aborts atomic.Int32
}

func (s *slowSite) RoundTrip(request *http.Request) (*http.Response, error) {
	s.started.Add(1)
	select {
	case <-s.release:
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(catalogOf("one")))}, nil
	case <-request.Context().Done():
		time.Sleep(time.Second)
		s.aborts.Add(1)
		return nil, request.Context().Err()
	}
}

func (s *slowSite) expect(t *testing.T, started, aborts int32) {
	t.Helper()
	synctest.Wait()
	if s.started.Load() != started || s.aborts.Load() != aborts {
		t.Fatalf("%d GETs and %d aborts, want %d and %d", s.started.Load(), s.aborts.Load(), started, aborts)
	}
}

func withSlowSite(t *testing.T, test func(*testing.T, *slowSite, *Cache)) {
	synctest.Test(t, func(t *testing.T) {
		site := &slowSite{release: make(chan struct{})}
		test(t, site, openCache(t, Config{Transport: site}))
	})
}

type caller struct {
	leave    context.CancelFunc
	snapshot Snapshot
	err      error
}

// call starts a Get, and returns when it has ended or is waiting.
func call(t *testing.T, cache *Cache) *caller {
	ctx, cancel := context.WithCancel(t.Context())
	c := &caller{leave: cancel}
	go func() { c.snapshot, c.err = cache.Get(ctx) }()
	synctest.Wait()
	return c
}

func (c *caller) expect(t *testing.T, state State, err error) {
	t.Helper()
	synctest.Wait()
	if c.snapshot.State != state || !errors.Is(c.err, err) {
		t.Fatalf("got %q and %v, want %q and %v", c.snapshot.State, c.err, state, err)
	}
}

func TestHundredColdCallersMakeOneGET(t *testing.T) {
	site := catalogtest.NewSite(t, catalogtest.Generate(200))
	cache := openCache(t, Config{Transport: site})
	var callers sync.WaitGroup
	for range 100 {
		callers.Go(func() {
			if snapshot, err := cache.Get(t.Context()); err != nil || snapshot.Entries != 200 {
				t.Errorf("got %+v and %v", snapshot.Status, err)
			}
		})
	}
	callers.Wait()
	expectRequests(t, site, 1)
}

func TestOneLeavesAndTheFetchGoesOn(t *testing.T) {
	withSlowSite(t, func(t *testing.T, site *slowSite, cache *Cache) {
		starter, other := call(t, cache), call(t, cache)
		starter.leave()
		starter.expect(t, StateUnavailable, context.Canceled)
		close(site.release)
		other.expect(t, StateFresh, nil)
		site.expect(t, 1, 0)
	})
}

func TestAllLeaveAndTheFetchIsAborted(t *testing.T) {
	withSlowSite(t, func(t *testing.T, site *slowSite, cache *Cache) {
		first, second := call(t, cache), call(t, cache)
		first.leave()
		second.leave()
		time.Sleep(2 * time.Second)
		site.expect(t, 1, 1)
		close(site.release)
		// An abort is no failure, so there is no pause.
		call(t, cache).expect(t, StateFresh, nil)
	})
}

func TestNewcomerNeverJoinsAnAbortedFetch(t *testing.T) {
	withSlowSite(t, func(t *testing.T, site *slowSite, cache *Cache) {
		call(t, cache).leave()
		synctest.Wait()
		newcomer := call(t, cache)
		site.expect(t, 2, 0)

		// The end of the old fetch must not disturb the new one.
		time.Sleep(2 * time.Second)
		latecomer := call(t, cache)
		site.expect(t, 2, 1)
		close(site.release)
		newcomer.expect(t, StateFresh, nil)
		latecomer.expect(t, StateFresh, nil)
	})
}

func TestCloseWaitsForTheFetch(t *testing.T) {
	withSlowSite(t, func(t *testing.T, site *slowSite, cache *Cache) {
		waiting := call(t, cache)
		cache.Close()
		site.expect(t, 1, 1)
		waiting.expect(t, StateUnavailable, ErrClosed)
		call(t, cache).expect(t, StateUnavailable, ErrClosed)
		site.expect(t, 1, 1)
	})
}

func TestCloseInMidReplyLeaksNoGoroutine(t *testing.T) {
	site, replying := catalogtest.NewSite(t, nil), make(chan struct{})
	site.Handle(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, `{"plugins":[`)
		w.(http.Flusher).Flush()
		close(replying)
		<-r.Context().Done()
	})
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	cache := openCache(t, Config{Transport: site})
	go func() {
		<-replying
		cache.Close()
	}()
	if _, err := cache.Get(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}

func TestSilentSiteTimesOutAndIsLeftAlone(t *testing.T) {
	withSlowSite(t, func(t *testing.T, site *slowSite, cache *Cache) {
		status := get(t, cache, StateUnavailable).Status
		if want := "the catalog did not arrive within 30 s"; status.LastError != want {
			t.Errorf("got %q, want %q", status.LastError, want)
		}
		get(t, cache, StateUnavailable)
		site.expect(t, 1, 1)
	})
}

func TestRefreshIsSharedAndOneWhoLeavesKeepsTheOldCopy(t *testing.T) {
	withSlowSite(t, func(t *testing.T, site *slowSite, cache *Cache) {
		close(site.release)
		get(t, cache, StateFresh)
		site.release = make(chan struct{})
		time.Sleep(time.Hour)

		patient, impatient := call(t, cache), call(t, cache)
		impatient.leave()
		impatient.expect(t, StateStale, context.Canceled)
		if status := cache.Status(); status.Entries != 1 {
			t.Errorf("during the refresh, the status is %+v", status)
		}
		close(site.release)
		patient.expect(t, StateFresh, nil)
		site.expect(t, 2, 0)
	})
}
