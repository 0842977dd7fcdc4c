package kramdown_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

// typicalPrint is a document of 66 blocks, some of them nested, with a few marks and refs.
func typicalPrint() string {
	section := "## A heading\n\n" +
		"An ordinary paragraph, which goes on for about as long as one in a diary does before it comes to its end.\n\n" +
		`Another, with <span data-type="strong">bold text</span> and a ref to ` + refSpan(foreignID, secret) + ".\n\n" +
		"- the first item\n- the second item\n\n```go\nfmt.Println(\"hello\")\n```\n\n> Something that somebody said.\n\n"
	return printed(strings.Repeat(section, 6))
}

func BenchmarkRead(b *testing.B) {
	print := typicalPrint()
	equal(b, "blocks", kramdown.Parse(print).Count(), 66)
	for name, hidden := range map[string]func(kramdown.Ref) bool{"shown": nil, "hidden": isForeign} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				kramdown.Anchors(print, kramdown.Textmark)
				readAs(print, false, hidden)
			}
		})
	}
}

func BenchmarkAlignOneWord(b *testing.B) {
	print := typicalPrint()
	doc, markdown := kramdown.Parse(print), strings.Replace(readAs(print, false, isForeign), "Another", "One more", 1)
	b.ReportAllocs()
	for b.Loop() {
		kramdown.Align(doc, markdown, isForeign)
	}
}

func BenchmarkPrepareAndScan(b *testing.B) {
	markdown := readAs(typicalPrint(), false, nil)
	b.ReportAllocs()
	for b.Loop() {
		kramdown.Scan(kramdown.Prepare(markdown, kramdown.Markdown, ""), kramdown.Markdown)
	}
}

// BenchmarkLargest runs everything on each awkward text at two sizes. Linear work has the same MB/s at both.
func BenchmarkLargest(b *testing.B) {
	for name, build := range awkwardTexts {
		for label, size := range map[string]int{"256KiB": 256 << 10, "2MiB": 2 << 20} {
			b.Run(name+"/"+label, func(b *testing.B) {
				text := build(size)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					checkScanner(b, text)
					checkAligner(b, text, "x"+text[:len(text)/2]+" x "+text[len(text)/2:])
				}
			})
		}
	}
}
