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

func TestALookupByIDIsCutAtTheByteCapToo(t *testing.T) {
	w := randomWorkspace(1, 1)
	statement := "SELECT id FROM blocks WHERE id IN (" + sqlscope.Literals([]string{w.blocks[0].id, w.blocks[1].id}) + ")"
	if got, err := w.index(t).ask(statement, noDiary, sqlscope.Limits{MaxBytes: 30}); err != nil || len(got.Rows) != 1 || got.Cut != sqlscope.CutByMaxBytes {
		t.Errorf("got %+v, %v", got, err)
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
