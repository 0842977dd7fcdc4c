package server

import (
	"context"

	"github.com/go-chi/chi/v5"

	"gatewayd/server/console"
	"gatewayd/server/doctor"
)

func (s *Server) mountConsole(router chi.Router) {
	console.Mount(router, console.Config{
		Policy: s.policy, Tokens: s.tokens, Kernel: s.kernel, Guard: s.guard, Tools: s.tools, StateDir: s.config.StateDir,
		Index: s.notes.Index, Changes: s.tools.Changes(), SignInCommand: s.config.SignInCommand,
		Examine: s.examine, OwnerOnly: chi.Middlewares{s.authenticate(true), s.limitBody},
	})
}

func (s *Server) examine(ctx context.Context, locale doctor.Locale) doctor.Report {
	return doctor.Examine(ctx, doctor.Subject{
		Version: s.config.Version, ConfigPath: s.policy.Path(), StateDir: s.config.StateDir, Address: s.address, Running: true,
		Rules: s.policy.Current().Rules, Notices: s.policy.Current().Notices, Kernel: s.kernel,
		ConfigErr: s.policy.Err(), TokensErr: s.tokens.Err(), AuditFailing: s.trail.Failing(),
	}, locale)
}
