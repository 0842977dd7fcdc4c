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
	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
	"gatewayd/upstream/kerneltest"
)

type args = servertest.Args

const (
	// Requests hold the bait and never the mark, so a mark in a reply is never an echo.
	bait        = "okapi"
	privateMark = "7secret"
	secret      = bait + privateMark
	// ownMark is in the own text of a furnished document, which a caller with only W must not see.
	ownMark = "9ownword"
)

// hiding is the way in which the private document is kept from the callers.
type hiding string

const (
	// inNotebook has it in a notebook whose rule is NONE.
	inNotebook hiding = "a NONE notebook"
	// inPage has it under Work/Team, with a rule of NONE on itself.
	inPage hiding = "a hidden page"
	// outsideGrant has it under Work/Team, with no rule. The caller is granted only Work/Team/Granted.
	outsideGrant hiding = "outside a granted page"
)

// place is a document, and some of its blocks.
type place struct {
	notebook, document, child string
	// path is the document's storage path, and name its title path with the notebook's name.
	path, name string
	// parent is set where a write to the document above could reach this one.
	parent                   string
	heading, paragraph, task string
	// blocks has all of the document's blocks.
	blocks []string
	tag    string
	// asset is a file that only this document links to.
	asset string
	table table
}

// table is a database that only one document shows.
type table struct {
	id, block, column string
	// row is bound to the document itself, and lentRow to a private block.
	row, lentRow string
}

// estate is a workspace whose private document has lent its text in every way that the kernel knows.
type estate struct {
	*servertest.World
	t      *testing.T
	hiding hiding

	private, work place
	// unindexed is like work, but the index has no spans or refs for it, as for a document in indexignore.
	unindexed place
	// lender is the private block that the others borrow from, and deleted is one that they did borrow from.
	lender, deleted string
	// home is the title path under which readable documents are made, and granted the document there, if any.
	home, granted string
	// handbook is a readable document, to which stale anchors point.
	handbook  string
	documents int
}

func newID() string { return document.NewID(time.Now()) }

func newEstate(t *testing.T, hiding hiding) *estate {
	e := &estate{World: servertest.NewWorld(t), t: t, hiding: hiding, lender: newID(), deleted: newID()}
	e.Owner.EnsureRepoKey()
	t.Cleanup(e.rebuildFullText)
	e.furnishPrivate()
	handbookIn := e.Reference
	if hiding == outsideGrant {
		handbookIn, e.home = e.Work, "/Team/Granted"
		e.granted = e.Owner.CreateDoc(e.Work, e.home, "")
		e.appendTo(e.private.parent, secret+" on the way")
		e.setAttributes(e.private.parent, args{"memo": secret, "icon": secret, "alias": secret})
	}
	e.handbook = e.Owner.CreateDoc(handbookIn, e.home+"/Handbook", fmt.Sprintf("a handbook with ((%s '%s')) in it", e.lender, secret))
	e.work, e.unindexed = e.furnish(e.Work, true), e.furnish(e.Work, false)

	// The private document points back, under anchors of its own, and mentions a readable title.
	e.appendTo(e.private.document, fmt.Sprintf(`((%s "%s")) and ((%s "%[2]s")) and Plan 1 %[2]s`, e.work.document, secret, e.work.paragraph))
	e.bindToPrivateTable(e.work.task, e.work.blocks[len(e.work.blocks)-1], e.work.document)
	// So far the anchors were typed. This makes the kernel copy them.
	e.Owner.Flush()
	e.Owner.UpdateBlock(e.lender, "edited "+secret)
	e.Owner.Eventually("the kernel has rewritten the anchors", func() bool {
		return strings.Contains(e.Owner.Kramdown(e.work.paragraph), "edited "+secret) && strings.Contains(e.Owner.Kramdown(e.unindexed.paragraph), "edited "+secret)
	})
	e.Owner.Call("/api/block/deleteBlock", args{"id": e.deleted}, nil)
	e.Owner.Flush()
	// The kernel empties the id of a ref to a deleted block when it next writes the document.
	e.appendTo(e.work.document, "a last paragraph")
	for _, block := range e.Owner.Children(e.work.document) {
		if block.Type == "query_embed" {
			e.Owner.IndexEmbed(block.ID)
		}
	}
	e.Owner.Call("/api/repo/createSnapshot", args{"memo": "furnished"}, nil)
	e.Owner.Flush()
	e.thinIndex()
	return e
}

// rebuildFullText spares a real kernel a fatal error. Renaming a notebook that it has just made puts its full-text index
// out of step with its blocks, and SQLite calls that malformed when the last notebook is removed.
func (e *estate) rebuildFullText() {
	if e.Owner.Real {
		e.Owner.Flush()
		e.Owner.Call("/api/query/sql", args{"stmt": "INSERT INTO blocks_fts(blocks_fts) VALUES ('rebuild') RETURNING 1"}, nil)
	}
}

// thinIndex takes out the evidence that indexignore does, and that SiYuan 3.8 does not give.
func (e *estate) thinIndex() {
	for _, statement := range []string{
		"DELETE FROM spans WHERE root_id = '" + e.unindexed.document + "'",
		"DELETE FROM refs WHERE root_id = '" + e.unindexed.document + "' OR root_id = '" + e.work.document + "' AND def_block_root_id = ''",
		"UPDATE blocks SET type = 'tabs', markdown = '' WHERE root_id = '" + e.work.document + "' AND type = 's'",
	} {
		// The kernel runs a statement only if it has result columns.
		e.Owner.Call("/api/query/sql", args{"stmt": statement + " RETURNING id"}, nil)
	}
	var left []args
	if e.Owner.Query("SELECT id FROM spans WHERE root_id = '"+e.unindexed.document+"'", &left); len(left) > 0 {
		e.t.Fatal("the kernel has kept the spans")
	}
}

func (e *estate) appendTo(documentID, markdown string) {
	e.t.Helper()
	e.Owner.Call("/api/block/appendBlock", args{"parentID": documentID, "dataType": "markdown", "data": markdown}, nil)
}

func (e *estate) setAttributes(id string, attributes args) {
	e.t.Helper()
	e.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": attributes}, nil)
}

func (e *estate) storagePath(id string) string {
	var location struct {
		Path string `json:"path"`
	}
	e.Owner.Call("/api/filetree/getPathByID", args{"id": id}, &location)
	return location.Path
}

// attach links a document to a new file, and makes it today's daily note.
func (e *estate) attach(documentID, content string) (asset string) {
	asset = e.Owner.Upload(documentID+"file.txt", []byte(content))
	e.appendTo(documentID, "[file]("+asset+")")
	today := time.Now().Format("20060102")
	e.setAttributes(documentID, args{"custom-dailynote-" + today: today})
	return asset
}

const privateDocument = `# SECRET heading
{: id="HEADING"}

SECRET #SECRET# #shared#
{: id="PARAGRAPH" name="SECRET" alias="SECRET" memo="SECRET" bookmark="SECRET" custom-note="SECRET"}

- {: id="TASK"}[ ] SECRET task

SECRET lent
{: id="LENDER"}

SECRET soon deleted
{: id="DELETED"}`

func (e *estate) furnishPrivate() {
	p := place{notebook: e.Private, heading: newID(), paragraph: newID(), task: newID(), tag: bait}
	title := "/" + secret + " title"
	if p.name = "/Private" + title; e.hiding == inNotebook {
		e.Owner.Call("/api/notebook/setNotebookConf", args{"notebook": e.Private, "conf": args{"dailyNoteSavePath": "/" + secret, "icon": secret}}, nil)
	} else {
		title = "/Team" + title
		p.notebook, p.name, p.parent = e.Work, "/Work"+title, e.Owner.CreateDoc(e.Work, "/Team", "a team")
	}
	p.document = e.Owner.CreateDoc(p.notebook, title, strings.NewReplacer(
		"SECRET", secret, "HEADING", p.heading, "PARAGRAPH", p.paragraph, "TASK", p.task, "LENDER", e.lender, "DELETED", e.deleted).Replace(privateDocument))
	p.path, p.child = e.storagePath(p.document), e.Owner.CreateDoc(p.notebook, title+"/"+secret+" child", secret)
	e.setAttributes(p.document, args{"tags": secret + "doc", "bookmark": "shared"})
	p.blocks, p.asset = []string{p.heading, p.paragraph, p.task}, e.attach(p.document, secret)
	p.table = e.addTable(p.document)
	if e.private = p; e.hiding == inPage {
		e.AllowPage(p.document, audit.None)
	}
}

// addTable gives a document a database, with a text column and two bound rows.
func (e *estate) addTable(documentID string) table {
	made := e.Owner.CreateDatabase(documentID, database.Type("text"))
	return table{made.ID, made.BlockID, made.Columns["text"], e.Owner.BindRow(made.ID, documentID), e.Owner.BindRow(made.ID, e.lender)}
}

func (t table) markdown() string {
	return `<div data-type="NodeAttributeView" data-av-id="` + t.id + `" data-av-type="table"></div>`
}

// bindToPrivateTable makes the private database list readable blocks, which the kernel marks with its name and their rows' titles.
func (e *estate) bindToPrivateTable(ids ...string) {
	for _, id := range ids {
		e.Owner.BindRow(e.private.table.id, id)
		e.setAttributes(id, args{"custom-sy-av-s-text-" + e.private.table.id: secret})
	}
	// The kernel completes a database the first time that it is asked this, which is no change of the gateway's.
	e.Owner.Raw("/api/av/getAttributeViewKeys", args{"id": ids[0]})
	if e.Owner.Real {
		rename := args{"action": "setAttrViewName", "id": e.private.table.id, "data": secret}
		e.Owner.Call("/api/transactions", args{"reqId": 1, "transactions": []args{{"doOperations": []args{rename}}}}, nil)
	}
}

// borrowingDocument ends with an anchor that the kernel has filled from a stale cache, as it does when an id is used again.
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

## OWN section

OWN plain
{: bookmark="shared"}

STALE`

// furnish makes a document that borrows from the private one, at first and at second hand.
func (e *estate) furnish(notebook string, withTable bool) place {
	e.t.Helper()
	e.documents++
	p := place{notebook: notebook, heading: newID(), paragraph: newID(), task: newID(), tag: fmt.Sprintf("desk%d", e.documents)}
	dynamic := func(id string) string { return "((" + id + " '" + secret + "'))" }
	p.name = fmt.Sprintf("%s/Plan %d", e.home, e.documents)
	p.document = e.Owner.CreateDoc(notebook, p.name, strings.NewReplacer(
		"OWN", ownMark, "REF", dynamic(e.lender), "DELETED", dynamic(e.deleted), "STALE", dynamic(e.handbook), "LENDER", e.lender, "SECRET", secret,
		"PRIVATE", e.private.notebook, "HEADING", p.heading, "PARAGRAPH", p.paragraph, "TASK", p.task, "TAG", p.tag).Replace(borrowingDocument))
	p.path, p.asset = e.storagePath(p.document), e.attach(p.document, "a plain file")
	if withTable {
		p.table = e.addTable(p.document)
	}
	e.appendTo(p.document, "at second hand "+dynamic(p.paragraph)+"\n\nlast")
	root, err := document.Load(e.file(notebook + p.path))
	if err != nil {
		e.t.Fatal(err)
	}
	for block := range document.Blocks(root) {
		if block != root {
			p.blocks = append(p.blocks, block.ID)
		}
	}
	p.child = e.Owner.CreateDoc(notebook, p.name+"/Child", "")
	return p
}

func (e *estate) file(path string) []byte {
	return e.Owner.Raw("/api/file/getFile", args{"path": "/data/" + path}).Body
}

// fingerprint is all that is private, and where its blocks are.
func (e *estate) fingerprint() string {
	var state strings.Builder
	var walk func(folder string)
	walk = func(folder string) {
		var entries []struct {
			Name  string `json:"name"`
			IsDir bool   `json:"isDir"`
		}
		e.Owner.Call("/api/file/readDir", args{"path": "/data/" + folder}, &entries)
		for _, entry := range entries {
			if path := folder + "/" + entry.Name; entry.IsDir {
				walk(path)
			} else if entry.Name != "conf.json" { // its place among the notebooks moves with each new one
				fmt.Fprintf(&state, "%s %s\n", path, e.file(path))
			}
		}
	}
	walk(e.Private)
	walk(e.private.notebook + strings.TrimSuffix(e.private.path, ".sy"))
	fmt.Fprintf(&state, "%s\n%s\n", e.file(e.private.notebook+e.private.path), e.Owner.Raw("/api/av/getAttributeView", args{"id": e.private.table.id}).Data)
	if e.hiding == outsideGrant {
		fmt.Fprintf(&state, "%s\n", e.file(e.Work+"/"+e.private.parent+".sy"))
	}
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
