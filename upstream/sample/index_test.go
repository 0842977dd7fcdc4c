package sample_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/upstream/sqlscope"
)

func TestIndexRows(t *testing.T) {
	f := open(t)
	doc := data[string](f, "/api/filetree/createDocWithMd", args{"notebook": f.work, "path": "/a/Title", "tags": "top",
		"markdown": "# head\n\n- one **bold** #t#\n  - two\n\n![alt](assets/a.png)"})
	f.Flush()
	equal(t, "blocks", f.column("b.type || '|' || b.content || '|' || b.fcontent || '|' || b.tag || '|' || b.sort || '|' || coalesce(p.type, '')",
		"blocks b LEFT JOIN blocks p ON p.id = b.parent_id WHERE b.root_id = '%s' AND instr(b.markdown, 'alt') = 0", doc), []string{
		"d|Title|Title|#top#|0|",
		"h|head|||5|d",
		"i| one bold #t# two|one bold #t#|#t#|20|l",
		"i| two|two||20|l",
		"l| one bold #t# two|one bold #t#|#t#|20|h",
		"l| two|two||20|i",
		"p|one bold #t#||#t#|10|i",
		"p|two|||10|i",
	})
	equal(t, "hpath", f.column("hpath", "blocks WHERE root_id = '%s'", doc), []string{"/a/Title"})
	equal(t, "tags", f.column("type || '|' || content || '|' || markdown", "spans WHERE root_id = '%s' AND type LIKE '%%tag%%'", doc),
		[]string{"tag|top|#top#", "textmark tag|t|#t#"})
	equal(t, "assets", f.column("path || '|' || name", "assets WHERE root_id = '%s'", doc), []string{"assets/a.png|a.png"})
}

func TestFullTextMatchesInsideWords(t *testing.T) {
	f := open(t)
	id := f.paragraph(f.work, "/a", "Zebrafish 创建快照之前")
	f.Flush()
	for phrase, want := range map[string][]string{"ebraF": {id}, "快照": {id}, "照快": nil} {
		equal(t, phrase, f.column("id", `blocks_fts WHERE blocks_fts MATCH 'content:"%s"' AND box = '%s'`, phrase, f.work), want)
	}
}

func TestSQLCapsAndEmptyResults(t *testing.T) {
	f := open(t)
	f.CreateDoc(f.work, "/a", strings.Repeat("line\n\n", 70))
	f.Flush()
	plain := "SELECT id FROM blocks WHERE box = '" + f.work + "' AND content = 'line'"
	unparsed := "WITH b AS NOT MATERIALIZED (" + plain + ") SELECT id FROM b"
	for statement, want := range map[string]int{plain: 64, plain + " LIMIT 100": 70, unparsed: 65} {
		equal(t, statement, len(data[[]struct{}](f, "/api/query/sql", args{"stmt": statement})), want)
	}
	for statement, want := range map[string]string{
		plain + " AND 0":                      "[]",
		unparsed + " WHERE 0":                 "null",
		plain + " AND id LIKE '%' ESCAPE '!'": "null",
		"SELECT 'abc' REGEXP 'b' AS n, 1.5 f": `[{"f":1.5,"n":1}]`,
	} {
		equal(t, statement, string(f.Raw("/api/query/sql", args{"stmt": statement}).Data), want)
	}
}

func TestScopeSelfTestPasses(t *testing.T) {
	f := open(t)
	f.Flush()
	equal(t, "self-test", sqlscope.SelfTest(t.Context(), func(_ context.Context, statement string) ([]map[string]jsontext.Value, error) {
		return data[[]map[string]jsontext.Value](f, "/api/query/sql", args{"stmt": statement, "mode": "readonly"}), nil
	}), nil)
}

func TestIndexCatchesUpWithoutAFlush(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "text")
	f.Eventually("the document is indexed", func() bool { return f.column("id", "blocks WHERE id = '%s'", doc) != nil })
}

func TestDynamicAnchorsBorrowTextAndChain(t *testing.T) {
	f := open(t)
	secret := f.paragraph(f.private, "/p", "old")
	list := f.paragraph(f.work, "/a", fmt.Sprintf(`- ((%[1]s "static")) ((%[1]s 'dynamic')) ((%[1]s))`, secret))
	borrower := f.Children(f.Children(list)[0].ID)[0].ID
	second := f.paragraph(f.work, "/b", "(("+borrower+" 'second hand'))")
	contains(t, "before the edit", f.Kramdown(borrower), fmt.Sprintf(`((%[1]s 'dynamic')) ((%[1]s '%[1]s'))`, secret))
	f.Flush()

	f.UpdateBlock(secret, "marker")
	f.Eventually("the text has travelled", func() bool {
		f.Flush()
		return len(f.column("id", "blocks WHERE box = '%s' AND instr(content, 'marker') AND instr(markdown, 'marker')", f.work)) == 4
	})
	contains(t, "first hand", f.Kramdown(borrower), fmt.Sprintf(`((%[1]s "static")) ((%[1]s 'marker'))`, secret))
	contains(t, "second hand", f.Kramdown(second), "'static marker marker'")
	equal(t, "refs, where the static one masks the rest", f.column("content", "refs WHERE block_id = '%s'", borrower), []string{"static"})
	equal(t, "spans", f.column("content", "spans WHERE block_id = '%s'", borrower), []string{"marker", "static"})

	f.UpdateBlock(second, "(("+secret+" 'new'))")
	contains(t, "a new ref", f.Kramdown(second), "'marker'")
}

func TestAnchorFollowsADocumentsTitle(t *testing.T) {
	f := open(t)
	secret := f.CreateDoc(f.private, "/old", "")
	borrower := f.paragraph(f.work, "/a", "(("+secret+" 'old'))")
	f.Flush()
	f.Call("/api/filetree/renameDocByID", args{"id": secret, "title": "marker"}, nil)
	f.Eventually("the title has travelled", func() bool { return strings.Contains(f.Kramdown(borrower), "'marker'") })
}

func TestEmbedResultLandsInItsRow(t *testing.T) {
	f := open(t)
	secret := f.paragraph(f.private, "/p", "marker")
	embed := f.paragraph(f.work, "/a", "{{select * from blocks where id='"+secret+"'}}")
	f.IndexEmbed(embed)
	equal(t, "rows", f.column("type", "blocks WHERE box = '%s' AND instr(content, 'marker')", f.work), []string{"query_embed"})
	equal(t, "refs", f.column("def_block_id", "refs WHERE block_id = '%s' AND type = 'query_embed'", embed), []string{secret})
	equal(t, "in kramdown", strings.Contains(f.Kramdown(embed), "marker"), false)
}

func TestExportInlinesRefsAndEmbeds(t *testing.T) {
	f := open(t)
	referenced, embedded := f.paragraph(f.private, "/p", "referenced"), f.paragraph(f.private, "/q", "embedded")
	doc := f.CreateDoc(f.work, "/Title", "(("+referenced+" \"see\"))\n\n{{select * from blocks where id='"+embedded+"'}}")
	f.Flush()
	export := func(arguments args) string {
		arguments["id"] = doc
		return data[map[string]string](f, "/api/export/exportMdContent", arguments)["content"]
	}
	for _, part := range []string{"---\ntitle: Title\n", "\n# Title\n", "see[^1]", "> embedded", "[^1]: referenced"} {
		contains(t, "the default export", export(args{}), part)
	}
	for mode, start := range map[int]string{2: "[see](siyuan://blocks/" + referenced + ")", 3: "see"} {
		text := export(args{"refMode": mode, "yfm": false, "addTitle": false})
		contains(t, fmt.Sprint("refMode ", mode), "^"+text, "^"+start+"\n\n> embedded")
		equal(t, "holds the referenced text", strings.Contains(text, "referenced"), false)
	}
}
