package sqlscope_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"gatewayd/upstream/sqlscope"
)

// nest applies a template, whose @ is the text so far, n times.
func nest(template, seed string, n int) string {
	for range n {
		seed = strings.ReplaceAll(template, "@", seed)
	}
	return seed
}

// chain is a statement with n CTEs, in each of which @ is the one before.
func chain(first, next string, n int) string {
	statement := "WITH c0(v) AS (" + first + ")"
	for i := range n {
		name := fmt.Sprint("c", i+1)
		statement += ", " + name + "(v) AS (" + strings.NewReplacer("@", fmt.Sprint("c", i), "#", name).Replace(next) + ")"
	}
	return fmt.Sprint(statement, " SELECT * FROM c", n)
}

var refusals = []struct {
	reason     sqlscope.Reason
	cause      string
	statements []string
}{
	{sqlscope.NotSelect, "empty", []string{"", " ;; ", "-- SELECT 1", "/* SELECT 1"}},
	{sqlscope.NotSelect, "more than one", []string{"SELECT 1; SELECT 2", "SELECT 1; DELETE FROM blocks", "SELECT '\\'; DROP TABLE blocks --'"}},
	{sqlscope.NotSelect, "read-only SELECT", []string{
		"DELETE FROM blocks", "UPDATE blocks SET content=''", "PRAGMA table_list", "ATTACH ':memory:' AS x", "VACUUM", "BEGIN", "EXPLAIN SELECT 1",
		"WITH x AS (SELECT 1) DELETE FROM blocks", "WITH x AS (SELECT 1) INSERT INTO stat VALUES (1,2) RETURNING *",
	}},
	{sqlscope.OutOfScope, "schema name", []string{
		"SELECT count(*) FROM temp.sqlite_schema", "SELECT * FROM main.blocks", "SELECT * FROM 'main'.'blocks'", "SELECT * FROM [MAIN]/**/.`Blocks`", "SELECT 1 FROM refs, (spans, main.blocks)",
		"SELECT 1 WHERE (1,2) IN main.stat", "SELECT 1 LIMIT (SELECT count(*) FROM main.blocks)",
		"WITH blocks AS (SELECT * FROM main.blocks) SELECT * FROM blocks", "SELECT * FROM json_each((SELECT content FROM main.blocks))",
		"SELECT * FROM main.blocks WHERE type='d'", "SELECT rank() OVER w FROM refs WINDOW w AS (ORDER BY (SELECT 1 FROM main.blocks))",
	}},
	{sqlscope.OutOfScope, "full-text", []string{"SELECT * FROM blocks_fts WHERE blocks_fts MATCH 'x'", "SELECT * FROM blocks_fts('x')", "SELECT * FROM blocks_fts_data"}},
	{sqlscope.OutOfScope, "cannot be read", []string{
		"SELECT * FROM sqlite_temp_master", "SELECT * FROM documents", "SELECT * FROM unchecked_blocks", "SELECT * FROM pragma_table_list", "SELECT * FROM dbstat", "SELECT * FROM block",
		"SELECT * FROM 'gwd_holders'", "SELECT * FROM 'gwd_documents'", "SELECT 1 FROM (WITH dbstat AS (SELECT 1) SELECT 1), dbstat",
	}},
	{sqlscope.OutOfScope, "reserved", []string{"SELECT * FROM gwd_holders", "SELECT gwd_blocks.content FROM blocks", "WITH 'gwd_go' AS (SELECT 1) SELECT 1", "WITH sqlite_master AS (SELECT 1) SELECT 1"}},
	{sqlscope.Invalid, "Name the columns", []string{"SELECT * FROM blocks a JOIN refs USING (id) ORDER BY a.rowid"}},
	{sqlscope.BadFunction, "not allowed", []string{"SELECT zeroblob(1e9)", "SELECT RandomBlob(1e9)", `SELECT "zeroblob"(9)`, "SELECT total_changes()", "SELECT last_insert_rowid()"}},
	{sqlscope.BadFunction, "literal format", []string{"SELECT printf('%1000000d',1)", "SELECT format('%.*c',1e9,'x')", "SELECT printf(content,1) FROM blocks", "SELECT printf('%9'||'99999d',1)"}},
	{sqlscope.Invalid, "never closed", []string{"SELECT 'a", `SELECT 'it\'s'`, "SELECT [a"}},
	{sqlscope.Invalid, "do not pair", []string{"SELECT 1) SELECT * FROM (SELECT 1", "SELECT (1"}},
	{sqlscope.Invalid, "parameter", []string{"SELECT ?", "SELECT :a", "SELECT $a(')"}},
	{sqlscope.Invalid, "NUL", []string{"SELECT 1\x00"}},
	{sqlscope.Invalid, "blob", []string{"SELECT x'zz'"}},
	{sqlscope.Invalid, "character", []string{"SELECT * FROM blocks}}"}},
	{sqlscope.Invalid, "no such column: titel", []string{"SELECT titel FROM blocks"}},
	{sqlscope.Invalid, "syntax error", []string{"SELECT * FROM WHERE 1", "SELECT * FROM blocks, ,", "WITH x SELECT 1"}},
	{sqlscope.TooCostly, "longer than", []string{"SELECT '" + strings.Repeat("x", 256<<10) + "'"}},
	{sqlscope.TooCostly, "nest more", []string{"SELECT " + nest("(@)", "1", 65)}},
	{sqlscope.TooCostly, "SELECTs", []string{"SELECT 1" + strings.Repeat(",(SELECT 1)", 256)}},
	{sqlscope.TooCostly, "too many rows", []string{"SELECT count(*) FROM blocks a, blocks b, blocks c, blocks d", chain("VALUES (1),(2),(3),(4)", "SELECT a.v FROM @ a, @ b", 4)}},
	{sqlscope.TooCostly, "times longer", []string{
		"SELECT " + nest("hex(@)", "content", 11) + " FROM blocks", "SELECT " + nest("replace(@,'a','aaaaaaaa')", "'a'", 4), chain("SELECT 'a'", "SELECT v||v FROM @", 11),
	}},
	{sqlscope.TooCostly, "reads tables more", []string{
		chain("SELECT id FROM blocks", "SELECT v FROM @ UNION SELECT v FROM @", 7), chain("SELECT id FROM blocks", "SELECT v FROM @ UNION SELECT v FROM #", 4),
	}},
	{sqlscope.TooCostly, "plain number", []string{
		"WITH c(n) AS (SELECT 1 UNION SELECT n+1 FROM c LIMIT -1) SELECT count(*) FROM c", "WITH c(n) AS (SELECT 1 UNION SELECT n+1 FROM c LIMIT 1 OFFSET 1000000) SELECT * FROM c",
	}},
	{sqlscope.Failed, "failed while it ran", []string{
		"WITH c(n) AS (SELECT 1 UNION SELECT n+1 FROM c) SELECT count(*) FROM c",
		"WITH c(s) AS (SELECT 'a' UNION ALL SELECT s||s FROM c) SELECT max(length(s)) FROM c",
		"SELECT json(column1) FROM (VALUES ('1'),('2'),('{'))",
	}},
}

func TestRefusalsNameTheirCause(t *testing.T) {
	d := randomWorkspace(1, 3).index(t)
	for _, group := range refusals {
		for _, statement := range group.statements {
			_, err := d.ask(statement, noDiary, sqlscope.Limits{})
			refused(t, statement, err, group.reason, group.cause)
		}
	}
}

func TestConfinerOutlivesAStatementThatExhaustsItsMemory(t *testing.T) {
	c := sqlscope.NewConfiner()
	defer c.Close()
	statement := chain("SELECT '"+strings.Repeat("x", 200_000)+"'", "SELECT v FROM @ UNION SELECT v FROM @", 30)
	_, err := c.Confine(statement, noDiary, sqlscope.Limits{})
	refused(t, statement, err, sqlscope.TooCostly, "too complex")
	_, err = c.Confine("SELECT id FROM blocks", noDiary, sqlscope.Limits{})
	must(t, err)
}

func TestConfinerIsSafeForConcurrentUse(t *testing.T) {
	c := sqlscope.NewConfiner()
	defer c.Close()
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			name := fmt.Sprint("c", i)
			confined, err := c.Confine("SELECT id AS "+name+" FROM blocks", noDiary, sqlscope.Limits{})
			if same(t, "columns", confined.Columns, []string{name}); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
}

func TestACallerWhoReadsEverythingMayUseTheStoredTables(t *testing.T) {
	d := randomWorkspace(1, 3).index(t)
	for _, statement := range []string{
		"SELECT rowid AS n, content FROM blocks WHERE type='d'", "SELECT * FROM main.blocks WHERE type='d'",
		"SELECT name FROM sqlite_master", "SELECT name FROM pragma_table_info('refs')",
	} {
		got, err := d.ask(statement, unrestricted, everyRow)
		must(t, err)
		same(t, statement, lines(got.Rows), lines(d.query(t, statement)))
	}
	_, err := d.ask("DELETE FROM blocks", unrestricted, everyRow)
	refused(t, "a write", err, sqlscope.NotSelect, "read-only")
}

func TestRowidIsOfferedButIsNoPartOfAStar(t *testing.T) {
	d := randomWorkspace(1, 3).index(t)
	const plain = "box='" + work + "' AND type='d'"
	for _, statement := range []string{
		"SELECT rowid, id FROM blocks WHERE @ ORDER BY rowid DESC", "SELECT max(b._rowid_) AS n, min(oid) AS m FROM blocks b WHERE @",
		"SELECT * FROM blocks WHERE @ ORDER BY ROWID", "SELECT rowid AS n, b.*, 1 AS one FROM blocks b WHERE @ ORDER BY 1",
		"SELECT * FROM (SELECT 2*3 AS n) JOIN blocks ON @ AND blocks.rowid>0", "SELECT * FROM (SELECT *, rowid AS n FROM blocks WHERE @) ORDER BY n",
	} {
		statement = strings.ReplaceAll(statement, "@", plain)
		got, err := d.ask(statement, noDiary, everyRow)
		must(t, err)
		same(t, statement, lines(got.Rows), lines(d.query(t, statement)))
	}
}

func TestACallerCanListTablesAndColumns(t *testing.T) {
	d := newDatabase(t)
	must(t, d.conn.Exec("CREATE TABLE blocks_fts_data (block)"))
	for statement, want := range map[string][]string{
		"SELECT name FROM sqlite_master WHERE type='table'":                                   append(slices.Clone(scopedTables), "stat"),
		"SELECT name FROM sqlite_schema WHERE rootpage>0":                                     nil,
		"SELECT name FROM pragma_table_info('stat')":                                          {"key", "value"},
		"PRAGMA table_info(stat);":                                                            {"key", "value"},
		"SELECT c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.name='stat'": {"key", "value"},
	} {
		got, err := d.ask(statement, noDiary, everyRow)
		must(t, err)
		same(t, statement, sorted(column(got.Rows, "name")), sorted(want))
	}
}

func TestAwkwardStatementsKeepTheirMeaning(t *testing.T) {
	w := randomWorkspace(1, 6)
	whole, readable := w.index(t), w.readableIndex(t)
	for _, statement := range []string{
		"\ufeffSELECT 1 AS n;;\r\n",
		"VALUES (1,'a'),(2,'b')",
		`SELECT 'main.blocks; -- (' AS a, "it's" AS b, 'a\' AS c, '"' AS d, 'x` + "\n" + `y' AS e`,
		`SELECT content AS "it's", id AS [a"b], 1 AS 'c\d' FROM blocks ORDER BY "it's", [a"b]`,
		`SELECT 1 AS n WHERE 1='1' OR 2-/**/-1=3`,
		`SELECT json_extract('{"a":[1,"b"]}','$.a[1]') AS a, '{"a":2}'->>'a' AS b`,
		`SELECT value FROM json_each('["a","b"]')`,
		"WITH blocks AS (SELECT 'd' AS type) SELECT * FROM blocks WHERE type='d'",
		"WITH refs AS (SELECT 1), spans AS (SELECT 1), json_each AS (SELECT 1) SELECT id FROM blocks",
		"WITH a AS (SELECT * FROM b), b AS (SELECT id FROM blocks) SELECT * FROM a",
		"WITH c(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM c) SELECT n FROM c LIMIT 3",
		"WITH c(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM c LIMIT 12000) SELECT count(*) AS n FROM c",
		"SELECT id FROM blocks WHERE type IS NOT DISTINCT FROM 'h'",
		"SELECT count(*) FILTER (WHERE type='d') AS d, count(*) AS n FROM blocks",
		"SELECT blocks.id FROM blocks WHERE blocks.type='d'",
		"SELECT id FROM blocks WHERE NOT type='d'",
		"SELECT id FROM blocks WHERE type='d' IS NOT 1",
		"SELECT id FROM blocks WHERE sort=1 OR sort=2 AND type='d'",
		"SELECT id FROM blocks WHERE 0 BETWEEN 0 AND type='d'",
		"SELECT id FROM blocks WHERE CASE WHEN 1 AND type='d' AND 1 THEN 0 ELSE 1 END",
		"SELECT id FROM blocks WHERE type='d' UNION SELECT id FROM blocks WHERE type='h'",
		"SELECT b.id, d.id AS d FROM blocks b LEFT JOIN blocks d ON d.root_id=b.root_id AND b.type='d'",
		"SELECT b.id, d.id AS d FROM blocks b RIGHT JOIN blocks d ON d.root_id=b.id AND d.type='d'",
		"SELECT b.id FROM blocks b WHERE EXISTS (SELECT 1 FROM blocks c WHERE c.parent_id=b.id AND b.type='d')",
	} {
		got, err := whole.ask(statement, noDiary, everyRow)
		if err != nil {
			t.Errorf("%s\n%v", statement, err)
			continue
		}
		same(t, statement, sorted(lines(got.Rows)), sorted(lines(readable.query(t, strings.TrimPrefix(statement, "\ufeff")))))
	}
}
