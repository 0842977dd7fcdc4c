package server

import (
	"time"

	"gatewayd/server/notes/change"
	"gatewayd/server/tools"
)

func (s *Server) openTools() {
	changes := change.Open(change.Config{Notes: s.notes, Guard: s.guard, StateDir: s.config.StateDir, Logger: s.logger, Limits: func() change.Limits {
		settings := s.settings.Load().Undo
		return change.Limits{MaxAge: time.Duration(settings.MaxAgeHours) * time.Hour, MaxBytes: settings.MaxBytes}
	}})
	s.onClose(changes.Close)
	s.metrics.Gauge("approvals_pending", "Writes that wait for the owner's approval.", nil, func() float64 { return float64(len(changes.Held())) })
	s.metrics.Gauge("approvals_oldest_seconds", "How long the oldest of them has waited; 0 with none.", nil, func() float64 {
		if held := changes.Held(); len(held) > 0 {
			return time.Since(held[0].Asked).Seconds()
		}
		return 0
	})
	s.tools = tools.New(tools.Config{Changes: changes, Notes: s.notes, Guard: s.guard, Resolver: s.resolver})
}
