package kramdown_test

import (
	"fmt"
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

// repeated fills a size with one unit, between a head and a tail.
func repeated(head, unit, tail string) func(size int) string {
	return func(size int) string { return head + strings.Repeat(unit, size/len(unit)) + tail }
}

// numbered fills a size with a block of about 220 bytes for each number, which makes 2 MiB hold just under maxBlocks.
func numbered(format string, blocksEach int) func(size int) string {
	return func(size int) string {
		var text strings.Builder
		for n := 0; text.Len() < size; n++ {
			fmt.Fprintf(&text, format, n, strings.Repeat("some words ", 20*blocksEach))
		}
		return text.String()
	}
}

// awkwardTexts would each make a naive parser or aligner quadratic, or overflow its stack.
var awkwardTexts = map[string]func(size int) string{
	"paragraphs":           numbered("%d %s\n\n", 1),
	"items":                numbered("1. %d %s\n", 2),
	"identical paragraphs": repeated("", strings.Repeat("same ", 44)+"\n\n", ""),
	"nested quotes":        repeated("", ">", " a"),
	"nested lists":         repeated("", "- ", "a"),
	"nested super blocks":  repeated("", "{{{row\n", ""),
	"lazy lines":           repeated(strings.Repeat("> - ", 200), "a\n", ""),
	"blank lines":          repeated(strings.Repeat("- ", 200)+"a", "\n", "a="),
	"table rows":           repeated("|a|b|\n|-|-|\n", "|`a`|b=|\n", ""),
	"links":                repeated("", "[a](b=c) ", ""),
	"open links":           repeated("", "![a](", "="),
	"refs":                 repeated("", "(("+foreignID+" '"+kramdown.Placeholder+"')) ", ""),
	"open refs":            repeated("", "(("+foreignID+" \"", ""),
	"ref spans":            repeated("", refSpan(foreignID, "a"), ""),
	"bold ref spans":       repeated("", `<span data-type="block-ref strong" data-id="`+foreignID+`">a</span>`, ""),
	"open spans":           repeated("", `<span data-type="block-ref" data-id="`, ""),
	"marks":                repeated("", `<span data-type="em">a</span>{: style="b"} `, ""),
	"attribute lists":      repeated("", `{: id="`+foreignID+`"}`, ""),
	"one attribute list":   repeated("a\n{:", ` b="c"`, "}"),
	"open attribute lists": repeated("", `{: a="`, ""),
	"open tags":            repeated("*", `<a b="`, ""),
	"entities":             repeated("*&", "amp;", "#1="),
	"open embeds":          repeated("", "{{", ""),
	"delimiters":           repeated("", "*a #b ~~c $d ", "="),
	"spaces":               repeated("*<a data", " ", "="),
	"backtick runs": func(size int) string {
		var text strings.Builder
		for n := 1; text.Len() < size; n++ {
			text.WriteString("a" + strings.Repeat("`", n) + "=" + strings.Repeat(" `b`", n/4))
		}
		return text.String()
	},
}

// BenchmarkLargest runs the same texts at full size.
func TestAwkwardTexts(t *testing.T) {
	for name, build := range awkwardTexts {
		t.Run(name, func(t *testing.T) {
			text := build(16 << 10)
			checkScanner(t, text)
			checkAligner(t, text, "x"+text)
		})
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, marker := range []string{">", "1. ", "{{{row\n"} {
		depth := 0
		for blocks := kramdown.ParseMarkdown(strings.Repeat(marker, 100_000) + "a").Blocks; len(blocks) > 0; blocks = blocks[0].Children {
			depth++
		}
		if depth < 50 || depth > 250 {
			t.Errorf("%q nests %d deep", marker, depth)
		}
	}
}

func TestOneChangeAmongThousandsOfIdenticalParagraphs(t *testing.T) {
	half := strings.Repeat("same\n\n", maxBlocks/2-1)
	doc := stored(half + "same\n\n" + half)
	edits := kramdown.Align(doc, half+"same again\n\n"+half, nil)
	if len(edits) != 1 || edits[0].ID != nthID(maxBlocks/2) {
		t.Errorf("%d edits: %.300v", len(edits), edits)
	}
}
