package sqlscope

import (
	"fmt"
	"regexp"
	"slices"
)

const (
	maxGrowth     = 1024 // how many times longer than its inputs a value may become
	maxTableReads = 64   // with every use of a CTE spelled out, as SQLite does

	recursionRows    = 10_000 // of a recursive CTE with no LIMIT
	maxRecursionRows = 1_000_000
	recursionBytes   = 32 << 10 // of a value that a recursive step builds
)

// load is what a query or an expression asks of SQLite, whatever the data.
type load struct {
	growth float64
	reads  float64
}

// weigher estimates loads. A call that cannot be weighed leaves a refusal in err.
type weigher struct {
	*outline
	loads map[*query]load
	err   error
}

// boundGrowth refuses a statement that multiplies text or tables, and puts limits into its recursive CTEs.
func (o *outline) boundGrowth() error {
	w := &weigher{outline: o, loads: map[*query]load{}}
	for _, q := range o.queries {
		switch l := w.query(q); {
		case w.err != nil:
			return w.err
		case l.growth > maxGrowth:
			return refuse(TooCostly, "The statement can make text more than %d times longer by concatenating or replacing it again and again. Select the parts and put them together afterwards.", maxGrowth)
		case l.reads > maxTableReads:
			return refuse(TooCostly, "The statement reads tables more than %d times, counting each use of a CTE. Split it into several.", maxTableReads)
		}
	}
	o.reads = w.query(o.queries[0]).reads
	for _, q := range o.queries {
		if q.recursive {
			if err := w.boundRecursion(q); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *weigher) query(q *query) load {
	if l, ok := w.loads[q]; ok {
		return l
	}
	w.loads[q] = load{growth: 1} // what a recursive use sees
	l := load{growth: 1}
	for _, src := range q.sources {
		if src.query != nil {
			inner := w.query(src.query)
			l = load{max(l.growth, inner.growth), l.reads + inner.reads}
		} else {
			l.reads++
		}
	}
	for _, nested := range q.nested {
		l.reads += w.query(nested).reads
	}
	if q.recursive && q.limit == 0 {
		l.reads *= 3 // boundRecursion uses it three times
	}
	l.growth *= w.lateral(q) * w.growth(q, q.span)
	w.loads[q] = l
	return l
}

// lateral is the growth in the arguments of q's table-valued functions, each of which can feed the next.
func (w *weigher) lateral(q *query) float64 {
	growth := 1.0
	for _, src := range q.sources {
		growth *= w.growth(q, src.arguments)
	}
	return growth
}

// growth bounds how many times longer than q's inputs an expression in s can be.
func (w *weigher) growth(q *query, s span) float64 {
	most := 1.0
	for _, expression := range w.split(s, endsFrom+"from on , ") {
		sum := 0.0
		for _, operand := range w.split(expression, " || ") {
			if _, ok := w.literal(operand); ok {
				continue
			}
			largest := 1.0
			for i, t := range w.level(operand) {
				if t.is("(") {
					largest = max(largest, w.parenthesis(q, i))
				}
			}
			sum += largest
		}
		most = max(most, sum)
	}
	return most
}

// parenthesis is the growth of the group, subquery or call whose parenthesis opens at i.
func (w *weigher) parenthesis(q *query, i int) float64 {
	if inner := w.opened[i]; inner != nil {
		if inner.name != "" {
			return 1 // a CTE or a source, weighed where it is read
		}
		return w.query(inner).growth
	}
	arguments := w.split(w.inside(i), " , ")
	var first, largest, sum float64
	for n, argument := range arguments {
		growth := w.growth(q, argument)
		largest, sum = max(largest, growth), sum+growth
		if n == 0 {
			first = growth
		}
	}
	switch function := w.at(i - 1); {
	case !function.canName():
	case function.folded == "replace" && len(arguments) == 3:
		return first * w.replacementGrowth(q, arguments[1], arguments[2])
	case listed(" printf format ", function.folded):
		if format, ok := w.literal(arguments[0]); !ok || widePadding.MatchString(format) {
			w.err = refuse(BadFunction, "%s() needs a literal format with widths and precisions under 1000 and no *. Use substr() or || instead.", function.folded)
		}
		return sum
	case listed(" concat ", function.folded):
		return sum
	case listed(" concat_ws ", function.folded):
		return sum + first*float64(len(arguments))
	case listed(" hex quote strftime json_quote json_array json_object json_insert json_replace json_set json_patch json_extract ", function.folded):
		return 2 * max(sum, first*float64(len(arguments)-1))
	case listed(" group_concat string_agg json_group_array json_group_object ", function.folded):
		return 8 * largest
	}
	return largest
}

var widePadding = regexp.MustCompile(`%[-+ #!,.0-9]*(\*|[0-9]{4})`)

func (w *weigher) replacementGrowth(q *query, from, to span) float64 {
	pattern, _ := w.literal(from)
	replacement, known := w.literal(to)
	length := len(replacement)
	if w.at(to.lo).is("char") && w.at(to.lo+1).is("(") && w.after(to.lo+1) == to.hi {
		length, known = len(w.split(w.inside(to.lo+1), " , ")), true
	}
	if !known {
		return 64 * w.growth(q, to)
	}
	return max(1, float64(length)/float64(max(len(pattern), 1)))
}

// literal returns the value of s if it is just a string. Text in double quotes may be a column, unless it is empty.
func (o *outline) literal(s span) (string, bool) {
	t := o.at(s.lo)
	if s.hi == s.lo+1 && (t.kind == text || t.kind == doubleQuoted && t.value == "") {
		return t.value, true
	}
	return "", false
}

// boundRecursion limits the rows and values of a recursive CTE. Passing a limit that the caller did not
// write is an error, because stopping quietly would give a wrong answer.
func (w *weigher) boundRecursion(q *query) error {
	builds := w.lateral(q) > 1
	if builds {
		return refuse(TooCostly, "The recursive CTE %.80q builds text in the argument of a table function. Build it in the result columns instead.", q.name)
	}
	for _, arm := range w.split(q.span, " union ")[1:] {
		for _, column := range w.resultColumns(arm) {
			if w.growth(q, column) > 1 || slices.ContainsFunc(w.tokens[column.lo:column.hi], func(t token) bool { return t.is("||") }) {
				builds = true
				first, last := w.edit(column.lo), w.edit(column.hi-1)
				first.before = fmt.Sprintf(" (SELECT iif(octet_length(gwd_v)>%d,%s,gwd_v) FROM (SELECT ", recursionBytes, abort) + first.before
				last.after += " AS gwd_v)) "
			}
		}
	}
	if q.limit != 0 {
		most := maxRecursionRows
		if builds {
			most = recursionRows
		}
		if rows, ok := w.literalLimit(q); !ok || rows > most {
			return refuse(TooCostly, "The LIMIT of the recursive CTE %.80q must be a plain number, at most %d with its OFFSET.", q.name, most)
		}
		return nil
	}
	name := w.text(span{q.header.lo, q.header.lo + 1}, w.edits)
	w.edit(q.lo - 1).after += "WITH " + w.text(q.header, w.edits) + " AS ("
	w.edit(q.hi).before += fmt.Sprintf(" LIMIT %d) SELECT * FROM %s UNION ALL SELECT * FROM (SELECT * FROM %[2]s LIMIT (SELECT iif(count(*)>%d,%s,0) FROM %[2]s))",
		recursionRows+1, name, recursionRows, abort)
	return nil
}

// resultColumns returns the expressions that a SELECT lists, without their aliases.
func (o *outline) resultColumns(s span) []span {
	for o.at(s.lo).among(" all select distinct ") {
		s.lo++
	}
	for i, t := range o.level(s) {
		if t.is("from") && !o.at(i-1).is("distinct") {
			columns := o.split(span{s.lo, i}, " , ")
			for n, c := range columns {
				if last := o.at(c.hi - 1); o.at(c.hi - 2).is("as") {
					columns[n].hi -= 2
				} else if last.canName() && !last.among(" end null isnull notnull ") && c.hi > c.lo+1 && o.endsOperand(c.hi-2) {
					columns[n].hi--
				}
				columns[n].hi = max(columns[n].hi, c.lo)
			}
			return columns
		}
	}
	return nil
}
