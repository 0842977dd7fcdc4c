package integration

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/servertest"
)

type page struct {
	Title      string `json:"title"`
	Content    string `json:"content"`
	Version    string `json:"version"`
	NextCursor string `json:"next_cursor"`
}

func read(client servertest.Client, arguments args) (got page) {
	client.Tool("get_document_content", arguments).Into(&got)
	return got
}

func TestReadGivesTheDocumentsOwnMarkdown(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		other := w.Owner.CreateDoc(w.Reference, "/Other", "the other document's body")
		markdown := "## Plan\n\nSee ((" + other + " 'Other')) and **this** #tag#\n\n{{SELECT * FROM blocks WHERE id='" + other + "'}}"
		id := w.Owner.CreateDoc(w.Work, "/Q&A <1>", markdown)
		if got := read(w.Client, args{"document_id": id}); strings.TrimSpace(got.Content) != markdown || got.Title != "Q&A <1>" {
			t.Errorf("read %+v", got)
		}
		paragraph := w.Owner.Children(id)[1].ID
		w.Tool("get_document_content", args{"document_id": id, "include_block_ids": true}).Want(http.StatusOK, paragraph)
		w.Tool("get_document_content", args{"document_id": paragraph}).Want(http.StatusBadRequest, "inside document "+id)
	})
}

func TestBorrowedTextIsNeitherReadNorFound(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		secret := w.Owner.Children(w.Owner.CreateDoc(w.Private, "/Diary", "first draft"))[0].ID
		open := w.Owner.Children(w.Owner.CreateDoc(w.Reference, "/Open", "public words"))[0].ID
		host := w.Owner.CreateDoc(w.Work, "/Host", fmt.Sprintf(
			"dynamic ((%s 'first draft'))\n\nstatic ((%[1]s \"my label\"))\n\n{{SELECT * FROM blocks WHERE id='%[1]s'}}\n\nharmless ((%s 'public words'))", secret, open))
		blocks := w.Owner.Children(host)
		second := w.Owner.CreateDoc(w.Work, "/Second hand", "via (("+blocks[0].ID+" 'dynamic first draft'))")
		w.Owner.Flush()
		before := read(w.Client, args{"document_id": host})

		w.Owner.UpdateBlock(secret, marker)
		w.Owner.Eventually("the anchor is rewritten", func() bool { return strings.Contains(w.Owner.Kramdown(host), marker) })
		for range 2 {
			w.Tool("get_document_content", args{"document_id": host}).Want(http.StatusOK, content.Placeholder, "my label", "'public words'").Lacks(marker)
			w.Tool("get_document_content", args{"document_id": second}).Want(http.StatusOK, "'dynamic'").Lacks(marker, "first draft")
			w.Owner.Flush()
			w.Owner.IndexEmbed(blocks[2].ID)
		}
		if after := read(w.Client, args{"document_id": host}); after != before {
			t.Errorf("an edit in Private shows in the read: %+v, then %+v", before, after)
		}
		wantContents(t, w, args{"content": marker})
		wantContents(t, w, args{"content": "harmless"}, "harmless public words")

		w.Allow(w.Private, audit.Read)
		w.Tool("get_document_content", args{"document_id": host}).Want(http.StatusOK, marker)
	})
}

func TestDocumentMovedToPrivateIsGoneAtOnce(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		id := w.Owner.CreateDoc(w.Work, "/"+marker, marker+" #"+marker+"#")
		linking := w.Owner.CreateDoc(w.Work, "/Linking", "(("+id+" '"+marker+"'))")
		w.Owner.Flush()
		w.Tool("get_document_content", args{"document_id": linking}).Want(http.StatusOK, marker)

		w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{id}, "toID": w.Private}, nil)
		w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusForbidden, w.Private)
		w.Tool("get_recently_updated_documents", nil).Want(http.StatusOK, "Linking").Lacks(marker)
		w.Tool("get_document_content", args{"document_id": linking}).Want(http.StatusOK).Lacks(marker)
		w.Tool("unified_search", args{"content": marker}).Want(http.StatusOK).Lacks(marker)
		w.Tool("list_all_tags", nil).Want(http.StatusOK).Lacks(marker)
	})
}

func TestLongDocumentComesInPagesAndFromAHeading(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		var sections []string
		for i := range 40 {
			sections = append(sections, fmt.Sprintf("## Part %d\n\n%s", i, strings.Repeat("长文", 1000)))
		}
		whole := strings.Join(sections, "\n\n")
		id := w.Owner.CreateDoc(w.Work, "/Long", whole)

		first := read(w.Client, args{"document_id": id})
		pages, last := []string{first.Content}, first
		for last.NextCursor != "" {
			last = read(w.Client, args{"document_id": id, "cursor": last.NextCursor})
			pages = append(pages, last.Content)
		}
		if len(pages) != 8 || strings.Join(pages, "") != whole || first.Version == last.Version {
			t.Errorf("%d pages that differ from the document, or share the version %s", len(pages), last.Version)
		}

		var outline struct {
			Headings []struct {
				ID   string `json:"id"`
				Text string `json:"text"`
			} `json:"headings"`
		}
		w.Tool("get_document_outline", args{"document_id": id}).Into(&outline)
		tail := read(w.Client, args{"document_id": id, "heading_id": outline.Headings[38].ID})
		if !strings.HasPrefix(tail.Content, "## Part 38") || outline.Headings[38].Text != "Part 38" || tail.Version == last.Version {
			t.Errorf("from a heading: %.40q, version %s", tail.Content, tail.Version)
		}

		w.Tool("get_document_content", args{"document_id": id, "cursor": "nonsense"}).Want(http.StatusBadRequest, "cursor")
		w.Owner.UpdateBlock(outline.Headings[0].ID, "## Changed")
		w.Tool("get_document_content", args{"document_id": id, "cursor": first.NextCursor}).Want(http.StatusConflict, "version_changed")
	})
}

type treeNode struct {
	ID       string     `json:"id"`
	Path     string     `json:"path"`
	Children []treeNode `json:"children"`
}

func treePaths(nodes []treeNode, parent string, paths map[string]string) {
	for _, node := range nodes {
		if strings.HasPrefix(node.Path, parent+"/") {
			paths[node.Path] = node.ID
		}
		treePaths(node.Children, node.Path, paths)
	}
}

func TestTreeIsNestedAndComplete(t *testing.T) {
	w := servertest.NewWorld(t)
	for i := range 84 {
		w.Owner.CreateDoc(w.Work, fmt.Sprintf("/a%d/b%d/c%d", i%4, i%3, i), "text")
	}
	for _, client := range []servertest.Client{w.Client, w.OverMCP()} {
		list := func(arguments args, want int) map[string]string {
			var tree struct {
				Documents []treeNode `json:"documents"`
			}
			client.Tool("get_document_tree", arguments).Into(&tree)
			paths := map[string]string{}
			if treePaths(tree.Documents, "", paths); len(paths) != want {
				t.Errorf("%v listed %d documents, want %d", arguments, len(paths), want)
			}
			return paths
		}
		paths := list(args{"id": w.Work, "depth": 3}, 100)
		list(args{"id": w.Work}, 4)
		list(args{"depth": 2}, 16)
		list(args{"id": paths["/a1"], "depth": 5}, 24)
		list(args{"id": paths["/a0/b0/c0"]}, 0)
	}
}

func TestUserGuideIsReadAndSearchedInBothLanguages(t *testing.T) {
	w := servertest.NewWorld(t)
	guides := 0
	for _, notebook := range w.Owner.Notebooks() {
		if notebook.ID == w.Work || notebook.ID == w.Reference || notebook.ID == w.Private {
			continue
		}
		guides++
		w.Allow(notebook.ID, audit.Read)
		for _, document := range find(w.Client, "get_recently_updated_documents", args{"notebook_id": notebook.ID, "limit": 1000}).Results {
			if got := read(w.Client, args{"document_id": document.ID}); got.Title != document.Content || strings.Contains(got.Content, content.Placeholder) {
				t.Errorf("%s reads as %q, or has a hidden anchor", document.Path, got.Title)
			}
		}
	}
	if guides < 2 {
		t.Skip("this kernel lacks the English and Chinese user guides")
	}
	w.Tool("unified_search", args{"content": "快照 密钥"}).Want(http.StatusOK, "快照", "密钥")
	w.Tool("unified_search", args{"content": "snapshot key"}).Want(http.StatusOK, "snapshot", "key")
}

func TestAnchorOutlivingItsTargetStaysHidden(t *testing.T) {
	w := servertest.NewWorld(t)
	diary := w.Owner.CreateDoc(w.Private, "/Diary", marker)
	ref := "((" + w.Owner.Children(diary)[0].ID + " '" + marker + "'))"
	host := w.Owner.CreateDoc(w.Work, "/Host", "see "+ref+"\n\n- item "+ref)
	second := w.Owner.CreateDoc(w.Work, "/Second hand", "(("+w.Owner.Children(host)[0].ID+" 'see "+marker+"'))")
	w.Owner.Call("/api/filetree/removeDocByID", args{"id": diary}, nil)
	w.Owner.Eventually("the target is gone", func() bool { return w.Owner.Kramdown(diary) == "" })

	// Each later write of the block makes the real kernel forget more of the ref, and keep its anchor.
	for range 3 {
		w.Owner.Flush()
		for _, id := range []string{host, second} {
			w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK).Lacks(marker)
			w.Post("/api/block/getBlockKramdown", args{"id": id}).Want(http.StatusOK).Lacks(marker)
		}
		w.Tool("unified_search", args{"content": marker}).Want(http.StatusOK).Lacks(marker)
		w.Tool("unified_search", args{"content": marker, "types": []string{"l", "i"}}).Want(http.StatusOK).Lacks(marker)
		for _, table := range []string{"blocks", "spans", "refs"} {
			w.Tool("query_sql", args{"stmt": "SELECT * FROM " + table}).Want(http.StatusOK).Lacks(marker)
		}
		for _, block := range w.Owner.Children(host) {
			var stored struct {
				Kramdown string `json:"kramdown"`
			}
			w.Owner.Call("/api/block/getBlockKramdown", args{"id": block.ID, "mode": "textmark"}, &stored)
			w.Owner.UpdateBlock(block.ID, stored.Kramdown)
		}
		// Another ref keeps the document in the refs table.
		w.Owner.Call("/api/block/appendBlock", args{"parentID": host, "dataType": "markdown", "data": "((" + second + ` "fine"))`}, nil)
	}
}

func TestSQLAndTagsFollowTheOwnersMoveAtOnce(t *testing.T) {
	w := servertest.NewWorld(t)
	if !w.Owner.Real {
		t.Skip("the sample workspace keeps no journal of its index")
	}
	for tool, arguments := range map[string]args{"query_sql": {"stmt": "SELECT content FROM blocks"}, "list_all_tags": nil} {
		id := w.Owner.CreateDoc(w.Work, "/"+tool, "#"+marker+"#")
		w.Owner.Flush()
		w.Tool(tool, arguments).Want(http.StatusOK, marker)
		w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{id}, "toID": w.Private}, nil)
		w.Tool(tool, arguments).Want(http.StatusOK).Lacks(marker)
	}
}
