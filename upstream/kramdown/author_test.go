package kramdown_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"gatewayd/upstream/kramdown"
)

// author writes and revises random documents. No word is used twice, so a word names its block.
type author struct {
	*rand.Rand
	words    int
	revising bool // as a caller, who cannot know the secret
}

var wordPattern = regexp.MustCompile(`w\d+[a-z]{6}`)

func newAuthor(seed int) *author { return &author{Rand: rand.New(rand.NewPCG(uint64(seed), 1))} }

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

// several joins one to most parts.
func (a *author) several(most int, separator string, part func() string) string {
	parts := make([]string, 1+a.IntN(most))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

func (a *author) word() string {
	a.words++
	word := fmt.Append(nil, "w", a.words)
	for range 6 {
		word = append(word, byte('a'+a.IntN(26)))
	}
	return string(word)
}

func (a *author) inline() string {
	form := a.pick("W", "W", "W", "W 快照", "W, 50% (a=b)", "**W**", "*W*", "~~W~~", "==W==", "`W`", "#W#", "[W](https://example.com/a)",
		"(("+heldID+` "W"))`, "W "+refSpan(foreignID, secret), "W ![alt](assets/a.png)", "W $x^2$", "W costs $5", "W a < b",
		`<span data-type="text" style="color: red;">W</span>{: style="color: red;"}`)
	if a.revising && strings.Contains(form, secret) {
		form = "W"
	}
	return strings.Replace(form, "W", a.word(), 1)
}

func (a *author) line() string { return a.word() + " " + a.several(3, " and ", a.inline) }

func (a *author) document() string { return a.blocks(8, 3) }

func (a *author) blocks(most, depth int) string {
	return a.several(most, "\n\n", func() string { return a.block(depth) })
}

func (a *author) block(depth int) string {
	kinds := 15
	if depth == 0 {
		kinds = 9
	}
	switch a.IntN(kinds) {
	case 0:
		return a.pick("# ", "## ", "###### ") + a.line()
	case 1:
		return "```go\n" + a.word() + a.pick("", "\n\n\tx := `y`", "\n- not a list\n# nor a heading", "\n{: id=\""+heldID+"\"}") + "\n```"
	case 2:
		return "|" + a.word() + "|b|\n|:---|---:|\n|" + a.inline() + "|" + a.word() + "|"
	case 3:
		return a.pick("---", "$$\n"+a.word()+"\n$$", "{{select * from blocks where id='"+heldID+"'}}", "<div>\n"+a.word()+"\n</div>")
	case 4:
		return a.line() + "\n" + a.line()
	case 9, 10, 11:
		return a.list(depth - 1)
	case 12:
		return "> " + indent(a.blocks(3, depth-1), "> ")
	case 13:
		return "> [!NOTE]\n> " + indent(a.blocks(2, depth-1), "> ")
	case 14:
		return "{{{" + a.pick("row", "col") + "\n" + a.blocks(3, depth-1) + "\n\n}}}"
	}
	return a.line()
}

func (a *author) list(depth int) string {
	marker := a.pick("- ", "- ", "1. ")
	task := marker == "- " && a.IntN(3) == 0
	return a.several(4, "\n", func() string {
		text := a.line()
		if task {
			text = a.pick("[ ] ", "[X] ") + text
		}
		if a.IntN(3) == 0 {
			text += "\n\n" + a.blocks(2, depth)
		}
		return marker + indent(text, strings.Repeat(" ", len(marker)))
	})
}

func indent(text, prefix string) string { return strings.ReplaceAll(text, "\n", "\n"+prefix) }

// reword changes one word, if there is one.
func (a *author) reword(markdown string) (revised, old, word string) {
	words := wordPattern.FindAllString(markdown, -1)
	if len(words) == 0 {
		return markdown, "", ""
	}
	old, word = words[a.IntN(len(words))], a.word()
	return strings.Replace(markdown, old, word, 1), old, word
}

// revise rewords, adds, drops, moves and wraps a few blocks, at any depth.
func (a *author) revise(markdown string, includeIDs bool) string {
	a.revising = true
	for range 1 + a.IntN(3) {
		doc := kramdown.ParseMarkdown(markdown)
		row := a.row(&doc)
		at := a.IntN(len(*row))
		switch b := (*row)[at]; a.IntN(5) {
		case 0:
			markdown, _, _ = a.reword(markdown)
			continue
		case 1:
			*row = slices.Insert(*row, at+a.IntN(2), kramdown.ParseMarkdown(a.block(1)).Blocks...)
		case 2:
			if len(*row) > 1 {
				*row = slices.Delete(*row, at, at+1)
			}
		case 3:
			if len(*row) > 1 {
				*row = slices.Delete(*row, at, at+1)
				row = a.row(&doc)
				*row = slices.Insert(*row, a.IntN(len(*row)+1), b)
			}
		case 4:
			(*row)[at] = kramdown.Block{Type: kramdown.TypeQuote, Children: []kramdown.Block{b}}
		}
		if list := a.anyList(doc); list != nil && a.IntN(2) == 0 {
			a.reviseItems(list)
		}
		markdown = doc.Markdown(includeIDs)
	}
	return markdown
}

// row picks the blocks of the document, or of a container other than a list.
func (a *author) row(doc *kramdown.Document) *[]kramdown.Block {
	rows := []*[]kramdown.Block{&doc.Blocks, &doc.Blocks}
	for b := range doc.All() {
		if b.Type != kramdown.TypeList && len(b.Children) > 0 {
			rows = append(rows, &b.Children)
		}
	}
	return rows[a.IntN(len(rows))]
}

func (a *author) anyList(doc kramdown.Document) *kramdown.Block {
	lists := []*kramdown.Block{nil}
	for b := range doc.All() {
		if b.Type == kramdown.TypeList {
			lists = append(lists, b)
		}
	}
	return lists[a.IntN(len(lists))]
}

func (a *author) reviseItems(list *kramdown.Block) {
	items := list.Children
	i, j := a.IntN(len(items)), a.IntN(len(items))
	switch {
	case i == j:
		item := items[i]
		item.ID, item.Attrs, item.Children = "", "", kramdown.ParseMarkdown(a.line()).Blocks
		list.Children = slices.Insert(items, i+a.IntN(2), item)
	case a.IntN(2) == 0:
		items[i], items[j] = items[j], items[i]
	default:
		list.Children = slices.Delete(items, i, i+1)
	}
}
