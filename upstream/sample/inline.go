package sample

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"gatewayd/upstream/kramdown"
)

// Like the kernel, the sample stores formatted text as flat spans, each with all of its types.

const (
	zeroWidth = "\u200b"
	blockLink = "siyuan://blocks/"

	spanTag   = "tag"
	spanRef   = "block-ref"
	spanImage = "img"

	storedSpan  = `<span data-type="([^"]*)"([^>]*)>([^<]*)</span>`
	storedImage = `!\[([^\]]*)\]\(([^)\s]*)[^)]*\)`
)

var (
	storedInline = regexp.MustCompile(storedSpan + "|" + storedImage)
	// Each named group but the first is a type of span, and holds its text.
	writtenInline = regexp.MustCompile(strings.Join([]string{
		`(?P<kept>\\.|` + storedSpan + `|` + storedImage + `|\{: [^}]*\}|https?://\S+)`,
		"``(?P<code>.+?)``|`(?P<code>[^`]+)`",
		`\(\((?P<id>\d{14}-[a-z0-9]{7})(?:\s+(?P<quote>')(?P<ref>.*?)'|\s+(?P<quote>")(?P<ref>.*?)")?\)\)`,
		`\[(?P<a>[^\]]+)\]\((?P<href>[^)\s]*)(?: "(?P<title>[^"]*)")?\)`,
		`\*\*(?P<strong>\S|\S.*?\S\*?)\*\*`, `\*(?P<em>[^\s*](?:[^*\n]*[^\s*\\])?)\*`,
		`~~(?P<s>\S|\S.*?\S)~~`, `==(?P<mark>\S|\S.*?\S)==`, `#(?P<tag>[^\s#](?:[^#\n]*[^\s#\\])?)#`,
	}, "|"))
	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

func (b *block) hasInlines() bool {
	return b.Kind == kindParagraph || b.Kind == kindHeading || b.Kind == kramdown.TypeTable
}

// toSpans stores Markdown that stands inside marks of the outer types.
func toSpans(text string, outer []string) string {
	var out strings.Builder
	mark := func(kind, attrs, text string) {
		types := strings.TrimSpace(strings.Join(outer, " ") + " " + kind)
		fmt.Fprintf(&out, `<span data-type="%s"%s>%s</span>`, types, attrs, textEscaper.Replace(text))
	}
	plain := func(text string) {
		words := strings.TrimSpace(text)
		if len(outer) == 0 || words == "" {
			out.WriteString(text)
			return
		}
		before, after, _ := strings.Cut(text, words)
		out.WriteString(before)
		mark("", "", words)
		out.WriteString(after)
	}
	end := 0
	for _, match := range writtenInline.FindAllStringSubmatchIndex(text, -1) {
		group := map[string]string{}
		for i, name := range writtenInline.SubexpNames() {
			if match[2*i] >= 0 && name != "" {
				group[name] = text[match[2*i]:match[2*i+1]]
			}
		}
		plain(text[end:match[0]])
		end = match[1]
		switch {
		case group["kept"] != "":
			out.WriteString(group["kept"])
		case group["code"] != "":
			mark("code", "", strings.TrimSpace(group["code"]))
		case group["id"] != "":
			subtype := "d"
			if group["quote"] == `"` {
				subtype = "s"
			}
			mark(spanRef, ` data-subtype="`+subtype+`" data-id="`+group["id"]+`"`, html.UnescapeString(cmp.Or(group["ref"], group["id"])))
		case group["a"] != "":
			attrs := ` data-href="` + html.EscapeString(group["href"]) + `"`
			if group["title"] != "" {
				attrs += ` data-title="` + html.EscapeString(group["title"]) + `"`
			}
			mark("a", attrs, group["a"])
		case group[spanTag] != "":
			mark(spanTag, "", group[spanTag])
		default:
			for kind, inner := range group {
				out.WriteString(toSpans(inner, append(slices.Clone(outer), kind)))
			}
		}
	}
	plain(text[end:])
	return out.String()
}

// span is a run of formatted text, or an image.
type span struct {
	types   string
	text    string
	url     string
	target  nodeID // of a ref, or of a link to a block
	dynamic bool
	source  string
}

func readSpan(source string) span {
	match := storedInline.FindStringSubmatch(source)
	if source[0] == '!' {
		return span{types: spanImage, text: match[4], url: match[5], source: source}
	}
	attrs := kramdown.Attrs(strings.TrimSpace(match[2]))
	s := span{types: match[1], text: html.UnescapeString(match[3]), url: attrs.Get("data-href"), source: source}
	if s.is(spanRef) {
		s.target, s.dynamic = nodeID(attrs.Get("data-id")), attrs.Get("data-subtype") != "s"
	} else if id, ok := strings.CutPrefix(s.url, blockLink); ok {
		s.target = nodeID(id)
	}
	return s
}

func (s span) is(kind string) bool { return slices.Contains(strings.Fields(s.types), kind) }

func (s span) markdown() string { return kramdown.Flatten(s.source) }

// withText is the span's source around other text.
func (s span) withText(text string) string {
	return s.source[:strings.IndexByte(s.source, '>')+1] + textEscaper.Replace(text) + "</span>"
}

// rewrite is a block's own text with each span replaced.
func rewrite(b *block, replace func(span) string) string {
	if !b.hasInlines() || !strings.Contains(b.Text, "<span") && !strings.Contains(b.Text, "![") {
		return b.Text
	}
	return storedInline.ReplaceAllStringFunc(b.Text, func(source string) string { return replace(readSpan(source)) })
}

func spans(b *block) []span {
	var found []span
	rewrite(b, func(s span) string {
		found = append(found, s)
		return ""
	})
	return found
}

var punctuation = regexp.MustCompile("[[:punct:]]")

// plainText is a leaf's words as the index has them: tags keep their signs, and links their address.
func plainText(leaf *block) string {
	literal := rewrite(leaf, func(s span) string {
		text := strings.TrimSuffix(s.text+" "+s.url, " ")
		if s.is(spanTag) {
			text = "#" + text + "#"
		}
		return punctuation.ReplaceAllString(text, `\$0`)
	})
	return kramdown.Block{Children: kramdown.ParseMarkdown(literal).Blocks}.Text()
}
