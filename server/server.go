// Package server assembles the gateway: the front middleware and every surface behind it.
package server

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/guard"
	"gatewayd/server/metrics"
	"gatewayd/server/notes"
	"gatewayd/server/tools"
	"gatewayd/upstream"
)

// Config is all that a Server takes from outside config.json.
type Config struct {
	// Listener is closed with the Server, also when Open fails.
	Listener    net.Listener
	ConfigPath  string
	StateDir    string
	CatalogFile string
	Overrides   Overrides
	Version     string
	Logger      *slog.Logger
	// SignInCommand is the program and its flags, which the console's sign-in page shows to anyone. Only the demo has one.
	SignInCommand string
	// CatalogTransport is for tests.
	CatalogTransport http.RoundTripper
}

// Server is a running gateway.
type Server struct {
	config  Config
	logger  *slog.Logger
	address *net.TCPAddr
	router  *chi.Mux

	settings atomic.Pointer[Settings]
	catalog  atomic.Pointer[catalog]
	metrics  *metrics.Metrics
	policy   *policy.Store
	tokens   *policy.Tokens
	trail    *trail.Log
	kernel   *upstream.Client
	guard    *guard.Guard
	notes    *notes.Notes
	tools    *tools.Table

	bodies   bodyRoom
	probes   singleflight.Group
	watch    kernelWatch
	stopping atomic.Bool
	// closers are run last first.
	closers []func() error
}

// Open claims the state folder and reads the config. It does not need SiYuan to be up.
func Open(config Config) (_ *Server, err error) {
	s := &Server{config: config, logger: config.Logger, address: config.Listener.Addr().(*net.TCPAddr), metrics: metrics.New(config.Version)}
	s.bodies.all, s.bodies.trees = semaphore.NewWeighted(bodyBytesAllTokens), semaphore.NewWeighted(treeBytes)
	s.onClose(func() { config.Listener.Close() })
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.openState(); err != nil {
		return nil, err
	}
	settings, target, err := s.check(s.policy.Current())
	if err != nil {
		return nil, err
	}
	s.settings.Store(&settings)
	if err := s.useCatalog(settings.Catalog); err != nil {
		return nil, err
	}
	s.onClose(func() { s.catalog.Load().cache.Close() })
	s.measureCatalog()

	s.kernel = upstream.New(upstream.Config{Target: target, Observe: func(path string, took time.Duration) {
		s.metrics.KernelSeconds.WithLabelValues(path).Observe(took.Seconds())
	}})
	s.onClose(s.kernel.Close)
	s.guard = guard.New(guard.Config{Kernel: s.kernel, Policy: s.policy, Tokens: s.tokens, Trail: s.trail, Metrics: s.metrics, Logger: s.logger})
	s.notes = notes.New(s.kernel, func() []string { return s.settings.Load().RemoteHosts })
	s.closers = append(s.closers, s.notes.Close)
	s.openTools()
	s.router = s.routes()
	return s, nil
}

// openState opens the audit log first, since the config and the tokens report what changed while the daemon was stopped.
func (s *Server) openState() error {
	release, err := policy.LockStateDir(s.config.StateDir)
	if err != nil {
		return err
	}
	s.onClose(release)

	countError := func(error) { s.metrics.ConfigErrors.Inc() }
	settings := DefaultSettings()
	rules := policy.Config{Path: s.config.ConfigPath, StateDir: s.config.StateDir, Logger: s.logger, OnError: countError, OnReload: s.reload,
		Validate: func(snapshot *policy.Snapshot) error {
			_, _, err := s.check(snapshot)
			return err
		}}
	if snapshot, err := policy.Inspect(rules); err == nil {
		settings, _ = SettingsOf(snapshot)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	s.trail, err = trail.Open(trail.Config{Dir: s.config.StateDir, MaxFileBytes: settings.Audit.MaxFileBytes, MaxFiles: int(settings.Audit.MaxFiles), Logger: s.logger})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.trail.Close)
	rules.OnChange = s.trail.RecordChanges
	if s.policy, err = policy.Open(rules); err != nil {
		return err
	}
	s.tokens, err = policy.OpenTokens(policy.TokensConfig{
		StateDir: s.config.StateDir, AgentToken: s.config.Overrides.AgentToken, AdminToken: s.config.Overrides.AdminToken,
		Logger: s.logger, OnChange: s.trail.RecordChanges, OnError: countError,
	})
	s.metrics.Flag("config_valid", "1 when config.json and the agents file are in force as they stand.", nil,
		func() bool { return s.policy.Err() == nil && s.tokens.Err() == nil })
	s.metrics.Flag("audit_log_failing", "1 while the audit log cannot be written.", nil, s.trail.Failing)
	return err
}

// check judges a version of the config.
func (s *Server) check(snapshot *policy.Snapshot) (Settings, upstream.Target, error) {
	settings, err := SettingsOf(snapshot)
	if err != nil {
		return settings, upstream.Target{}, err
	}
	target, err := KernelTarget(snapshot, settings, s.config.Overrides)
	if err == nil && target.Address.Reaches(s.address) {
		err = fmt.Errorf("SiYuan's address %s is the gateway itself; SIYUAN_API_URL or apiUrl must name SiYuan, normally %s", target.Address, upstream.DefaultURL)
	}
	return settings, target, err
}

func (s *Server) reload(_, snapshot *policy.Snapshot) {
	settings, target, err := s.check(snapshot)
	if err == nil {
		err = s.useCatalog(settings.Catalog)
	}
	if err != nil {
		s.logger.Error("the new settings were not applied", "error", err)
		return
	}
	s.kernel.Retarget(target)
	s.trail.Resize(settings.Audit.MaxFileBytes, int(settings.Audit.MaxFiles))
	s.settings.Store(&settings)
	s.metrics.ConfigReloads.Inc()
}

// Close releases everything. It follows Serve.
func (s *Server) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.closers = nil
	return err
}

func (s *Server) onClose(release func()) {
	s.closers = append(s.closers, func() error {
		release()
		return nil
	})
}

// URL is where a program on this machine reaches the gateway.
func (s *Server) URL() string {
	if s.address.IP.IsUnspecified() {
		return fmt.Sprintf("http://127.0.0.1:%d", s.address.Port)
	}
	return "http://" + s.address.String()
}

// KernelURL is the address of SiYuan that is in force.
func (s *Server) KernelURL() string { return s.kernel.Address().String() }

// Policy gives the permissions that are in force.
func (s *Server) Policy() *policy.Store { return s.policy }

// Tokens gives the tokens that are in force.
func (s *Server) Tokens() *policy.Tokens { return s.tokens }

// Routes lists the routes, for the test that holds the API description to them.
func (s *Server) Routes() chi.Routes { return s.router }

// Tools gives the tool table.
func (s *Server) Tools() *tools.Table { return s.tools }
