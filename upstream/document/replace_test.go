package document

import "testing"

func TestReplace(t *testing.T) {
	ref := "((" + SomeID + " 'hidden text'))"
	for _, c := range []struct {
		stored, old, new, want string
		count                  int
	}{
		{"a b\n\nc b b", "b", "**x**", "a **x**\n\nc **x** **x**", 3},
		{"one\n\ntwo\n\nthree", "one\n\ntwo", "both", "both\n\nthree", 1},
		{"one\n\ntwo", "one\n\n", "", "two", 1},
		{"only", "only", "", "", 1},
		{"- a\n  - b\n- c", "  - b", "  - b\n  - new", "- a\n  - b\n  - new\n- c", 1},
		{"```\na\\*b\n```", "*b", "x", "```\na\\x\n```", 1},
		{`a\*b\*c`, "a*b*c", "x*y*z", `x\*y\*z`, 1},
		{`a\*b`, "*b", "x", "ax", 1},
		{"text of 2026 " + ref, "text", "words", "words of 2026 " + ref, 1},
		{"text of 2026 " + ref, "2026", "2027", "text of 2027 " + ref, 1},
		{"see " + ref + " here", " " + ref, "", "see here", 1},
		{"H<sub>2</sub>O sub", "sub", "boat", "H<sub>2</sub>O boat", 1},
		{"H<sub>2</sub>O", "<sub>2</sub>", "2", "H2O", 1},
		{"{{{row\na row\n\nb\n\n}}}", "row", "line", "{{{row\na line\n\nb\n\n}}}", 1},
		{"```\n<span>a</span>\n```\n\n`<sub>` span", "span", "div", "```\n<div>a</div>\n```\n\n`<sub>` div", 3},
		{"a", "b", "c", "a", 0},
		{"", "\n", "c", "", 0},
	} {
		stored := mustParse(t, c.stored)
		matches := FindText(stored, c.old, "hidden text")
		equal(t, "matches of "+c.old, matches.Count(), c.count)
		result, err := matches.Replace(t.Context(), stored, c.new)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, c.stored, Markdown(false, result.Root), c.want)
	}
}
