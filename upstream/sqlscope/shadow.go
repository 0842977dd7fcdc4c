package sqlscope

import (
	"errors"
	"slices"
	"strings"
)

// ownPrefix starts every name that this package adds to a statement.
const ownPrefix = "gwd_"

// verbatim opens a statement so that the kernel hands it to SQLite as written: its first parser
// fails on NOT MATERIALIZED, and it skips the second when it sees ||. The word LIMIT lifts its row cap.
const verbatim = "gwd_verbatim AS NOT MATERIALIZED (SELECT 1||1 LIMIT 1)"

// Wrap scopes one of the gateway's own SELECT statements, which may start with WITH. Values in it must come from
// [Literal]. Beside the index tables it may read:
//
//   - documents: the rows of documents, without the notebooks' own hidden ones. Their ial is as stored.
//   - unchecked_blocks: blocks with nothing blanked, and a column own_text that is 1 where no text is borrowed.
//     Naming that costs milliseconds; plain_text costs none, and is 1 only for those of these rows that hold no ref at all.
//     With ManyRows it spares the look at spans, and so is 0 for a row with a link, a formula or code too.
//   - blocks_fts, which is not scoped, for rowids only.
//
// The kernel puts no row cap on the result, and answers null when there are no rows.
func (s Scope) Wrap(trusted string, reach Reach) (string, error) {
	tokens, err := tokenize(trusted)
	if err != nil {
		return "", errors.New("the gateway's own statement is malformed: " + err.Error())
	}
	used := usage{columns: columnsNamed(tokens)}
	if slices.ContainsFunc(tokens, func(t token) bool { return t.is("main") }) {
		return "", errors.New("the gateway's own statement names main, which is not scoped")
	}
	for _, t := range tables {
		if used.columns[t.name] && !t.placeless {
			used.tables = append(used.tables, t)
		}
	}
	rest, joint := skipBlank(trusted), " "
	for _, keyword := range []string{"with", "recursive"} { // SQLite finds recursion without the keyword
		if len(tokens) > 0 && tokens[0].is(keyword) {
			rest, joint, tokens = skipBlank(rest[len(keyword):]), ", ", tokens[1:]
		}
	}
	v := view{Scope: s, reach: reach}
	return "WITH " + strings.Join(v.withHelpers(v.shadows(used, open), ""), ", ") + joint + rest, nil
}

// usage is what a statement may read. Shadows leave out all other columns, so that no check is made for them.
type usage struct {
	tables []table
	// columns has every name in the statement, and "*" if it may read columns without naming them.
	columns map[string]bool
}

func columnsNamed(tokens []token) map[string]bool {
	names := map[string]bool{}
	for i, t := range tokens {
		if t.canName() && (t.kind != text || i > 0 && tokens[i-1].among(" . ( , from join ")) {
			names[t.folded] = true
		}
		if isStar(tokens, i) || t.is("natural") || t.canName() && i > 0 && tokens[i-1].is("in") {
			names["*"] = true
		}
	}
	return names
}

// isStar tells the * of a column list from that of a product or of count(*).
func isStar(tokens []token, i int) bool {
	return tokens[i].is("*") && i > 0 && tokens[i-1].among(" select distinct all , . ")
}

// of lists the columns of t that the statement may read.
func (u usage) of(t table) (columns []string) {
	for _, column := range splitColumns(t.columns) {
		if u.columns["*"] || u.columns[column] {
			columns = append(columns, column)
		}
	}
	for _, column := range strings.Fields(rowidNames + t.computed) {
		if u.columns[column] {
			columns = append(columns, column)
		}
	}
	return columns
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

func (v view) shadows(used usage, b barrier) []string {
	ctes := []string{verbatim}
	for _, t := range v.shadowed(used.tables, b) {
		ctes = append(ctes, v.shadow(t, used.of(t), b))
	}
	return ctes
}

// helper is a set that shadows may refer to by name. SQLite computes it once, when the first row asks for it.
type helper struct {
	name  string
	query func() string
}

// withHelpers adds the helpers that ctes and body refer to.
func (v view) withHelpers(ctes []string, body string) []string {
	helpers := []helper{{readableDocuments, v.readableDocumentsQuery}, {clearDocuments, v.clearDocumentsQuery}, {allHolders, func() string { return holdersOfUnprinted("1") }}}
	for number, layer := range v.Layers {
		if layer.hasPages() {
			for _, list := range v.pageLists(number) {
				helpers = append(helpers, helper{list.name, list.query})
			}
		}
	}
	body += strings.Join(ctes, "")
	for _, h := range helpers {
		if strings.Contains(body, h.name) {
			ctes = append(ctes, h.name+" AS MATERIALIZED ("+h.query()+")")
			body += ctes[len(ctes)-1]
		}
	}
	return ctes
}

// shadowed returns those of the tables that need a CTE.
func (s Scope) shadowed(used []table, b barrier) []table {
	return slices.DeleteFunc(slices.Clone(used), func(t table) bool { return s.Unrestricted && b != copied && t.source == "" })
}

// joinedCheck is the result of a row's check for borrowed text, where that is made once, in a join.
const joinedCheck = "gwd_own.ok"

// shadow is the CTE that takes the place of t.
func (v view) shadow(t table, columns []string, b barrier) string {
	tested, row := t.testedAlias(), t.shownAlias(b, columns)
	readable := v.readable(t, tested, b != open)
	if b == open && v.hasPages() {
		readable = "(SELECT " + readable + ")" // SQLite tests a subquery last, and so on the fewest rows
	}
	values, checked := v.values(t, row, columns, joinedCheck), 0
	for _, value := range values {
		checked += strings.Count(value, joinedCheck)
	}
	switch {
	case checked == 0:
		return t.shadow(b, row, values, "", readable)
	case v.reach == byID && t.stored() == "main.blocks":
		plain := "iif(" + readable + ",iif(" + plainText(tested) + " AND " + ownAttributes(tested+".ial") + ",1," + abort + "),0)"
		return t.shadow(b, row, view{Scope: Scope{Unrestricted: true}}.values(t, row, columns, ""), "", plain)
	case checked == 1 || v.reach == ManyRows && !v.manyReads:
		// A check in each column is made only where its value is needed, but is slow to compile.
		return t.shadow(b, row, v.values(t, row, columns, v.ownText(t, row)), "", readable)
	}
	return t.shadow(b, row, values, " LEFT JOIN (SELECT 1 AS ok) gwd_own ON "+v.ownText(t, row), readable)
}

func (v view) values(t table, row string, columns []string, ownText string) []string {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = v.shown(t, row, column, ownText) + " AS " + column
	}
	return values
}

func (t table) testedAlias() string { return ownPrefix + t.name }

func (t table) shownAlias(b barrier, columns []string) string {
	if b == joined && t.indexed != "" && len(columns) > 0 {
		return ownPrefix + "row"
	}
	return t.testedAlias()
}

// shadow puts the CTE together. values are written on the alias shown, and condition on the tested one.
func (t table) shadow(b barrier, shown string, values []string, join, condition string) string {
	tested := t.testedAlias()
	from := t.stored() + " " + tested
	if t.filter != nil {
		condition = t.filter(tested) + " AND " + condition
	}
	if shown != tested {
		from += " CROSS JOIN " + t.stored() + " " + shown + " NOT INDEXED"
		condition += " AND " + shown + ".rowid=" + tested + ".rowid"
		for _, column := range splitColumns(t.indexed) {
			condition += " AND " + shown + "." + column + " IS " + tested + "." + column
		}
	}
	mustCopy := b != open && shown == tested && len(values) > 0
	if len(values) == 0 {
		values = []string{"NULL AS gwd_nothing"}
	}
	body := "SELECT " + strings.Join(values, ",") + " FROM " + from + join + " WHERE " + condition
	if mustCopy {
		return t.name + " AS MATERIALIZED (" + body + " LIMIT -1)"
	}
	return t.name + " AS NOT MATERIALIZED (" + body + ")"
}
