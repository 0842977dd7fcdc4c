package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const drainTimeout = 30 * time.Second

// Serve answers requests until ctx ends, then lets those under way finish.
func (s *Server) Serve(ctx context.Context) error {
	httpServer := &http.Server{
		Handler: s.router, ErrorLog: slog.NewLogLogger(s.logger.Handler(), slog.LevelDebug), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 5 * time.Minute, WriteTimeout: 30 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	closeUnusedOnShutdown(httpServer)
	// The watchers outlive the drain: a token revoked meanwhile must still end.
	watching, stopWatching := context.WithCancel(context.Background())
	var watchers sync.WaitGroup
	for _, watch := range []func(context.Context){s.policy.Watch, s.tokens.Watch, s.watchKernel} {
		watchers.Go(func() { watch(watching) })
	}
	defer watchers.Wait()
	defer s.kernel.Close()
	defer stopWatching()

	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(s.config.Listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.stopping.Store(true)
	s.tools.Changes().Drain()
	s.catalog.Load().cache.Close()
	draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := httpServer.Shutdown(draining); err != nil {
		s.logger.Warn("requests were still under way when the time to drain ran out")
		httpServer.Close()
	}
	<-failed
	return nil
}

// closeUnusedOnShutdown spares the drain the five seconds that net/http gives a connection which has sent nothing yet.
func closeUnusedOnShutdown(httpServer *http.Server) {
	var unused sync.Map
	httpServer.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(conn, nil)
		} else if state != http.StateIdle {
			unused.Delete(conn)
		}
	}
	httpServer.RegisterOnShutdown(func() {
		for conn := range unused.Range {
			conn.(net.Conn).Close()
		}
	})
}
