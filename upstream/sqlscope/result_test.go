package sqlscope_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/sqlscope"
)

const countTo200 = "WITH c(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM c WHERE n<200) SELECT n FROM c"

func TestAResultSaysWhereAndWhyItWasCut(t *testing.T) {
	d := newDatabase(t)
	for _, c := range []struct {
		tail   string
		limits sqlscope.Limits
		rows   int
		cut    sqlscope.Cut
	}{
		{"", sqlscope.Limits{}, 64, sqlscope.CutByDefault},
		{" WHERE n IN (SELECT n FROM c LIMIT 100)", sqlscope.Limits{}, 64, sqlscope.CutByDefault},
		{" WHERE n<=64", sqlscope.Limits{}, 64, sqlscope.NotCut},
		{" WHERE n<0", sqlscope.Limits{}, 0, sqlscope.NotCut},
		{" LIMIT 100", sqlscope.Limits{}, 100, sqlscope.NotCut},
		{" LIMIT -1", sqlscope.Limits{MaxRows: 150}, 150, sqlscope.CutByMaxRows},
		{"", sqlscope.Limits{MaxRows: 10}, 10, sqlscope.CutByMaxRows},
		{"", sqlscope.Limits{MaxBytes: 11}, 10, sqlscope.CutByMaxBytes},
		{"", sqlscope.Limits{Offset: 190}, 10, sqlscope.NotCut},
	} {
		got, err := d.ask(countTo200+c.tail, noDiary, c.limits)
		if err != nil || got.Rows == nil || len(got.Rows) != c.rows || got.Cut != c.cut {
			t.Errorf("%+v: got %d rows, cut %q, %v", c, len(got.Rows), got.Cut, err)
		}
	}
}

func TestPagesAddUpToTheWholeResult(t *testing.T) {
	d := newDatabase(t)
	var rows []row
	for {
		page, err := d.ask(countTo200+" ORDER BY n DESC", noDiary, sqlscope.Limits{MaxRows: 40, MaxBytes: 100, Offset: len(rows)})
		must(t, err)
		if rows = append(rows, page.Rows...); page.Cut == sqlscope.NotCut {
			break
		}
	}
	same(t, "rows", lines(rows), lines(d.query(t, countTo200+" ORDER BY n DESC")))
}

func TestALookupGivesWhatConfiningWouldOrNothing(t *testing.T) {
	w := randomWorkspace(1, 6)
	d := w.index(t)
	answered := 0
	for i, b := range w.blocks {
		statement := strings.NewReplacer("@", b.id, "#", w.blocks[i/2].id).Replace([]string{
			"SELECT * FROM blocks WHERE id='@'", `select ID, content from Blocks where id = "@" LIMIT 1;`,
			"SELECT markdown,ial FROM blocks WHERE id IN ('@', '#')", "SELECT id FROM blocks WHERE id IN ('@','#') LIMIT 1",
		}[i%4])
		limits := sqlscope.Limits{MaxBytes: 300 + 300*(i%3), Offset: i % 7 / 6}
		lookup, ok := sqlscope.AsLookup(statement)
		if !ok {
			t.Fatalf("%s is no lookup", statement)
		}
		if got, ok := lookup.Result(d.query(t, lookup.SQL), func(notebook, _ string) bool { return notebook != diary }, limits); ok {
			want, err := d.ask(statement, noDiary, limits)
			must(t, err)
			same(t, statement, lines(got.Rows), lines(want.Rows))
			answered++
		}
	}
	if answered < len(w.blocks)/3 {
		t.Errorf("only %d of %d lookups were answered", answered, len(w.blocks))
	}
	for _, statement := range []string{"SELECT * FROM blocks WHERE id='@' AND content<'m'", "SELECT rowid FROM blocks WHERE id='@'", "SELECT * FROM blocks WHERE id='@' OR 1"} {
		if _, ok := sqlscope.AsLookup(strings.ReplaceAll(statement, "@", work)); ok {
			t.Errorf("%s is taken for a lookup", statement)
		}
	}
}

func TestAStatementOnOneDocumentScansNoTable(t *testing.T) {
	var steps []int
	for _, documents := range []int{3, 30} {
		w := &workspace{}
		for range documents {
			w.add(w.document(work, "page"), "p", "text").marks = 5
		}
		d := w.index(t)
		_, err := d.ask("SELECT * FROM (SELECT * FROM blocks WHERE root_id='"+w.blocks[0].id+"' LIMIT 9) ORDER BY sort LIMIT 5", noDiary, sqlscope.Limits{})
		must(t, err)
		steps = append(steps, d.steps)
	}
	if steps[1] > steps[0]+10 {
		t.Errorf("steps: %v", steps)
	}
}

func TestARowPastTheByteCapNeverLeavesTheKernel(t *testing.T) {
	statement := "SELECT '" + strings.Repeat("x", 101) + "' AS v"
	confined, err := confiner.Confine(statement, noDiary, sqlscope.Limits{MaxBytes: 100})
	must(t, err)
	rows := newDatabase(t).query(t, confined.SQL)
	if strings.Contains(strings.Join(lines(rows), ""), "xxx") {
		t.Errorf("the kernel sent %s", lines(rows))
	}
	if got, err := confined.Result(rows); err != nil || len(got.Rows) > 0 || got.Cut != sqlscope.CutByMaxBytes {
		t.Errorf("got %+v, %v", got, err)
	}
}
