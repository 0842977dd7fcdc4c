package sqlscope_test

import (
	"cmp"
	"html"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/sqlscope"
)

var scopedTables = []string{"blocks", "spans", "refs", "attributes", "assets", "file_annotation_refs", "block_embeddings"}

func TestScopedTablesHaveTheReadableRowsWithBorrowedTextBlanked(t *testing.T) {
	for seed, layout := range layouts {
		w := randomWorkspace(uint64(seed), 9)
		w.layout = layout
		whole, readable := w.index(t), w.readableIndex(t)
		for _, table := range scopedTables {
			statement := "SELECT * FROM " + table
			want := sorted(lines(readable.query(t, statement)))
			if strings.Contains(strings.Join(want, ""), secret) {
				t.Fatalf("the model shows the secret in %s", table)
			}
			for _, reach := range reaches {
				same(t, layout.name+": "+table, sorted(lines(whole.query(t, own(t, layout.scope, statement, reach)))), want)
			}
		}
		const plainButBorrowed = "SELECT id FROM unchecked_blocks WHERE plain_text AND NOT own_text"
		for _, reach := range reaches {
			if rows := whole.query(t, own(t, layout.scope, plainButBorrowed, reach)); len(rows) > 0 {
				t.Errorf("%s: plain_text clears borrowed text in %v", layout.name, rows)
			}
		}
		ids := column(whole.query(t, "SELECT id FROM blocks"), "id")
		lookups := []string{"id IN (" + sqlscope.Literals(ids) + ")", "root_id IN (" + sqlscope.Literals(ids) + ")"}
		for i := seed; i < len(ids); i += len(layouts) {
			lookups = append(lookups, "id='"+ids[i]+"'")
		}
		for _, lookup := range lookups {
			lookup = "SELECT * FROM blocks WHERE " + lookup
			got, err := whole.ask(lookup, layout.scope, everyRow)
			must(t, err)
			same(t, layout.name+": "+lookup, sorted(lines(got.Rows)), sorted(lines(readable.query(t, lookup))))
		}
		same(t, layout.name+": own_text",
			column(whole.query(t, own(t, layout.scope, "SELECT id FROM unchecked_blocks WHERE own_text ORDER BY 1", sqlscope.ManyRows)), "id"),
			column(readable.query(t, "SELECT id FROM blocks WHERE content<>'' ORDER BY 1"), "id"))
	}
}

// stored is a row of blocks, in a document of its own that has a span. $$ in its text is the id of the target beside it.
type stored struct{ kind, content, markdown, name, ial string }

const targetID, holderID = "20250101000000-target0", "20250101000000-holder0"

func (s stored) insert(t *testing.T, d *database, id string) {
	values := []string{id, id + "d", work, "/" + work + ".sy", s.kind, s.content, s.content, cmp.Or(s.markdown, s.content), s.name, s.ial, "", ""}
	for i := range values {
		values[i] = strings.ReplaceAll(values[i], "$$", targetID)
	}
	d.query(t, "INSERT INTO blocks(id,root_id,box,path,type,content,fcontent,markdown,name,ial,tag,hash) VALUES ("+sqlscope.Literals(values)+")")
	d.query(t, "INSERT INTO spans(block_id,root_id,type,markdown) VALUES ("+sqlscope.Literals([]string{id, id + "d", "textmark em", "*a*"})+")")
}

// shows reports whether a caller sees the holder's text, by id and in a scan alike.
func shows(t *testing.T, d *database) bool {
	t.Helper()
	var seen []bool
	for _, where := range []string{"id='" + holderID + "'", "+id='" + holderID + "'"} {
		got, err := d.ask("SELECT content||fcontent||markdown AS text FROM blocks WHERE "+where, noDiary, everyRow)
		if must(t, err); len(got.Rows) != 1 {
			t.Fatalf("the row has lost its place: %s", lines(got.Rows))
		}
		seen = append(seen, column(got.Rows, "text")[0] != "")
	}
	if seen[0] != seen[1] {
		t.Fatalf("a lookup and a scan disagree: %v", seen)
	}
	return seen[0]
}

func TestAnAnchorShowsOnlyIfItOpensItsTarget(t *testing.T) {
	long := strings.Repeat("a", 94)
	for _, c := range []struct {
		target          stored
		anchor, present string
		shown           bool
	}{
		{stored{kind: "d", content: "Q&A <it's>"}, "Q&amp;A &lt;it&apos;s&gt;", "Q&A <it's>", true},
		{stored{kind: "p", content: "text", name: "a name"}, "a name", "a name", true},
		{stored{kind: "p", content: "one\ntwo"}, "onetwo", "onetwo", true},
		{stored{kind: "p", content: long + "& more"}, long + "&a...", long + "& ...", true},
		{stored{kind: "p", content: "见链接 title https://a.example/?b&c说明", markdown: `见[链接](https://a.example/?b&c "title")说明`}, "见链接说明", "见链接说明", true},
		{stored{kind: "p", content: "a static b", markdown: `a (($$ "static")) b`}, "a static b", "a static b", true},
		{stored{kind: "i", content: "Don't forget", markdown: "- Don't forget\n  - (($$ 'x'))"}, "Don&apos;t forget", "Don't forget  -", true},
		{stored{kind: "query_embed", content: secret}, "Query Embed Block...", "", true},
		{stored{kind: "p"}, targetID, "", true},

		{stored{kind: "p", content: "new words"}, "old words", "new words", false},
		{stored{kind: "p", content: "later " + secret}, secret, "later " + secret, false},
		{stored{kind: "p", content: "see " + secret, markdown: "see (($$ '" + secret + "'))"}, "see z...", "see", false},
		{stored{kind: "p", content: "see " + secret, markdown: `see (( "` + secret + `"))`}, "see " + secret, "see", false},
		{stored{kind: "query_embed", content: secret}, secret, "", false},
		{stored{kind: "av", content: secret}, secret, "", false},
		{stored{kind: "b", content: secret, markdown: `> <div data-type="NodeAttributeView"></div>`}, secret, "", false},
		{stored{kind: "tab", content: secret}, secret, "", false},
	} {
		d := newDatabase(t)
		c.target.insert(t, d, targetID)
		stored{kind: "p", content: "x", markdown: "((($$ '" + c.anchor + "')))"}.insert(t, d, holderID)
		var verdict, quick sqlscope.Verdict
		anchors := []sqlscope.Anchor{{Target: targetID, Text: html.UnescapeString(c.anchor)}}
		must(t, json.Unmarshal([]byte(lines(d.query(t, noDiary.JudgeAnchors(anchors, false)))[0]), &verdict))
		must(t, json.Unmarshal([]byte(lines(d.query(t, noDiary.JudgeAnchors(anchors, true)))[0]), &quick))
		if quick.Vouched == 1 && quick != verdict {
			t.Errorf("%q: the quick verdict is %+v, and the full one %+v", c.anchor, quick, verdict)
		}
		if shown := shows(t, d); shown != c.shown || (verdict.Vouched == 1) != c.shown || verdict.OwnWords() != c.present {
			t.Errorf("%q to %+v: shown %t, vouched %d, own words %q", c.anchor, c.target, shown, verdict.Vouched, verdict.OwnWords())
		}
	}
}

func TestARowsOwnTextIsTheEvidence(t *testing.T) {
	const noSpans = "DELETE FROM spans"
	refSpan := func(kind, markdown string) string {
		return "UPDATE spans SET content='x',type='textmark " + kind + "',markdown=" + sqlscope.Literal(markdown) + " WHERE block_id='" + holderID + "'"
	}
	for name, c := range map[string]struct {
		holder stored
		change string
		shown  bool
	}{
		"a hyperlink":                {stored{kind: "p", content: "x y", markdown: "[x](y)"}, "", true},
		"a static ref":               {stored{kind: "p", content: "x", markdown: `((20200101000000-deleted "x"))`}, noSpans, true},
		"a mention":                  {stored{kind: "p", content: "(($$ 'x'))", markdown: "`(($$ 'x'))`"}, "", true},
		"shell code in a list":       {stored{kind: "l", content: `(( "$a" > f('b'))`, markdown: "- ```\n  (( \"$a\" > f('b'))\n  ```"}, noSpans, true},
		"a title's vouched span":     {stored{kind: "callout", content: "own", markdown: `> [!NOTE] <span data-type="block-ref" data-subtype="d" data-id="$$">own</span>`}, "", true},
		"a ref with no rows":         {stored{kind: "p", content: "x", markdown: "(($$ 'x'))"}, noSpans, false},
		"a link with no span":        {stored{kind: "p", content: "x y", markdown: "[x](y)"}, noSpans, false},
		"a memo with no span":        {stored{kind: "p", content: "x", markdown: "x<sup>(y)</sup>"}, noSpans, false},
		"a link that is a ref":       {stored{kind: "p", content: "x y", markdown: "[x](y)"}, refSpan("a block-ref", "[x](y)"), false},
		"a ref beside its mention":   {stored{kind: "p", content: "x (($$ 'x'))", markdown: "(($$ 'x')) `(($$ 'x'))`"}, refSpan("block-ref", "(("+targetID+" 'x'))"), false},
		"an orphan":                  {stored{kind: "p", content: "x", markdown: "(( 'x'))"}, "", false},
		"an orphan that went static": {stored{kind: "l", content: "x", markdown: `- (( "x"))`}, "", false},
		"parentheses in an anchor":   {stored{kind: "p", content: "own ((x", markdown: "(($$ 'own ((x'))"}, "", false},
		"a title's span":             {stored{kind: "callout", content: "x", markdown: `> [!NOTE] <span data-id="$$" data-type="block-ref">x</span>`}, "", false},
		"an unknown type":            {stored{kind: "tabs", content: "x"}, "", false},
		"a ref in a document's title": {stored{kind: "d", content: "x"},
			"UPDATE blocks SET root_id=id; UPDATE spans SET root_id=block_id; " + refSpan("block-ref", "(("+targetID+" 'x'))"), false},
	} {
		d := newDatabase(t)
		stored{kind: "p", content: "own words"}.insert(t, d, targetID)
		c.holder.insert(t, d, holderID)
		must(t, d.conn.Exec(c.change))
		if shown := shows(t, d); shown != c.shown {
			t.Errorf("%s: shown is %t", name, shown)
		}
	}
}

func TestAttributesThatMayHoldADatabasesTextAreBlanked(t *testing.T) {
	for name, shown := range map[string]bool{
		"custom-a": true, "custom-sy-readonly": true, "custom-sy-av-view": true,
		"custom-sy-av-s-text-20250101000000-view000": false, "custom-sy-readonly-x": false, "custom-sy-new": false, "av-names": false,
	} {
		d := newDatabase(t)
		stored{kind: "p", content: "x", ial: `{: custom-sy-fullwidth="true" ` + name + `="v"}`}.insert(t, d, holderID)
		d.query(t, "INSERT INTO attributes(name,value,box) VALUES ("+sqlscope.Literals([]string{name, "v", work})+")")
		got, err := d.ask("SELECT ial AS v FROM blocks UNION ALL SELECT value FROM attributes", noDiary, everyRow)
		must(t, err)
		if values := column(got.Rows, "v"); (values[0] != "") != shown || (values[1] != "") != shown || sqlscope.ShowsAttribute(name) != shown {
			t.Errorf("%s: got %q", name, values)
		}
	}
}

// traps are statements that fail if their condition is tested on a row with the secret.
// Such an error would answer a yes-or-no question about a hidden row.
func traps() (statements []string) {
	const trap = "abs(iif(instr(x.content||x.markdown,'" + secret + "'),-9223372036854775807-1,1))"
	for _, table := range []string{"blocks", "spans", "refs"} {
		for _, shape := range []string{
			"SELECT count(*) FROM @ x WHERE #",
			"SELECT count(*) FROM @ x WHERE id IN (SELECT id FROM @) AND #",
			"SELECT count(*) FROM @ x WHERE id IN ('20250201120000-0000013','20250301120000-0000014','20250301120000-0000002') AND #",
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
	sprung := 0
	for _, layout := range layouts[1:4] {
		w := randomWorkspace(3, 9)
		w.layout = layout
		d := w.index(t)
		for _, statement := range traps() {
			if _, err := d.ask(statement, layout.scope, everyRow); err != nil {
				t.Errorf("%s: %s\n%v", layout.name, statement, err)
			}
			if _, err := d.run(statement); err != nil {
				sprung++
			}
		}
	}
	if sprung < len(traps())*2 {
		t.Errorf("only %d traps spring without the scope", sprung)
	}
}
