package servertest

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"gatewayd/upstream/kerneltest"
)

// World is a gateway in front of three empty notebooks: Work is RWD, Reference is R and Private is NONE.
// SiYuan's user guides, where the kernel has them, are NONE too.
type World struct {
	*Gateway
	// Owner works straight on the kernel.
	Owner *kerneltest.Kernel
	// Tap stands between the gateway and the kernel.
	Tap                      *Tap
	Work, Reference, Private string
}

// NewWorld starts a World on the kernel that the environment names.
func NewWorld(t testing.TB) *World {
	t.Helper()
	return WorldOn(t, kerneltest.Open(t))
}

// WorldOn starts a World on a given kernel.
func WorldOn(t testing.TB, kernel *kerneltest.Kernel) *World {
	t.Helper()
	w := &World{Owner: kernel, Tap: NewTap(t, kernel.URL)}
	w.Private, w.Reference, w.Work = kernel.CreateNotebook("Private"), kernel.CreateNotebook("Reference"), kernel.CreateNotebook("Work")
	granted := map[string]string{w.Work: `"R", "W", "D"`, w.Reference: `"R"`}
	var rules []string
	for _, notebook := range kernel.Notebooks() {
		rules = append(rules, fmt.Sprintf(`{"id": %q, "name": %q, "permissions": [%s]}`, notebook.ID, notebook.Name, granted[notebook.ID]))
	}
	w.Gateway = Start(t, Options{KernelURL: w.Tap.URL, KernelToken: kernel.Token, Config: "{\"notebooks\": [\n" + strings.Join(rules, ",\n") + "\n]}\n"})
	return w
}

// OnBothSurfaces runs test in a World over REST, and in another over MCP.
func OnBothSurfaces(t *testing.T, test func(*testing.T, *World)) {
	t.Run("REST", func(t *testing.T) { test(t, NewWorld(t)) })
	t.Run("MCP", func(t *testing.T) {
		w := NewWorld(t)
		w.Client = w.OverMCP()
		test(t, w)
	})
}

// Tap forwards to a kernel, notes the paths, and lets a test step in.
type Tap struct {
	URL string

	lock      sync.Mutex
	paths     []string
	intercept Interceptor
}

// Interceptor answers in the kernel's place, or passes the request on.
type Interceptor func(w http.ResponseWriter, r *http.Request, kernel http.Handler)

// NewTap serves until the test ends.
func NewTap(t testing.TB, kernelURL string) *Tap {
	t.Helper()
	target, err := url.Parse(kernelURL)
	if err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
	kernel := &httputil.ReverseProxy{
		Transport:    transport,
		ErrorLog:     log.New(io.Discard, "", 0),
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	tap := &Tap{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// ReverseProxy drops the kernel's connection if a reply starts while the request's body is still being copied.
		body, _ := io.ReadAll(r.Body)
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		tap.lock.Lock()
		tap.paths = append(tap.paths, r.URL.Path)
		intercept := tap.intercept
		tap.lock.Unlock()
		if intercept == nil {
			kernel.ServeHTTP(w, r)
			return
		}
		intercept(w, r, kernel)
	}))
	t.Cleanup(func() {
		listening.Close()
		transport.CloseIdleConnections()
	})
	tap.URL = listening.URL
	return tap
}

// Intercept takes over later calls. Nil ends that.
func (t *Tap) Intercept(intercept Interceptor) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.intercept = intercept
}

// lookups are the calls by which the gateway decides, or watches the kernel.
var lookups = []string{
	"/api/query/sql", "/api/filetree/getPathByID", "/api/notebook/lsNotebooks",
	"/api/system/bootProgress", "/api/system/version", "/api/block/checkBlockExist",
	"/api/template/renderSprig", "/api/system/getConf",
}

// During gives the paths that the kernel saw while act ran, lookups aside.
func (t *Tap) During(act func()) []string {
	t.lock.Lock()
	t.paths = nil
	t.lock.Unlock()
	act()
	t.lock.Lock()
	defer t.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(t.paths), func(path string) bool { return slices.Contains(lookups, path) })
}
