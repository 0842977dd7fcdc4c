package document

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

var parsers = map[string]func(context.Context, string) (Parsed, error){"markdown": ParseMarkdown, "kramdown": ParseKramdown, "DOM": ParseDOM}

func fill(unit string) string { return strings.Repeat(unit, MaxBytes/len(unit)-8) }

func TestTheBlockLimitIsExact(t *testing.T) {
	equal(t, "blocks", len(IDs(mustParse(t, strings.Repeat("a\n\n", MaxBlocks)))), MaxBlocks)
	_, err := ParseMarkdown(t.Context(), strings.Repeat("a\n\n", MaxBlocks+1))
	equal(t, "one more is refused", errors.Is(err, ErrTooLarge), true)
}

// costly are inputs on which a parser without bounds takes quadratic time or a gigabyte.
var costly = map[string]string{
	"wide table": strings.Repeat("|a", 3000) + "\n" + strings.Repeat("|-", 3000) + "\n" + strings.Repeat("|\n", 50_000),
	"formula":    "$$\n" + strings.Repeat("aaaaaaaaaaaa\n", 150_000),
	"tasks":      strings.Repeat("- [ ] ", 100_000),
}

func init() {
	for _, unit := range []string{"*a* ", "[a](", "[", "![", "&", "<", "<a ", "<b>", "<div>", "<u>*a", "<p><b a>", `\(`, "`a` ", "$a ", "#a ", "{: ", "((" + SomeID + " '", "a_ *b ", "\\[\naaaaaaaaaaaaaaaaaa\n"} {
		costly[unit] = fill(unit)
	}
}

func TestAParserPanicIsAnError(t *testing.T) {
	_, err := ParseDOM(t.Context(), `<div data-node-id="`+SomeID+`" data-type="NodeHeading"></div>`)
	equal(t, "the error", errors.Is(err, ErrInvalid), true)
}

// sampleMarkdown is ordinary notes of about the given size, with a block for each 200 bytes.
func sampleMarkdown(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		prose := fmt.Sprintf("Paragraph %d says that the plan, as it was agreed last week, costs less than the one before. ", i)
		fmt.Fprintf(&text, "## Part %d\n\n%s**Note** the `code` and [a link](https://a.example/%d).\n\n%s\n\n- %s\n\n", i, prose, i, strings.Repeat(prose, 8), strings.Repeat(prose, 2))
	}
	return text.String()
}

func BenchmarkCostly(b *testing.B) {
	for what, text := range costly {
		for name, parse := range parsers {
			b.Run(name+"/"+what, func(b *testing.B) {
				for b.Loop() {
					_, _ = parse(b.Context(), text)
				}
			})
		}
	}
}

func BenchmarkDocument(b *testing.B) {
	for _, size := range []int{1 << 10, 1 << 20} {
		markdown := sampleMarkdown(size)
		stored := mustParse(b, markdown)
		file, edited := Store(stored), mustParse(b, strings.Replace(markdown, "agreed", "settled", 1))
		wanted := Align(stored, stored, edited)
		for name, run := range map[string]func(){
			"load":        func() { _, _ = Load(file) },
			"print":       func() { Markdown(false, stored) },
			"fingerprint": func() { Fingerprint(stored) },
			"parse":       func() { mustParse(b, markdown) },
			"kramdown":    func() { _, _ = ParseKramdown(b.Context(), markdown) },
			"align":       func() { Align(stored, stored, edited) },
			"edits":       func() { _, _ = Edits(stored, wanted) },
			"diff":        func() { Diff(stored, wanted) },
			"replace": func() {
				matches := FindText(stored, "Part 0\n", "hidden")
				_, _ = matches.Replace(b.Context(), stored, "Start\n")
			},
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					run()
				}
			})
		}
	}
}
