package server

import "github.com/go-chi/chi/v5"

func (s *Server) mountConsole(router chi.Router) {}
