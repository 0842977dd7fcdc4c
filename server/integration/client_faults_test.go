package integration

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"gatewayd/audit/trail"
	"gatewayd/server/servertest"
)

// begin sends a request's head and the start of its body, and leaves the connection open.
func begin(t *testing.T, g *servertest.Gateway, path string, length int, start string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(g.URL, "http://"))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Token %s\r\nContent-Length: %d\r\n\r\n%s", path, g.Token, length, start)
	must(t, err)
	return conn
}

func TestSlowAndVanishingClientsHoldUpNobody(t *testing.T) {
	w := servertest.NewWorld(t)
	var stalled []net.Conn
	for range 100 {
		stalled = append(stalled, begin(t, w.Gateway, "/v1/tools/list_all_tags", 8<<20, "{}"))
	}
	w.Tool("list_notebooks", nil).Want(http.StatusOK)
	for _, conn := range stalled {
		conn.Close()
	}
	w.Stop()
	if ran := w.Records(trail.Filter{Operation: "list_all_tags"}); len(ran) > 0 {
		t.Errorf("%d calls ran on half a body", len(ran))
	}
}

func TestStoppingLetsCallsUnderWayFinish(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/Slow", "words")
	arrived, release := make(chan struct{}), make(chan struct{})
	w.Tap.Intercept(func(rw http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if r.URL.Path == "/api/file/getFile" {
			close(arrived)
			<-release
		}
		kernel.ServeHTTP(rw, r)
	})
	var reply servertest.Reply
	var running sync.WaitGroup
	running.Go(func() { reply = w.Tool("get_document_content", args{"document_id": id}) })
	<-arrived
	running.Go(w.Stop)
	w.Owner.Eventually("the listener closes", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(w.URL, "http://"))
		return err != nil || conn.Close() != nil
	})
	close(release)
	running.Wait()
	reply.Want(http.StatusOK, "words")
}

type endless byte

func (e endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = byte(e)
	}
	return len(buffer), nil
}

func TestOversizeAndDeepBodiesAreRefusedInBoundedMemory(t *testing.T) {
	w := servertest.NewWorld(t)
	const limit, memoryCap = 8 << 20, 160 << 20
	for _, path := range []string{"/v1/tools/unified_search", "/v1/tools/siyuan_call", "/api/attr/setBlockAttrs", "/mcp"} {
		head := make([]byte, 12)
		if _, err := io.ReadFull(begin(t, w.Gateway, path, 1<<40, "{"), head); err != nil || string(head) != "HTTP/1.1 413" {
			t.Errorf("%s answered a declared terabyte with %q, %v", path, head, err)
		}
		for name, test := range map[string]struct {
			body   io.Reader
			status int
		}{
			"undeclared length": {io.LimitReader(endless(' '), limit+1), http.StatusRequestEntityTooLarge},
			"deep":              {io.MultiReader(strings.NewReader(`{"arguments":{"a":`), io.LimitReader(endless('['), limit-100)), http.StatusBadRequest},
			"wide":              {strings.NewReader(`{"types":[` + strings.Repeat(`"",`, limit/3-10) + `""]}`), http.StatusRequestEntityTooLarge},
		} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			w.Send(http.MethodPost, path, test.body, "Content-Type", "application/json", "Accept", "*/*").Want(test.status)
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > memoryCap {
				t.Errorf("%s, %s: %d MiB were allocated", path, name, used>>20)
			}
		}
	}
}
