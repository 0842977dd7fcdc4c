package sqlscope_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gatewayd/upstream/sqlscope"
)

var scopedTables = []string{"blocks", "spans", "refs", "attributes", "assets", "file_annotation_refs", "block_embeddings"}

func TestScopedTablesLackExactlyTheBorrowedRows(t *testing.T) {
	for seed := range uint64(4) {
		w := randomWorkspace(seed, 9)
		whole, readable := w.index(t), w.readableIndex(t)
		for _, table := range scopedTables {
			statement := "SELECT * FROM " + table
			want := sorted(lines(readable.query(t, statement)))
			if strings.Contains(strings.Join(want, ""), secret) {
				t.Fatalf("the model shows the secret in %s", table)
			}
			same(t, fmt.Sprint("seed ", seed, ": ", table), sorted(lines(whole.query(t, noDiary.Wrap(statement)))), want)
		}
		same(t, "visible blocks",
			column(whole.query(t, workAndHome.Wrap("SELECT id FROM main.blocks b WHERE "+workAndHome.Visible("blocks", "b")+" ORDER BY 1")), "id"),
			column(readable.query(t, "SELECT id FROM blocks WHERE type NOT IN ('av','query_embed') ORDER BY 1"), "id"))
	}
}

func TestLendersAreTheBlocksWithNothingBorrowed(t *testing.T) {
	for seed := range uint64(4) {
		w := randomWorkspace(seed, 9)
		whole := w.index(t)
		ids, want := []string{"20200101000000-deleted"}, map[string]string{}
		for _, b := range w.blocks {
			if ids = append(ids, b.id); w.lends(b) {
				want[b.id] = "1"
			} else if b.readable() {
				want[b.id] = "0"
			}
		}
		for _, quick := range []bool{false, true} {
			statement := noDiary.Lenders(ids)
			if quick {
				statement = noDiary.QuickLenders(ids)
			}
			rows := whole.query(t, statement)
			if len(rows) != len(want) || strings.Contains(strings.Join(lines(rows), ""), secret) {
				t.Fatalf("seed %d: want %d rows and no secret, got %s", seed, len(want), lines(rows))
			}
			verdicts, kinds := column(rows, "lends"), column(rows, "type")
			for i, id := range column(rows, "id") {
				if undecided := quick && kinds[i] != "d" && verdicts[i] == strconv.Itoa(sqlscope.Undecided); !undecided && verdicts[i] != want[id] {
					t.Errorf("seed %d, quick %t: %s lends %s, want %s", seed, quick, id, verdicts[i], want[id])
				}
			}
		}
	}
}

func TestAnIDThatIsAlsoInAnUnreadableNotebookLendsNothing(t *testing.T) {
	w := &workspace{}
	page := w.document(work, "page")
	target := w.add(page, "p", "target")
	linking := w.add(page, "p", "see", link{to: target, dynamic: true})
	w.add(w.document(diary, "diary"), "p", "twin").id = target.id
	d := w.index(t)
	same(t, "linking block", lines(d.query(t, noDiary.Wrap("SELECT id FROM blocks WHERE id='"+linking.id+"'"))), nil)
	for _, statement := range []string{noDiary.Lenders([]string{target.id}), noDiary.QuickLenders([]string{target.id})} {
		if rows := d.query(t, statement); slices.Contains(column(rows, "lends"), "1") {
			t.Errorf("got %s", lines(rows))
		}
	}
}

func TestAnchorsStayHiddenInADocumentThatRefsMisses(t *testing.T) {
	for _, marks := range []int{0, 200} {
		w := &workspace{}
		private, page, other := w.document(diary, "diary"), w.document(work, "page"), w.document(work, "other")
		borrower := w.add(w.add(w.add(page, "l", ""), "i", ""), "p", "see", link{to: private, dynamic: true})
		w.add(page, "p", "see", link{to: private, dynamic: true, opaque: true})
		w.add(other, "p", "second hand", link{to: borrower, dynamic: true})
		plain := w.add(page, "p", "plain")
		plain.marks = marks
		d := w.index(t)
		d.query(t, "DELETE FROM refs WHERE root_id='"+page.id+"'")
		same(t, "blocks", column(d.query(t, noDiary.Wrap("SELECT id FROM blocks WHERE type<>'d'")), "id"), []string{plain.id})
		same(t, "spans", lines(d.query(t, noDiary.Wrap("SELECT * FROM spans WHERE instr(content,'"+secret+"')"))), nil)
	}
}

func TestAnAnchorIsStaleOnlyIfItMissedAnEditOfItsTarget(t *testing.T) {
	w := &workspace{}
	page := w.document(work, "page")
	paragraph, heading := w.add(page, "p", "first words"), w.add(page, "h", "first words")
	below := w.add(heading, "p", "below")
	holders := []*block{w.add(page, "p", "see", link{to: paragraph, dynamic: true}), w.add(page, "p", "see", link{to: heading, dynamic: true})}
	d := w.index(t)
	d.query(t, "UPDATE blocks SET content='other words' WHERE content='first words'")
	for _, step := range []struct {
		what, time string
		edited     []*block
		stale      []string
	}{
		{"typed", "", nil, nil},
		{"an edit under the heading", "2026", []*block{heading, below}, nil},
		{"an edit of the targets", "2027", []*block{paragraph, heading}, []string{"0", "1"}},
		{"typed afterwards", "2028", holders, nil},
	} {
		for _, b := range step.edited {
			d.query(t, "UPDATE blocks SET updated='"+step.time+"' WHERE id='"+b.id+"'")
		}
		anchors := []sqlscope.Anchor{{Target: paragraph.id, Text: "first words"}, {Target: heading.id, Text: "first words"}, {Target: heading.id, Text: "other"}}
		same(t, step.what, column(d.query(t, noDiary.Stale(anchors)), "position"), step.stale)
		for _, table := range []string{"blocks", "spans", "refs"} {
			if rows := d.query(t, noDiary.Wrap("SELECT id FROM "+table+" WHERE instr(content,'first words')")); len(rows)+len(step.stale) != len(holders) {
				t.Errorf("%s: %s shows %s", step.what, table, lines(rows))
			}
		}
	}
}

func TestAStaticRefDoesNotMaskAnOpaqueAnchor(t *testing.T) {
	w := &workspace{}
	private, page := w.document(diary, "diary"), w.document(work, "page")
	w.add(page, "p", "see", link{to: private}, link{to: private, dynamic: true, opaque: true})
	d := w.index(t)
	for _, table := range []string{"blocks", "spans", "refs"} {
		same(t, table, lines(d.query(t, noDiary.Wrap("SELECT * FROM "+table+" WHERE instr(content,'"+secret+"')"))), nil)
	}
}

// traps are statements that fail if their condition is tested on a row with the secret.
// Such an error would answer a yes-or-no question about a hidden row.
func traps() (statements []string) {
	const trap = "abs(iif(instr(x.content,'" + secret + "'),-9223372036854775807-1,1))"
	for _, table := range []string{"blocks", "spans", "refs"} {
		for _, shape := range []string{
			"SELECT count(*) FROM @ x WHERE #",
			"SELECT count(*) FROM @ x WHERE root_id>'' AND # OR root_id='' AND #",
			"SELECT count(*) FROM @ x WHERE type='d' AND #",
			"SELECT count(*) FROM attributes a JOIN @ x ON x.root_id=a.root_id AND #",
			"SELECT count(*) FROM attributes a LEFT JOIN @ x ON x.content=a.value AND #",
			"SELECT count(*) FROM @ x JOIN attributes a ON a.value=x.content AND #",
			"SELECT count(*) FROM blocks b WHERE EXISTS (SELECT 1 FROM @ x WHERE x.root_id=b.id AND #)",
			"SELECT count(*) FROM (SELECT * FROM @ UNION ALL SELECT * FROM @) x WHERE #",
			"SELECT content FROM @ x GROUP BY content HAVING #",
		} {
			statements = append(statements, strings.NewReplacer("@", table, "#", trap).Replace(shape))
		}
	}
	return statements
}

func TestConditionsNeverRunOnHiddenRows(t *testing.T) {
	d := randomWorkspace(3, 9).index(t)
	sprung := 0
	for _, statement := range traps() {
		if _, err := d.ask(statement, noDiary, everyRow); err != nil {
			t.Errorf("%s\n%v", statement, err)
		}
		if _, err := d.run(statement); err != nil {
			sprung++
		}
	}
	if sprung < len(traps())*2/3 {
		t.Errorf("only %d traps spring without the scope", sprung)
	}
}
