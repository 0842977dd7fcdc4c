package sqlscope

import (
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// Anchor is a dynamic anchor: its target's id, and its plain text.
type Anchor struct{ Target, Text string }

// Verdict is a row of [Scope.JudgeAnchors]. Its text may be borrowed: use [Verdict.OwnWords], and of a quick verdict only if it vouches.
type Verdict struct {
	// Position is the anchor's, among those that were asked about.
	Position int    `json:"position"`
	Vouched  int    `json:"vouched"`
	Name     string `json:"name"`
	Text     string `json:"text"`
	Markdown string `json:"markdown"`
}

// JudgeAnchors returns a complete statement that applies the rule for borrowed text to anchors from outside
// the index. It gives a [Verdict] for each one that has a readable target.
// A quick one is a tenth as long to compile, and vouches only for the anchors that plainly open a target with no refs.
func (s Scope) JudgeAnchors(anchors []Anchor, quick bool) string {
	v := view{Scope: s, reach: FewRows}
	if len(anchors) > 256 {
		v.reach = ManyRows
	}
	rows := make([]string, len(anchors))
	for i, anchor := range anchors {
		rows[i] = "(" + strconv.Itoa(i) + "," + Literal(anchor.Target) + "," + Literal(html.EscapeString(anchor.Text)) + ")"
	}
	vouched, text := v.vouches("gwd_t", "a.column3"), v.openingText("gwd_t")
	if quick {
		text = "iif(gwd_t.type IN (" + containers + "),gwd_t.fcontent,gwd_t.content)"
		vouched = "iif(instr(" + text + ",rtrim(a.column3,'.'))=1 AND " + plainText("gwd_t") + ",1,0)"
	}
	body := "SELECT a.column1 AS position," + vouched + " AS vouched,gwd_t.name,substr(" + text + ",1,2048) AS text," +
		"substr(gwd_t.markdown,1,4096) AS markdown" +
		" FROM (VALUES " + strings.Join(rows, ",") + ") a CROSS JOIN main.blocks gwd_t WHERE gwd_t.id=a.column2 AND " + v.readableTarget()
	return "WITH " + strings.Join(v.withHelpers([]string{verbatim}, body), ", ") + " " + body
}

// anchorRunes is SiYuan's default for the length of an anchor.
const anchorRunes = 96

var linkEnding = regexp.MustCompile(`\]\(([^ )]*)(?: "([^"]*)")?\)`)

// OwnWords is the anchor that the target would be given today, without any text that it borrows itself.
func (v Verdict) OwnWords() string {
	text := strings.TrimSpace(v.Text)
	for _, link := range linkEnding.FindAllStringSubmatch(v.Markdown, -1) {
		text = strings.Replace(text, " "+strings.TrimSpace(link[2]+" "+link[1]), "", 1)
	}
	words := []rune(strings.TrimSpace(strings.ReplaceAll(html.UnescapeString(text), "\n", "")))
	if len(words) > anchorRunes {
		words = append(words[:anchorRunes], []rune("...")...)
	}
	return cmp.Or(v.Name, string(words))
}
