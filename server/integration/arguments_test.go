package integration

import (
	"net/http"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

func TestToolsTakeArgumentsAsClientsSendThemAndTheKernelsAPIDoesNot(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		id := w.Owner.CreateDoc(w.Work, "/Plan", "first words")
		w.Owner.Flush()
		w.Tool("unified_search", args{"content": "words", "limit": "5", "types": `["p"]`, "tag": "null", "cursor": "", "toolCallId": "call_1"}).Want(http.StatusOK, id)
		w.Tool("siyuan_call", args{"name": "append_to_document", "arguments": `{"document_id": "` + id + `", "content": "later", "dry_run": "true"}`}).Want(http.StatusOK, `"dry_run":true`)
		w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK).Lacks("later")
		w.Tool("unified_search", args{"content": "words", "limt": "5"}).Want(http.StatusBadRequest, "unknown argument")
		w.Post("/api/filetree/listDocsByPath", args{"notebook": w.Work, "path": "/", "maxListCount": "5"}).Want(http.StatusBadRequest)
	})
}

func TestAnMCPErrorPrintsItsSentenceOnce(t *testing.T) {
	w := servertest.NewWorld(t)
	var message struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"result"`
	}
	w.Post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_document_tree","arguments":{"id":"`+w.Private+`"}}}`,
		"Accept", "application/json, text/event-stream", "Mcp-Protocol-Version", "2025-06-18").Into(&message)
	var shown string
	for _, content := range message.Result.Content {
		shown += content.Text
	}
	if strings.Count(shown, "get_document_tree denied") != 1 || !strings.Contains(shown, `"code":"permission_denied"`) {
		t.Errorf("the model is shown %s", shown)
	}
}
