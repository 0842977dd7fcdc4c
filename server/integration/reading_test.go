package integration

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/servertest"
)

// readAll follows the cursors, and wants every page within the default size.
func readAll(t *testing.T, client servertest.Client, arguments args) (pages []page) {
	t.Helper()
	for cursor := ""; len(pages) == 0 || cursor != ""; cursor = pages[len(pages)-1].NextCursor {
		var got page
		arguments["cursor"] = cursor
		reply := client.Tool("get_document_content", arguments)
		if reply.Into(&got); len(reply.Body) > content.PageBytes+500 {
			t.Errorf("a page has %d bytes", len(reply.Body))
		}
		pages = append(pages, got)
	}
	return pages
}

func joined(pages []page) (whole string) {
	for _, one := range pages {
		whole += one.Content
	}
	return whole
}

func TestABlockLargerThanAPageIsSplitAndCannotBeWrittenBackInPart(t *testing.T) {
	s := newScene(t)
	var list strings.Builder
	for i := range 900 {
		fmt.Fprintf(&list, "- 第%d项 %s\n", i, strings.Repeat("长", 20))
	}
	for _, whole := range []string{"start\n\n" + strings.ReplaceAll(fmt.Sprint(rand.New(rand.NewPCG(1, 2)).Perm(12_000))[1:60_000], " ", `长"`) + "\n\nend", strings.TrimSpace(list.String())} {
		document, _ := s.write(whole)
		pages := readAll(t, s.Client, args{"document_id": document})
		if len(pages) < 3 || joined(pages) != whole {
			t.Errorf("%d pages that do not make the document", len(pages))
		}
		version := pages[len(pages)-1].Version
		s.Tool("update_document", args{"document_id": document, "content": pages[1].Content}).Want(http.StatusConflict, "read in pages")
		s.Tool("update_document", args{"document_id": document, "content": pages[1].Content, "expected_version": pages[1].Version}).Want(http.StatusConflict, "only a part")
		s.Tool("update_document", args{"document_id": document, "content": pages[1].Content, "expected_version": version}).Want(http.StatusConflict, "just one page")
		s.Tool("update_document", args{"document_id": document, "content": whole + "\n\nmore", "expected_version": version}).Want(http.StatusOK)
	}
}

func TestASectionIsReadAloneAndIsNotTakenForTheDocument(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		document := w.Owner.CreateDoc(w.Work, "/Plan", "## One\n\na\n\n## Two\n\nb\n\n### Below\n\nc\n\n## Three\n\nd")
		w.Owner.Call("/api/attr/setBlockAttrs", args{"id": document, "attrs": args{"alias": "Q&A", "custom-sy-unknown": marker}}, nil)
		arguments := args{"document_id": document, "heading_id": w.Owner.Children(document)[2].ID, "section_only": true}
		w.Tool("get_document_content", arguments).Want(http.StatusOK, `"attributes":{"alias":"Q`).Lacks(marker)
		section := read(w.Client, arguments)
		if section.Content != "## Two\n\nb\n\n### Below\n\nc" || section.NextCursor != "" {
			t.Errorf("read %+v", section)
		}
		w.Tool("update_document", args{"document_id": document, "content": section.Content}).Want(http.StatusConflict)
		w.Tool("update_document", args{"document_id": document, "content": section.Content, "expected_version": section.Version}).Want(http.StatusConflict)
		w.Tool("get_document_content", args{"document_id": document, "section_only": true}).Want(http.StatusBadRequest, "heading_id")
	})
}

func TestBlocksOfANewerSiYuanShowNoBorrowedText(t *testing.T) {
	s := newScene(t)
	document, block := s.write("text")
	ref := `{"Type":"NodeTextMark","TextMarkType":"block-ref","TextMarkBlockRefID":"` + s.secret + `","TextMarkBlockRefSubtype":"d","TextMarkTextContent":"MARK"}`
	file := strings.ReplaceAll(`{"ID":"`+document+`","Type":"NodeDocument","Properties":{"id":"`+document+`","title":"on `+anchor(s.secret, "MARK")+`"},"Children":[
		{"ID":"`+unknownID+`","Type":"NodeTabs","TabTitle":"MARK","Data":"MARK","Properties":{"id":"`+unknownID+`","tab-title":"MARK"},"Children":[
			{"Type":"NodeText","Data":"MARK"},
			{"ID":"`+block+`","Type":"NodeParagraph","Properties":{"id":"`+block+`"},"Children":[{"Type":"NodeText","Data":"own words"},`+ref+`]}]}]}`, "MARK", marker)
	s.Tap.Intercept(func(w http.ResponseWriter, r *http.Request, kernel http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(document+".sy")) && r.URL.Path == "/api/file/getFile" {
			io.WriteString(w, file)
			return
		}
		kernel.ServeHTTP(w, r)
	})
	s.Tool("get_document_content", args{"document_id": document}).Want(http.StatusOK, "own words").Lacks(marker)
	s.Post("/api/file/getFile", args{"path": "/data/" + s.Work + "/" + document + ".sy"}).Want(http.StatusOK, "own words").Lacks(marker)
	s.Post("/api/export/exportMdContent", args{"id": document}).Want(http.StatusOK, "own words").Lacks(marker)
	s.Post("/api/block/getBlockKramdown", args{"id": block}).Want(http.StatusOK, "own words").Lacks(marker)
	s.Post("/api/block/getBlockKramdown", args{"id": document}).Want(http.StatusForbidden, "newer SiYuan").Lacks(marker)
}

func TestNoAnchorOfTheUserGuidesIsHidden(t *testing.T) {
	s := newScene(t)
	for _, notebook := range s.Owner.Notebooks() {
		if notebook.ID != s.Private {
			s.Allow(notebook.ID, audit.Read)
		}
	}
	var documents []struct {
		ID string `json:"id"`
	}
	s.Owner.Query("SELECT DISTINCT root_id AS id FROM refs WHERE box LIKE '202%' AND box < '2025' LIMIT 1000", &documents)
	if len(documents) == 0 {
		t.Skip("the kernel has no user guide open")
	}
	for _, document := range documents {
		var shown struct {
			Kramdown string `json:"kramdown"`
		}
		s.Post("/api/block/getBlockKramdown", args{"id": document.ID}).Data(&shown)
		if got, want := dynamicRefs.FindAllString(shown.Kramdown, -1), dynamicRefs.FindAllString(s.Owner.Kramdown(document.ID), -1); !slices.Equal(got, want) {
			t.Errorf("%s shows %q, and has %q", document.ID, got, want)
		}
	}
}

var dynamicRefs = regexp.MustCompile(`\(\(\S+ '.*?'\)\)`)

func TestFilesTellNothingOfAHiddenPage(t *testing.T) {
	s := newScene(t)
	parent := s.Owner.CreateDoc(s.Work, "/Team", "text")
	hidden := s.Owner.CreateDoc(s.Work, "/Team/"+marker, marker)
	below := s.Owner.CreateDoc(s.Work, "/Team/"+marker+"/Pay", marker)
	linking, _ := s.write(anchor(hidden, marker))
	s.AllowPage(hidden, audit.None)
	s.wantHidden(linking)

	folder := "/data/" + s.Work
	s.Post("/api/file/readDir", args{"path": folder}).Want(http.StatusOK, parent+".sy").Lacks(`"`+parent+`"`, hidden)
	alike := func(path, hiddenPath string) {
		t.Helper()
		answer := func(id string) string {
			reply := s.Post(path, args{"path": strings.ReplaceAll(hiddenPath, hidden, id)})
			return fmt.Sprint(reply.Status, requestID.ReplaceAllString(strings.ReplaceAll(string(reply.Body), id, "ID"), ""))
		}
		if got, want := answer(hidden), answer(unknownID); got != want || strings.Contains(got, below) {
			t.Errorf("%s of %s: %s, but of an unknown page %s", path, hiddenPath, got, want)
		}
	}
	alike("/api/file/getFile", folder+"/"+parent+"/"+hidden+".sy")
	alike("/api/file/readDir", folder+"/"+parent+"/"+hidden)
	alike("/api/file/readDir", folder+"/"+parent+"/"+hidden+".sy")
	s.Post("/api/file/readDir", args{"path": folder + "/" + parent}).Want(http.StatusOK, `"code":404`)
	s.Post("/api/file/getFile", args{"path": folder + "/.siyuan/sort.json"}).Want(http.StatusForbidden)
	s.Post("/api/block/checkBlockExist", args{"id": below}).Want(http.StatusOK, `"data":false`)
	if s.Owner.Real {
		s.Post("/api/block/getDocInfo", args{"id": parent}).Want(http.StatusOK, `"subFileCount":0`)
		s.Post("/api/block/getDocsInfo", args{"ids": []string{parent, linking}, "refCount": true}).Want(http.StatusOK, `"name":"Team"`).Lacks(`"subFileCount":1`)
	}

	project := s.Owner.CreateDoc(s.Work, "/Team/Apollo", "apollo words")
	confined := s.Agent("confined", audit.Grants{project: audit.Read})
	confined.Post("/api/file/readDir", args{"path": folder}).Want(http.StatusOK, parent+".sy").Lacks(linking)
	confined.Post("/api/file/readDir", args{"path": folder + "/" + parent}).Want(http.StatusOK, project).Lacks(hidden)
	confined.Post("/api/file/getFile", args{"path": folder + "/" + parent + "/" + project + ".sy"}).Want(http.StatusOK, "apollo words")
	for _, path := range []string{parent + ".sy", linking + ".sy", ".siyuan/conf.json"} {
		confined.Post("/api/file/getFile", args{"path": folder + "/" + path}).Want(http.StatusForbidden)
	}
}

var requestID = regexp.MustCompile(`"request_id":"\w+"`)

func TestLastWeeksDailyNotesTakeOneCall(t *testing.T) {
	s := newScene(t)
	agent := s.Agent("journal", audit.Grants{s.Work: audit.Read | audit.Write}).OverMCP()
	day := func(ago int) time.Time { return time.Now().AddDate(0, 0, -ago) }
	marked := func(ago int, markdown string) string {
		document, _ := s.write(markdown)
		stamp := day(ago).Format("20060102")
		s.Owner.Call("/api/attr/setBlockAttrs", args{"id": document, "attrs": args{"custom-dailynote-" + stamp: stamp}}, nil)
		return document
	}
	long := strings.TrimSpace(strings.Repeat("a long day\n\n", 4000))
	marked(9, long)
	marked(3, "three days ago "+anchor(s.secret, marker))
	s.AllowPage(marked(2, marker), audit.None)
	s.Owner.CreateDoc(s.Work, day(1).Format("/daily note/2006/01/2006-01-02"), "yesterday, unmarked")
	s.Owner.CreateDoc(s.Work, day(4).Format("/Meetings/2006-01-02"), "no daily note")
	agent.Tool("append_to_daily_note", args{"notebook_id": s.Work, "content": "today"}).Want(http.StatusOK)

	type notes struct {
		Notes []struct {
			Date    string `json:"date"`
			Content string `json:"content"`
		} `json:"notes"`
		NextCursor string `json:"next_cursor"`
	}
	var week notes
	agent.Tool("get_daily_notes", args{"notebook_id": "Work"}).Lacks(marker).Into(&week)
	if len(week.Notes) != 3 || week.Notes[0].Date != day(3).Format(time.DateOnly) || week.Notes[1].Content != "yesterday, unmarked" || week.Notes[2].Content != "today" {
		t.Errorf("got %+v", week)
	}
	var all string
	for cursor, pages := "", 0; pages == 0 || cursor != ""; pages++ {
		var got notes
		agent.Tool("get_daily_notes", args{"notebook_id": s.Work, "from": "2001-01-01", "to": day(4).Format(time.DateOnly), "cursor": cursor}).Into(&got)
		all, cursor = all+got.Notes[0].Content, got.NextCursor
	}
	if all != long {
		t.Errorf("the long note's pages have %d bytes, want %d", len(all), len(long))
	}
	agent.Tool("get_daily_notes", args{"notebook_id": s.Work, "from": "last week"}).Want(http.StatusBadRequest, "from")
	agent.Tool("get_daily_notes", args{"notebook_id": s.Private}).Want(http.StatusForbidden)
}

func noisePicture(width, height int) []byte {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	var file bytes.Buffer
	png.Encode(&file, picture)
	return file.Bytes()
}

func TestAnImageInANoteCanBeLookedAt(t *testing.T) {
	s := newScene(t)
	small := noisePicture(8, 8)
	path, large := s.Owner.Upload("my 照片.png", small), s.Owner.Upload("large.png", noisePicture(4100, 900))
	archive := s.Owner.Upload("large.zip", make([]byte, 4<<20))
	document, _ := s.write("![](" + path + ") ![](" + large + ") [zip](" + archive + ") ![](assets/gone.png)")
	encoded := base64.StdEncoding.EncodeToString(small)

	s.Tool("get_asset", args{"document_id": document, "path": path}).Want(http.StatusOK, `"media_type":"image/png"`, encoded)
	call := args{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": args{
		"name": "get_asset", "arguments": args{"document_id": document, "path": strings.ReplaceAll(path, " ", "%20")},
	}}
	reply := s.Agent("viewer", audit.Grants{s.Work: audit.Read}).Post("/mcp", call, "Accept", "application/json, text/event-stream")
	if reply.Want(http.StatusOK, `"type":"image"`, `"mimeType":"image/png"`); bytes.Count(reply.Body, []byte(encoded)) != 1 {
		t.Errorf("over MCP: %s", reply.Body)
	}
	var scaled struct {
		Content []byte `json:"content"`
	}
	s.Tool("get_asset", args{"document_id": document, "path": large}).Into(&scaled)
	if size, format, err := image.DecodeConfig(bytes.NewReader(scaled.Content)); format != "jpeg" || size.Width != 1367 || size.Height != 300 {
		t.Errorf("scaled to %s of %+v: %v", format, size, err)
	}
	s.Tool("get_asset", args{"document_id": document, "path": archive}).Want(http.StatusRequestEntityTooLarge, "3 MiB")
	s.Tool("get_asset", args{"document_id": document, "path": "assets/gone.png"}).Want(http.StatusNotFound)
	s.Tool("get_asset", args{"document_id": document, "path": "assets/../../conf/conf.json"}).Want(http.StatusBadRequest)
}

func TestWritingALinkGainsNoAssetOfAHiddenNote(t *testing.T) {
	s := newScene(t)
	private, shared := s.Owner.Upload("scan 1.txt", []byte(marker)), s.Owner.Upload("logo.txt", []byte("logo"))
	s.Owner.CreateDoc(s.Private, "/Scans", "![]("+private+") ![]("+shared+")")
	s.Owner.CreateDoc(s.Reference, "/Brand", "![]("+shared+")")
	document, block := s.write("text")
	s.Tool("get_asset", args{"document_id": document, "path": private}).Want(http.StatusForbidden, "does not link")
	s.Tool("set_attributes", args{"block_id": document, "attributes": args{"title-img": `background-image:url("` + private + `")`}}).Want(http.StatusOK)
	s.Tool("get_asset", args{"document_id": document, "path": private}).Want(http.StatusForbidden, "does not link")
	for _, markdown := range []string{
		"![](" + private + ")", "[a](" + strings.ReplaceAll(private, " ", "%20") + "?x=1)", "![](./" + strings.Replace(private, "scan", "SCAN", 1) + ")",
		`<video src="` + private + `"></video>`,
	} {
		for name, write := range s.writesOf(document, block, markdown) {
			s.wantRefused(name+" of "+markdown, write, "upload_asset")
		}
	}
	s.Tool("append_to_document", args{"document_id": document, "content": "![](" + shared + ")"}).Want(http.StatusOK)
	s.Tool("get_asset", args{"document_id": document, "path": shared}).Want(http.StatusOK)

	s.setOpen(s.Private, false)
	s.Tool("append_to_document", args{"document_id": document, "content": "![](" + private + ")"}).Want(http.StatusForbidden)
	var uploaded struct {
		Path     string `json:"path"`
		Markdown string `json:"markdown"`
	}
	s.Tool("upload_asset", args{"document_id": document, "filename": "mine.txt", "content": []byte("mine")}).Into(&uploaded)
	s.Tool("append_to_document", args{"document_id": document, "content": uploaded.Markdown}).Want(http.StatusOK)
	s.Tool("get_asset", args{"document_id": document, "path": uploaded.Path}).Want(http.StatusOK)
}

func BenchmarkRead(b *testing.B) {
	w := servertest.NewWorld(b)
	target := w.Owner.CreateDoc(w.Reference, "/Target", "words")
	for _, size := range []struct{ blocks, refs int }{{60, 0}, {60, 5}, {5000, 0}, {5000, 500}} {
		paragraphs := make([]string, size.blocks)
		for i := range paragraphs {
			if paragraphs[i] = fmt.Sprint("Paragraph **", i, "** ", strings.Repeat("of some plain words ", 9)); i < size.refs {
				paragraphs[i] += anchor(target, "Target")
			}
		}
		name := fmt.Sprint(size.blocks, " blocks, ", size.refs, " refs")
		document := w.Owner.CreateDoc(w.Work, "/"+name, strings.Join(paragraphs, "\n\n"))
		w.Owner.Flush()
		b.Run("get_document_content/"+name, func(b *testing.B) {
			for b.Loop() {
				w.For(b).Tool("get_document_content", args{"document_id": document}).Want(http.StatusOK)
			}
		})
		b.Run("getBlockKramdown/"+name, func(b *testing.B) {
			for b.Loop() {
				w.For(b).Post("/api/block/getBlockKramdown", args{"id": document}).Want(http.StatusOK)
			}
		})
	}
}
