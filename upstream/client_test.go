package upstream

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// fasthttp ends its cleaner only after an idle connection's lifetime.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*HostClient).connsCleaner"))
}

// fakeKernel answers each path with the data that its handler gives, and counts the calls.
type fakeKernel struct {
	data  map[string]func(body string) string
	calls sync.Map
}

func (k *fakeKernel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	count, _ := k.calls.LoadOrStore(r.URL.Path, &atomic.Int64{})
	count.(*atomic.Int64).Add(1)
	body, _ := io.ReadAll(r.Body)
	data := "null"
	if handle := k.data[r.URL.Path]; handle != nil {
		data = handle(string(body))
	}
	fmt.Fprintf(w, `{"code":0,"msg":"","data":%s}`, data)
}

func (k *fakeKernel) count(path string) int64 {
	count, _ := k.calls.LoadOrStore(path, &atomic.Int64{})
	return count.(*atomic.Int64).Load()
}

func clientOf(t *testing.T, server *httptest.Server) *Client {
	t.Helper()
	address, err := ParseAddress(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	client := New(Config{
		Target: Target{Address: address, ReadTimeout: time.Minute, WriteTimeout: time.Minute},
		TLS:    server.Client().Transport.(*http.Transport).TLSClientConfig,
	})
	t.Cleanup(server.Close)
	t.Cleanup(client.Close)
	return client
}

func TestKernelBehindHTTPS(t *testing.T) {
	client := clientOf(t, httptest.NewTLSServer(&fakeKernel{data: map[string]func(string) string{
		"/api/system/version": func(string) string { return `"3.7.3"` },
	}}))
	if version, err := client.Version(t.Context()); version != "3.7.3" || err != nil {
		t.Errorf("got %q, %v", version, err)
	}
}

func TestOnlyAReadIsRepeatedAfterABrokenConnection(t *testing.T) {
	breaking := func(string) string { panic(http.ErrAbortHandler) }
	kernel := &fakeKernel{data: map[string]func(string) string{"/read": breaking, "/write": breaking}}
	client := clientOf(t, httptest.NewServer(kernel))
	_, readErr := Read[Ignored](t.Context(), client, "/read", noArguments{})
	_, writeErr := Write[Ignored](t.Context(), client, "/write", noArguments{})
	if kernel.count("/read") != 2 || !Failed(readErr, Interrupted) {
		t.Errorf("%d reads, ending in %v", kernel.count("/read"), readErr)
	}
	if kernel.count("/write") != 1 || !strings.Contains(fmt.Sprint(writeErr), "may have been applied") {
		t.Errorf("%d writes, ending in %v", kernel.count("/write"), writeErr)
	}
}

func TestOnlyTheFirstQueryAfterAWritePaysForAFlush(t *testing.T) {
	kernel := &fakeKernel{}
	client := clientOf(t, httptest.NewServer(kernel))
	for writes := range int64(3) {
		var queries sync.WaitGroup
		for range 8 {
			queries.Go(func() { Query[struct{}](t.Context(), client, "SELECT 1") })
		}
		if queries.Wait(); kernel.count("/api/sqlite/flushTransaction") != writes {
			t.Fatalf("%d flushes after %d writes", kernel.count("/api/sqlite/flushTransaction"), writes)
		}
		Write[Ignored](t.Context(), client, "/write", noArguments{})
	}
}

func TestGetPathByIDWinsOverTheIndex(t *testing.T) {
	const moved, removed, mentioned = "20260101000000-moved00", "20260101000000-removed", "20260101000000-mention"
	kernel := &fakeKernel{data: map[string]func(string) string{
		sqlPath: func(string) string {
			return fmt.Sprintf(`[{"id":%q,"box":"old"},{"id":%q,"box":"old"},{"id":%q,"box":"old"}]`, moved, removed, mentioned)
		},
		"/api/filetree/getPathByID": func(body string) string {
			if strings.Contains(body, moved) {
				return `{"notebook":"new","path":"/x.sy"}`
			}
			return "null"
		},
	}}
	found, err := clientOf(t, httptest.NewServer(kernel)).Locate(t.Context(), []string{moved, removed}, []string{mentioned, removed})
	if err != nil || len(found) != 2 || found[moved].Notebook != "new" || found[mentioned].Notebook != "old" || kernel.count(sqlPath) != 1 {
		t.Errorf("found %v, %v, in %d queries", found, err, kernel.count(sqlPath))
	}
}

func TestAbandonedStatementsKeepTheirSlotsAndSpareOurOwn(t *testing.T) {
	arrived, release := make(chan struct{}, foreignSlots+1), make(chan struct{})
	kernel := &fakeKernel{data: map[string]func(string) string{sqlPath: func(body string) string {
		if strings.Contains(body, "slow") {
			arrived <- struct{}{}
			<-release
		}
		return "[]"
	}}}
	client := clientOf(t, httptest.NewServer(kernel))
	defer close(release)
	refused := func(caller string) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		QueryFor[struct{}](ctx, client, caller, "slow")
	}
	for caller := range foreignSlots {
		ctx, hangUp := context.WithCancel(t.Context())
		go func() {
			<-arrived
			hangUp()
		}()
		QueryFor[struct{}](ctx, client, strings.Repeat("a", caller), "slow")
		if refused(""); int(kernel.count(sqlPath)) != caller+1 {
			t.Fatalf("one caller has taken a second slot: %d statements were sent", kernel.count(sqlPath))
		}
	}
	refused("another")
	if _, err := Query[struct{}](t.Context(), client, "ours"); err != nil || kernel.count(sqlPath) != foreignSlots+1 {
		t.Errorf("%d statements were sent; ours gave %v", kernel.count(sqlPath), err)
	}
}

func TestAddressesAreCheckedAndNeverQuoted(t *testing.T) {
	for _, bad := range []string{"127.0.0.1:6806", "ftp://127.0.0.1", "http://user:secret@127.0.0.1", "http://127.0.0.1/?token=secret", "http://"} {
		if _, err := ParseAddress(bad); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
	listener := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 6807}
	for raw, want := range map[string]bool{"http://localhost:6807/x": true, "http://0.0.0.0:6807": true, "http://127.0.0.2:6807": false, "": false} {
		if address, _ := ParseAddress(raw); address.Reaches(listener) != want {
			t.Errorf("%q reaches the listener: want %t", raw, want)
		}
	}
}
