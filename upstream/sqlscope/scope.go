// Package sqlscope confines SQL on SiYuan's index to the notebooks that a caller may read.
//
// A statement is not filtered afterwards. It is given common table expressions that take the names
// of the index tables and hold only readable rows. [Scope.Wrap] does that for the gateway's own
// statements, and [Confiner.Confine] for a caller's. The package only makes and reads text:
// send it to /api/query/sql with mode "readonly".
package sqlscope

import (
	"slices"
	"strings"
)

// Scope is a set of readable notebooks. The zero value reads nothing.
type Scope struct {
	// Notebooks are the ids of the readable notebooks or, with AllExcept, of the unreadable ones.
	Notebooks []string
	AllExcept bool
	// Unrestricted hides nothing, not even borrowed text, and overrides the other fields.
	// It is for a caller who can read every notebook.
	Unrestricted bool
}

// ownPrefix starts every name that this package adds to a statement.
const ownPrefix = "gwd_"

// verbatim opens a statement so that the kernel hands it to SQLite as written: its first parser
// fails on NOT MATERIALIZED, and it skips the second when it sees ||. The word LIMIT lifts its row cap.
const verbatim = "gwd_verbatim AS NOT MATERIALIZED (SELECT 1||1 LIMIT 1)"

// Wrap scopes one of the gateway's own SELECT statements, which may start with WITH. Values in it must
// come from [Literal], and its own CTEs must not be named like an index table. A name qualified with
// main, and blocks_fts, are not scoped: restrict those with [Scope.Visible].
//
// The kernel puts no row cap on the result, and answers null when there are no rows.
func (s Scope) Wrap(trusted string) string {
	tokens, _ := tokenize(trusted) // the kernel reports a malformed statement
	var used []table
	for _, t := range tables {
		if tokens == nil || mentions(tokens, t.name) {
			used = append(used, t)
		}
	}
	ctes := s.prefix(used, open, strings.Contains(trusted, tracedTable))
	rest, joint := skipBlank(trusted), " "
	for _, keyword := range []string{"with", "recursive"} { // SQLite finds recursion without the keyword
		if len(tokens) > 0 && tokens[0].is(keyword) {
			rest, joint, tokens = skipBlank(rest[len(keyword):]), ", ", tokens[1:]
		}
	}
	return "WITH " + strings.Join(ctes, ", ") + joint + rest
}

// prefix lists the CTEs that shadow the used tables. traced asks for the trace even if no shadow needs it.
func (s Scope) prefix(used []table, b barrier, traced bool) []string {
	ctes := []string{verbatim}
	for _, t := range s.shadowed(used, b) {
		shadow := s.shadow(t, b)
		traced = traced || strings.Contains(shadow, tracedTable)
		ctes = append(ctes, shadow)
	}
	if traced && !s.Unrestricted {
		ctes = append(ctes, s.staleCTEs(), s.tracedCTE())
	}
	return ctes
}

// shadowed returns those of the used tables that need a CTE.
func (s Scope) shadowed(used []table, b barrier) []table {
	return slices.DeleteFunc(slices.Clone(used), func(t table) bool { return s.Unrestricted && b != copied && t.name != documents })
}

// mentions reports whether name occurs other than after a dot.
func mentions(tokens []token, name string) bool {
	for i, t := range tokens {
		if t.canName() && t.folded == name && (i == 0 || !tokens[i-1].is(".")) {
			return true
		}
	}
	return false
}

// Visible returns the condition under which every column of a stored row may be read or matched.
// The row is one of main.<table> or of blocks_fts, and alias is its name in the statement, which must
// then go through [Scope.Wrap]. Rows that the scoped tables show with a column blanked, such as embeds
// and databases, fail it. So does every row of an unknown table.
func (s Scope) Visible(table, alias string) string {
	if s.Unrestricted {
		return "1"
	}
	if table == "blocks_fts" {
		table = "blocks"
	}
	if tableIndex(table) < 0 {
		return "0"
	}
	condition := s.rowCondition(table, alias)
	if whole := s.blanking(table, alias).unless; whole != "" {
		condition += " AND " + whole
	}
	return "(" + condition + ")"
}

// Readable returns the condition that the expression box is a readable notebook's id. Unlike [Scope.Visible]
// it costs nothing and hides no borrowed text, so it is enough only for documents' own rows, which hold none.
// An empty box is not readable. For spans and assets use [Scope.InNotebooks].
func (s Scope) Readable(box string) string {
	if s.Unrestricted {
		return "1"
	}
	if s.AllExcept {
		return box + " NOT IN (" + Literals(append([]string{""}, s.Notebooks...)) + ")"
	}
	return box + " IN (" + Literals(s.Notebooks) + ")"
}

// InNotebooks admits the rows of a table that lie in readable notebooks, whatever they hold.
func (s Scope) InNotebooks(table, row string) string {
	switch table {
	case "stat":
		return "1"
	case "spans", "assets":
		// The kernel can file a document's own tags and title image under no notebook.
		return s.Readable("iif(" + row + ".block_id=" + row + ".root_id,(SELECT box FROM main.blocks WHERE id=" + row + ".root_id)," + row + ".box)")
	case documents: // only they have no parent, and that column has an index
		return row + ".parent_id='' AND " + row + ".type='d' AND " + s.Readable(row+".box")
	}
	return s.Readable(row + ".box")
}

// barrier is the way a shadow keeps a statement's conditions away from the rows that it rejects.
// Without one SQLite may test them first, and an error or a delay would tell what a hidden row holds.
type barrier uint8

const (
	// open has none, which suits the gateway's own conditions.
	open barrier = iota
	// joined tests the row under one alias and shows it under a second, which is reached only by rowid and
	// only after the test. Equating the indexed columns lets lookups pass from the second to the first.
	joined
	// copied makes a copy of the readable rows, on which SQLite can build indexes of its own.
	copied
)

// shadow is the CTE that takes the place of t.
func (s Scope) shadow(t table, b barrier) string {
	return t.shadow(b, func(row string) string {
		blank := s.blanking(t.name, row)
		columns := splitColumns(t.columns)
		for i, column := range columns {
			columns[i] = row + "." + column
			if value, ok := blank.columns[column]; ok {
				columns[i] = value + " AS " + column
			}
		}
		return strings.Join(columns, ",")
	}, func(row string) string { return s.rowCondition(t.name, row) })
}

// shadow builds the CTE from its result columns and its condition, each given the alias of the row.
func (t table) shadow(b barrier, columns, condition func(row string) string) string {
	tested := ownPrefix + t.name
	if b == joined && t.indexed != "" {
		const shown = ownPrefix + "row"
		link := []string{condition(tested), shown + ".rowid=" + tested + ".rowid"}
		for _, column := range splitColumns(t.indexed) {
			link = append(link, shown+"."+column+" IS "+tested+"."+column)
		}
		return t.name + " AS NOT MATERIALIZED (SELECT " + columns(shown) + " FROM " + t.stored() + " " + tested +
			" CROSS JOIN " + t.stored() + " " + shown + " NOT INDEXED WHERE " + strings.Join(link, " AND ") + ")"
	}
	body := "SELECT " + columns(tested) + " FROM " + t.stored() + " " + tested + " WHERE " + condition(tested)
	if b == open {
		return t.name + " AS NOT MATERIALIZED (" + body + ")"
	}
	return t.name + " AS MATERIALIZED (" + body + " LIMIT -1)"
}

// MayBorrow is a cheap condition on a row of main.blocks. One that fails it, and is no embed or database,
// passes [Scope.Visible] whenever it passes [Scope.Readable].
func MayBorrow(alias string) string {
	return "(" + alias + ".type<>'d' AND " + alias + ".markdown<>" + alias + ".content AND (" + alias + ".type IN " + containers +
		" OR EXISTS (SELECT 1 FROM main.spans gwd_s WHERE gwd_s.root_id=" + alias + ".root_id AND gwd_s.block_id=" + alias + ".id AND " + isRef("gwd_s") + ")))"
}
