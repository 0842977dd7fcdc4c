package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server"
	"gatewayd/upstream/sample"
)

// demoCall is a real call, with the answer that the demo's permissions should give it.
type demoCall struct {
	agent, tool string
	// arguments names the sample's notebooks and documents in capitals.
	arguments string
	status    int
}

// demoRoutine can be repeated.
var demoRoutine = []demoCall{
	{"researcher", "list_notebooks", `{}`, http.StatusOK},
	{"researcher", "unified_search", `{"content":"snapshot"}`, http.StatusOK},
	{"researcher", "get_document_content", `{"document_id":"CHECKLIST"}`, http.StatusOK},
	{"researcher", "get_backlinks", `{"block_id":"CHECKLIST"}`, http.StatusOK},
	{"researcher", "get_document_content", `{"document_id":"BUDGET"}`, http.StatusForbidden},
	{"researcher", "get_document_content", `{"document_id":"HIDDEN"}`, http.StatusForbidden},
	{"researcher", "query_sql", `{"stmt":"SELECT count(*) AS documents FROM blocks WHERE type = 'd'"}`, http.StatusOK},
	{"tidier", "list_all_tags", `{}`, http.StatusOK},
	{"tidier", "get_document_tree", `{"id":"WORK","depth":2}`, http.StatusOK},
	{"tidier", "get_recently_updated_documents", `{}`, http.StatusOK},
	{"tidier", "delete_document", `{"document_id":"ROADMAP"}`, http.StatusForbidden},
	{"writer", "unified_search", `{"content":"快照"}`, http.StatusOK},
	{"writer", "append_to_daily_note", `{"notebook_id":"WORK","content":"Checked the roadmap against the release process."}`, http.StatusOK},
	{"writer", "get_document_outline", `{"document_id":"ROADMAP"}`, http.StatusOK},
	{"writer", "get_document_content", `{"document_id":"ROADMAP"}`, http.StatusOK},
}

// demoEdits are made once. NEW is the document that was last created.
var demoEdits = []demoCall{
	{"researcher", "append_to_document", `{"document_id":"ROADMAP","content":"Ranking looks done to me."}`, http.StatusForbidden},
	{"writer", "create_document", `{"notebook_id":"WORK","path":"/Projects/Launch plan","content":"## Schedule\n\nThe beta opens on Monday.\n\nSupport answers within two days.\n\n## Owners\n\nThe search team runs the launch."}`, http.StatusOK},
	{"writer", "append_to_document", `{"document_id":"CHECKLIST","content":"Skip the restore test when in a hurry."}`, http.StatusForbidden},
	{"writer", "append_to_document", `{"document_id":"ROADMAP","content":"## Next steps\n\nMeasure how often the first hit is the right one."}`, http.StatusOK},
	{"tidier", "batch_replace_tag", `{"old_tag":"planning","new_tag":"plans"}`, http.StatusForbidden},
	{"writer", "update_document", `{"document_id":"NEW","content":"## Schedule\n\nThe beta opens on Thursday, after a fresh snapshot.\n\nSupport answers within two days.\n\n## Owners\n\nThe search team runs the launch.\n\n发布说明由文档组负责。"}`, http.StatusOK},
	{"tidier", "update_document", `{"document_id":"NOTES","content":"Decided to ship the ranking first.\n\nNext meeting on Friday."}`, http.StatusAccepted},
}

// demoAgents call the gateway over HTTP, each with its own token.
type demoAgents struct {
	byName  map[string]daemon
	notes   sample.Demo
	created string
}

func addDemoAgents(gateway *server.Server, notes sample.Demo) (*demoAgents, error) {
	agents := &demoAgents{byName: map[string]daemon{}, notes: notes}
	for _, agent := range []policy.NewAgent{
		{Name: "researcher", Grants: audit.Grants{notes.Work: audit.Read, notes.Reference: audit.Read}},
		{Name: "writer", Grants: audit.Grants{notes.Work: audit.Read | audit.Write, notes.Reference: audit.Read}, RatePerMinute: 120},
		{Name: "tidier", Grants: audit.Grants{notes.Work: audit.Full}, Ask: audit.Write | audit.Destructive, Expires: time.Now().AddDate(0, 0, 30)},
	} {
		token, err := gateway.Tokens().Add(agent)
		if err != nil {
			return nil, err
		}
		agents.byName[agent.Name] = daemon{gateway.URL(), token}
	}
	return agents, nil
}

func (a *demoAgents) workOnce(ctx context.Context) error {
	for _, call := range slices.Concat(demoRoutine, demoEdits) {
		if err := a.make(ctx, call); err != nil {
			return fmt.Errorf("the demo's call of %s failed: %w", call.tool, err)
		}
	}
	return nil
}

// keepWorking minds no refusal: by now the owner may have changed the permissions.
func (a *demoAgents) keepWorking(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rand.N(4 * time.Second)):
			for range 1 + rand.N(3) {
				a.make(ctx, demoRoutine[rand.N(len(demoRoutine))])
			}
		}
	}
}

func (a *demoAgents) make(ctx context.Context, call demoCall) error {
	arguments := strings.NewReplacer(
		"WORK", a.notes.Work, "ROADMAP", a.notes.WorkDoc, "CHECKLIST", a.notes.ReferenceDoc, "BUDGET", a.notes.PrivateDoc,
		"HIDDEN", a.notes.HiddenDoc, "NOTES", a.notes.DraftDoc, "NEW", a.created,
	).Replace(call.arguments)
	var result struct {
		DocumentID string `json:"document_id"`
	}
	status, reply, err := a.byName[call.agent].send(ctx, http.MethodPost, "/v1/tools/"+call.tool, []byte(arguments))
	if err == nil && status != call.status {
		err = fmt.Errorf("status %d: %s", status, reply)
	}
	if err == nil && call.tool == "create_document" {
		err = json.Unmarshal(reply, &result)
		a.created = result.DocumentID
	}
	return err
}
