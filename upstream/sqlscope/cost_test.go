package sqlscope_test

import (
	"regexp"
	"strings"
	"testing"

	"gatewayd/upstream/sqlscope"
)

// linkShapes add n links to a workspace, in the ways that could make their cost quadratic.
var linkShapes = map[string]func(w *workspace, n int){
	"anchors to the diary on one page": func(w *workspace, n int) { linkFromOnePage(w, n, diary, link{dynamic: true}) },
	"static refs to the diary":         func(w *workspace, n int) { linkFromOnePage(w, n, diary, link{}) },
	"opaque anchors":                   func(w *workspace, n int) { linkFromOnePage(w, n, diary, link{dynamic: true, opaque: true}) },
	"anchors to readable notes":        func(w *workspace, n int) { linkFromOnePage(w, n, home, link{dynamic: true}) },
	"a chain of anchors": func(w *workspace, n int) {
		last := w.document(diary, "diary")
		for range n {
			last = w.add(w.document(work, "page"), "p", "see", link{to: last, dynamic: true})
		}
	},
	"anchors to a block full of anchors": func(w *workspace, n int) {
		hub := w.add(w.document(work, "hub"), "p", "hub")
		for range n {
			page := w.document(home, "page")
			hub.links = append(hub.links, link{to: page, dynamic: true})
			w.add(page, "p", "back", link{to: hub, dynamic: true})
		}
	},
	"stale anchors to a long list": func(w *workspace, n int) {
		list := w.add(w.document(work, "page"), "l", "")
		for range n {
			w.add(w.add(list, "i", ""), "p", "[site](https://example.com)")
			w.add(w.document(home, "page"), "p", "see", link{to: list, dynamic: true, stale: true})
		}
	},
	"orphans on one page": func(w *workspace, n int) {
		page := w.document(work, "page")
		for range n {
			w.add(page, "p", "see", link{to: &block{}})
		}
	},
	"hyperlinks on one page": func(w *workspace, n int) {
		page := w.document(work, "page")
		for range n {
			w.add(page, "p", "[site](https://example.com)").marks = 1
		}
	},
}

func linkFromOnePage(w *workspace, n int, box string, l link) {
	list, targets := w.add(w.document(work, "page"), "l", ""), w.document(box, "targets")
	for range n {
		l.to = w.add(targets, "p", "target")
		w.add(w.add(list, "i", ""), "p", "see", l)
	}
}

func TestCostIsLinearInLinks(t *testing.T) {
	const few, factor = 130, 2
	for name, shape := range linkShapes {
		var steps [2][]int
		for size, n := range []int{few, few * factor} {
			w := &workspace{}
			shape(w, n)
			d := w.index(t)
			ids := column(d.query(t, "SELECT id FROM blocks"), "id")
			var anchors []sqlscope.Anchor
			for _, id := range ids {
				anchors = append(anchors, sqlscope.Anchor{Target: id, Text: "other words"})
			}
			for _, statement := range []string{
				own(t, noDiary, "SELECT count(content) FROM blocks", sqlscope.ManyRows), own(t, noDiary, "SELECT count(content) FROM spans", sqlscope.ManyRows),
				own(t, noDiary, "SELECT count(def_block_path||content) FROM refs", sqlscope.ManyRows), noDiary.JudgeAnchors(anchors, false),
			} {
				d.query(t, statement)
				steps[size] = append(steps[size], d.steps)
			}
		}
		for i := range steps[0] {
			if steps[1][i] > steps[0][i]*factor*11/10 {
				t.Errorf("%s, statement %d: %d steps, and %d for %d times the links", name, i, steps[0][i], steps[1][i], factor)
			}
		}
	}
}

var sizeOfTable = regexp.MustCompile(`count\(\*\) AS n_(\w+)`)

// pretendLarge makes a confined statement's own check see a workspace of 100,000 blocks.
func pretendLarge(sql string) string {
	sizes := map[string]string{"blocks": "100000", "gwd_documents": "1500", "spans": "30000", "refs": "5000", "attributes": "10000", "assets": "3000"}
	return sizeOfTable.ReplaceAllStringFunc(sql, func(count string) string {
		return "0*count(*)+" + sizes[sizeOfTable.FindStringSubmatch(count)[1]] + strings.TrimPrefix(count, "count(*)")
	})
}

func TestOrdinaryStatementsAreAffordableOnALargeWorkspace(t *testing.T) {
	w := randomWorkspace(2, 1)
	d := w.index(t)
	for _, scope := range []sqlscope.Scope{noDiary, unrestricted} {
		for _, statement := range ordinaryStatements(t, w) {
			confined, err := confiner.Confine(statement, scope, sqlscope.Limits{})
			if err == nil {
				_, err = confined.Result(d.query(t, pretendLarge(confined.SQL)))
			}
			if err != nil {
				t.Errorf("unrestricted %t: %s\n%v", scope.Unrestricted, statement, err)
			}
		}
	}
}

// The estimate is made from a simpler statement than the one that is sent, and the two must be planned alike.
func TestStatementsThatNeedNoSizeCheckTakeLinearTime(t *testing.T) {
	const factor = 3
	var databases []*database
	var w *workspace
	for _, documents := range []int{6, 6 * factor} {
		w = randomWorkspace(5, documents)
		databases = append(databases, w.index(t))
	}
	for _, scope := range []sqlscope.Scope{noDiary, unrestricted} {
		for _, statement := range ordinaryStatements(t, w) {
			if strings.Count(statement, "FROM")+strings.Count(statement, "JOIN") < 2 {
				continue
			}
			confined, err := confiner.Confine(statement, scope, everyRow)
			if must(t, err); sizeOfTable.MatchString(confined.SQL) {
				continue
			}
			for _, d := range databases {
				d.query(t, confined.SQL)
			}
			// The constant covers a statement that finds nothing in the smaller workspace.
			if few, many := databases[0].steps, databases[1].steps; many > few*factor*2+50*len(w.blocks) {
				t.Errorf("unrestricted %t: %s\n%d steps, and %d on %d times the notes", scope.Unrestricted, statement, few, many, factor)
			}
		}
	}
}

func TestQuadraticStatementsRunOnlyOnASmallWorkspace(t *testing.T) {
	d := randomWorkspace(2, 3).index(t)
	for _, statement := range []string{
		"SELECT count(*) FROM blocks a, blocks b",
		"SELECT count(*) FROM blocks a JOIN blocks b ON a.content LIKE '%'||b.content||'%'",
		"SELECT count(*) FROM blocks a JOIN blocks b ON a.type=b.type",
		"SELECT count(*) FROM blocks a JOIN blocks b ON a.type='d' OR b.type='d'",
		"SELECT (SELECT count(*) FROM blocks b WHERE b.content<a.content) FROM blocks a",
		"WITH x AS MATERIALIZED (SELECT content FROM blocks) SELECT count(*) FROM x a, x b",
		"WITH x AS MATERIALIZED (SELECT a.id FROM blocks a) SELECT count(*) FROM x AS refs, x AS stat",
	} {
		confined, err := confiner.Confine(statement, noDiary, sqlscope.Limits{})
		must(t, err)
		if _, err := confined.Result(d.query(t, confined.SQL)); err != nil {
			t.Errorf("%s\n%v", statement, err)
		}
		ran := d.steps
		_, err = confined.Result(d.query(t, pretendLarge(confined.SQL)))
		refused(t, statement, err, sqlscope.TooCostly, "On a workspace of this size")
		if d.steps > ran/4 {
			t.Errorf("%s\ntook %d steps when refused, and %d when run", statement, d.steps, ran)
		}
	}
}

func BenchmarkConfine(b *testing.B) {
	statements := ordinaryStatements(b, randomWorkspace(2, 1))
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		_, err := confiner.Confine(statements[i%len(statements)], noDiary, sqlscope.Limits{})
		must(b, err)
	}
}

func TestJoinsOfSiblingsAreRefusedButWalksDownAreNot(t *testing.T) {
	d := randomWorkspace(2, 3).index(t)
	for join, affordable := range map[string]bool{
		"JOIN blocks b ON b.parent_id=a.parent_id JOIN blocks c ON c.parent_id=b.parent_id JOIN blocks d ON d.parent_id=c.parent_id JOIN blocks e ON e.parent_id=d.parent_id": false,
		"JOIN blocks b USING (parent_id) JOIN blocks c USING (parent_id) JOIN blocks d USING (parent_id) JOIN blocks e USING (parent_id)":                                     false,
		",blocks b,blocks c,blocks d,blocks e WHERE b.parent_id=a.id AND a.id=c.parent_id AND d.parent_id=a.id AND e.parent_id=a.id":                                          false,
		"JOIN blocks b ON b.parent_id=a.parent_id":                                                              true,
		"JOIN blocks b ON b.parent_id=a.id JOIN blocks c ON c.parent_id=b.id JOIN blocks d ON c.id=d.parent_id": true,
	} {
		confined, err := confiner.Confine("SELECT count(*) FROM blocks a "+join, noDiary, sqlscope.Limits{})
		if err == nil {
			_, err = confined.Result(d.query(t, pretendLarge(confined.SQL)))
		}
		if !affordable {
			refused(t, join, err, sqlscope.TooCostly, "too many rows")
		} else if err != nil {
			t.Errorf("%s\n%v", join, err)
		}
	}
}
