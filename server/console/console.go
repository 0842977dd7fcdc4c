// Package console is the owner's page and the /admin API behind it.
package console

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit/policy"
	"gatewayd/server/doctor"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
	"gatewayd/server/tools"
	"gatewayd/upstream"
)

// Config is what the console works with.
type Config struct {
	Policy *policy.Store
	Tokens *policy.Tokens
	Kernel *upstream.Client
	Guard  *guard.Guard
	Tools  *tools.Table
	// StateDir holds the audit log.
	StateDir string
	// Examine runs the doctor's checks on the running gateway.
	Examine func(context.Context, doctor.Locale) doctor.Report
	// OwnerOnly lets only the admin token through, and bounds the body.
	OwnerOnly chi.Middlewares
}

type console struct {
	Config
	codes, sessions *passes
}

// Mount adds the page and the /admin routes to router.
func Mount(router chi.Router, config Config) {
	c := &console{Config: config, codes: newPasses("gwd_code_", codeLifetime), sessions: newPasses("gwd_session_", sessionLifetime)}
	router.Get("/", servePage)
	router.Get("/console/{file}", servePage)

	// A session can make neither a code nor another session, so it cannot outlive its term.
	router.With(c.OwnerOnly...).Post("/admin/v1/sign-in-codes", answer(c.codes.issue))
	router.With(standIn(c.codes.take)).With(c.OwnerOnly...).Post("/admin/v1/session", answer(c.sessions.issue))
	router.With(standIn(c.sessions.take)).With(c.OwnerOnly...).Delete("/admin/v1/session", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	})

	owner := router.With(standIn(c.sessions.find)).With(c.OwnerOnly...)
	owner.Get("/admin/v1/notebooks", answer(c.listNotebooks))
	owner.Put("/admin/v1/notebooks/{id}/permissions", answer(c.setPermissions))
	owner.Get("/admin/v1/agents", answer(c.listAgents))
	owner.Post("/admin/v1/agents", answer(c.addAgent))
	owner.Delete("/admin/v1/agents/{name}", answer(c.revokeAgent))
	owner.Get("/admin/v1/audit", answer(c.listRecords))
	owner.Get("/admin/v1/audit/counts", answer(c.countCalls))
	owner.Get("/admin/v1/operations/{id}", answer(c.showOperation))
	owner.Post("/admin/v1/operations/{id}/undo", answer(c.undoOperation))
	owner.Post("/admin/v1/capabilities/resolve", answer(c.resolveCapability))
	owner.Get("/admin/v1/status", answer(c.showStatus))
}

// answer makes a handler of a function that gives a reply or an error.
func answer[Reply any](handle func(*http.Request) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := handle(r)
		if err != nil {
			problem.Write(w, r, err)
			return
		}
		problem.WriteJSON(w, http.StatusOK, reply)
	}
}

func decode[Body any](r *http.Request) (body Body, err error) {
	text, err := strict.ReadBody(r)
	if err == nil {
		err = strict.Decode(text, &body)
	}
	return body, err
}

func (c *console) showStatus(r *http.Request) (doctor.Report, error) {
	switch locale := doctor.Locale(r.URL.Query().Get("locale")); locale {
	case "", doctor.English, doctor.Chinese:
		return c.Examine(r.Context(), locale), nil
	}
	return doctor.Report{}, problem.Invalid("locale must be en or zh")
}
