package resolve

import (
	"testing"

	"gatewayd/catalogcache/rank"
)

func TestOwnToolFitsOnlyNeedsAboutNotes(t *testing.T) {
	create := OwnTool{"create_document", "Create a document from Markdown.", []string{"write note", "新建笔记"}}
	query := OwnTool{"query_sql", "Run a query on the index.", []string{"siyuan sql"}}
	remove := OwnTool{"delete_block", "Delete a block.", []string{"删除段落"}}
	for _, test := range []struct {
		tool OwnTool
		need string
		want bool
	}{
		{create, "create a document", true},
		{create, "新建文档", true},
		{create, "create a document of recipes in my notes", true},
		{create, "make a slide deck from a document", false},
		{create, "write a README for my project", false},
		{query, "run an SQL query on SiYuan", true},
		{query, "run an SQL query", false},
		{query, "run queries against my Postgres database", false},
		{remove, "删除段落", true},
		{remove, "别让它为了过测试就把测试删了", false},
	} {
		if _, fits := test.tool.match(rank.ParseNeed(test.need)); fits != test.want {
			t.Errorf("%s for %q: got %v, want %v", test.tool.Name, test.need, fits, test.want)
		}
	}
}
