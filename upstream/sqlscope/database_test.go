package sqlscope_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/regexp"

	"gatewayd/upstream/sqlscope"
)

type row = map[string]jsontext.Value

var confiner = sqlscope.NewConfiner()

// everyRow lifts the cap on a statement with no LIMIT.
var everyRow = sqlscope.Limits{DefaultRows: 100_000}

// database has the kernel's tables in an embedded SQLite.
type database struct {
	conn *sqlite3.Conn
	// steps counts the instructions that the last statement ran: a cost that does not depend on the machine.
	steps int
}

func newDatabase(t testing.TB) *database {
	t.Helper()
	conn, err := sqlite3.Open(":memory:")
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	_, err = conn.Config(sqlite3.DBCONFIG_DQS_DML, true)
	must(t, errors.Join(err, regexp.Register(conn), conn.Exec("PRAGMA temp_store=memory;"+sqlscope.Schema)))
	return &database{conn: conn}
}

// run returns the rows up to the first error, as the kernel does.
func (d *database) run(statement string) (rows []row, err error) {
	stmt, _, err := d.conn.Prepare(statement)
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	values := make([]any, stmt.ColumnCount())
	for stmt.Step() && stmt.Columns(values...) == nil {
		r := row{}
		for i, value := range values {
			if r[stmt.ColumnName(i)], err = json.Marshal(value, jsontext.AllowInvalidUTF8(true)); err != nil {
				return rows, err
			}
		}
		rows = append(rows, r)
	}
	d.steps = stmt.Status(sqlite3.STMTSTATUS_VM_STEP, false)
	return rows, stmt.Err()
}

func (d *database) query(t testing.TB, statement string) []row {
	t.Helper()
	rows, err := d.run(statement)
	if err != nil {
		t.Fatalf("%v in %s", err, statement)
	}
	return rows
}

// own scopes one of the gateway's own statements.
func own(t testing.TB, scope sqlscope.Scope, statement string, reach sqlscope.Reach) string {
	t.Helper()
	scoped, err := scope.Wrap(statement, reach)
	must(t, err)
	return scoped
}

var reaches = []sqlscope.Reach{sqlscope.FewRows, sqlscope.ManyRows}

// ask runs a caller's statement the way the gateway does.
func (d *database) ask(statement string, scope sqlscope.Scope, limits sqlscope.Limits) (sqlscope.Result, error) {
	confined, err := confiner.Confine(statement, scope, limits)
	if err != nil {
		return sqlscope.Result{}, err
	}
	var stopped error
	result, err := confined.Run(func(statement string) (rows []row, _ error) {
		rows, stopped = d.run(statement) // the kernel does not report an error in mid-query
		return rows, nil
	})
	if err != nil {
		err = errors.Join(err, stopped)
	}
	return result, err
}

// lines spells each row with its columns in the order of their names.
func lines(rows []row) []string {
	spelled := make([]string, len(rows))
	for i, r := range rows {
		line, _ := json.Marshal(r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		spelled[i] = string(line)
	}
	return spelled
}

func sorted(list []string) []string { return slices.Sorted(slices.Values(list)) }

// column returns the values of a column, text without its quotes.
func column(rows []row, name string) []string {
	values := make([]string, len(rows))
	for i, r := range rows {
		if json.Unmarshal(r[name], &values[i]) != nil {
			values[i] = string(r[name])
		}
	}
	return values
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t testing.TB, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s\ngot %d: %.600s\nwant %d: %.600s", what, len(got), strings.Join(got, " "), len(want), strings.Join(want, " "))
	}
}

func refused(t testing.TB, statement string, err error, reason sqlscope.Reason, cause string) {
	t.Helper()
	refusal, ok := errors.AsType[*sqlscope.Refusal](err)
	if !ok || refusal.Reason != reason || !strings.Contains(refusal.Message, cause) {
		t.Errorf("%.200s\ngot %#v, want a refusal for %s that says %q", statement, err, reason, cause)
	}
}
