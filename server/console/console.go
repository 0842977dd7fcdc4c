// Package console is the owner's page and the /admin API behind it.
package console

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit/policy"
	"gatewayd/server/console/history"
	"gatewayd/server/console/places"
	"gatewayd/server/doctor"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
	"gatewayd/server/tools"
	"gatewayd/upstream"
)

// Config is what the console works with.
type Config struct {
	Policy  *policy.Store
	Tokens  *policy.Tokens
	Kernel  *upstream.Client
	Index   *query.Index
	Guard   *guard.Guard
	Tools   *tools.Table
	Changes *change.Writer
	// SignInCommand, if set, stands for "gatewayd" on the sign-in page, which anyone may load.
	SignInCommand string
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
	history         history.Reader
	started         time.Time
	// lastNames is what SiYuan last said about the notebooks and pages that rules and grants name.
	lastNames atomic.Pointer[places.Names]
}

// Mount adds the page and the /admin routes to router.
func Mount(router chi.Router, config Config) {
	c := &console{Config: config, codes: newPasses("gwd_code_", codeLifetime), sessions: newPasses("gwd_session_", sessionLifetime)}
	c.started = time.Now()
	c.lastNames.Store(&places.Names{})
	c.history = history.Reader{
		StateDir: c.StateDir, Kernel: c.Kernel, Patience: titlePatience, Write: c.findWrite,
		DeletedPaths: func() func(string) (string, bool) { return c.Changes.DeletedPath },
	}
	router.Get("/", c.servePage)
	router.Get("/console/{file}", c.servePage)

	// A session can make neither a code nor another session, so it cannot outlive its term.
	router.With(c.OwnerOnly...).Post("/admin/v1/sign-in-codes", answer(c.codes.issue))
	router.With(standIn(c.codes.take)).With(c.OwnerOnly...).Post("/admin/v1/session", answer(c.sessions.issue))
	router.With(standIn(c.sessions.take)).With(c.OwnerOnly...).Delete("/admin/v1/session", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	})

	owner := router.With(standIn(c.sessions.find)).With(c.OwnerOnly...)
	owner.Get("/admin/v1/notebooks", answer(c.listRules))
	owner.Put("/admin/v1/notebooks/{id}/permissions", answer(c.setNotebookRule))
	owner.Delete("/admin/v1/notebooks/{id}/permissions", answer(c.removeRule))
	owner.Get("/admin/v1/documents", answer(c.listDocuments))
	owner.Put("/admin/v1/documents/{id}/permissions", answer(c.setPageRule))
	owner.Delete("/admin/v1/documents/{id}/permissions", answer(c.removeRule))
	owner.Get("/admin/v1/agents", answer(c.listAgents))
	owner.Post("/admin/v1/agents", answer(c.addAgent))
	owner.Patch("/admin/v1/agents/{name}", answer(c.changeAgent))
	owner.Delete("/admin/v1/agents/{name}", answer(c.revokeAgent))
	owner.Get("/admin/v1/audit", answer(c.listRecords))
	owner.Get("/admin/v1/audit/counts", answer(c.countCalls))
	owner.Get("/admin/v1/audit/summary", answer(c.summarize))
	owner.Get("/admin/v1/approvals", answer(c.listApprovals))
	owner.Get("/admin/v1/operations/{id}", answer(c.showOperation))
	owner.Post("/admin/v1/operations/{id}/approve", answer(c.approveOperation))
	owner.Post("/admin/v1/operations/{id}/reject", answer(c.rejectOperation))
	owner.Post("/admin/v1/operations/{id}/undo", answer(c.undoOperation))
	owner.Post("/admin/v1/undo", answer(c.undoWrites))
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
