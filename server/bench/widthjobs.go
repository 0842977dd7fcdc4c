package main

import (
	"bytes"
	"fmt"
	"strings"
)

func (w *width) workspaceReads() {
	for _, job := range w.reads() {
		input, isSearch := strings.CutPrefix(job.label, "search: ")
		if !isSearch {
			input = ""
		}
		w.tool(job.tool, input, w.rounds, func() args {
			arguments, _ := job.input(w.next())
			return arguments
		}, nil)
	}
	id, terms := w.documents(2)[1], w.searchTerms()
	byDocument := "SELECT * FROM blocks WHERE root_id = '" + id + "'"
	w.tool("siyuan_discover", "", w.rounds, same(args{"query": "search notes"}), nil)
	w.tool("get_document_tree", "all levels", w.rounds, same(args{"depth": 9}), nil)
	w.tool("unified_search", "part of many words", w.rounds, same(args{"content": "ce"}), nil)
	w.tool("get_backlinks", "", w.rounds, same(args{"document_id": id}), nil)
	w.tool("query_sql", "one document", w.rounds, same(args{"stmt": byDocument}), to("/api/query/sql", args{"stmt": byDocument}))
	w.endpoint("", w.rounds, to("/api/system/version", args{}))
	w.endpoint("", w.rounds, to("/api/notebook/lsNotebooks", args{}))
	w.endpoint("", w.rounds, to("/api/filetree/listDocsByPath", args{"notebook": w.work, "path": "/"}))
	w.endpoint("", w.rounds, to("/api/filetree/searchDocs", args{"k": terms.titled[0]}))
	w.endpoint("rare", w.rounds, to("/api/search/fullTextSearchBlock", args{"query": terms.rare[0]}))
	w.endpoint("common", w.rounds, to("/api/search/fullTextSearchBlock", args{"query": terms.common[0]}))
	w.endpoint("two words", w.rounds, to("/api/search/fullTextSearchBlock", args{"query": terms.common[1] + " " + terms.titled[0]}))
	w.endpoint("", w.rounds, to("/api/ref/getBacklink2", args{"id": id, "k": "", "mk": ""}))
	w.endpoint("", w.rounds, to("/api/tag/getTag", args{"ignoreMaxListHint": true}))
	w.endpoint("", w.rounds, to("/api/bookmark/getBookmark", args{}))
	w.endpoint("", w.rounds, to("/api/block/getRecentUpdatedBlocks", args{}))
	w.endpoint("", w.rounds, to("/api/template/renderSprig", args{"template": `{{now | date "2006/01"}}`}))
}

func (w *width) commands() {
	for _, line := range [][]string{{"version"}, {"notebooks"}, {"token", "list"}, {"audit", "--json"}, {"grant", w.reference, "R"}, {"doctor"}} {
		w.command("gatewayd "+line[0], w.rounds, func() []string { return line })
	}
	if label := "/admin/v1/audit"; !w.skips(label) {
		w.results.row(label, interleave(w.rounds, func(int) { newService(w.gateway.url, adminToken).get(label) })[0], "", "", "")
	}
}

func (w *width) documentReads(d subject) {
	kramdown := to("/api/block/getBlockKramdown", args{"id": d.id})
	w.tool("get_document_content", d.label, w.rounds, same(args{"document_id": d.id}), kramdown)
	w.tool("get_document_outline", d.label, w.rounds, same(args{"document_id": d.id}), kramdown)
	w.endpoint(d.label, w.rounds, kramdown)
	w.endpoint(d.label, w.rounds, to("/api/attr/getBlockAttrs", args{"id": d.id}))
	w.endpoint(d.label, 3, to("/api/block/getChildBlocks", args{"id": d.id}))
	w.endpoint(d.label, 3, to("/api/export/exportMdContent", args{"id": d.id, "refMode": 2}))
}

const writeRounds = 3

func (w *width) documentWrites(d subject) {
	line := func() string { return fmt.Sprint("line ", w.next()) }
	kernelWrite := func(path, anchor, id string) call {
		return func() (string, args) { return path, args{anchor: id, "dataType": "markdown", "data": line()} }
	}
	update := kernelWrite("/api/block/updateBlock", "id", d.block)
	w.tool("update_block", d.label, writeRounds, func() args { return args{"block_id": d.block, "content": line()} }, update)
	w.tool("append_to_document", d.label, writeRounds, func() args { return args{"document_id": d.id, "content": line()} },
		kernelWrite("/api/block/appendBlock", "parentID", d.id))
	w.tool("insert_block", d.label, writeRounds, func() args { return args{"previous_id": d.block, "content": line()} },
		kernelWrite("/api/block/insertBlock", "previousID", d.block))
	w.endpoint(d.label, writeRounds, update)

	if label := "read, then update_document with one change, " + d.label; !w.skips(label) {
		edit := func(through toolCaller) func(int) {
			return func(int) {
				read := decode[struct {
					Content string `json:"content"`
					Version string `json:"version"`
				}](w.gateway.overREST("get_document_content", args{"document_id": d.id, "max_chars": 4_000_000}))
				through("update_document", args{"document_id": d.id, "content": line() + " " + read.Content, "expected_version": read.Version})
			}
		}
		took := interleave(writeRounds, edit(w.gateway.overREST), edit(w.overMCP))
		w.results.row(label, took[0], took[1], "", "")
	}
}

func (w *width) treeWrites(d subject) {
	title := func() string { return fmt.Sprint("Title ", w.next()) }
	w.tool("create_document", "", writeRounds, func() args {
		return args{"notebook_id": w.work, "path": scratchPath + "/" + title(), "content": d.markdown}
	},
		func() (string, args) {
			return "/api/filetree/createDocWithMd", args{"notebook": w.work, "path": scratchPath + "/" + title(), "markdown": d.markdown}
		})
	w.tool("rename_document", "", writeRounds, func() args { return args{"document_id": d.id, "title": title()} },
		func() (string, args) { return "/api/filetree/renameDocByID", args{"id": d.id, "title": title()} })
	parents := []string{w.createScratch(title(), "here"), w.createScratch(title(), "there")}
	w.tool("move_documents", "", writeRounds, func() args { return args{"from_ids": []string{d.id}, "to_parent_id": pick(parents, w.next())} },
		func() (string, args) {
			return "/api/filetree/moveDocsByID", args{"fromIDs": []string{d.id}, "toID": pick(parents, w.next())}
		})
	w.tool("upload_asset", "1 MB", writeRounds, func() args {
		return args{"document_id": d.id, "filename": "bench.zip", "content": bytes.Repeat(fmt.Appendf(nil, "%10d", w.next()), 100_000)}
	}, nil)
	w.tool("append_to_daily_note", "", writeRounds, same(args{"notebook_id": w.work, "content": "today"}),
		to("/api/block/appendDailyNoteBlock", args{"notebook": w.work, "dataType": "markdown", "data": "today"}))

	// Each of the three contenders uses up one a round, and one more to warm up.
	var documents, blocks, operations []string
	for range 3 * (writeRounds + 1) {
		appended := func() written {
			return decode[written](w.gateway.overREST("append_to_document", args{"document_id": d.id, "content": title()}))
		}
		documents, blocks, operations = append(documents, w.createScratch(title(), "text")), append(blocks, appended().BlockIDs...), append(operations, appended().OperationID)
	}
	w.tool("undo_operation", "an append", writeRounds, func() args { return args{"operation_id": take(&operations)} }, nil)
	w.tool("delete_block", "", writeRounds, func() args { return args{"block_id": take(&blocks)} }, nil)
	w.tool("delete_document", "", writeRounds, func() args { return args{"document_id": take(&documents)} },
		func() (string, args) { return "/api/filetree/removeDocByID", args{"id": take(&documents)} })
	w.workspaceWrites()
}

// workspaceWrites needs W on every notebook. A rollback is left out: it only starts work that would spoil all later figures.
func (w *width) workspaceWrites() {
	if bytes.Contains(w.post("/api/system/getConf", args{}), []byte(`"repo":{"key":null`)) {
		w.post("/api/repo/initRepoKey", args{})
	}
	w.tool("create_snapshot", "nothing changed", writeRounds, same(args{}), to("/api/repo/createSnapshot", args{"memo": "bench"}))
	w.tool("list_snapshots", "", w.rounds, same(args{}), to("/api/repo/getRepoSnapshots", args{"page": 1}))
	check(w.gateway.command("grant", w.reference, "RW").Run())
	check(w.gateway.command("grant", w.private, "W").Run())
	ours, kernels := fmt.Sprint("bench", w.next()), fmt.Sprint("bench", w.next())
	w.createScratch("Tagged", "#"+ours+"#")
	w.createScratch("Tagged too", "#"+kernels+"#")
	w.flush()
	// The kernel gets a tag of its own, or the gateway's next call would find the index behind and nothing to rename.
	rename := func(label *string, from, into string) args {
		old := *label
		*label = fmt.Sprint("bench", w.next())
		return args{from: old, into: *label}
	}
	w.tool("batch_replace_tag", "", writeRounds, func() args { return rename(&ours, "old_tag", "new_tag") },
		func() (string, args) { return "/api/tag/renameTag", rename(&kernels, "oldLabel", "newLabel") })
}
