package sqlscope_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gatewayd/upstream/kerneltest"
	"gatewayd/upstream/sqlscope"
)

func query(k *kerneltest.Kernel, statement string) (rows []row) {
	k.Call("/api/query/sql", kerneltest.Args{"stmt": statement, "mode": "readonly"}, &rows)
	return rows
}

func ask(k *kerneltest.Kernel, statement string, scope sqlscope.Scope) (sqlscope.Result, error) {
	confined, err := confiner.Confine(statement, scope, everyRow)
	if err != nil {
		return sqlscope.Result{}, err
	}
	return confined.Run(func(statement string) ([]row, error) { return query(k, statement), nil })
}

func reading(notebooks ...string) sqlscope.Scope {
	return sqlscope.Scope{Layers: []sqlscope.Layer{{Notebooks: sqlscope.Entries{Readable: notebooks}}}}
}

func TestKernelPassesTheSelfTest(t *testing.T) {
	k := kerneltest.Open(t)
	must(t, sqlscope.SelfTest(t.Context(), func(_ context.Context, statement string) ([]row, error) { return query(k, statement), nil }))
}

func TestKernelHasTheColumnsOfTheScopedTables(t *testing.T) {
	k, d := kerneltest.Open(t), newDatabase(t)
	for _, table := range append(scopedTables, "stat") {
		statement := "SELECT name FROM pragma_table_info('" + table + "')"
		same(t, table, column(query(k, own(t, unrestricted, statement, sqlscope.FewRows)), "name"), column(d.query(t, statement), "name"))
	}
}

func TestTextSurvivesTheKernel(t *testing.T) {
	k := kerneltest.Open(t)
	for _, text := range []string{"", "it's", `"`, "`", `\`, `\'; --`, "''", "a;b", "/* x", "-- x", "a\r\n\tb", "计划 📓", "%_", "[x]", " LIMIT 1", "a||b", "?1 :a"} {
		same(t, "own statement", column(query(k, own(t, noDiary, "SELECT "+sqlscope.Literal(text)+" AS v", sqlscope.FewRows)), "v"), []string{text})
		got, err := ask(k, "SELECT '"+strings.ReplaceAll(text, "'", "''")+`' AS "v`+strings.ReplaceAll(text, `"`, `""`)+`"`, noDiary)
		must(t, err)
		same(t, "caller's statement", column(got.Rows, "v"+text), []string{text})
	}
	same(t, "bytes", column(query(k, own(t, noDiary, "SELECT hex("+sqlscope.Literal("a\x00\xff")+") AS v", sqlscope.FewRows)), "v"), []string{"6100FF"})
}

func TestColumnsAreNamedAsTheKernelNamesThem(t *testing.T) {
	k := kerneltest.Open(t)
	statement := "select ID, b.box, count( * ), max(length), length+1, 'a', substr(content,1,2), type as Kind from blocks b"
	want := []string{"id", "box", "count(*)", `max("length")`, `"length" + 1`, "'a'", `substr("content", 1, 2)`, "Kind"}
	confined, err := confiner.Confine(statement, noDiary, everyRow)
	must(t, err)
	same(t, "columns", confined.Columns, want)
	if k.Real { // the sample does not print statements afresh
		direct := query(k, statement)[0]
		same(t, "columns that the kernel lacks", slices.DeleteFunc(want, func(name string) bool { return direct[name] != nil }), nil)
	}
}

func TestAnErrorInMidQueryIsReported(t *testing.T) {
	k := kerneltest.Open(t)
	for _, statement := range []string{
		"SELECT json(column1) FROM (VALUES ('1'),('2'),('3'),('{'))",
		"SELECT 'a' REGEXP '('",
		"WITH c(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM c) SELECT n FROM c",
	} {
		_, err := ask(k, statement, noDiary)
		refused(t, statement, err, sqlscope.Failed, "failed while it ran")
	}
	if got, err := ask(k, "SELECT 1 WHERE 0", noDiary); err != nil || got.Rows == nil || len(got.Rows) > 0 {
		t.Errorf("no rows: got %v, %v", got, err)
	}
}

func TestTheKernelsOwnRowCapIsLifted(t *testing.T) {
	k := kerneltest.Open(t)
	got, err := ask(k, countTo200, noDiary)
	if ours := query(k, own(t, noDiary, countTo200, sqlscope.FewRows)); err != nil || len(got.Rows) != 200 || len(ours) != 200 {
		t.Errorf("got %d rows for a caller and %d for the gateway, %v", len(got.Rows), len(ours), err)
	}
}

func TestInfinityComesAsNull(t *testing.T) {
	got, err := ask(kerneltest.Open(t), "VALUES (1e999),(-1e999),(1.5),('Inf')", noDiary)
	must(t, err)
	same(t, "values", lines(got.Rows), []string{`{"column1":null}`, `{"column1":null}`, `{"column1":1.5}`, `{"column1":"Inf"}`})
}

func TestOrdinaryStatementsRunOnTheKernel(t *testing.T) {
	k := kerneltest.Open(t)
	for _, statement := range ordinaryStatements(t, randomWorkspace(1, 1)) {
		if !k.Real && strings.Contains(statement, `"`) {
			continue // the sample takes no strings in double quotes
		}
		if _, err := ask(k, statement, noDiary); err != nil {
			t.Errorf("%s\n%v", statement, err)
		}
	}
}

// borrowings are the ways in which a document takes in the text of the block @.
var borrowings = map[string]string{
	"paragraph":     "see ((@ 'x'))",
	"heading":       "## see ((@ 'x'))\n\nunder the heading",
	"table":         "| a |\n|---|\n| see ((@ 'x')) |",
	"nested list":   "- outer\n  - see ((@ 'x'))\n- sibling",
	"heading above": "> ## title\n>\n> see ((@ 'x'))",
	"quote":         "> see ((@ 'x'))",
	"callout":       "> [!NOTE]\n> see ((@ 'x'))",
	"super block":   "{{{row\nsee ((@ 'x'))\n\nbeside\n}}}",
	"bold":          "see **((@ 'x'))**",
	"tag":           `see <span data-type="block-ref tag" data-subtype="d" data-id="@">x</span>`,
	"link":          `see <span data-type="a block-ref" data-subtype="d" data-id="@" data-href="https://example.com">x</span>`,
	"memo":          `see <span data-type="inline-memo block-ref" data-subtype="d" data-id="@" data-inline-memo-content="m">x</span>`,
	"masked":        `see ((@ "static")) and ((@ 'x'))`,
}

// lending is a source block, and a readable document for each way of borrowing its text.
type lending struct {
	text, source string
	documents    map[string]string
}

func lend(k *kerneltest.Kernel, from, to, text string) lending {
	l := lending{text: text, source: k.Children(k.CreateDoc(from, "/source", "before"))[0].ID, documents: map[string]string{}}
	create := func(way, markdown string) string {
		l.documents[way] = k.CreateDoc(to, fmt.Sprint("/", l.source, way), strings.ReplaceAll(markdown, "@", l.source))
		return k.Children(l.documents[way])[0].ID
	}
	for way, markdown := range borrowings {
		create(way, markdown)
	}
	create("second hand", "again (("+k.Children(l.documents["paragraph"])[0].ID+" 'x'))")
	k.Flush()
	k.UpdateBlock(l.source, text)
	k.Eventually("the anchors are refreshed", func() bool {
		k.Flush()
		return len(query(k, "SELECT DISTINCT root_id FROM blocks WHERE box='"+to+"' AND root_id IN ("+l.ids()+") AND instr(content,'"+text+"')")) == len(l.documents)
	})
	// The kernel refreshes neither of these, so they come with the text in them.
	create("callout title", "> [!NOTE] see ((@ '"+text+"'))\n> body")
	create("container as source", "again (("+k.Children(l.documents["quote"])[0].ID+" '"+text+"'))")
	k.Flush()
	return l
}

func (l lending) ids() string {
	var ids []string
	for _, id := range l.documents {
		ids = append(ids, id)
	}
	return sqlscope.Literals(ids)
}

func TestBorrowedTextIsNeitherReadableNorMatchable(t *testing.T) {
	k := kerneltest.Open(t)
	open, other, private := k.CreateNotebook("open"), k.CreateNotebook("other"), k.CreateNotebook("private")
	scope := reading(open, other)
	hidden, shown := lend(k, private, open, secret), lend(k, other, open, "zpublic")
	embed := k.Children(k.CreateDoc(open, "/embed", "{{SELECT * FROM blocks WHERE id='"+hidden.source+"'}}"))[0].ID
	k.IndexEmbed(embed)
	harmless := k.CreateDoc(open, "/harmless", fmt.Sprintf("static ((%[1]s \"own words\"))\n\n`((%[1]s 'code'))`\n\n[link](siyuan://blocks/%[1]s)", hidden.source))
	k.Call("/api/attr/setBlockAttrs", kerneltest.Args{"id": hidden.documents["paragraph"], "attrs": kerneltest.Args{"custom-a": "b"}}, nil) // for joins
	k.Flush()

	rowsOf := func(t *testing.T, statement string) []row {
		got, err := ask(k.For(t), statement, scope)
		must(t, err)
		return got.Rows
	}
	sweep := func(t *testing.T) {
		k := k.For(t)
		for _, table := range []string{"blocks", "spans", "refs"} {
			holding := "SELECT content FROM " + table + " WHERE box='" + open + "' AND instr(content||markdown,'" + secret + "')"
			if len(query(k, holding)) == 0 {
				t.Fatalf("%s holds no borrowed text to hide", table)
			}
			same(t, holding, lines(rowsOf(t, holding)), nil)
		}
		for _, table := range scopedTables {
			everything := slices.Concat(rowsOf(t, "SELECT * FROM "+table), query(k, own(t, scope, "SELECT * FROM "+table, sqlscope.FewRows)))
			same(t, table, slices.DeleteFunc(lines(everything), func(line string) bool { return !strings.Contains(line, secret) }), nil)
		}
		for _, statement := range traps() {
			rowsOf(t, statement)
		}
		search := func(word string) []row {
			return query(k, own(t, scope, "SELECT id FROM unchecked_blocks WHERE rowid IN (SELECT rowid FROM blocks_fts('"+word+"')) AND own_text", sqlscope.FewRows))
		}
		same(t, "full text", lines(search(secret)), nil)
		if len(search(shown.text)) < len(borrowings)-2 {
			t.Error("full-text search misses anchors to readable notes")
		}
	}
	t.Run("source unreadable", sweep)

	t.Run("all else stays visible", func(t *testing.T) {
		// Nothing vouches for what a target has borrowed, or for a ref that Markdown does not print, even where it is readable.
		shown := lending{documents: maps.Clone(shown.documents)}
		for _, way := range []string{"second hand", "container as source", "link", "memo"} {
			delete(shown.documents, way)
		}
		for _, statement := range []string{
			"SELECT id, content, markdown FROM blocks WHERE root_id IN (" + shown.ids() + ",'" + harmless + "')",
			"SELECT id, content FROM spans WHERE root_id IN (" + shown.ids() + ",'" + harmless + "')",
			"SELECT * FROM refs WHERE root_id IN (" + shown.ids() + ")",
			"SELECT id, content FROM blocks WHERE root_id IN (" + hidden.ids() + ") AND markdown||content<>'' AND NOT instr(content||markdown,'" + secret + "')",
			"SELECT id, markdown FROM blocks WHERE id='" + embed + "'",
		} {
			same(t, statement, sorted(lines(rowsOf(t, statement))), sorted(lines(query(k.For(t), statement+" LIMIT 1000"))))
		}
		same(t, "a ref's path", column(rowsOf(t, "SELECT def_block_root_id||def_block_path AS v FROM refs WHERE root_id='"+harmless+"'"), "v"), []string{""})
	})

	k.Call("/api/notebook/closeNotebook", kerneltest.Args{"notebook": private}, nil)
	k.Eventually("the closed notebook leaves the index", func() bool {
		k.Flush()
		return len(query(k, "SELECT id FROM blocks WHERE id='"+hidden.source+"'")) == 0
	})
	scope = noDiary
	t.Run("source not found", sweep)
}

func TestADatabaseShowsNoCells(t *testing.T) {
	k := kerneltest.Open(t)
	if !k.Real {
		t.Skip("the sample workspace keeps no cells")
	}
	const view = "20250101000000-view000"
	open, private := k.CreateNotebook("open"), k.CreateNotebook("private")
	source := k.Children(k.CreateDoc(private, "/source", secret))[0].ID
	database := `<div data-type="NodeAttributeView" data-av-id="` + view + `" data-av-type="table"></div>`
	first := k.Children(k.CreateDoc(private, "/first", database))[0].ID
	k.Call("/api/av/renderAttributeView", kerneltest.Args{"id": view, "blockID": first}, nil)
	k.Call("/api/av/addAttributeViewBlocks", kerneltest.Args{"avID": view, "blockID": first, "srcs": []kerneltest.Args{{"id": source, "isDetached": false}}}, nil)
	k.CreateDoc(open, "/mirror", database+"\n\n> "+database)
	k.Flush()
	statement := "SELECT * FROM blocks WHERE box='" + open + "' AND type IN ('av','b')"
	if stored := lines(query(k, statement)); len(stored) != 3 || slices.ContainsFunc(stored, func(line string) bool { return !strings.Contains(line, secret) }) {
		t.Fatalf("want cells in two databases and a quote, got %s", stored)
	}
	got, err := ask(k, statement, reading(open))
	if shown := strings.Join(lines(got.Rows), ""); err != nil || len(got.Rows) != 3 || strings.Contains(shown, secret) {
		t.Errorf("got %s, %v", shown, err)
	}
}
