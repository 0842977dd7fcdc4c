package server

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
)

// statusRecorder notes the status for the metrics.
type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (w *statusRecorder) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusRecorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Header values that are shared by all replies, and never changed.
var noStore, noSniff = []string{"no-store"}, []string{"nosniff"}

// observe gives a request its id, survives its panic and times it.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		started, w := time.Now(), &statusRecorder{ResponseWriter: plain}
		header := w.Header()
		header[problem.RequestIDHeader], header["Cache-Control"], header["X-Content-Type-Options"] = []string{newRequestID()}, noStore, noSniff
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler {
				panic(cause)
			} else if cause != nil {
				s.logger.Error("a handler panicked", "request_id", header.Get(problem.RequestIDHeader), "cause", cause, "stack", string(debug.Stack()))
				if w.status != 0 {
					panic(http.ErrAbortHandler)
				}
				problem.Write(w, r, errors.New("panic"))
			}
			route := "unmatched"
			if patterns := chi.RouteContext(r.Context()).RoutePatterns; len(patterns) > 0 {
				route = patterns[0]
			}
			s.metrics.RequestSeconds.WithLabelValues(route, strconv.Itoa(max(w.status, http.StatusOK))).Observe(time.Since(started).Seconds())
		}()
		next.ServeHTTP(w, r)
	})
}

func newRequestID() string {
	var id [10]byte
	for i := range id {
		id[i] = byte(rand.Uint32())
	}
	return hex.EncodeToString(id[:])
}

func surfaceOf(r *http.Request) guard.Surface {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/api/"):
		return guard.API
	case strings.HasPrefix(path, "/mcp"):
		return guard.MCP
	case strings.HasPrefix(path, "/admin/"):
		return guard.Admin
	}
	return guard.REST
}

// reject turns away a request that has not shown who it is from.
func (s *Server) reject(w http.ResponseWriter, r *http.Request, agent string, rejection *problem.Problem) {
	caller := guard.Caller{Agent: audit.Agent{Name: agent}, Surface: surfaceOf(r), RequestID: w.Header().Get(problem.RequestIDHeader)}
	s.guard.Reject(caller, "authenticate", rejection)
	problem.Write(w, r, rejection)
}

// checkHostAndOrigin keeps web pages out: by DNS rebinding they could reach loopback under a name of their own.
func (s *Server) checkHostAndOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		settings := s.settings.Load()
		if !s.hostAllowed(r.Host, settings) {
			s.reject(w, r, policy.AnonymousName, problem.New(problem.ForbiddenHost,
				"the Host header names neither loopback nor an allowed host; call http://127.0.0.1:%d, or ask the owner", s.address.Port))
			return
		}
		if origins := r.Header["Origin"]; len(origins) > 1 || (len(origins) == 1 && !originAllowed(origins[0], r.Host, settings)) {
			s.reject(w, r, policy.AnonymousName, problem.New(problem.ForbiddenOrigin, "requests from this Origin are not accepted"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) hostAllowed(hostPort string, settings *Settings) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	// An address cannot be rebound, so a gateway that listens beyond loopback takes any.
	if address, err := netip.ParseAddr(host); err == nil && (address.IsLoopback() || !s.address.IP.IsLoopback()) {
		return true
	}
	return strings.EqualFold(host, "localhost") || slices.ContainsFunc(settings.AllowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, host) || strings.EqualFold(allowed, hostPort)
	})
}

func originAllowed(origin, host string, settings *Settings) bool {
	return origin == "http://"+host || origin == "https://"+host || slices.Contains(settings.AllowedOrigins, origin)
}

// authenticate wants a token. With ownerOnly it wants the admin token; elsewhere that one is bound by the rules like an agent's.
func (s *Server) authenticate(ownerOnly bool) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			identity, rejection := s.identify(r, ownerOnly)
			if rejection != nil {
				s.reject(w, r, identity.Agent.Name, rejection)
				return
			}
			next.ServeHTTP(w, r.WithContext(guard.WithCaller(r.Context(), guard.Caller{
				Agent: identity.Agent, Surface: surfaceOf(r), RequestID: w.Header().Get(problem.RequestIDHeader),
				RatePerMinute: identity.RatePerMinute, Owner: ownerOnly,
			})))
		})
	}
}

func (s *Server) identify(r *http.Request, ownerOnly bool) (policy.Identity, *problem.Problem) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Token") && !strings.EqualFold(scheme, "Bearer") {
		return policy.Identity{Agent: audit.Agent{Name: policy.AnonymousName}},
			problem.New(problem.Unauthorized, `no token was sent; send the header "Authorization: Bearer <token>" with a token from the owner`)
	}
	identity, err := s.tokens.Authenticate(strings.TrimSpace(token))
	if err != nil {
		return identity, problem.New(problem.Unauthorized, "%s; ask the owner for a gatewayd token, which is not SiYuan's own", err)
	}
	if ownerOnly && !identity.Admin {
		return identity, problem.New(problem.PermissionDenied, "an agent's token does not open /admin")
	}
	return identity, nil
}

// Listen binds address. Anything but loopback needs allowRemote.
func Listen(address string, allowRemote bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, errors.Join(errors.New("the listen address must be HOST:PORT, such as 127.0.0.1:6807"), err)
	}
	if !resolved.IP.IsLoopback() && !allowRemote {
		return nil, errors.New(address + " is not a loopback address; other machines could reach it, so it needs --allow-remote")
	}
	return net.ListenTCP("tcp", resolved)
}
