package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/proxy"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
	"gatewayd/upstream/kramdown"
)

type args = servertest.Args

const (
	// Requests hold the bait and never the mark, so a mark in a reply is never an echo.
	bait        = "okapi"
	privateMark = "7secret"
	secret      = bait + privateMark
	// deskMark is in the own text of a desk's document, which a caller with only W must not see.
	deskMark = "9ownword"
)

// place is a notebook with a document in it, and some of that document's blocks.
type place struct {
	notebook, document, sibling string
	heading, paragraph, task    string
	// blocks has all of the document's blocks.
	blocks []string
	tag    string
	// asset is a file that only this document links to.
	asset string
}

// database is one of SiYuan's, kept in the private notebook. The sample workspace has none.
type database struct{ id, block, column, row string }

// estate is a workspace whose private notebook has lent its text in every way that the kernel knows.
type estate struct {
	*servertest.World
	t *testing.T

	private, work place
	// lender is the private block that the others borrow from, and deleted is one that they did borrow from.
	lender, deleted string
	database        database
	documents       int
}

func newID() string { return kramdown.NewID(time.Now()) }

func newEstate(t *testing.T) *estate {
	e := &estate{World: servertest.NewWorld(t), t: t, lender: newID(), deleted: newID(), database: database{newID(), newID(), newID(), newID()}}
	e.Owner.EnsureRepoKey()
	e.furnishPrivate()
	e.work = e.furnish(e.Work)
	e.Owner.CreateDoc(e.Reference, "/Handbook", fmt.Sprintf("a handbook with ((%s '%s')) in it", e.lender, secret))

	// Private points back, under anchors of its own, and mentions a readable title.
	e.appendTo(e.private.document, fmt.Sprintf(`((%s "%s")) and ((%s "%[2]s")) and Plan 1 %[2]s`, e.work.document, secret, e.work.paragraph))
	if e.Owner.Real {
		e.addDatabaseRows()
	}
	// So far the anchors were typed. This makes the kernel copy them.
	e.Owner.Flush()
	e.Owner.UpdateBlock(e.lender, "edited "+secret)
	e.Owner.Eventually("the kernel has rewritten the anchors", func() bool {
		return strings.Contains(e.Owner.Kramdown(e.work.paragraph), "edited "+secret)
	})
	e.Owner.Call("/api/block/deleteBlock", args{"id": e.deleted}, nil)
	e.Owner.Flush()
	// The kernel empties the id of a ref to a deleted block when it next writes the document.
	e.appendTo(e.work.document, "a last paragraph")
	for _, block := range e.Owner.Children(e.work.document) {
		if block.Type == kramdown.TypeEmbed {
			e.Owner.IndexEmbed(block.ID)
		}
	}
	e.Owner.Call("/api/repo/createSnapshot", args{"memo": "furnished"}, nil)
	e.Owner.Flush()
	return e
}

func (e *estate) appendTo(documentID, markdown string) {
	e.t.Helper()
	e.Owner.Call("/api/block/appendBlock", args{"parentID": documentID, "dataType": "markdown", "data": markdown}, nil)
}

// attach links a document to a new file, and makes it today's daily note.
func (e *estate) attach(documentID, content string) (asset string) {
	asset = e.Owner.Upload(documentID+"file.txt", []byte(content))
	e.appendTo(documentID, "[file]("+asset+")")
	today := time.Now().Format("20060102")
	e.Owner.Call("/api/attr/setBlockAttrs", args{"id": documentID, "attrs": args{"custom-dailynote-" + today: today}}, nil)
	return asset
}

func (e *estate) furnishPrivate() {
	p := place{notebook: e.Private, heading: newID(), paragraph: newID(), task: newID(), tag: bait}
	p.document = e.Owner.CreateDoc(e.Private, "/"+secret+" title", strings.NewReplacer("SECRET", secret).Replace(fmt.Sprintf(`# SECRET heading
{: id="%s"}

SECRET #SECRET# #shared#
{: id="%s" name="SECRET" alias="SECRET" memo="SECRET" bookmark="SECRET" custom-note="SECRET"}

- {: id="%s"}[ ] SECRET task

SECRET lent
{: id="%s"}

SECRET soon deleted
{: id="%s"}`, p.heading, p.paragraph, p.task, e.lender, e.deleted)))
	p.sibling = e.Owner.CreateDoc(e.Private, "/"+secret+" title/"+secret+" child", secret)
	e.Owner.Call("/api/attr/setBlockAttrs", args{"id": p.document, "attrs": args{"tags": secret + "doc", "bookmark": "shared"}}, nil)
	e.Owner.Call("/api/notebook/setNotebookConf", args{"notebook": e.Private, "conf": args{"dailyNoteSavePath": "/" + secret, "icon": secret}}, nil)
	p.blocks, p.asset = []string{p.heading, p.paragraph, p.task}, e.attach(p.document, secret)
	e.private = p
	if e.Owner.Real {
		e.addDatabase()
	}
}

func (d database) markdown() string {
	return `<div data-type="NodeAttributeView" data-av-id="` + d.id + `" data-av-type="table"></div>`
}

func (e *estate) addDatabase() {
	d := e.database
	e.appendTo(e.private.document, d.markdown()+"\n{: id=\""+d.block+"\"}")
	e.Owner.Call("/api/av/renderAttributeView", args{"id": d.id, "blockID": d.block}, nil)
	e.Owner.Call("/api/av/addAttributeViewKey", args{"avID": d.id, "keyID": d.column, "keyName": secret, "keyType": "text", "keyIcon": "", "previousKeyID": ""}, nil)
	e.Owner.Call("/api/av/addAttributeViewBlocks", args{"avID": d.id, "blockID": d.block, "srcs": []args{{"itemID": d.row, "isDetached": true, "content": secret}}}, nil)
}

// addDatabaseRows names the database and makes it list readable blocks, which the kernel then marks with that name.
func (e *estate) addDatabaseRows() {
	d := e.database
	e.Owner.Call("/api/av/addAttributeViewBlocks", args{"avID": d.id, "blockID": d.block,
		"srcs": []args{{"id": e.work.task, "isDetached": false}, {"id": e.work.blocks[len(e.work.blocks)-1], "isDetached": false}, {"id": e.work.document, "isDetached": false}}}, nil)
	e.Owner.Call("/api/transactions", args{"reqId": 1, "transactions": []args{{"doOperations": []args{{"action": "setAttrViewName", "id": d.id, "data": secret}}}}}, nil)
	e.Owner.Flush()
}

const borrowingDocument = `# OWN REF heading
{: id="HEADING"}

OWN before REF after #TAG# #shared#
{: id="PARAGRAPH" bookmark="shared"}

- {: id="TASK"}[ ] REF in a task
  - nested REF

> quoted REF

> [!NOTE] title <span data-type="block-ref" data-subtype="d" data-id="LENDER">SECRET</span>
> body

{{{row
in a super block REF

}}}

| cell |
| --- |
| REF |

<span data-type="block-ref strong" data-subtype="d" data-id="LENDER">SECRET</span> in bold

<span data-type="block-ref tag" data-subtype="d" data-id="LENDER">SECRET</span> as a tag

<span data-type="a block-ref" data-subtype="d" data-id="LENDER" data-href="https://example.com">SECRET</span> as a link

((LENDER "a static anchor")) and [a link](siyuan://blocks/LENDER)

DELETED

{{SELECT * FROM blocks WHERE id='LENDER'}}

{{SELECT * FROM blocks WHERE box='PRIVATE' AND type='h'}}

DATABASE

## OWN section

OWN plain
{: bookmark="shared"}`

// furnish makes a document that borrows from the private notebook, at first and at second hand.
func (e *estate) furnish(notebook string) place {
	e.t.Helper()
	e.documents++
	p := place{notebook: notebook, heading: newID(), paragraph: newID(), task: newID(), tag: fmt.Sprintf("desk%d", e.documents)}
	dynamic := func(id string) string { return "((" + id + " '" + secret + "'))" }
	mirror := ""
	if e.Owner.Real {
		mirror = e.database.markdown()
	}
	p.document = e.Owner.CreateDoc(notebook, fmt.Sprintf("/Plan %d", e.documents), strings.NewReplacer(
		"OWN", deskMark, "REF", dynamic(e.lender), "DELETED", dynamic(e.deleted), "LENDER", e.lender, "SECRET", secret, "PRIVATE", e.Private,
		"HEADING", p.heading, "PARAGRAPH", p.paragraph, "TASK", p.task, "TAG", p.tag, "DATABASE", mirror).Replace(borrowingDocument))
	p.asset = e.attach(p.document, "a plain file")
	e.appendTo(p.document, "at second hand "+dynamic(p.paragraph)+"\n\nlast")
	p.blocks = kramdown.Parse(e.Owner.Kramdown(p.document)).IDs()
	p.sibling = e.Owner.CreateDoc(notebook, fmt.Sprintf("/Plan %d/Child", e.documents), "")
	return p
}

// fingerprint is all that the private notebook holds, and where its blocks are.
func (e *estate) fingerprint() string {
	var state strings.Builder
	var walk func(folder string)
	walk = func(folder string) {
		var entries []struct {
			Name  string `json:"name"`
			IsDir bool   `json:"isDir"`
		}
		e.Owner.Call("/api/file/readDir", args{"path": folder}, &entries)
		for _, entry := range entries {
			if path := folder + "/" + entry.Name; entry.IsDir {
				walk(path)
			} else if entry.Name != "conf.json" { // its place among the notebooks moves with each new one
				fmt.Fprintf(&state, "%s %s\n", path, e.Owner.Raw("/api/file/getFile", args{"path": path}).Body)
			}
		}
	}
	walk("/data/" + e.Private)
	var settings struct {
		Conf struct {
			Name     string `json:"name"`
			SavePath string `json:"dailyNoteSavePath"`
			Closed   bool   `json:"closed"`
		} `json:"conf"`
	}
	e.Owner.Call("/api/notebook/getNotebookConf", args{"notebook": e.Private}, &settings)
	fmt.Fprintln(&state, settings)
	for _, id := range append([]string{e.private.document, e.lender}, e.private.blocks...) {
		fmt.Fprintf(&state, "%s\n", e.Owner.Raw("/api/filetree/getPathByID", args{"id": id}).Data)
	}
	if e.Owner.Real {
		fmt.Fprintf(&state, "%s\n", e.Owner.Raw("/api/file/getFile", args{"path": "/data/storage/av/" + e.database.id + ".json"}).Body)
	}
	return state.String()
}

// unguarded starts a second gateway, for which nothing is private.
func (e *estate) unguarded() servertest.Client {
	gateway := servertest.Start(e.t, servertest.Options{KernelURL: e.Owner.URL, KernelToken: e.Owner.Token})
	for _, notebook := range e.Owner.Notebooks() {
		gateway.Allow(notebook.ID, audit.Full)
	}
	return gateway.Client
}

// hasEndpoint is false for what the sample workspace lacks. It asks a sample of its own, since the call may write.
func (e *estate) hasEndpoint(path string) bool {
	// The gateway makes its writes to notes with other calls than the one that it was sent.
	planned := !strings.HasPrefix(path, "/api/av/") && !strings.HasPrefix(path, "/api/repo/") &&
		slices.ContainsFunc(proxy.Endpoints(), func(row *proxy.Endpoint) bool { return row.Path == path && row.Writes })
	return planned || e.Owner.Real || !strings.HasPrefix(path, "/api/") || kerneltest.OpenSample(e.t).Raw(path, nil).Status != 404
}
