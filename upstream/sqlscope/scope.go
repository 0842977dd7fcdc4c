// Package sqlscope confines SQL on SiYuan's index to the places that a caller may read.
//
// A statement is not filtered afterwards. It is given common table expressions, called shadows, that take the
// names of the index tables, hold only readable rows, and have borrowed text blanked. [Scope.Wrap] does that for
// the gateway's own statements, and [Confiner.Confine] for a caller's. The package only makes and reads text:
// send it to /api/query/sql with mode "readonly".
package sqlscope

import (
	"fmt"
	"slices"
	"strings"
)

// Scope is a set of readable places. The zero value reads nothing.
type Scope struct {
	// Layers must all find a place readable.
	Layers []Layer
	// Unrestricted hides nothing, not even borrowed text. It is for a caller who can read everything.
	Unrestricted bool
}

// Layer decides a place by the ids on the way from its notebook down to it. Any id in None makes it unreadable.
// Otherwise the last id in Readable or Unreadable decides, and with no such id Default does.
type Layer struct {
	Default              bool
	Notebooks, Documents Entries
}

// Entries sorts ids by what they mean for reading.
type Entries struct{ Readable, Unreadable, None []string }

// Reach says how many rows a statement visits. It changes the cost of the shadows, never a result.
type Reach uint8

const (
	// byID is for a caller's statement that only looks rows up by id. It stops the statement at a block that needs
	// the whole rule for borrowed text, which takes longer to compile than such a statement to run.
	byID Reach = iota
	// FewRows checks each row by itself, which costs nothing in advance.
	FewRows
	// ManyRows first spends some milliseconds on sets that make each row's check cheap.
	ManyRows
)

// view writes the SQL of one statement's shadows.
type view struct {
	Scope
	reach Reach
	// namedIDs are the ids that a caller's statement holds as literals.
	namedIDs []string
	// manyReads says that the statement has its shadows compiled several times over.
	manyReads bool
}

// readable is the condition that the row of table t lies at a readable place. With everyRow it is tested before any other condition.
func (v view) readable(t table, row string, everyRow bool) string {
	switch {
	case v.Unrestricted || t.placeless:
		return "1"
	case everyRow && v.reach == ManyRows && v.hasPages() && !t.documentsOnly:
		return "+" + row + ".root_id IN " + readableDocuments
	case t.name != "spans" && t.name != "assets":
		return v.at(row)
	case v.hasPages():
		return v.readableDocument(row + ".root_id")
	}
	// The kernel can file a document's own tags and title image under no notebook.
	return "iif(" + row + ".block_id=" + row + ".root_id," + v.readableDocument(row+".root_id") + "," + v.at(row) + ")"
}

func (v view) readableDocument(id string) string {
	return "EXISTS (SELECT 1 FROM main.blocks gwd_d WHERE gwd_d.id=" + id + " AND " + v.at("gwd_d") + ")"
}

func (s Scope) hasPages() bool {
	return !s.Unrestricted && slices.ContainsFunc(s.Layers, Layer.hasPages)
}

// readableDocuments spares a scan the work of taking each row's path apart.
const readableDocuments = ownPrefix + "readable"

func (v view) readableDocumentsQuery() string {
	return "SELECT id FROM main.blocks gwd_d WHERE " + isDocument("gwd_d") + " AND " + v.at("gwd_d")
}

// isDocument goes by parent_id, which has an index: only documents have no parent.
func isDocument(row string) string { return row + ".parent_id='' AND " + row + ".type='d'" }

// at is the condition that the box and the path of a row are a readable place.
func (v view) at(row string) string {
	if len(v.Layers) == 0 {
		return "0"
	}
	conditions := make([]string, len(v.Layers))
	for i := range v.Layers {
		conditions[i] = v.atInLayer(i, row+".box", row+".path")
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

// opens reports whether a readable page can lie below something unreadable.
func (l Layer) opens() bool {
	return len(l.Documents.Readable) > 0 && (!l.Default || len(l.Notebooks.Unreadable)+len(l.Documents.Unreadable) > 0)
}

func (l Layer) hasPages() bool {
	return l.opens() || len(l.Documents.None)+len(l.Documents.Unreadable) > 0
}

// pageList is the ids of some of a layer's pages.
type pageList struct {
	name string
	ids  []string
}

// text has the ids in one string, which is far quicker to compile than hundreds.
func (l pageList) text() string { return Literal("/" + strings.Join(l.ids, "/")) }

func (l pageList) query() string { return "SELECT value FROM " + segments(l.text()) + " WHERE key" }

// pageLists gives a layer's None, Unreadable and Readable pages, and all of those that make a difference.
func (s Scope) pageLists(number int) (lists [4]pageList) {
	pages := s.Layers[number].Documents
	deciding := slices.Concat(pages.None, pages.Unreadable)
	if s.Layers[number].opens() {
		deciding = append(deciding, pages.Readable...)
	}
	for i, ids := range [...][]string{pages.None, pages.Unreadable, pages.Readable, deciding} {
		lists[i] = pageList{fmt.Sprintf("%spages%d_%d", ownPrefix, number, i), ids}
	}
	return lists
}

// segments is a table of the parts of a path, numbered from 0 in key.
func segments(path string) string {
	return "json_each('['||replace(char(34)||" + path + ",'/',char(34,44,34))||char(34,93))"
}

func (v view) atInLayer(number int, box, path string) string {
	l := v.Layers[number]
	notebook := box + " IN (" + Literals(l.Notebooks.Readable) + ")"
	if l.Default {
		notebook = box + " NOT IN (" + Literals(slices.Concat([]string{""}, l.Notebooks.None, l.Notebooks.Unreadable)) + ")"
	}
	if !l.hasPages() {
		return notebook
	}
	lists := v.pageLists(number)
	none, unreadable, readable, deciding := lists[0], lists[1], lists[2], lists[3]
	among := func(list pageList) string { return "instr(" + list.text() + ",value)" }
	mayDecide := "1"
	if v.reach != byID {
		among = func(list pageList) string { return "value IN " + list.name }
		// Most paths have no id that decides. Probing where SiYuan's usual seven levels have their ids shows that sooner.
		mayDecide = fmt.Sprintf("(length(%s)>165 OR EXISTS (SELECT 1 FROM (VALUES (2),(25),(48),(71),(94),(117),(140)) WHERE column1<length(%[1]s)-3 AND substr(%[1]s,column1,22) IN %s))",
			path, deciding.name)
	}
	ids := " FROM " + segments("substr("+path+",1,length("+path+")-3)") + " WHERE key"
	if !l.opens() {
		return notebook + " AND NOT (" + mayDecide + " AND EXISTS (SELECT 1" + ids + " AND " + among(deciding) + "))"
	}
	// The largest number is that of an id in None, or else of the deepest listed id. It is odd if that id is readable.
	verdict := "CASE WHEN " + among(none) + " THEN 1000000 WHEN " + among(unreadable) + " THEN 2*key WHEN " + among(readable) + " THEN 2*key+1 END"
	return box + " NOT IN (" + Literals(append([]string{""}, l.Notebooks.None...)) + ")" +
		" AND ifnull(iif(" + mayDecide + ",(SELECT max(" + verdict + ")%2" + ids + "),NULL)," + notebook + ")"
}
