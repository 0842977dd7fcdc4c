package server

import (
	"path/filepath"
	"time"

	"gatewayd/server/notes/undo"
	"gatewayd/server/notes/write"
	"gatewayd/server/tools"
)

func (s *Server) openTools() {
	store := undo.Open(undo.Config{Dir: filepath.Join(s.config.StateDir, "undo"), Logger: s.logger, Limits: func() undo.Limits {
		settings := s.settings.Load().Undo
		return undo.Limits{MaxAge: time.Duration(settings.MaxAgeHours) * time.Hour, MaxBytes: settings.MaxBytes}
	}})
	s.onClose(store.Close)
	s.tools = tools.New(tools.Config{Notes: s.notes, Writer: write.New(s.notes, store, s.logger), Guard: s.guard, Resolver: s.resolver})
}
