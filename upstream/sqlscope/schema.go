package sqlscope

import (
	"cmp"
	"strings"
)

const (
	blockColumns      = "id, parent_id, root_id, hash, box, path, hpath, name, alias, memo, tag, content, fcontent, markdown, length, type, subtype, ial, sort, created, updated"
	spanColumns       = "id, block_id, root_id, box, path, content, markdown, type, ial"
	assetColumns      = "id, block_id, root_id, box, docpath, path, name, title, hash"
	attributeColumns  = "id, name, value, type, block_id, root_id, box, path"
	refColumns        = "id, def_block_id, def_block_parent_id, def_block_root_id, def_block_path, block_id, root_id, box, path, content, markdown, type"
	annotationColumns = "id, file_path, annotation_id, block_id, root_id, box, path, content, type"
	embeddingColumns  = "id, root_id, box, path, embedding, model, content_len, updated, fail_count, last_tried, ignored_type"
	statColumns       = "key, value"
	schemaColumns     = "type, name, tbl_name, rootpage, sql"
)

// Schema creates the kernel's index tables and their indexes in SQLite. It leaves out blocks_fts,
// which needs the kernel's own tokenizer.
const Schema = `
CREATE TABLE blocks (` + blockColumns + `);
CREATE INDEX blocks_by_id ON blocks (id);
CREATE INDEX blocks_by_parent ON blocks (parent_id);
CREATE INDEX blocks_by_root ON blocks (root_id);
CREATE INDEX blocks_by_root_id_hash ON blocks (root_id, id, hash);
CREATE TABLE spans (` + spanColumns + `);
CREATE INDEX spans_by_root ON spans (root_id);
CREATE TABLE assets (` + assetColumns + `);
CREATE INDEX assets_by_root ON assets (root_id);
CREATE TABLE attributes (` + attributeColumns + `);
CREATE INDEX attributes_by_block ON attributes (block_id);
CREATE INDEX attributes_by_root ON attributes (root_id);
CREATE TABLE refs (` + refColumns + `);
CREATE TABLE file_annotation_refs (` + annotationColumns + `);
CREATE TABLE block_embeddings (` + embeddingColumns + `);
CREATE UNIQUE INDEX embeddings_by_id ON block_embeddings (id);
CREATE INDEX embeddings_by_root ON block_embeddings (root_id);
CREATE TABLE stat (` + statColumns + `);
`

// table is one table that a shadow can take the place of.
type table struct {
	name    string
	columns string
	indexed string // columns that lead an index
	// source is the stored table, if it has another name, and filter picks its rows.
	source string
	filter func(row string) string
	// placeless rows belong to no notebook.
	placeless, documentsOnly bool
	// unchecked tables have nothing blanked, and are only for the gateway's own statements.
	unchecked bool
	computed  string // a column that the stored table lacks
}

// stored is the table that holds t's rows.
func (t table) stored() string { return "main." + cmp.Or(t.source, t.name) }

// offeredTables are those that a restricted caller can read and list.
const offeredTables = "'blocks','spans','refs','attributes','assets','file_annotation_refs','block_embeddings','stat'"

func describesOfferedTable(row string) string { return row + ".tbl_name IN (" + offeredTables + ")" }

var tables = [...]table{
	{name: "blocks", columns: blockColumns, indexed: "id, parent_id, root_id"},
	{name: "spans", columns: spanColumns, indexed: "root_id"},
	{name: "assets", columns: assetColumns, indexed: "root_id"},
	{name: "attributes", columns: attributeColumns, indexed: "block_id, root_id"},
	{name: "refs", columns: refColumns},
	{name: "file_annotation_refs", columns: annotationColumns},
	{name: "block_embeddings", columns: embeddingColumns, indexed: "id, root_id"},
	{name: "stat", columns: statColumns, placeless: true},
	{name: "sqlite_master", columns: schemaColumns, filter: describesOfferedTable, placeless: true},
	{name: "sqlite_schema", columns: schemaColumns, filter: describesOfferedTable, placeless: true},
	{name: documents, columns: blockColumns, source: "blocks", filter: isDocument, documentsOnly: true},

	{name: "documents", columns: blockColumns, source: "blocks", documentsOnly: true, unchecked: true,
		filter: func(row string) string { return isDocument(row) + " AND " + row + ".id<>" + row + ".box" }},
	{name: "unchecked_blocks", columns: blockColumns, source: "blocks", unchecked: true, computed: "own_text plain_text"},
}

// tableIndex returns the position in tables of a lower-case name that a caller may use, or -1.
func tableIndex(name string) int {
	for i := range tables {
		if tables[i].name == name && !tables[i].unchecked {
			return i
		}
	}
	return -1
}

func splitColumns(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ", ")
}
