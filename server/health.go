package server

import (
	"context"
	"net/http"
	"time"

	"gatewayd/server/problem"
)

const probeInterval, probeTimeout = 2 * time.Second, 5 * time.Second

type health struct {
	Status string `json:"status"`
	// SiYuan is the kernel's version.
	SiYuan string `json:"siyuan,omitzero"`
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	problem.WriteJSON(w, http.StatusOK, health{Status: "ok"})
}

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	version, err := s.Probe(r.Context())
	if err == nil {
		_, err, _ = s.probes.Do("lookups", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), probeTimeout)
			defer cancel()
			return nil, s.kernel.CheckLookups(ctx)
		})
	}
	if err != nil {
		cause := problem.From(err)
		problem.Write(w, r, problem.New(problem.KernelUnavailable, "%s", cause.Detail).WithReason(cause.Reason))
		return
	}
	problem.WriteJSON(w, http.StatusOK, health{Status: "ready", SiYuan: version})
}

// kernelWatch is what the last probe found. Probes run one at a time.
type kernelWatch struct {
	// up is true once the kernel has booted and taken our token.
	up      bool
	failure string
}

// Probe gives the kernel's version, or why it cannot be used. When the kernel has just come up, it learns its notebooks.
func (s *Server) Probe(ctx context.Context) (string, error) {
	// Probes in flight are shared, so callers without a token cannot multiply the load on SiYuan.
	version, err, _ := s.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		return s.probe(ctx)
	})
	return version.(string), err
}

func (s *Server) probe(ctx context.Context) (string, error) {
	version, err := s.kernel.Version(ctx)
	if err == nil && s.watch.up {
		err = s.kernel.CheckToken(ctx)
	} else if err == nil {
		s.notes.Index.ForgetSelfTest()
		notebooks, listErr := s.kernel.Notebooks(ctx)
		if err = listErr; err == nil {
			s.guard.Learn(notebooks)
		}
	}
	if err == nil {
		err = s.kernel.CheckWritable()
	}

	s.watch.up = err == nil
	switch {
	case err == nil:
		s.metrics.KernelUp.Set(1)
		if s.watch.failure != "" {
			s.logger.Info("SiYuan is up", "version", version)
		}
		s.watch.failure = ""
	case s.stopping.Load(): // we broke the connection ourselves
	case err.Error() != s.watch.failure:
		s.metrics.KernelUp.Set(0)
		s.watch.failure = err.Error()
		s.logger.Warn("SiYuan cannot be used", "error", err)
	}
	return version, err
}

func (s *Server) watchKernel(ctx context.Context) {
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for {
		s.Probe(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
