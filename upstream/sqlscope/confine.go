package sqlscope

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ncruces/go-sqlite3"
)

// Confiner checks and rewrites callers' statements. It is safe for concurrent use.
type Confiner struct {
	mu sync.Mutex
	// empty has no tables, so a statement that compiles there reads only CTEs.
	// indexed has the kernel's tables, to name columns and to plan.
	empty, indexed *engine
}

// NewConfiner returns a Confiner. Its embedded SQLite starts on first use.
func NewConfiner() *Confiner { return &Confiner{} }

// Close frees the embedded SQLite. A later call of Confine starts it again.
func (c *Confiner) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stop()
}

func (c *Confiner) start() (err error) {
	if c.indexed != nil {
		return nil
	}
	if c.empty, err = openEngine(""); err != nil {
		return err
	}
	if c.indexed, err = openEngine(Schema + "CREATE VIRTUAL TABLE blocks_fts USING fts5(" + blockColumns + ");"); err != nil {
		return errors.Join(err, c.stop())
	}
	return nil
}

func (c *Confiner) stop() (err error) {
	for _, e := range []*engine{c.empty, c.indexed} {
		if e != nil {
			err = errors.Join(err, e.conn.Close())
		}
	}
	c.empty, c.indexed = nil, nil
	return err
}

// Confine rewrites a caller's SELECT so that it reads only what scope allows, within limits.
// A fault of the statement is a [*Refusal]; any other error is the gateway's own.
func (c *Confiner) Confine(statement string, scope Scope, limits Limits) (confined Confined, err error) {
	o, err := newOutline(asSelect(statement))
	if err != nil {
		return Confined{}, err
	}
	o.narrowToDocuments()
	used := usage{columns: columnsNamed(o.tokens)}
	if used.tables, err = o.tablesRead(scope); err != nil {
		return Confined{}, err
	}
	if err := o.spellOutStars(used); err != nil {
		return Confined{}, err
	}
	o.disambiguate()
	if err := o.boundGrowth(); err != nil {
		return Confined{}, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.start(); err != nil {
		return Confined{}, err
	}
	defer func() {
		// The embedded SQLite panics when it runs out of heap or stack, and cannot be used afterwards.
		if recover() != nil {
			_ = c.stop() // nothing more can be done about an engine that will not close
			confined, err = Confined{}, refuse(TooCostly, "The statement is too complex to compile. Split it into several.")
		}
	}()
	return c.confine(o, used, scope, limits.withDefaults())
}

func (c *Confiner) confine(o *outline, used usage, scope Scope, limits Limits) (Confined, error) {
	whole := o.queries[0]
	confined := Confined{rows: limits.MaxRows, cut: CutByMaxRows}
	if whole.limit == 0 && limits.DefaultRows < limits.MaxRows {
		confined.rows, confined.cut = limits.DefaultRows, CutByDefault
	}
	err := c.indexed.prepare(o.text(whole.span, nil), func(string) bool { return true }, func(stmt *sqlite3.Stmt) {
		for i := range stmt.ColumnCount() {
			confined.Columns = append(confined.Columns, stmt.ColumnName(i))
		}
	})
	if err != nil {
		return Confined{}, err
	}
	confined.Columns = o.columnNames(confined.Columns)

	body := o.text(whole.span, o.edits)
	if !scope.Unrestricted {
		proof := "WITH " + strings.Join(append(used.standIns(), confined.queryCTE(body)), ", ") + " SELECT * FROM gwd_query"
		if err := c.empty.prepare(proof, o.defines, nil); err != nil {
			return Confined{}, err
		}
	}
	b := joined
	cost, reach, err := c.cost(o, body, used, scope, b)
	if err == nil && cost.at(largeTable) > budget && !(scope.Unrestricted && o.needsStoredTables()) {
		if other, _, err := c.cost(o, body, used, scope, copied); err == nil && other.at(largeTable) < cost.at(largeTable)/2 {
			b, cost = copied, other
		}
	}
	if err != nil {
		return Confined{}, err
	}
	if cost.at(smallTable) > budget {
		return Confined{}, refuse(TooCostly, "The statement compares too many rows with each other, and SiYuan cannot stop it once it runs. "+costAdvice)
	}
	write := func(reach Reach) string {
		v := view{Scope: scope, reach: reach, namedIDs: o.namedIDs(), manyReads: o.reads > 2}
		affordable := cost.affordable(v)
		return confined.frame(v.withHelpers(v.shadows(used, b), affordable), body, affordable, limits)
	}
	if confined.SQL = write(reach); reach == byID {
		confined.thorough = func() string { return write(FewRows) }
	}
	return confined, nil
}

// namedIDs gives the first of the statement's strings that have the length of an id.
func (o *outline) namedIDs() (ids []string) {
	for _, t := range o.tokens {
		if t.canName() && len(t.value) == len("20260101120000-abc1234") && len(ids) < 1000 {
			ids = append(ids, t.value)
		}
	}
	return ids
}

// cost plans body over shadows of the same shape as the real ones.
func (c *Confiner) cost(o *outline, body string, used usage, scope Scope, b barrier) (estimate, Reach, error) {
	ctes := []string{verbatim}
	for _, t := range scope.shadowed(used.tables, b) {
		values := used.of(t)
		shown := t.shownAlias(b, values)
		for i, column := range values {
			values[i] = shown + "." + column + " AS " + column
		}
		t.filter = nil // its rows are counted as those of a table of their own
		ctes = append(ctes, t.shadow(b, shown, values, "", "likely("+t.testedAlias()+".rowid)"))
	}
	steps := map[int]*step{0: {}}
	// The frame's LIMIT and OFFSET rule out some optimisations, so they are planned too.
	plan := fmt.Sprintf("EXPLAIN QUERY PLAN WITH %s SELECT * FROM (%s) LIMIT (SELECT 1) OFFSET 0", strings.Join(ctes, ","), body)
	err := c.indexed.prepare(plan, nil, func(stmt *sqlite3.Stmt) {
		for stmt.Step() {
			s := &step{detail: fold(stmt.ColumnText(3))}
			if parent := steps[stmt.ColumnInt(1)]; parent != nil {
				parent.steps = append(parent.steps, s)
			}
			steps[stmt.ColumnInt(0)] = s
		}
	})
	cost, reach := o.cost(steps[0])
	return cost, reach, err
}

// standIns are CTEs with the names and columns of the shadows, which read nothing.
func (u usage) standIns() (ctes []string) {
	for _, t := range u.tables {
		columns := u.of(t)
		if len(columns) == 0 {
			columns = []string{"gwd_nothing"}
		}
		ctes = append(ctes, t.name+"("+strings.Join(columns, ",")+") AS (SELECT 0"+strings.Repeat(",0", len(columns)-1)+")")
	}
	return ctes
}

// tableFunctions read their arguments, or the names of a table's columns.
const tableFunctions = " json_each json_tree pragma_table_info "

var tableInfo = regexp.MustCompile(`(?i)^\s*pragma\s+table_info\s*\(\s*['"]?(\w+)['"]?\s*\)[\s;]*$`)

// asSelect respells the usual way of asking for a table's columns.
func asSelect(statement string) string {
	return tableInfo.ReplaceAllString(statement, "SELECT * FROM pragma_table_info('$1')")
}

// tablesRead lists the index tables that the statement reads, and refuses any other source.
// It gives the clear refusals; the proof does not depend on it.
func (o *outline) tablesRead(scope Scope) ([]table, error) {
	var used []table
	for _, q := range o.queries {
		if strings.HasPrefix(q.name, "sqlite_") || strings.HasPrefix(q.name, "pragma_") || q.header.hi > 0 && strings.HasPrefix(q.name, ownPrefix) {
			return nil, refuse(OutOfScope, "The name %.80q is reserved. Choose another.", q.name)
		}
		for _, src := range q.sources {
			switch t := tableIndex(src.name); {
			case src.query != nil, listed(tableFunctions, src.name):
			case !o.at(src.position).canName(), o.at(src.position).among(endsFrom): // SQLite reports the syntax error
			case scope.Unrestricted && (t >= 0 && src.qualified || listed(" blocks_fts sqlite_master sqlite_schema ", src.name)):
			case t >= 0 && src.qualified:
				return nil, refuse(OutOfScope, "A schema name reaches past what you can read. Write %s with nothing before it.", src.name)
			case t < 0:
				return nil, unknownTable(src.name)
			case !slices.ContainsFunc(used, func(seen table) bool { return seen.name == src.name }):
				used = append(used, tables[t])
			}
		}
	}
	return used, nil
}

// defines reports whether a name that the empty database is asked for is a CTE or a JSON function,
// and so none of the tables that every database has.
func (o *outline) defines(name string) bool {
	return tableIndex(name) >= 0 || listed(tableFunctions, name) || strings.HasPrefix(name, ownPrefix) ||
		slices.ContainsFunc(o.queries, func(q *query) bool { return q.name == name })
}
