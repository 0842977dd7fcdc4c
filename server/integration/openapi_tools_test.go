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
	asset := owner.Upload("plan.txt", []byte("bytes"))
	target := owner.CreateDoc(work, "/Plans/Target", "# Heading\n\nwords #tag# [plan]("+asset+")")
	owner.CreateDoc(work, "/Source", "see (("+target+" 'Target'))")
	owner.Flush()

	call("siyuan_discover", args{"query": "tags"})
	call("list_notebooks", nil)
	call("unified_search", args{"content": "words", "limit": 1})
	call("get_recently_updated_documents", nil)
	call("get_document_tree", args{"id": work, "depth": 2})
	call("get_document_content", args{"document_id": target, "max_chars": 5})
	call("get_document_outline", args{"document_id": target})
	call("get_asset", args{"document_id": target, "path": asset})
	call("get_backlinks", args{"document_id": target})
	call("list_all_tags", nil)
	call("query_sql", args{"stmt": "SELECT id, NULL AS nothing_here FROM blocks"})
	call("capability_resolve", args{"task": "transcribe speech and search notes"})

	var written struct {
		DocumentID  string   `json:"document_id"`
		BlockIDs    []string `json:"block_ids"`
		OperationID string   `json:"operation_id"`
		SnapshotID  string   `json:"snapshot_id"`
	}
	call("append_to_daily_note", args{"notebook_id": work, "content": "today"})
	call("get_daily_notes", args{"notebook_id": work})
	call("create_document", args{"notebook_id": work, "path": "/New", "content": "one", "dry_run": true})
	call("create_document", args{"notebook_id": work, "path": "/New", "content": "one"}).Into(&written)
	id := written.DocumentID
	call("update_document", args{"document_id": id, "content": "one\n\ntwo"})
	call("append_to_document", args{"document_id": id, "content": "three", "idempotency_key": "once"}).Into(&written)
	block := written.BlockIDs[0]
	call("insert_block", args{"previous_id": block, "content": "four"})
	call("replace_text", args{"document_id": id, "old_text": "four", "new_text": "4"})
	call("update_block", args{"block_id": block, "content": "3"})
	call("move_blocks", args{"block_ids": []string{block}, "document_id": id, "position": "start"})
	call("append_to_document", args{"document_id": id, "content": "- [ ] task"}).Into(&written)
	call("set_task", args{"block_id": owner.Children(written.BlockIDs[0])[0].ID, "done": true})
	call("list_tasks", args{"status": "all"})
	call("set_attributes", args{"block_id": id, "attributes": args{"alias": "other", "memo": nil}})
	table := owner.CreateDatabase(target).BlockID
	call("edit_database", args{"block_id": table, "add": []args{{"Primary Key": "row"}}})
	call("get_database", args{"block_id": table})
	call("list_operations", nil)
	call("delete_block", args{"block_id": block}).Into(&written)
	call("undo_operation", args{"operation_id": written.OperationID})
	call("rename_document", args{"document_id": id, "title": "Renamed"})
	call("upload_asset", args{"document_id": id, "filename": "note.txt", "content": []byte("bytes")})
	call("move_documents", args{"from_ids": []string{id}, "to_parent_id": target})
	call("delete_document", args{"document_id": id})
	call("batch_replace_tag", args{"old_tag": "tag", "new_tag": "label"})
	owner.EnsureRepoKey()
	call("create_snapshot", args{"memo": "described"}).Into(&written)
	call("list_snapshots", nil)
	// A real rollback would leave the kernel rebuilding its index under the calls that follow.
	call("rollback_to_snapshot", args{"snapshot_id": written.SnapshotID, "dry_run": owner.Real})
}
