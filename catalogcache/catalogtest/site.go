package catalogtest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"sync"
	"testing"
)

// Site stands in for the catalog's site. As a transport, it sends every request to its own
// loopback server. Make it outside a synctest bubble; it may then be used inside one.
type Site struct {
	server    *httptest.Server
	transport http.Transport

	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []string
}

// NewSite serves body until the test ends.
func NewSite(t testing.TB, body []byte) *Site {
	s := &Site{transport: http.Transport{DisableKeepAlives: true}}
	s.Serve(body)
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, err := httputil.DumpRequest(r, true)
		if err != nil {
			t.Errorf("reading the request: %v", err)
		}
		s.mu.Lock()
		s.requests = append(s.requests, string(dump))
		handler := s.handler
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.server.Close)
	return s
}

// Handle sets how the site answers from now on.
func (s *Site) Handle(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// Serve makes the site answer with body.
func (s *Site) Serve(body []byte) {
	s.Handle(func(w http.ResponseWriter, _ *http.Request) { w.Write(body) })
}

// Fail makes the site answer with an error status.
func (s *Site) Fail() {
	s.Handle(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
}

// Requests returns the requests so far, as they came over the wire.
func (s *Site) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// RoundTrip keeps the request's Host header, and changes only where it is sent.
func (s *Site) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host = "http", s.server.Listener.Addr().String()
	return s.transport.RoundTrip(request)
}
