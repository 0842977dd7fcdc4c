package sqlscope

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The kernel never stops a statement, so its cost is estimated beforehand from the query plan,
// as a polynomial in the sizes of the tables.
const (
	budget     = 2e8     // rows visited, about a minute
	keptWeight = 10      // a row that a join puts out may be sorted or stored, and counts for this many
	smallTable = 300     // a statement that is over budget at this size is refused outright
	largeTable = 100_000 // one that is over budget at this size is checked against the real sizes
	seriesRows = 1000    // a guess for a recursive CTE that reads only itself, such as a calendar

	costAdvice = "Join on equal ids (id, parent_id, root_id, block_id), require type='d' where only documents are meant," +
		" or narrow one side first in a subquery or CTE with a LIMIT."
)

// estimate maps the power of each table's size to a coefficient.
type estimate map[[len(tables)]uint8]float64

func constant(n float64) estimate { return estimate{{}: n} }

func sizeOf(table int) estimate {
	var powers [len(tables)]uint8
	powers[table] = 1
	return estimate{powers: 1}
}

func (e estimate) plus(other estimate) estimate {
	sum := estimate{}
	maps.Copy(sum, e)
	for powers, n := range other {
		sum[powers] += n
	}
	return sum
}

func (e estimate) times(other estimate) estimate {
	product := estimate{}
	for p, m := range e {
		for powers, n := range other {
			for i := range powers {
				powers[i] += p[i]
			}
			product[powers] += m * n
		}
	}
	if product.at(smallTable) > budget*budget { // hopeless: keep the terms few
		return constant(budget * budget)
	}
	return product
}

// at is the value when every table has size rows.
func (e estimate) at(size float64) (total float64) {
	for powers, n := range e {
		for _, power := range powers {
			n *= math.Pow(size, float64(power))
		}
		total += n
	}
	return total
}

func larger(a, b estimate) estimate {
	if b.at(largeTable) > a.at(largeTable) {
		return b
	}
	return a
}

// affordable is a SQL condition that e is within budget. It counts readable rows only, so it tells nothing about the rest.
func (e estimate) affordable(v view) string {
	if e.at(largeTable) <= budget {
		return "1"
	}
	var terms, sizes []string
	for powers, n := range e {
		term := strconv.FormatFloat(n, 'e', 3, 64)
		for i, power := range powers {
			if power == 0 {
				continue
			}
			t := tables[i]
			term += strings.Repeat("*n_"+t.name, int(power))
			rows := v.readable(t, "t", true)
			if t.filter != nil {
				rows += " AND " + t.filter("t")
			}
			sizes = append(sizes, "(SELECT count(*) AS n_"+t.name+" FROM "+t.stored()+" t WHERE "+rows+")")
		}
		terms = append(terms, term)
	}
	slices.Sort(terms)
	slices.Sort(sizes)
	return "(SELECT " + strings.Join(terms, "+") + "<=" + strconv.Itoa(budget) + " FROM " + strings.Join(slices.Compact(sizes), ",") + ")"
}

// step is a line of EXPLAIN QUERY PLAN, folded to lower case, with the lines under it.
type step struct {
	detail string
	steps  []*step
}

// estimator adds up the cost of a plan.
type estimator struct {
	total    estimate
	names    map[string][]string // what each label in the plan may stand for
	bounds   map[string]float64  // the most rows of the queries with a name; +Inf if unknown
	made     map[string]estimate // the rows of the subqueries seen so far
	shared   map[string]*query   // CTEs that are computed once, wherever they are first read
	building []string            // the subqueries that the current step is inside
	siblings bool                // the statement may pair the children of one parent with each other
	reach    Reach
}

func (o *outline) cost(plan *step) (estimate, Reach) {
	e := estimator{names: map[string][]string{}, bounds: map[string]float64{}, made: map[string]estimate{}, shared: o.queries[0].ctes, siblings: o.joinsSiblings()}
	for _, q := range o.queries {
		for _, src := range q.sources {
			label := src.label()
			e.names[label] = append(e.names[label], cmp.Or(src.name, label))
		}
		bound := math.Inf(1)
		if rows, ok := o.literalLimit(q); ok {
			bound = float64(rows)
		} else if q.recursive && !slices.ContainsFunc(q.sources, func(src source) bool { return src.query != q }) {
			bound = seriesRows
		} else if q.recursive {
			bound = recursionRows
		} else if o.givesOneRow(q) {
			bound = 1
		}
		e.bounds[q.name] = max(e.bounds[q.name], bound)
	}
	e.keep(e.run(plan, constant(1)))
	return e.total, e.reach
}

func (e *estimator) keep(rows estimate) { e.total = e.total.plus(rows.times(constant(keptWeight))) }

// run counts the cost of carrying out the nested loops under s so many times, and returns the rows of one time.
func (e *estimator) run(s *step, times estimate) estimate {
	rows := constant(1)
	for _, next := range s.steps {
		switch verb, rest, _ := strings.Cut(next.detail, " "); verb {
		case "scan", "search":
			found := rows.times(e.loop(verb, rest, s.detail == "recursive step"))
			e.total = e.total.plus(found.times(times))
			if !strings.Contains(rest+" ", " exists ") {
				rows = found
			}
		case "materialize", "co-routine":
			e.subquery(next, rest, times)
		case "correlated":
			e.run(next, times.times(rows))
		case "scalar", "list":
			e.keep(e.run(next, constant(1)))
		case "compound", "merge", "multi-index":
			var sum estimate
			for _, arm := range next.steps {
				sum = sum.plus(e.run(arm, times.times(rows)))
			}
			rows = rows.times(sum)
		case "recursive":
			steps := constant(min(e.bound(e.innermost()), maxRecursionRows))
			rows = rows.plus(e.run(next, times.times(steps)).times(steps))
		case "setup":
			rows = e.run(next, times)
		default:
			e.run(next, times)
		}
	}
	return rows
}

func (e *estimator) innermost() string {
	if len(e.building) == 0 {
		return ""
	}
	return e.building[len(e.building)-1]
}

func (e *estimator) bound(name string) float64 { return cmp.Or(e.bounds[name], math.Inf(1)) }

func (e *estimator) subquery(s *step, name string, times estimate) {
	if strings.HasPrefix(s.detail, "materialize") && (e.shared[name] != nil || tableIndex(name) >= 0) {
		times = constant(1)
	}
	e.building = append(e.building, name)
	rows := e.run(s, times)
	e.building = e.building[:len(e.building)-1]
	e.keep(rows)
	if bound := e.bound(name); bound < rows.at(largeTable) {
		rows = constant(bound)
	}
	e.made[name] = larger(e.made[name], rows)
}

var (
	constantRows  = regexp.MustCompile(`^(\d+)(-row values clause| constant rows)$|^constant row$`)
	equality      = regexp.MustCompile(`(\w+)=\?`)
	inOneDocument = regexp.MustCompile(`\((id|rowid|block_id|root_id|parent_id)=\?`)
	oneBlock      = regexp.MustCompile(`\((id|rowid|block_id)=\?`)
)

// loop estimates the rows of one SCAN or SEARCH.
func (e *estimator) loop(verb, rest string, inRecursion bool) estimate {
	if match := constantRows.FindStringSubmatch(rest); match != nil {
		n, _ := strconv.Atoi(match[1])
		return constant(float64(max(n, 1)))
	}
	label, how, _ := strings.Cut(strings.TrimPrefix(rest, "main."), " ")
	for known := range e.names { // an alias may hold spaces
		if after, ok := strings.CutPrefix(rest+" ", known+" "); ok && len(known) > len(label) {
			label, how = known, after
		}
	}
	if inRecursion && slices.Contains(e.names[label], e.innermost()) {
		return constant(1)
	}
	size := e.size(label)
	switch {
	case e.names[label] != nil && !slices.ContainsFunc(e.names[label], func(name string) bool { return tableIndex(name) >= 0 }):
	case strings.HasPrefix(label, "(subquery"): // a subquery's own steps say how it reads tables
	case verb == "scan" || !inOneDocument.MatchString(how) || strings.Contains(how, "automatic"):
		e.reach = ManyRows
	case !oneBlock.MatchString(how):
		e.reach = max(e.reach, FewRows)
	}
	if verb == "scan" {
		return size
	}
	if strings.Contains(how, "automatic") {
		e.total = e.total.plus(size)
	}
	rows := size
	for _, match := range equality.FindAllStringSubmatch(how, -1) {
		if n := rowsPerValue(match[1], e.siblings); n < rows.at(largeTable) {
			rows = constant(n)
		}
	}
	return rows
}

func (e *estimator) size(label string) (size estimate) {
	names := e.names[label]
	if names == nil { // the alias of a table inside its shadow
		names = []string{strings.TrimPrefix(label, ownPrefix)}
	}
	for _, name := range names {
		size = larger(size, e.made[name])
		if t := tableIndex(strings.TrimSuffix(name, "_fts")); t >= 0 {
			size = larger(size, sizeOf(t))
		} else if listed(tableFunctions, name) {
			size = larger(size, constant(30))
		}
	}
	if size == nil {
		return sizeOf(tableIndex("blocks"))
	}
	return size
}

// rowsPerValue is how many rows typically share a value of a column.
func rowsPerValue(column string, siblings bool) float64 {
	switch {
	case column == "parent_id" && siblings: // most families are small, but most pairs come from the large ones
		return 80
	case listed(" id rowid ", column):
		return 1
	case listed(" root_id def_block_root_id path hpath docpath def_block_path ", column):
		return 50
	case listed(" box type subtype sort length name alias memo tag fcontent ", column):
		return math.Inf(1)
	}
	return 4
}

// joinsSiblings reports whether parent_id is compared with another parent_id, or twice with one id.
// A walk from parents down to their children does neither, and reaches each row once.
func (o *outline) joinsSiblings() bool {
	for _, q := range o.queries {
		parents := map[string]bool{}
		for i := q.lo; i < q.hi; i++ {
			if inner := o.opened[i]; inner != nil {
				i = inner.hi
			}
			if o.at(i).is("natural") || o.at(i).is("using") && columnsNamed(o.tokens[i:o.after(i+1)])["parent_id"] {
				return true
			}
			if !o.at(i).among(" = == is ") || !o.at(i-2).is(".") || !o.at(i+2).is(".") {
				continue
			}
			child, parent := o.at(i-1).folded, o.at(i+1).folded+"."+o.at(i+3).folded
			if child != "parent_id" {
				child, parent = o.at(i+3).folded, o.at(i-3).folded+"."+child
			}
			if child != "parent_id" {
				continue
			}
			if parents[parent] || strings.HasSuffix(parent, ".parent_id") {
				return true
			}
			parents[parent] = true
		}
	}
	return false
}
