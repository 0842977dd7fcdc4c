package sqlscope_test

import (
	"context"
	"errors"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/upstream/sqlscope"
)

func TestAScopeReadsItsNotebooks(t *testing.T) {
	d := randomWorkspace(1, 3).index(t)
	for name, c := range map[string]struct {
		scope sqlscope.Scope
		want  []string
	}{
		"zero":           {sqlscope.Scope{}, nil},
		"listed":         {workAndHome, []string{home, work}},
		"all but one":    {noDiary, []string{home, work}},
		"all but none":   {sqlscope.Scope{AllExcept: true}, []string{diary, home, work}},
		"unrestricted":   {sqlscope.Scope{Notebooks: []string{work}, Unrestricted: true}, []string{diary, home, work}},
		"quote in an id": {sqlscope.Scope{Notebooks: []string{"') OR 1 OR box IN ('"}}, nil},
	} {
		for _, statement := range []string{
			"SELECT DISTINCT box FROM blocks ORDER BY 1",
			"/* own */ WITH RECURSIVE b AS (SELECT box FROM Blocks) SELECT DISTINCT box FROM b ORDER BY 1",
			"SELECT DISTINCT box FROM main.blocks b WHERE " + c.scope.Visible("blocks", "b") + " ORDER BY 1",
			"SELECT DISTINCT box FROM main.blocks WHERE " + c.scope.Readable("box") + " ORDER BY 1",
		} {
			same(t, name, column(d.query(t, c.scope.Wrap(statement)), "box"), c.want)
		}
	}
}

func TestNoRowOfAnUnknownTableIsVisible(t *testing.T) {
	d := randomWorkspace(1, 3).index(t)
	same(t, "rows", lines(d.query(t, noDiary.Wrap("SELECT name FROM sqlite_master m WHERE "+noDiary.Visible("sqlite_master", "m")))), nil)
}

func TestSelfTestFailsUnlessTheStatementRanAsWritten(t *testing.T) {
	down := errors.New("down")
	for name, c := range map[string]struct {
		rows []row
		err  error
	}{
		"printed afresh": {rows: []row{{"count(*)": jsontext.Value("0")}}},
		"not scoped":     {rows: []row{{"count( * )": jsontext.Value("7")}}},
		"no rows":        {},
		"no answer":      {err: down},
	} {
		err := sqlscope.SelfTest(t.Context(), func(context.Context, string) ([]row, error) { return c.rows, c.err })
		if err == nil || c.err != nil && !errors.Is(err, down) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
