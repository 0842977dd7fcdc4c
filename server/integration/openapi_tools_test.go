package integration

import (
	"net/http"

	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

func (c *conformance) checkTools(g *servertest.Gateway, owner *kerneltest.Kernel, work string) {
	call := func(name string, arguments args) servertest.Reply {
		c.t.Helper()
		return c.check(http.MethodPost, "/v1/tools/"+name, g.Tool(name, arguments)).Want(http.StatusOK)
	}
	target := owner.CreateDoc(work, "/Plans/Target", "# Heading\n\nwords #tag#")
	owner.CreateDoc(work, "/Source", "see (("+target+" 'Target'))")
	owner.Flush()

	call("siyuan_discover", args{"query": "tags"})
	call("list_notebooks", nil)
	call("unified_search", args{"content": "words", "limit": 1})
	call("get_recently_updated_documents", nil)
	call("get_document_tree", args{"id": work, "depth": 2})
	call("get_document_content", args{"document_id": target, "max_chars": 5})
	call("get_document_outline", args{"document_id": target})
	call("get_backlinks", args{"document_id": target})
	call("list_all_tags", nil)
	call("query_sql", args{"stmt": "SELECT id, NULL AS nothing_here FROM blocks"})
	call("capability_resolve", args{"task": "transcribe speech and search notes"})
}
