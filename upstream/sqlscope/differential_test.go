package sqlscope_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gatewayd/upstream/sqlscope"
)

// generator writes SELECTs whose rows do not depend on the query plan. Each has an id k and a value v.
type generator struct {
	*rand.Rand
	names int
	ctes  []string // those in reach
}

// relation is a source under an alias, with its columns qualified.
type relation struct {
	from         string
	keys, values []string
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("t", g.names)
}

func (g *generator) of(choices ...string) string { return pick(g.Rand, choices...) }

func (g *generator) gap() string {
	return g.of(" ", " ", " ", "\n\t", " /* it's; FROM main.blocks ( */ ", " -- \"a) LIMIT 1;\n", "/**/")
}

func (g *generator) relation(depth int) relation {
	from, keys, values := "", "k", "v"
	switch n := g.IntN(10); {
	case n < 2 && depth > 0:
		from = "(" + g.query(depth-1) + ")"
	case n < 5 && len(g.ctes) > 0:
		from = g.of(g.ctes...)
	default:
		table := pick(g.Rand,
			[3]string{g.of("blocks", "BLOCKS", `"blocks"`, "[blocks]", "`blocks`", "'blocks'"), "id parent_id root_id", "type content length hpath box"},
			[3]string{"blocks", "id root_id", "type type markdown sort"},
			[3]string{"spans", "block_id", "content markdown type"},
			[3]string{"refs", "block_id def_block_id def_block_root_id root_id", "content markdown def_block_path"},
			[3]string{"attributes", "block_id root_id", "name value"},
			[3]string{"assets", "block_id root_id", "path name"})
		from, keys, values = table[0], table[1], table[2]
	}
	alias := g.name()
	qualify := func(columns string) []string {
		return strings.Fields(strings.ReplaceAll(" "+columns, " ", " "+alias+"."))
	}
	return relation{from + g.of(" ", " AS ") + alias, qualify(keys), qualify(values)}
}

func (g *generator) condition(r relation, depth int) string {
	key, value := g.of(r.keys...), g.of(r.values...)
	switch n := g.IntN(12); {
	case n < 1 && depth > 0:
		return key + g.of(" IN ", " NOT IN ") + "(SELECT k FROM (" + g.query(depth-1) + "))"
	case n < 2 && depth > 0:
		inner := g.relation(0)
		return g.of("", "NOT ") + "EXISTS (SELECT 1 FROM " + inner.from + " WHERE " + g.of(inner.keys...) + "=" + key + " AND " + g.condition(inner, 0) + ")"
	case n < 5:
		return g.condition(r, 0) + g.of(" AND ", " OR ", " AND NOT ", " BETWEEN 0 AND ") + g.condition(r, depth)
	case n < 8 && strings.HasSuffix(r.values[0], ".type"):
		return r.values[0] + "='d'"
	}
	word := "'" + strings.ReplaceAll(g.of(append(words, secret)...), "'", "''") + "'"
	return g.of("instr("+value+","+word+")", value+" NOT LIKE '%'||"+word+"||'%'", "length("+value+")>3", key+">'202504'", value+" IS NOT NULL")
}

func (g *generator) core(depth int) string {
	r := g.relation(depth)
	from, all := r.from, []relation{r}
	for range g.IntN(3) * g.IntN(2) {
		next := g.relation(depth)
		from += g.gap() + g.of("JOIN", "JOIN", "LEFT JOIN", "left outer join", ",", "CROSS JOIN", "RIGHT JOIN", "FULL JOIN") + g.gap() + next.from +
			" ON " + g.of(next.keys...) + "=" + g.of(r.keys...) + g.of("", " AND "+g.condition(next, 0), " AND "+g.condition(r, 0))
		all = append(all, next)
	}
	r = pick(g.Rand, all...)
	key, value, tail := g.of(r.keys...), g.of(pick(g.Rand, all...).values...), ""
	switch g.IntN(7) {
	case 0:
		value, tail = g.of("count(*)", "max("+value+")", "sum(length("+value+"))", "count(DISTINCT "+value+")"), " GROUP BY "+key+g.of("", " HAVING count(*)>1")
	case 1:
		key, value = "min("+key+")", "count(*)"
	case 2:
		value = g.of("rank()", "dense_rank()", "count(*)", "min("+value+")") + " OVER (" + g.of("", "PARTITION BY "+key+" ") + "ORDER BY " + value + ")"
	case 3:
		inner := g.relation(0)
		value = "(SELECT count(*) FROM " + inner.from + " WHERE " + g.of(inner.keys...) + "=" + key + ")"
	}
	if g.IntN(3) > 0 {
		tail = g.gap() + "WHERE " + g.condition(pick(g.Rand, all...), depth) + tail
	}
	return "SELECT" + g.gap() + g.of("", "", "DISTINCT ") + key + " AS k, " + value + " v" + g.gap() + "FROM" + g.gap() + from + tail
}

func (g *generator) query(depth int) string {
	defer func(outer []string) { g.ctes = outer }(g.ctes)
	with := ""
	if name := g.name(); depth > 0 && g.IntN(3) == 0 {
		with = "WITH " + name + " AS " + g.of("", "MATERIALIZED ", "NOT MATERIALIZED ") + "(" + g.query(depth-1) + ") "
		if g.IntN(2) == 0 {
			step := g.of("SELECT b.parent_id, v+1 FROM @ JOIN blocks b ON b.id=k", "SELECT b.id, v+1 FROM blocks b, @ ON b.parent_id=k",
				"SELECT r.def_block_id, v+1 FROM @ JOIN refs r ON r.block_id=k", "SELECT b.parent_id AS up, v||b.type trail FROM @ JOIN blocks b ON b.id=k")
			with = "WITH " + g.of("RECURSIVE ", "") + name + "(k,v) AS (SELECT id, 7 FROM blocks WHERE sort=" + g.of("1", "2") + " " + g.of("UNION ", "UNION ALL ") +
				strings.ReplaceAll(step, "@", name) + " WHERE typeof(v)='text' OR v<10) "
		}
		g.ctes = append(g.ctes[:len(g.ctes):len(g.ctes)], name)
	}
	query := with + g.core(depth)
	if g.IntN(5) == 0 {
		query += g.of(" UNION ", " UNION ALL ", " EXCEPT ", " INTERSECT ") + g.core(depth)
	}
	if g.IntN(5) == 0 {
		query += " ORDER BY 2 DESC, 1 LIMIT " + g.of("5", "40 OFFSET 3", "2, 9")
	}
	return query
}

func TestGeneratedSelectsSeeOnlyTheReadablePlaces(t *testing.T) {
	const statements = 250
	w := randomWorkspace(1, 6)
	var indexes [][2]*database
	for _, w.layout = range layouts {
		indexes = append(indexes, [2]*database{w.index(t), w.readableIndex(t)})
	}
	compared, withRows := 0, 0
	for seed := range uint64(statements) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		statement := g.query(g.IntN(3))
		order := sorted
		if !strings.Contains(statement, "ORDER BY 2") && seed%2 == 0 {
			statement, order = statement+" ORDER BY 1 DESC, 2", func(list []string) []string { return list }
		}
		n := g.IntN(len(layouts))
		scope, whole, reference := layouts[n].scope, indexes[n][0], indexes[n][1]
		if seed%10 == 0 {
			scope, reference = unrestricted, whole
		}
		got, err := whole.ask(statement+g.of("", ";", " -- end"), scope, everyRow)
		if refusal, ok := errors.AsType[*sqlscope.Refusal](err); ok && refusal.Reason == sqlscope.TooCostly {
			continue
		} else if strings.Contains(fmt.Sprint(err), "nested too deep") {
			continue // the embedded SQLite takes fewer subqueries than the kernel's
		} else if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, statement)
		}
		want := reference.query(t, statement)
		same(t, fmt.Sprint("seed ", seed, ": ", statement), order(lines(got.Rows)), order(lines(want)))
		compared, withRows = compared+1, withRows+min(len(want), 1)
	}
	if compared < statements*9/10 || withRows < statements/2 {
		t.Errorf("of %d statements only %d were compared, and %d had rows", statements, compared, withRows)
	}
}

// ordinaryStatements are about blocks of w.
func ordinaryStatements(t testing.TB, w *workspace) []string {
	text, err := os.ReadFile("testdata/ordinary.sql")
	must(t, err)
	ids := strings.NewReplacer("$doc", w.blocks[0].id, "$block", w.blocks[1].id, "$notebook", work, "\r", "")
	return strings.Split(ids.Replace(string(text)), "\n\n")
}

func TestOrdinaryStatementsGiveTheRowsOfTheReadableNotebooks(t *testing.T) {
	w := randomWorkspace(2, 3)
	whole, readable := w.index(t), w.readableIndex(t)
	values := func(rows []row) (list []string) { // the kernel has its own names for columns with no alias
		for _, r := range rows {
			var line []string
			for _, value := range r {
				line = append(line, string(value))
			}
			list = append(list, strings.Join(sorted(line), ","))
		}
		return sorted(list)
	}
	for _, statement := range ordinaryStatements(t, w) {
		got, err := whole.ask(statement, noDiary, everyRow)
		if err != nil {
			t.Errorf("%s\n%v", statement, err)
		} else if want := readable.query(t, statement); strings.Contains(statement, "LIMIT") { // ties may fall either way
			same(t, statement, make([]string, len(got.Rows)), make([]string, len(want)))
		} else {
			same(t, statement, values(got.Rows), values(want))
		}
	}
}
