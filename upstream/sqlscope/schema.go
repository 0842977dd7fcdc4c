package sqlscope

import "strings"

const (
	blockColumns      = "id, parent_id, root_id, hash, box, path, hpath, name, alias, memo, tag, content, fcontent, markdown, length, type, subtype, ial, sort, created, updated"
	spanColumns       = "id, block_id, root_id, box, path, content, markdown, type, ial"
	assetColumns      = "id, block_id, root_id, box, docpath, path, name, title, hash"
	attributeColumns  = "id, name, value, type, block_id, root_id, box, path"
	refColumns        = "id, def_block_id, def_block_parent_id, def_block_root_id, def_block_path, block_id, root_id, box, path, content, markdown, type"
	annotationColumns = "id, file_path, annotation_id, block_id, root_id, box, path, content, type"
	embeddingColumns  = "id, root_id, box, path, embedding, model, content_len, updated, fail_count, last_tried, ignored_type"
	statColumns       = "key, value"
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

// table is one index table that a scope can shadow.
type table struct {
	name    string
	columns string
	indexed string // columns that lead an index
}

// stored is the table that holds t's rows.
func (t table) stored() string {
	if t.name == documents {
		return "main.blocks"
	}
	return "main." + t.name
}

var tables = [...]table{
	{"blocks", blockColumns, "id, parent_id, root_id"},
	{"spans", spanColumns, "root_id"},
	{"assets", assetColumns, "root_id"},
	{"attributes", attributeColumns, "block_id, root_id"},
	{"refs", refColumns, ""},
	{"file_annotation_refs", annotationColumns, ""},
	{"block_embeddings", embeddingColumns, "id, root_id"},
	{"stat", statColumns, ""},
	{documents, blockColumns, ""},
}

// tableIndex returns the position in tables of a lower-case name, or -1.
func tableIndex(name string) int {
	for i := range tables {
		if tables[i].name == name {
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
