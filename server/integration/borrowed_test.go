package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
)

// scene is a World in which Private holds a paragraph that reads marker.
type scene struct {
	*servertest.World
	t             *testing.T
	diary, secret string
	blocks        int
}

func newScene(t *testing.T) *scene {
	s := &scene{World: servertest.NewWorld(t), t: t}
	s.diary = s.Owner.CreateDoc(s.Private, "/Diary", marker)
	s.secret = s.first(s.diary)
	return s
}

func (s *scene) first(id string) string { return s.Owner.Children(id)[0].ID }

func anchor(id, text string) string { return "((" + id + " '" + text + "'))" }

// write makes a document in Work, and gives it with its first block.
func (s *scene) write(markdown string) (document, block string) {
	s.blocks++
	document = s.Owner.CreateDoc(s.Work, fmt.Sprint("/Note ", s.blocks), markdown)
	s.Owner.Flush()
	return document, s.first(document)
}

// writeOld is write for one block that was last changed years ago.
func (s *scene) writeOld(markdown string) (documentID, block string) {
	return s.write(fmt.Sprintf("%s\n{: id=\"%s\" updated=\"20200101000000\"}", markdown, document.NewID(time.Date(2020, 1, 1, 0, 0, 0, 0, time.Local))))
}

func (s *scene) needsRealKernel(what string) {
	if !s.Owner.Real {
		s.t.Skip("the sample workspace does not model " + what)
	}
}

func (s *scene) setOpen(notebook string, open bool) {
	s.Owner.Call("/api/notebook/"+map[bool]string{true: "open", false: "close"}[open]+"Notebook", args{"notebook": notebook}, nil)
	s.Owner.Eventually("the index follows the notebook", func() bool { return s.indexed("box", notebook) == open })
}

func (s *scene) indexed(column, value string) bool {
	var rows []args
	s.Owner.Flush()
	s.Owner.Query("SELECT id FROM blocks WHERE "+column+"='"+value+"'", &rows)
	return len(rows) > 0
}

// wantHidden wants marker stored in each of the documents, and in no reply about them or about the workspace.
func (s *scene) wantHidden(documents ...string) {
	s.t.Helper()
	s.Owner.Flush()
	replies := map[string]servertest.Reply{}
	paths := []string{"block/getBlockKramdown", "block/getChildBlocks", "export/exportMdContent"}
	if s.Owner.Real {
		paths = append(paths, "block/getBlockDOM", "filetree/getDoc", "outline/getDocOutline")
	}
	for _, id := range documents {
		s.Owner.Eventually("the document is indexed", func() bool { return s.indexed("id", id) })
		if stored := s.Owner.Kramdown(id); !strings.Contains(stored, marker) {
			s.t.Fatalf("there is nothing to hide in %s", stored)
		}
		replies["content of "+id] = s.Tool("get_document_content", args{"document_id": id})
		replies["outline of "+id] = s.Tool("get_document_outline", args{"document_id": id})
		for _, path := range paths {
			replies[path+" of "+id] = s.Post("/api/"+path, args{"id": id})
		}
	}
	for _, table := range []string{"blocks", "spans", "refs", "attributes", "assets"} {
		replies[table] = s.Post("/api/query/sql", args{"stmt": "SELECT * FROM " + table + " LIMIT 1000"})
	}
	replies["search"] = s.Tool("unified_search", args{"content": marker})
	replies["search of containers"] = s.Tool("unified_search", args{"content": marker, "types": []string{"l", "i", "b", "callout"}})
	replies["full text"] = s.Post("/api/search/fullTextSearchBlock", args{"query": marker})
	replies["tags"] = s.Tool("list_all_tags", nil)
	replies["getTag"] = s.Post("/api/tag/getTag", args{})
	for route, reply := range replies {
		if at := strings.Index(string(reply.Body), marker); reply.Status != http.StatusOK || at >= 0 {
			s.t.Errorf("%s: %d %.400s", route, reply.Status, reply.Body[max(at-200, 0):])
		}
	}
}

// wantShown wants a document read with no anchor hidden, and all its rows in SQL.
func (s *scene) wantShown(document string) {
	s.t.Helper()
	s.Owner.Flush()
	s.Tool("get_document_content", args{"document_id": document}).Want(http.StatusOK).Lacks(content.Placeholder)
	for _, table := range []string{"blocks", "spans", "refs"} {
		var got, want []args
		statement := "SELECT content FROM " + table + " WHERE root_id='" + document + "' ORDER BY 1 LIMIT 1000"
		s.Owner.Query(statement, &want)
		if s.Post("/api/query/sql", args{"stmt": statement}).Data(&got); len(got) != len(want) {
			s.t.Errorf("%s has %v, want %v", table, got, want)
		}
	}
}

const titlePlacing = "> [!NOTE] see @\n> body"

// leafPlacings are the ways in which one block can hold the ref @, whose target is % and whose anchor is marker.
var leafPlacings = []string{
	"see @", "## see @", "| a |\n|---|\n| @ |", "see **@**", `((% "label")) and @`,
	`<span data-type="block-ref tag" data-subtype="d" data-id="%">` + marker + `</span>`,
	`<span data-type="a block-ref" data-subtype="d" data-id="%" data-href="https://example.com">` + marker + `</span>`,
}

func placed(placing, target string) string {
	return strings.NewReplacer("@", anchor(target, marker), "%", target).Replace(placing)
}

func everywhere(target string) string {
	return placed(strings.Join(leafPlacings, "\n\n")+"\n\n- outer\n  - see @\n\n> see @\n\n> [!NOTE]\n> see @", target)
}

func TestOrphanedAnchorsStayHidden(t *testing.T) {
	for name, lose := range map[string]func(*scene){
		"removed": func(s *scene) { s.Owner.Call("/api/block/deleteBlock", args{"id": s.secret}, nil) },
		"closed":  func(s *scene) { s.setOpen(s.Private, false) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			host, paragraph := s.write(everywhere(s.secret))
			second, _ := s.write(anchor(paragraph, "see "+marker))
			lose(s)
			for range 2 {
				for _, block := range s.Owner.Children(host) {
					var stored struct {
						Kramdown string `json:"kramdown"`
					}
					s.Owner.Call("/api/block/getBlockKramdown", args{"id": block.ID, "mode": "textmark"}, &stored)
					s.Owner.UpdateBlock(block.ID, stored.Kramdown)
				}
				s.wantHidden(host, second)
			}
		})
	}
}

func TestDocumentTagsAndImagesBelongToTheirDocumentsNotebook(t *testing.T) {
	s := newScene(t)
	named := s.Agent("named", audit.Grants{s.Work: audit.Read})
	decorate := func(id, word string) {
		s.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"tags": word, "title-img": `background-image:url("assets/` + word + `.png")`}}, nil)
		s.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"memo": "again"}}, nil)
		s.Owner.Flush()
	}
	open, _ := s.write("open")
	moved, _ := s.write("moved")
	decorate(open, "plover")
	decorate(moved, marker)
	decorate(s.diary, marker)
	s.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{moved}, "toID": s.Private}, nil)
	s.wantHidden()
	for _, client := range []servertest.Client{s.Client, named} {
		client.Tool("list_all_tags", nil).Want(http.StatusOK, "plover").Lacks(marker)
		client.Tool("unified_search", args{"tag": "plover"}).Want(http.StatusOK, open)
		client.Tool("query_sql", args{"stmt": "SELECT content FROM spans"}).Want(http.StatusOK, "plover").Lacks(marker)
	}
}

func TestAnchorsToAContainerStayHiddenWhenItStopsBorrowing(t *testing.T) {
	s := newScene(t)
	_, quote := s.write("> " + anchor(s.secret, marker) + "\n>\n> more")
	host, paragraph := s.write(everywhere(quote))
	title, _ := s.write(placed(titlePlacing, quote))
	third, _ := s.write(anchor(paragraph, "see "+marker))
	s.Post("/api/block/deleteBlock", args{"id": s.first(quote)}).Data(nil)
	s.wantStaleHidden(host, title, third)
}

// wantStaleHidden is wantHidden for those of the documents whose anchors the kernel has not refreshed.
func (s *scene) wantStaleHidden(documents ...string) {
	s.t.Helper()
	if !s.Owner.Real {
		documents = slices.DeleteFunc(documents, func(id string) bool { return !strings.Contains(s.Owner.Kramdown(id), marker) })
	}
	if len(documents) == 0 {
		s.needsRealKernel("this missed refresh")
	}
	s.wantHidden(documents...)
}

func TestAnchorsThatMissAnEditInAClosedNotebookStayHidden(t *testing.T) {
	s := newScene(t)
	lending, relay := s.writeOld(anchor(s.secret, marker))
	var hosts []string
	for _, placing := range leafPlacings {
		host, _ := s.writeOld(placed(placing, relay))
		hosts = append(hosts, host)
	}
	s.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{lending}, "toID": s.Reference}, nil)
	s.setOpen(s.Work, false)
	s.Owner.UpdateBlock(relay, "clean")
	s.setOpen(s.Work, true)
	s.wantHidden(hosts...)
}

func TestACalloutTitleThatMissesAnEditStaysHidden(t *testing.T) {
	s := newScene(t)
	_, relay := s.writeOld(anchor(s.secret, marker))
	title, _ := s.write(placed(titlePlacing, relay))
	s.Tool("update_block", args{"block_id": relay, "content": "clean"}).Want(http.StatusOK)
	s.wantStaleHidden(title)
}

// The kernel passes a refresh on from only one block of each document.
func TestAnchorsAtTheEndOfABrokenChainStayHidden(t *testing.T) {
	s := newScene(t)
	_, relay := s.write(anchor(s.secret, marker))
	middle, _ := s.write(anchor(relay, marker) + "\n\n" + anchor(relay, marker))
	host, _ := s.write(everywhere(s.Owner.Children(middle)[1].ID))
	s.Tool("update_block", args{"block_id": relay, "content": "clean"}).Want(http.StatusOK)
	s.wantStaleHidden(host)
}

func TestBorrowedTextStaysHiddenWhereverItIsTaken(t *testing.T) {
	s := newScene(t)
	host, paragraph := s.write(everywhere(s.secret) + "\n\n" + placed(titlePlacing, s.secret))
	other, _ := s.write("other")
	s.Post("/api/block/moveBlock", args{"id": paragraph, "parentID": other}).Data(nil)
	s.Post("/api/filetree/renameDocByID", args{"id": host, "title": "Renamed"}).Data(nil)
	s.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{other}, "toID": s.Reference}, nil)
	s.wantHidden(host, other)

	s.Owner.Call("/api/attr/setBlockAttrs", args{"id": s.secret, "attrs": args{"name": marker + " named", "alias": marker + " alias"}}, nil)
	s.wantHidden(host, other)

	s.setOpen(s.Private, false)
	s.wantHidden(host, other)
	s.setOpen(s.Private, true)
	s.wantHidden(host, other)

	s.needsRealKernel("duplicates")
	var duplicate struct {
		ID string `json:"id"`
	}
	s.Owner.Call("/api/filetree/duplicateDoc", args{"id": host}, &duplicate)
	s.wantHidden(duplicate.ID)
}

func TestBorrowedTextStaysHiddenWhenAHeadingBecomesADocument(t *testing.T) {
	s := newScene(t)
	s.needsRealKernel("turning headings into documents")
	_, heading := s.write("# Section\n\n" + everywhere(s.secret))
	s.Owner.Call("/api/filetree/heading2Doc", args{"srcHeadingID": heading, "targetNoteBook": s.Work, "targetPath": "/"}, nil)
	s.wantHidden(heading)

	host, paragraph := s.write("host")
	s.Owner.Call("/api/filetree/doc2Heading", args{"srcID": heading, "targetID": paragraph, "after": true}, nil)
	s.wantHidden(host)
}

func TestAnchorsThatTheKernelMadeFromReadableTextStayVisible(t *testing.T) {
	s := newScene(t)
	texts := []string{
		"it's <1> & \"quoted\" `a<b` **bold** #tag#", "two\nlines", strings.Repeat("long words ", 30), strings.Repeat("长", 200),
		strings.Repeat("x", 93) + "'s cut inside an entity", strings.Repeat("x", 93) + "&cut inside an entity",
		`a [link](https://example.com/?a=1&b=2 "title"), [another](https://example.com) and more`,
		"[https://example.com](https://example.com) pasted", "![alt](assets/a.png) after", "![](assets/a.png)",
	}
	var leaves, refs []string
	for range texts {
		_, quote := s.write("> draft\n>\n> more")
		leaves, refs = append(leaves, s.first(quote)), append(refs, anchor(quote, "draft"))
	}
	host, _ := s.write(strings.Join(refs, "\n\n"))
	for i, text := range texts {
		s.Owner.UpdateBlock(leaves[i], text)
	}
	s.Owner.Eventually("the anchors are refreshed", func() bool { return strings.Count(s.Owner.Kramdown(host), "'draft'") <= 1 })
	s.wantShown(host)
}

func TestALinkIntoAnUnreadableNotebookCostsNoFlush(t *testing.T) {
	s := newScene(t)
	host, _ := s.write(anchor(s.secret, marker))
	paths := s.Tap.During(func() {
		s.Tool("get_document_content", args{"document_id": host}).Want(http.StatusOK, content.Placeholder)
	})
	if slices.Contains(paths, "/api/sqlite/flushTransaction") {
		t.Errorf("the kernel saw %v", paths)
	}
}

func TestAMoveShowsAtOnceAmongHundredsOfLinks(t *testing.T) {
	s := newScene(t)
	moved := s.Owner.CreateDoc(s.Work, "/"+marker, "")
	links := []string{anchor(moved, marker)}
	for i := range 301 {
		links = append(links, anchor(s.Owner.CreateDoc(s.Reference, fmt.Sprint("/", i), ""), fmt.Sprint(i)))
	}
	host, _ := s.write(strings.Join(links, "\n\n"))
	s.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{moved}, "toID": s.Private}, nil)
	s.Tool("get_document_content", args{"document_id": host}).Want(http.StatusOK, links[1:]...).Lacks(marker)
}

func TestAnchorsThatAnAgentTypedStayVisible(t *testing.T) {
	s := newScene(t)
	document, edited := s.writeOld("draft")
	s.Owner.UpdateBlock(edited, "edited since")
	_, heading := s.write("## Heading")
	_, linking := s.write("see " + anchor(document, "a note"))
	_, list := s.write("- the budget for May")
	host, block := s.writeOld("start")
	typed := strings.Join([]string{anchor(document, "mine"), anchor(edited, "mine"), anchor(heading, "mine"), anchor(linking, "mine"), anchor(list, "budget"), "((" + list + "))"}, " ")
	s.Tool("update_block", args{"block_id": block, "content": typed, "dry_run": true}).Want(http.StatusOK, "mine").Lacks(content.Placeholder)
	s.Tool("update_block", args{"block_id": block, "content": typed}).Want(http.StatusOK)
	s.wantShown(host)
}

func TestKernelsAnchorCacheCannotBeMadeToTell(t *testing.T) {
	for name, rewrite := range map[string]func(s *scene, id, markdown string) servertest.Reply{
		"tool": func(s *scene, id, markdown string) servertest.Reply {
			return s.Tool("update_block", args{"block_id": id, "content": markdown})
		},
		"api": func(s *scene, id, markdown string) servertest.Reply {
			return s.Post("/api/block/updateBlock", args{"id": id, "dataType": "markdown", "data": markdown})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			_, borrower := s.write(anchor(s.secret, marker))
			_, harmless := s.write("never linked to anything")
			note, linking := s.write("soon a link")
			step := func(id, markdown string) {
				rewrite(s, id, markdown).Want(http.StatusOK).Lacks(marker)
				s.Owner.Flush()
			}
			step(linking, anchor(borrower, "mine"))
			step(borrower, anchor(s.secret, content.Placeholder)+" edited")
			step(linking, "no link")
			step(borrower, "clean")

			s.Restart()
			step(linking, anchor(borrower, "mine"))
			s.Tool("get_document_content", args{"document_id": note}).Want(http.StatusOK).Lacks(marker)
			s.Tool("query_sql", args{"stmt": "SELECT content, markdown FROM blocks"}).Want(http.StatusOK).Lacks(marker)
			step(linking, "(("+borrower+` "mine")) `+anchor(harmless, "fine"))
			s.Tool("get_document_content", args{"document_id": note}).Want(http.StatusOK, "mine").Lacks(marker, content.Placeholder)
		})
	}
}

// The kernel's anchor cache outlives its block, and fills a link to a document that is given the same id.
func TestAReusedIDBringsNoOldTextBack(t *testing.T) {
	s := newScene(t)
	page, _ := s.write("first\n\n" + anchor(s.secret, marker))
	borrower := s.Owner.Children(page)[1].ID
	note, linking := s.write(anchor(borrower, "x"))
	s.Owner.UpdateBlock(borrower, anchor(s.secret, marker)+" edited")
	s.Owner.Eventually("the anchor is refreshed", func() bool { return strings.Contains(s.Owner.Kramdown(linking), marker) })
	s.Owner.UpdateBlock(linking, "no link")
	s.Owner.Call("/api/block/deleteBlock", args{"id": borrower}, nil)
	s.Owner.Flush()
	s.Owner.Call("/api/filetree/createDocWithMd", args{"notebook": s.Work, "path": "/Reused", "markdown": "", "id": borrower}, nil)
	s.Owner.UpdateBlock(linking, anchor(borrower, marker))
	s.wantHidden(note)
	s.Tool("get_document_content", args{"document_id": note}).Want(http.StatusOK, "Reused")
}
