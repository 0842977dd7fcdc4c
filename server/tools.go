package server

import "gatewayd/server/tools"

func (s *Server) openTools() error {
	s.tools = tools.New(tools.Config{Notes: s.notes, Guard: s.guard, Resolver: s.resolver})
	return nil
}
