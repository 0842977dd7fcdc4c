package console_test

import (
	"bytes"
	"net/http"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/console"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
)

func patchAgent(w *servertest.World, name string, edits args, headers ...string) servertest.Reply {
	return w.Admin().Send(http.MethodPatch, "/admin/v1/agents/"+name, bytes.NewReader(problem.JSON(edits)), headers...)
}

func TestAgentIsAddedListedAndRevoked(t *testing.T) {
	w := servertest.NewWorld(t)
	var made console.NewToken
	w.Admin().Post("/admin/v1/agents", args{"name": "reader", "grants": args{w.Work: []string{"R"}}, "rate_per_minute": 600}).Into(&made)
	w.As(made.Token).Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	w.As(made.Token).Tool("get_document_tree", args{"id": w.Reference}).Want(http.StatusForbidden)
	w.Admin().Get("/admin/v1/agents").Want(http.StatusOK, `"reader"`, `"rate_per_minute":600`).Lacks(made.Token, "sha256")
	w.Admin().Post("/admin/v1/agents", args{"name": "READER"}).Want(http.StatusConflict, "taken")

	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/reader", nil).Want(http.StatusOK).Lacks("reader")
	w.As(made.Token).Tool("list_notebooks", nil).Want(http.StatusUnauthorized)
	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/reader", nil).Want(http.StatusNotFound)
	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/default", nil).Want(http.StatusBadRequest)
	w.Admin().Get("/admin/v1/audit?agent=admin").Want(http.StatusOK, "token_added", "token_revoked", `"source":"console"`).Lacks(made.Token)
}

func TestBadAgentIsRefusedWithTheCause(t *testing.T) {
	w := servertest.NewWorld(t)
	for cause, body := range map[string]args{
		"name":         {},
		"1 to 40":      {"name": "two words"},
		"reserved":     {"name": "admin"},
		"no notebook":  {"name": "a", "grants": args{"Work": []string{"R"}}},
		"the grant on": {"name": "a", "grants": args{w.Work: []string{"X"}}},
		"expires must": {"name": "a", "expires": "tomorrow"},
		"in the past":  {"name": "a", "expires": time.Now().Add(-time.Hour)},
		"negative":     {"name": "a", "rate_per_minute": -1},
	} {
		w.Admin().Post("/admin/v1/agents", body).Want(http.StatusBadRequest, cause)
	}
	if agents := w.Server.Tokens().List(); len(agents) > 0 {
		t.Errorf("made %+v", agents)
	}
}

func TestChangedAgentKeepsItsTokenAndWhatTheChangeDoesNotName(t *testing.T) {
	w := servertest.NewWorld(t)
	page := w.Owner.CreateDoc(w.Work, "/Apollo", "text")
	bot := w.Agent("bot", audit.Grants{w.Work: audit.Read, w.Reference: audit.Read})
	patchAgent(w, "bot", args{"expires": time.Now().Add(time.Hour), "rate_per_minute": 600, "ask": []string{"D"}}).Want(http.StatusOK)
	patchAgent(w, "bot", args{"grants": args{w.Work: nil, page: []string{"R", "W"}}}).
		Want(http.StatusOK, `"expires"`, `"rate_per_minute":600`, `"ask":["D"]`, w.Reference).Lacks(w.Work)
	bot.Tool("append_to_document", args{"document_id": page, "content": "more"}).Want(http.StatusOK)

	patchAgent(w, "bot", args{"expires": "", "grants": args{w.Work: []string{"X"}}}).Want(http.StatusBadRequest, "the grant on")
	patchAgent(w, "bot", args{"grants": args{w.Owner.Children(page)[0].ID: []string{}}}).Want(http.StatusBadRequest, "no notebook or document")
	patchAgent(w, "bot", args{"name": "other"}).Want(http.StatusBadRequest, "name")
	patchAgent(w, "nobody", args{}).Want(http.StatusNotFound)
	patchAgent(w, "bot", args{}).Want(http.StatusOK, `"expires"`)
	patchAgent(w, "bot", args{"expires": ""}).Want(http.StatusOK).Lacks(`"expires"`)
}

func TestNewerAgentOfTheSameNameIsSpared(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Agent("bot", nil)
	oldID := w.Server.Tokens().List()[0].ID
	must(t, w.Server.Tokens().Revoke("bot"))
	newer := w.Agent("bot", audit.Grants{w.Work: audit.Read})

	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/bot", nil, "If-Match", oldID).Want(http.StatusConflict, "agent_replaced")
	patchAgent(w, "bot", args{"grants": args{w.Work: nil}}, "If-Match", oldID).Want(http.StatusConflict, "agent_replaced")
	newer.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
}
