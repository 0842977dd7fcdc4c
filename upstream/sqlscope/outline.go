package sqlscope

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

const (
	maxStatementBytes = 256 << 10
	maxNesting        = 64
	maxSelects        = 256
)

// outline is a caller's statement, parsed only as far as its limits need: which SELECTs it has and
// what each reads. Whether it is valid is for SQLite to say.
type outline struct {
	tokens  []token
	closer  []int          // for an opening parenthesis, the position of its partner
	queries []*query       // the whole statement first
	opened  map[int]*query // by the position of the opening parenthesis
	edits   map[int]*edit
	reads   float64 // of tables, with every use of a CTE spelled out
}

// query is the whole statement or a parenthesised SELECT in it, with all its compound parts.
type query struct {
	span
	parent    *query
	name      string // the CTE's name or the subquery's alias, folded
	header    span   // of a CTE: its name and column list
	ctes      map[string]*query
	sources   []source
	nested    []*query // subqueries in its expressions
	limit     int      // position of its LIMIT, or 0
	recursive bool
}

// span is the tokens from lo up to hi.
type span struct{ lo, hi int }

// source is something that a query reads rows from.
type source struct {
	name, alias string // folded
	position    int    // of its name or its opening parenthesis
	qualified   bool   // has a schema name
	query       *query // the CTE or subquery, if it is one
	arguments   span   // of a table-valued function
}

// label is what the statement, and its plan, call the source.
func (s source) label() string { return cmp.Or(s.alias, s.name) }

func newOutline(statement string) (*outline, error) {
	if len(statement) > maxStatementBytes {
		return nil, refuse(TooCostly, "The statement is longer than %d KiB. Split it into several.", maxStatementBytes>>10)
	}
	if strings.IndexByte(statement, 0) >= 0 {
		return nil, refuse(Invalid, "The statement holds a NUL character. Write it as char(0).")
	}
	tokens, err := tokenize(statement)
	if err != nil {
		return nil, err
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return nil, refuse(NotSelect, "The statement is empty. Send one SELECT.")
	}
	o := &outline{tokens: tokens, closer: make([]int, len(tokens)), opened: map[int]*query{}, edits: map[int]*edit{}}
	if !o.startsQuery(0) {
		return nil, errNotSelect()
	}
	if err := o.pairParentheses(); err != nil {
		return nil, err
	}
	selects := 0
	for i := range tokens {
		if o.startsQuery(i) {
			selects++
		}
	}
	if selects > maxSelects {
		return nil, refuse(TooCostly, "The statement has more than %d SELECTs. Split it into several, or list rows with VALUES.", maxSelects)
	}
	o.parse(&query{span: span{0, len(tokens)}})
	return o, nil
}

// pairParentheses also makes sure that the statement cannot reach outside the parentheses that it is put in.
func (o *outline) pairParentheses() error {
	unpaired := refuse(Invalid, "The statement's parentheses do not pair up. Correct it and try again.")
	var pending []int
	for i, t := range o.tokens {
		switch {
		case t.is(";"):
			return refuse(NotSelect, "There is more than one statement. Send one SELECT at a time.")
		case t.is("("):
			if pending = append(pending, i); len(pending) > maxNesting {
				return refuse(TooCostly, "Parentheses nest more than %d deep. Flatten the statement.", maxNesting)
			}
		case t.is(")"):
			if len(pending) == 0 {
				return unpaired
			}
			o.closer[pending[len(pending)-1]], pending = i, pending[:len(pending)-1]
		case t.canName() && t.kind != text && strings.HasPrefix(t.folded, ownPrefix):
			return refuse(OutOfScope, "Names that start with %s are reserved. Choose another name, or put text in single quotes.", ownPrefix)
		}
	}
	if len(pending) > 0 {
		return unpaired
	}
	return nil
}

// at returns the token at i, or one that matches nothing.
func (o *outline) at(i int) token {
	if i < 0 || i >= len(o.tokens) {
		return token{kind: symbol}
	}
	return o.tokens[i]
}

func (o *outline) startsQuery(i int) bool { return o.at(i).among(" select with values ") }

// inside is the span between the parenthesis at i and its partner.
func (o *outline) inside(i int) span { return span{i + 1, o.closer[i]} }

// after is the position after the token at i or, for a parenthesis, after its partner.
func (o *outline) after(i int) int {
	if o.at(i).is("(") {
		return o.closer[i] + 1
	}
	return i + 1
}

// level yields the tokens of s that are in no further parentheses.
func (o *outline) level(s span) iter.Seq2[int, token] {
	return func(yield func(int, token) bool) {
		for i := s.lo; i < s.hi && yield(i, o.tokens[i]); i = o.after(i) {
		}
	}
}

// split cuts s at each of the separators on its own level.
func (o *outline) split(s span, separators string) []span {
	var parts []span
	for i, t := range o.level(s) {
		if t.among(separators) {
			parts = append(parts, span{s.lo, i})
			s.lo = i + 1
		}
	}
	return append(parts, s)
}

func (o *outline) parse(q *query) {
	o.queries = append(o.queries, q)
	o.opened[q.lo-1] = q
	// A CTE may use a later one, so all are named before any is parsed.
	var ctes []*query
	i := q.lo
	for o.at(i).is("with") || len(ctes) > 0 && o.at(i).is(",") {
		if i++; len(ctes) == 0 && o.at(i).is("recursive") {
			i++
		}
		cte := &query{parent: q, name: o.at(i).folded, header: span{i, i + 1}}
		if o.at(i + 1).is("(") {
			cte.header.hi = o.after(i + 1)
		}
		for i = cte.header.hi; o.at(i).among(" as not materialized "); {
			i++
		}
		if i >= q.hi || !o.at(i).is("(") {
			break
		}
		cte.span, i = o.inside(i), o.after(i)
		if ctes = append(ctes, cte); q.ctes == nil {
			q.ctes = map[string]*query{}
		}
		q.ctes[cte.name] = cte
	}
	for _, cte := range ctes {
		o.parse(cte)
	}
	o.scan(q, span{i, q.hi}, false)
}

const endsFrom = " where group having order limit union except intersect select "

// scan finds q's sources and subqueries in s, which starts inside a FROM clause if inFrom is set.
func (o *outline) scan(q *query, s span, inFrom bool) {
	sourceNext := inFrom
	for i := s.lo; i < s.hi; {
		t := o.tokens[i]
		if sourceNext || o.at(i-1).is("in") && t.canName() {
			i, sourceNext = o.source(q, i), false
			continue
		}
		switch {
		case t.is("(") && o.startsQuery(i+1):
			nested := &query{span: o.inside(i), parent: q}
			q.nested = append(q.nested, nested)
			o.parse(nested)
		case t.is("("):
			o.scan(q, o.inside(i), false)
		case t.is("from") && !o.at(i-1).is("distinct"), t.is("join"):
			inFrom, sourceNext = true, true
		case t.is(","):
			sourceNext = inFrom
		case t.among(endsFrom), o.startsWindowClause(i):
			inFrom = false
			if t.is("limit") {
				q.limit = i
			}
		}
		i = o.after(i)
	}
}

func (o *outline) startsWindowClause(i int) bool { return o.at(i).is("window") && o.at(i+2).is("as") }

// source records the source that starts at i, and returns the position after it.
func (o *outline) source(q *query, i int) int {
	var src source
	switch t := o.at(i); {
	case t.is("(") && o.startsQuery(i+1):
		src.query, src.position = &query{span: o.inside(i), parent: q}, i
		o.parse(src.query)
	case t.is("("):
		o.scan(q, o.inside(i), true)
		return o.after(i)
	default:
		if o.at(i+1).is(".") && o.at(i+2).canName() {
			src.qualified, i = true, i+2
		}
		src.name, src.position = o.at(i).folded, i
		for outer := q; outer != nil && src.query == nil && !src.qualified; outer = outer.parent {
			src.query = outer.ctes[src.name]
		}
		if src.query == q {
			q.recursive = true
		}
		if o.at(i + 1).is("(") {
			i++
			src.arguments = o.inside(i)
			o.scan(q, src.arguments, false)
		}
	}
	i = o.after(i)
	const notAlias = endsFrom + "on using join natural left right full inner cross indexed not from "
	if o.at(i).is("as") {
		src.alias = o.at(i + 1).folded
	} else if t := o.at(i); t.canName() && !t.among(notAlias) && !o.startsWindowClause(i) {
		src.alias = t.folded
	}
	if src.name == "" && src.query != nil {
		if src.alias == "" { // a query plan can only be matched to a subquery that has a name
			src.alias = ownPrefix + "sub" + strconv.Itoa(i)
			o.edit(i - 1).after += " AS " + src.alias + " "
		}
		src.query.name = src.alias
	}
	q.sources = append(q.sources, src)
	return i
}

// literalLimit returns how many rows q makes at most before its OFFSET is applied, if its LIMIT says so in plain numbers.
func (o *outline) literalLimit(q *query) (rows int, ok bool) {
	if q.limit == 0 {
		return 0, false
	}
	for _, part := range o.split(span{q.limit + 1, q.hi}, " offset , ") {
		n, err := strconv.ParseInt(o.at(part.lo).raw, 10, 31)
		if err != nil || part.hi != part.lo+1 {
			return 0, false
		}
		rows += int(n)
	}
	return rows, true
}

// givesOneRow reports whether q is a single SELECT that aggregates without GROUP BY.
func (o *outline) givesOneRow(q *query) bool {
	aggregated := false
	for i, t := range o.level(q.span) {
		if t.among(" group union except intersect over ") {
			return false
		}
		if o.at(i + 1).is("(") {
			aggregated = aggregated || t.among(aggregates) || t.among(" min max ") && len(o.split(o.inside(i+1), " , ")) == 1
		}
	}
	return aggregated
}
