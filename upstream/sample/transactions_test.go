package sample_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func paragraphDOM(id, text string) string {
	return `<div data-node-id="` + id + `" data-type="NodeParagraph" class="p"><div contenteditable="true">` + text + `</div></div>`
}

func (f fixture) transact(operations ...args) {
	f.t.Helper()
	f.Call("/api/transactions", args{"reqId": 1, "transactions": []args{{"doOperations": operations}}}, nil)
	f.Flush()
}

func TestTransactionAppliesItsOperationsInOrder(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "a\n\nb\n\nc")
	old := f.Children(doc)
	const added = "20200101000000-added00"
	f.transact(
		args{"action": "insert", "id": added, "previousID": old[0].ID, "data": paragraphDOM(added, "1~2~3 *x*")},
		args{"action": "update", "id": old[0].ID, "data": paragraphDOM(old[0].ID, "A")},
		args{"action": "move", "id": old[2].ID, "parentID": doc},
		args{"action": "delete", "id": old[1].ID},
		args{"action": "delete", "id": unknownID},
		args{"action": "setAttrs", "id": added, "data": `{"Custom-K": " v "}`},
		args{"action": "appendInsert", "parentID": doc, "data": paragraphDOM("20200101000000-last000", "z")},
	)
	equal(t, "body", f.body(doc), []string{"c", "A", "1~2~3 *x*", "z"})
	equal(t, "attribute", f.attrs(added)["custom-k"], "v")
	contains(t, "DOM", data[map[string]string](f, "/api/block/getBlockDOM", args{"id": added})["dom"], ">1~2~3 *x*<")
}

func TestLargeTransactionLosesItsUpdate(t *testing.T) {
	f := open(t)
	for inserts, want := range map[int]string{30: "new", 31: "old"} {
		id := f.paragraph(f.work, "/a", "old")
		insert := args{"action": "insert", "previousID": id, "data": paragraphDOM("", "more")}
		f.transact(append([]args{{"action": "update", "id": id, "data": paragraphDOM(id, "new")}}, slices.Repeat([]args{insert}, inserts)...)...)
		contains(t, "the updated block", f.Kramdown(id), want)
	}
}

func TestFoldedHeadingTakesItsSectionAlong(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "# one\n\nunder\n\n# two")
	blocks := f.Children(doc)
	f.transact(args{"action": "foldHeading", "id": blocks[0].ID})
	equal(t, "under the heading", f.attrs(blocks[1].ID)["heading-fold"], "1")
	f.transact(args{"action": "move", "id": blocks[0].ID, "previousID": blocks[2].ID})
	equal(t, "body", f.body(doc), []string{"# two", "# one", "under"})
}

func TestDocumentFileIsTheStoredTree(t *testing.T) {
	f := open(t)
	const id = "20200101000000-chosen0"
	f.Call("/api/filetree/createDoc", args{"notebook": f.work, "path": "/" + id + ".sy", "title": " a/\u200bb ", "md": "1~2~3"}, nil)
	file := jsontext.Value(f.Raw("/api/file/getFile", args{"path": "/data/" + f.work + "/" + id + ".sy"}).Body)
	equal(t, "compacting", file.Compact(), nil)
	equal(t, "file", regexp.MustCompile(`\d{14}(-\w{7})?`).ReplaceAllString(strings.ReplaceAll(string(file), "\u200b", ""), "@"),
		`{"ID":"@","Spec":"2","Type":"NodeDocument","Properties":{"id":"@","title":"ab","type":"doc","updated":"@"},"Children":[`+
			`{"ID":"@","Type":"NodeParagraph","Properties":{"id":"@","updated":"@"},"Children":[{"Type":"NodeText","Data":"1"},`+
			`{"Type":"NodeTextMark","TextMarkType":"sub","TextMarkTextContent":"2"},{"Type":"NodeText","Data":"3"}]}]}`)
}

func TestHiddenDocumentIsListedOnlyOnRequest(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "")
	f.Call("/api/attr/setBlockAttrs", args{"id": doc, "attrs": args{"custom-hidden": "true"}}, nil)
	for _, show := range []bool{false, true} {
		listing := f.Raw("/api/filetree/listDocsByPath", args{"notebook": f.work, "path": "/", "showHidden": show})
		equal(t, "listed", strings.Contains(string(listing.Data), doc), show)
	}
}
