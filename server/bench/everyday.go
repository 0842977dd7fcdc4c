package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"time"

	"gatewayd/upstream/document"
)

type everydayCommand struct{ jobChoice }

func (c *everydayCommand) Run(s setting) error {
	return c.run(s, func(w *width) {
		w.tool("list_tasks", "all notebooks", w.rounds, same(args{}), nil)
		w.editing("60 blocks", 60)
		w.editing("1 MB", 5000)
		w.dailyNotes()
		w.database(10)
		w.database(2000)
		w.image(200, 100)
		w.image(3000, 2000)
		w.approval()
	})
}

// editing works on a document of paragraphs, with a task, a sentence to fix and a short section in the middle.
func (w *width) editing(size string, paragraphs int) {
	text := newProse(7)
	var half strings.Builder
	for range paragraphs / 2 {
		half.WriteString(text.words(22, 32) + "\n\n")
	}
	title := "Editing " + size
	id := w.createScratch(title, half.String()+"## Moving\n\nIt has one line.\n\n## Staying\n\n- [ ] Send it #"+title+"#\n\nEdition 0.\n\n"+half.String())
	other := w.createScratch("Beside "+size, "text")
	w.flush()
	find := func(condition string) string {
		return w.column("SELECT id AS value FROM blocks WHERE root_id = '" + id + "' AND " + condition)[0]
	}
	heading, task := find("content = 'Moving'"), find("type = 'i'")

	w.tool("get_document_content", "one section of "+size, w.rounds, same(args{"document_id": id, "heading_id": heading, "section_only": true}), nil)
	w.tool("get_document_content", "by path, "+size, w.rounds, same(args{"document_id": "/" + namePrefix + "Work" + scratchPath + "/" + title}), nil)
	w.tool("list_tasks", size, w.rounds, same(args{"document_id": id}), nil)
	w.endpoint(size, w.rounds, to("/api/block/getDocsInfo", args{"ids": []string{id}, "refCount": true, "av": false}))

	var edition, ticks, moves, renames int
	w.tool("replace_text", size, writeRounds, func() args {
		edition++
		return args{"document_id": id, "old_text": fmt.Sprintf("Edition %d.", edition-1), "new_text": fmt.Sprintf("Edition %d.", edition)}
	}, nil)
	w.tool("set_task", size, writeRounds, func() args {
		ticks++
		return args{"block_id": task, "done": ticks%2 == 1}
	}, nil)
	setAlias := func() (string, args) {
		return "/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"alias": fmt.Sprint(w.next())}}
	}
	w.tool("set_attributes", size, writeRounds, func() args { return args{"block_id": id, "attributes": args{"alias": fmt.Sprint(w.next())}} }, setAlias)
	w.endpoint(size, writeRounds, setAlias)
	w.tool("move_blocks", "a section, "+size, writeRounds, func() args {
		moves++
		return args{"heading_id": heading, "document_id": pick([]string{id, other}, moves), "position": "end"}
	}, nil)
	w.tool("batch_replace_tag", "one notebook, "+size, writeRounds, func() args {
		renames++
		labels := []string{title, title + " renamed"}
		return args{"notebook_id": w.work, "old_tag": pick(labels, renames-1), "new_tag": pick(labels, renames)}
	}, nil)
}

func (w *width) dailyNotes() {
	text, first := newProse(7), time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for day := range 14 {
		date := first.AddDate(0, 0, day).Format("20060102")
		id := w.createScratch("Day "+date, text.words(100, 200))
		w.post("/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"custom-dailynote-" + date: date}})
	}
	w.tool("get_daily_notes", "one day", w.rounds, same(args{"notebook_id": w.work, "from": "2024-01-01", "to": "2024-01-01"}), nil)
	w.tool("get_daily_notes", "14 days", w.rounds, same(args{"notebook_id": w.work, "from": "2024-01-01", "to": "2024-01-14"}), nil)
	w.tool("append_to_daily_note", "under a heading", writeRounds, same(args{"notebook_id": w.work, "heading": "Log", "content": "today"}), nil)
}

func (w *width) database(rows int) {
	size, databaseID, blockID := fmt.Sprint(rows, " rows"), document.NewID(time.Now()), document.NewID(time.Now())
	w.post("/api/block/appendBlock", args{"parentID": w.createScratch(size, "text"), "dataType": "dom",
		"data": `<div data-node-id="` + blockID + `" data-type="NodeAttributeView" data-av-id="` + databaseID + `" data-av-type="table"></div>`})
	w.flush()
	render := to("/api/av/renderAttributeView", args{"id": databaseID, "blockID": blockID})
	type column struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	primary := data[struct {
		View struct {
			Columns []column `json:"columns"`
		} `json:"view"`
	}](w.post(render())).View.Columns[0]
	add := func(count int) call {
		return func() (string, args) {
			var values [][]args
			for range count {
				values = append(values, []args{{"keyID": primary.ID, "block": args{"content": fmt.Sprint("Row ", w.next())}}})
			}
			return "/api/av/appendAttributeViewDetachedBlocksWithValues", args{"avID": databaseID, "blocksValues": values}
		}
	}
	w.post(add(rows)())
	w.tool("get_database", size, w.rounds, same(args{"block_id": blockID}), render)
	w.endpoint(size, w.rounds, render)
	w.tool("edit_database", "add one to "+size, writeRounds, func() args {
		return args{"block_id": blockID, "add": []args{{primary.Name: fmt.Sprint("Row ", w.next())}}}
	}, add(1))
	w.endpoint(size, writeRounds, add(1))
}

// image stores noise, which is the worst case for a picture of its size.
func (w *width) image(width, height int) {
	picture, random := image.NewGray(image.Rect(0, 0, width, height)), newProse(7)
	for i := range picture.Pix {
		picture.Pix[i] = byte(random.Uint32())
	}
	var file bytes.Buffer
	check(png.Encode(&file, picture))
	size := fmt.Sprintf("%d by %d pixels", width, height)
	path := data[struct {
		Paths map[string]string `json:"succMap"`
	}](w.postFile("/api/asset/upload", map[string]string{"assetsDirPath": "/assets/"}, "file[]", "bench.png", file.Bytes())).Paths["bench.png"]
	w.tool("get_asset", size, writeRounds, same(args{"document_id": w.createScratch(size, "![]("+path+")"), "path": path}), nil)
}

func (w *width) approval() {
	id := w.createScratch("Asked", "text")
	w.flush()
	var held []string
	line := func() args { return args{"document_id": id, "content": fmt.Sprint("line ", w.next())} }
	hold := func() {
		held = append(held, decode[written](w.gateway.overREST("append_to_document", line())).OperationID)
	}
	w.tool("list_operations", "", w.rounds, same(args{}), nil)
	w.command("gatewayd undo, a preview of an hour", writeRounds, func() []string { return []string{"undo", "--agent", "default", "--since", "1h", "--dry-run"} })
	ask := []string{"grant", id, "RW", "--ask", "W"}
	check(w.gateway.command(ask...).Run())
	w.command("gatewayd grant, a page", w.rounds, func() []string { return ask })
	for range 2 * (writeRounds + 1) {
		hold()
	}
	if label := "append_to_document, held for approval"; !w.skips(label) {
		w.results.row(label, interleave(writeRounds, func(int) { hold() })[0], "", "", "")
	}
	w.command("gatewayd approvals", w.rounds, func() []string { return []string{"approvals"} })
	w.command("gatewayd approve", writeRounds, func() []string { return []string{"approve", take(&held)} })
	w.command("gatewayd reject", writeRounds, func() []string { return []string{"reject", take(&held)} })
}
