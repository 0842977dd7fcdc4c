package integration

import (
	"net/http"
	"reflect"
	"strings"
	"time"

	"gatewayd/server/console"
	"gatewayd/server/console/history"
	"gatewayd/server/servertest"
	"gatewayd/server/tools"
)

// adminSchemas describes the replies of /admin, each under the name of its Go type.
func adminSchemas() (schemas tools.Properties) {
	for _, reply := range []any{
		console.RuleList{}, console.TreeLevel{}, console.AgentList{}, console.NewToken{},
		console.RecordPage{}, console.CallCounts{}, history.Summary{}, console.Operation{},
	} {
		schemas = append(schemas, tools.Property{Name: reflect.TypeOf(reply).Name(), Schema: tools.OutputSchema(reflect.TypeOf(reply))})
	}
	return schemas
}

func (c *conformance) checkAdmin(g *servertest.Gateway, notebookID string) {
	c.check(http.MethodGet, "/", g.As("").Get("/"))
	c.check(http.MethodGet, "/console/{file}", g.As("").Get("/console/main.js"))
	c.check(http.MethodGet, "/admin/v1/notebooks", g.Get("/admin/v1/notebooks").Want(http.StatusForbidden))

	var code, session console.Pass
	c.check(http.MethodPost, "/admin/v1/sign-in-codes", g.Admin().Post("/admin/v1/sign-in-codes", nil)).Into(&code)
	c.check(http.MethodPost, "/admin/v1/session", g.As(code.Token).Post("/admin/v1/session", nil)).Into(&session)
	owner := g.As(session.Token)

	c.check(http.MethodPut, "/admin/v1/notebooks/{id}/permissions",
		owner.Send(http.MethodPut, "/admin/v1/notebooks/"+notebookID+"/permissions", strings.NewReader(`{"permissions": ["R", "W"]}`)))
	c.check(http.MethodPost, "/admin/v1/agents", owner.Post("/admin/v1/agents",
		args{"name": "described", "grants": args{notebookID: []string{"R"}}, "expires": time.Now().Add(time.Hour), "rate_per_minute": 60}))
	for _, path := range []string{"/admin/v1/notebooks", "/admin/v1/agents", "/admin/v1/audit", "/admin/v1/audit/summary", "/admin/v1/status"} {
		c.check(http.MethodGet, path, owner.Get(path))
	}
	c.check(http.MethodPatch, "/admin/v1/agents/{name}", owner.Send(http.MethodPatch, "/admin/v1/agents/described", strings.NewReader(`{"ask": ["D"]}`)))
	c.check(http.MethodDelete, "/admin/v1/agents/{name}", owner.Send(http.MethodDelete, "/admin/v1/agents/described", nil))
	c.check(http.MethodGet, "/admin/v1/audit/counts",
		owner.Get("/admin/v1/audit/counts?bucket_seconds=600&since="+time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)))
	c.check(http.MethodPost, "/admin/v1/capabilities/resolve", owner.Post("/admin/v1/capabilities/resolve", args{"task": "transcribe audio"}))

	var write struct {
		OperationID string `json:"operation_id"`
		DocumentID  string `json:"document_id"`
	}
	g.Tool("create_document", args{"notebook_id": notebookID, "path": "/Undone by the owner", "content": "text"}).Into(&write)
	c.check(http.MethodGet, "/admin/v1/operations/{id}", owner.Get("/admin/v1/operations/"+write.OperationID))
	c.check(http.MethodPost, "/admin/v1/undo", owner.Post("/admin/v1/undo", args{"agent": "default", "since": time.Now().Add(-time.Hour), "dry_run": true}))

	pageRule := "/admin/v1/documents/" + write.DocumentID + "/permissions"
	c.check(http.MethodPut, "/admin/v1/documents/{id}/permissions",
		owner.Send(http.MethodPut, pageRule, strings.NewReader(`{"permissions": ["R", "W"], "ask": ["W"]}`)))
	c.check(http.MethodGet, "/admin/v1/documents", owner.Get("/admin/v1/documents?parent="+notebookID))
	for _, action := range []string{"reject", "approve"} {
		g.Tool("append_to_document", args{"document_id": write.DocumentID, "content": "more"}).Want(http.StatusAccepted)
		var waiting console.OperationList
		c.check(http.MethodGet, "/admin/v1/approvals", owner.Get("/admin/v1/approvals")).Into(&waiting)
		write.OperationID = waiting.Operations[0].ID
		c.check(http.MethodPost, "/admin/v1/operations/{id}/"+action, owner.Post("/admin/v1/operations/"+write.OperationID+"/"+action, nil))
	}
	c.check(http.MethodDelete, "/admin/v1/documents/{id}/permissions", owner.Send(http.MethodDelete, pageRule, nil))
	c.check(http.MethodPost, "/admin/v1/operations/{id}/undo", owner.Post("/admin/v1/operations/"+write.OperationID+"/undo", nil))
	c.check(http.MethodDelete, "/admin/v1/notebooks/{id}/permissions", owner.Send(http.MethodDelete, "/admin/v1/notebooks/"+notebookID+"/permissions", nil))

	c.check(http.MethodDelete, "/admin/v1/session", owner.Send(http.MethodDelete, "/admin/v1/session", nil))
}
