package sqlscope

import (
	"errors"
	"strings"
	"sync"

	"github.com/ncruces/go-sqlite3"
)

// Confiner checks and rewrites callers' statements. It is safe for concurrent use.
type Confiner struct {
	mu            sync.Mutex
	empty, schema *engine
}

// NewConfiner returns a Confiner. Its embedded SQLite starts on first use.
func NewConfiner() *Confiner { return &Confiner{} }

// Close frees the embedded SQLite.
func (c *Confiner) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.empty == nil {
		return nil
	}
	err := errors.Join(c.empty.conn.Close(), c.schema.conn.Close())
	c.empty, c.schema = nil, nil
	return err
}

// Confine rewrites a caller's SELECT so that it reads only what scope allows, within limits.
func (c *Confiner) Confine(statement string, scope Scope, limits Limits) (Confined, error) {
	tokens, err := tokenize(statement)
	if err != nil {
		return Confined{}, err
	}
	var parts []string
	limits = limits.withDefaults()
	confined := Confined{rows: min(limits.DefaultRows, limits.MaxRows), cut: CutByDefault}
	for len(tokens) > 0 && tokens[len(tokens)-1].is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 || !tokens[0].among(" select with values ") {
		return Confined{}, errNotSelect()
	}
	for _, t := range tokens {
		if t.kind == text {
			t.raw = Literal(t.value)
		}
		if t.is("limit") {
			confined.rows, confined.cut = limits.MaxRows, CutByMaxRows
		}
		parts = append(parts, t.raw)
	}
	body := strings.Join(parts, " ")
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.empty == nil {
		if c.schema, err = openEngine(Schema); err != nil {
			return Confined{}, err
		}
		if c.empty, err = openEngine(""); err != nil {
			return Confined{}, err
		}
	}
	err = c.schema.prepare(body, nil, func(stmt *sqlite3.Stmt) {
		for i := range stmt.ColumnCount() {
			confined.Columns = append(confined.Columns, stmt.ColumnName(i))
		}
	})
	if err != nil {
		return Confined{}, err
	}
	ctes, standIns := []string{verbatim}, []string{}
	for _, t := range tables {
		standIns = append(standIns, t.name+"("+t.columns+") AS (SELECT 0"+strings.Repeat(",0", strings.Count(t.columns, ","))+")")
		if !scope.Unrestricted && mentions(tokens, t.name) {
			ctes = append(ctes, scope.shadow(t, joined))
		}
	}
	mayRead := func(name string) bool {
		return !strings.HasPrefix(name, "sqlite_") && !strings.HasPrefix(name, "pragma_")
	}
	if err := c.empty.prepare(confined.frame(standIns, body, "1", limits), mayRead, nil); err != nil {
		return Confined{}, err
	}
	confined.SQL = confined.frame(ctes, body, "1", limits)
	return confined, nil
}
