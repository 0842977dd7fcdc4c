package server

import (
	"github.com/go-chi/chi/v5"

	"gatewayd/server/guard"
	"gatewayd/server/proxy"
)

func (s *Server) mountProxy(_, agent chi.Router) {
	api := proxy.New(s.guard, s.notes)
	guarded := agent.With(guard.Decoding(api.Decode), s.guard.Middleware)
	guarded.Post("/api/*", api.Serve)
	guarded.Get("/api/*", api.Serve)
}
