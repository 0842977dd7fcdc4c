package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func fixed(data string) func(string) string { return func(string) string { return data } }

func TestAReadEndsWithItsContextWhileTheKernelIsFrozen(t *testing.T) {
	for _, frozenPath := range []string{bootPath, "/api/notebook/lsNotebooks"} {
		arrived, thaw := make(chan struct{}, 8), make(chan struct{})
		client := clientOf(t, httptest.NewServer(&fakeKernel{data: map[string]func(string) string{frozenPath: func(string) string {
			arrived <- struct{}{}
			<-thaw
			return "null"
		}}}))
		ctx, hangUp := context.WithCancel(t.Context())
		go func() {
			<-arrived
			hangUp()
		}()
		if _, err := client.Notebooks(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("with %s frozen, a cancelled read gave %v", frozenPath, err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := client.Notebooks(ctx); !Failed(err, TimedOut) {
			t.Errorf("with %s frozen, a read past its deadline gave %v", frozenPath, err)
		}
		cancel()
		close(thaw)
	}
}

func TestAnOldKernelGetsNoCall(t *testing.T) {
	for version, tooOld := range map[string]bool{"2.12.8": true, "3.6.5": true, "3.7.0": false, "3.7.4-alpha.1": false, "3.10.0": false, "4.0.0": false} {
		kernel := &fakeKernel{data: map[string]func(string) string{versionPath: fixed(`"` + version + `"`)}}
		_, err := Write[Ignored](t.Context(), clientOf(t, httptest.NewServer(kernel)), "/write", noArguments{})
		if Failed(err, TooOld) != tooOld || (kernel.count("/write") == 0) != tooOld {
			t.Errorf("%s got %d writes, and the error is %v", version, kernel.count("/write"), err)
		}
	}
}

func TestAWrongTokenIsSentTooRarelyToLockAnyoneOut(t *testing.T) {
	var wrong atomic.Int64
	client := clientOf(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Token wrong" {
			wrong.Add(1)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"code":0,"msg":"","data":null}`)
	})))
	target := client.route.Load().Target
	target.Token = "wrong"
	client.Retarget(target)
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			for range 4 {
				if err := client.CheckToken(t.Context()); !Failed(err, TokenRejected) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
	if callers.Wait(); wrong.Load() > 3 {
		t.Errorf("200 calls sent the wrong token %d times", wrong.Load())
	}
	target.Token = "right"
	client.Retarget(target)
	if err := client.CheckToken(t.Context()); err != nil {
		t.Errorf("the corrected token gave %v", err)
	}
}

func TestProbingWithAWrongTokenForADayStaysUnderTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b backoff
		var counted, sent int
		for last, end := time.Now(), time.Now().Add(24*time.Hour); time.Now().Before(end); time.Sleep(2 * time.Second) {
			if b.pending(sqlPath) != nil {
				continue
			}
			if time.Since(last) >= 15*time.Minute {
				counted = 0
			}
			if counted, sent, last = counted+1, sent+1, time.Now(); counted > 4 {
				t.Fatalf("the kernel has counted %d wrong tokens", counted)
			}
			b.tokenRejected(sqlPath)
		}
		if sent < 24 {
			t.Errorf("the token was tried only %d times in a day", sent)
		}
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	var calls atomic.Int64
	client := clientOf(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})))
	client.CheckToken(t.Context())
	client.Version(t.Context())
	failure, _ := errors.AsType[*Error](client.CheckToken(t.Context()))
	if calls.Load() != 1 || failure == nil || failure.Failure != LockedOut || failure.RetryAfter < 9*time.Minute {
		t.Errorf("%d calls, ending in %+v", calls.Load(), failure)
	}
}

func TestNowIsTheKernelsClockInItsZone(t *testing.T) {
	client := clientOf(t, httptest.NewServer(&fakeKernel{data: map[string]func(string) string{
		"/api/template/renderSprig": fixed(`"2031-05-06T23:00:00.000-08:00"`),
	}}))
	if now := client.Now(t.Context()).Format("2006-01-02 15 -07:00"); now != "2031-05-06 23 -08:00" {
		t.Errorf("now is %s", now)
	}
}
