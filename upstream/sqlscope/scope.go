// Package sqlscope confines SQL on SiYuan's index to the places that a caller may read.
//
// A statement is not filtered afterwards. It is given common table expressions, called shadows, that take the
// names of the index tables, hold only readable rows, and have borrowed text blanked. [Places.Wrap] does that for
// the gateway's own statements, and [Confiner.Confine] for a caller's. The package only makes and reads text:
// send it to /api/query/sql with mode "readonly".
package sqlscope

import (
	"slices"
	"strings"
)

// Places is a set of readable places. The zero value reads nothing.
type Places struct {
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

// Reach says how many rows a statement visits. It changes the cost of the shadows, never their rows.
type Reach bool

const (
	// FewRows checks each row by itself, which costs nothing in advance.
	FewRows Reach = false
	// ManyRows first spends a few milliseconds on sets that make each row's check cheap.
	ManyRows Reach = true
)

// view writes the SQL of one statement's shadows.
type view struct {
	Places
	reach Reach
}

// readable is the condition that the row of table t lies at a readable place.
func (v view) readable(t table, row string) string {
	switch {
	case v.Unrestricted || t.placeless:
		return "1"
	case t.name == "spans" || t.name == "assets":
		// The kernel can file a document's own tags and title image under no notebook.
		return "iif(" + row + ".block_id=" + row + ".root_id," + v.readableDocument(row+".root_id") + "," + v.rowAt(row, t.pathColumn()) + ")"
	case t.documentsOnly:
		return v.at(row+".box", row+".path")
	}
	return v.rowAt(row, "path")
}

func (v view) readableDocument(id string) string {
	return "EXISTS (SELECT 1 FROM main.blocks gwd_d WHERE gwd_d.id=" + id + " AND " + v.at("gwd_d.box", "gwd_d.path") + ")"
}

// rowAt spares a scan the work of taking each row's path apart, by doing that once for each document.
func (v view) rowAt(row, path string) string {
	if v.reach == ManyRows && slices.ContainsFunc(v.Layers, Layer.hasPages) {
		return "+" + row + ".root_id IN " + readableDocuments
	}
	return v.at(row+".box", row+"."+path)
}

const readableDocuments = ownPrefix + "readable"

func (v view) readableDocumentsCTE() string {
	return readableDocuments + " AS MATERIALIZED (SELECT id FROM main.blocks gwd_d WHERE " + isDocument("gwd_d") + " AND " + v.at("gwd_d.box", "gwd_d.path") + ")"
}

// isDocument goes by parent_id, which has an index: only documents have no parent.
func isDocument(row string) string { return row + ".parent_id='' AND " + row + ".type='d'" }

// at is the condition that a notebook and a storage path are a readable place.
func (v view) at(box, path string) string {
	if len(v.Layers) == 0 {
		return "0"
	}
	conditions := make([]string, len(v.Layers))
	for i, layer := range v.Layers {
		conditions[i] = layer.at(box, path, v.reach)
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

func (l Layer) at(box, path string, reach Reach) string {
	notebook := box + " IN (" + Literals(l.Notebooks.Readable) + ")"
	if l.Default {
		notebook = box + " NOT IN (" + Literals(slices.Concat([]string{""}, l.Notebooks.None, l.Notebooks.Unreadable)) + ")"
	}
	if !l.hasPages() {
		return notebook
	}
	// The path's ids are the rows of gwd_p, numbered from 1 in key.
	ids := " FROM json_each('['||replace(char(34)||substr(" + path + ",1,length(" + path + ")-3),'/',char(34,44,34))||char(34,93)) gwd_p WHERE key"
	among := func(list ...[]string) string {
		if reach == ManyRows {
			return "value IN (" + Literals(slices.Concat(list...)) + ")"
		}
		return "instr(" + Literal(strings.Join(slices.Concat(list...), "")) + ",value)" // one string is quicker to compile than hundreds
	}
	if !l.opens() {
		return notebook + " AND NOT EXISTS (SELECT 1" + ids + " AND " + among(l.Documents.None, l.Documents.Unreadable) + ")"
	}
	// The largest number is that of an id in None, or else of the deepest listed id. It is odd if that id is readable.
	verdict := "CASE WHEN " + among(l.Documents.None) + " THEN 1000000 WHEN " + among(l.Documents.Unreadable) + " THEN 2*key WHEN " +
		among(l.Documents.Readable) + " THEN 2*key+1 END"
	return box + " NOT IN (" + Literals(append([]string{""}, l.Notebooks.None...)) + ") AND ifnull((SELECT max(" + verdict + ")%2" + ids + ")," + notebook + ")"
}
