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
		"all but none":   {sqlscope.Scope{Layers: []sqlscope.Layer{{Default: true}}}, []string{diary, home, work}},
		"unrestricted":   {unrestricted, []string{diary, home, work}},
		"quote in an id": {sqlscope.Scope{Layers: []sqlscope.Layer{{Notebooks: sqlscope.Entries{Readable: []string{"') OR 1 OR box IN ('"}}}}}, nil},
	} {
		for _, statement := range []string{
			"SELECT DISTINCT box FROM blocks ORDER BY 1",
			"/* own */ WITH RECURSIVE b AS (SELECT box FROM Blocks) SELECT DISTINCT box FROM b ORDER BY 1",
			"SELECT DISTINCT box FROM documents ORDER BY 1",
			"SELECT DISTINCT box FROM unchecked_blocks WHERE own_text AND content NOT IN ('main') ORDER BY 1",
		} {
			same(t, name, column(d.query(t, own(t, c.scope, statement, sqlscope.ManyRows)), "box"), c.want)
		}
	}
}

func TestTheGatewaysOwnStatementCannotReachPastItsScope(t *testing.T) {
	if scoped, err := noDiary.Wrap("SELECT id FROM main.blocks", sqlscope.ManyRows); err == nil {
		t.Errorf("got %s", scoped)
	}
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
