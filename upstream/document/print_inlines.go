package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/88250/lute/html"
)

// spelling says how cautiously inline content is printed. Each is harder to read than the one before.
type spelling int

const (
	// plainSpelling escapes only what is markup on its own.
	plainSpelling spelling = iota
	// escapedSpelling also escapes what is markup in pairs.
	escapedSpelling
	// tagSpelling uses HTML tags for emphasis, which may then touch anything.
	tagSpelling
	// spanSpelling uses SiYuan's own spans for tags and formulas.
	spanSpelling
	// exactSpelling uses those spans for every mark.
	exactSpelling
)

// pairedMarkers are markup only together with a partner, and are common in prose.
const pairedMarkers = "$#[]_=~({"

// printInlines gives the plainest spelling that reads back as spans. fit adapts its lines to the block.
func printInlines(spans []span, fit func(string) string) string {
	for level := plainSpelling; ; level++ {
		markdown := fit(spell(spans, level))
		if level == exactSpelling || !needsProof(spans) || slices.Equal(tidySpans(new(markdownReader).readInlines(markdown)), spans) {
			return markdown
		}
	}
}

// needsProof reports whether the plain spelling might read back otherwise. Most text can skip that parse.
func needsProof(spans []span) bool {
	for i, s := range spans {
		if strings.ContainsAny(s.text, pairedMarkers) || s.marks != 0 && (strings.ContainsAny(s.text, "\n*/") || strings.HasPrefix(s.text, ".")) {
			return true
		}
		if s.marks == 0 {
			continue
		}
		if s.marks != markStrong && s.marks != markEmphasis && s.marks != markCode ||
			i > 0 && (spans[i-1].marks != 0 || !strings.HasSuffix(spans[i-1].text, " ")) ||
			i+1 < len(spans) && (spans[i+1].marks != 0 || !strings.Contains(" ,.", spans[i+1].text[:1])) {
			return true
		}
	}
	return false
}

// delimiters are the spellings of the marks that enclose other content, from the innermost.
var delimiters = []struct {
	mark          marks
	markdown, tag string
}{{markKbd, "", "kbd"}, {markSub, "", "sub"}, {markSup, "", "sup"}, {markEmphasis, "*", "em"}, {markStrong, "**", "strong"},
	{markStrike, "~~", "s"}, {markHighlight, "==", "mark"}, {markUnderline, "", "u"}}

func spell(spans []span, level spelling) string {
	var out strings.Builder
	for i, s := range spans {
		text := spellSpan(s, level)
		if s.marks == 0 && strings.HasSuffix(text, "!") && i+1 < len(spans) && spans[i+1].marks.has(markLink) {
			text = text[:len(text)-1] + `\!`
		}
		out.WriteString(text)
	}
	return out.String()
}

func spellSpan(s span, level spelling) string {
	leaf := s.marks & (wholeMarks | markTag | markCode)
	var text string
	switch {
	case s.marks.has(markImage) && level == exactSpelling:
		return "<img" + htmlAttrs("src", s.address, "alt", s.text, "title", s.title) + ">"
	case s.marks.has(markImage):
		return "![" + escapeText(s.text, level, "[]") + "]" + spellAddress(s)
	case s.marks == 0 && s.extras == extras{}:
		return escapeText(s.text, level, "")
	case level == exactSpelling, leaf&(leaf-1) != 0, level == spanSpelling && leaf.has(markTag|markMath):
		return spellExactly(s)
	case leaf == markCode:
		fence, space := fenceFor(s.text, 1), ""
		if s.text[0] == '`' || strings.HasSuffix(s.text, "`") || s.text[0] == ' ' && strings.HasSuffix(s.text, " ") && strings.Trim(s.text, " ") != "" {
			space = " "
		}
		text = fence + space + s.text + space + fence
	case leaf == markMath:
		text = "$" + s.text + "$"
	case leaf == markTag:
		text = "#" + escapeRaw(s.text, "#") + "#"
	case leaf == markRef && s.dynamic:
		text = "((" + s.target + " '" + escapeRaw(s.text, "'))") + "'))"
	case leaf == markRef:
		text = "((" + s.target + ` "` + escapeRaw(s.text, `"))`) + `"))`
	case leaf == markFileRef:
		text = "<<" + s.target + ` "` + escapeRaw(s.text, `">>`) + `">>`
	default:
		text = escapeText(s.text, level, "")
	}
	for _, d := range delimiters {
		if s.marks.has(d.mark) && (d.markdown == "" || level >= tagSpelling) {
			text = "<" + d.tag + ">" + text + "</" + d.tag + ">"
		} else if s.marks.has(d.mark) {
			text = d.markdown + text + d.markdown
		}
	}
	if s.marks.has(markLink) {
		text = "[" + text + "]" + spellAddress(s)
	}
	return text
}

func spellAddress(s span) string {
	address := escapeRaw(s.address, "")
	if strings.Count(address, "(") != strings.Count(address, ")") {
		address = strings.NewReplacer("(", `\(`, ")", `\)`).Replace(address)
	}
	if strings.Contains(address, " ") {
		address = "<" + address + ">"
	}
	if s.title != "" {
		address += ` "` + escapeRaw(s.title, `"`) + `"`
	}
	return "(" + address + ")"
}

// spellExactly prints a span as SiYuan's own HTML, with its extras.
func spellExactly(s span) string {
	subtype, formula, text := "", "", escapeText(s.text, exactSpelling, "")
	if s.dynamic {
		subtype = "d"
	}
	if s.marks.has(markMath) {
		formula, text = s.text, ""
	}
	return "<span" + htmlAttrs("data-type", markNode(s).TextMarkType, "data-href", s.address, "data-title", s.title, "data-id", s.target,
		"data-subtype", subtype, "data-content", formula, "data-inline-memo-content", s.memo) + ">" + text + "</span>" + s.attrs
}

func htmlAttrs(namesAndValues ...string) string {
	var out strings.Builder
	for attr := range slices.Chunk(namesAndValues, 2) {
		if attr[1] != "" {
			fmt.Fprintf(&out, ` %s="%s"`, attr[0], strings.ReplaceAll(html.EscapeHTMLStr(attr[1]), "\n", "&#10;"))
		}
	}
	return out.String()
}

// escapeText puts a backslash before what could be read as markup, and before the characters in also.
func escapeText(text string, level spelling, also string) string {
	return escapeWhere(text, func(i int) bool {
		c := text[i]
		if !isASCIIPunct(rune(c)) {
			return false
		}
		before, after := around(text, i, i+1)
		switch {
		case c == '`' || strings.IndexByte(also, c) >= 0:
			return true
		case c == '*':
			return before != ' ' || after != ' '
		case c == '<':
			return !unicode.IsSpace(after) && after != '=' && after != '-' || level > plainSpelling
		case level == plainSpelling:
			return false
		case c == '_':
			return !isWord(before) || !isWord(after)
		case c == '=' || c == '~':
			return before == rune(c) || after == rune(c) || i == 0 || i == len(text)-1
		case c == '(':
			return refStart.MatchString(text[i:min(i+64, len(text))])
		case c == '{':
			return after == ':'
		case c == ':':
			return level > escapedSpelling && after == '/'
		}
		return strings.IndexByte("$#[]", c) >= 0
	})
}

// escapeRaw escapes text that only closing ends, and in which only backslashes and entities count.
func escapeRaw(text, closing string) string {
	return strings.ReplaceAll(escapeWhere(text, func(i int) bool { return closing != "" && strings.HasPrefix(text[i:], closing) }), "\n", "&#10;")
}

func escapeWhere(text string, needed func(i int) bool) string {
	var out []byte
	copied := 0
	for i := range len(text) {
		escape := needed(i)
		if text[i] == '\\' {
			escape = i+1 == len(text) || text[i+1] == '\n' || isASCIIPunct(rune(text[i+1]))
		} else if text[i] == '&' {
			_, length := cutEntity(text[i:])
			escape = length > 0
		}
		if escape {
			out, copied = append(append(out, text[copied:i]...), '\\'), i
		}
	}
	if out == nil {
		return text
	}
	return string(append(out, text[copied:]...))
}

func onOneLine(markdown string) string { return strings.ReplaceAll(markdown, "\n", "<br>") }

// blockStart matches the start of a line of text that would be read as something else. Its last character takes the escape.
var blockStart = regexp.MustCompile(`^(?:(\d{1,9}[.)]|[-+*])(?:[ \t]|$)|(#)#{0,5}(?:[ \t]|$)|(>)|(~)~~|(\$)\$|(\{):|(\})\}\}|` +
	`(\[)(?:[ xX]\](?:\s|$)|![^\]]+\](?:[^(]|$))|([-_])[-_ \t]+$|([-|:])[-|: \t]*$)`)

// escapeLineStarts keeps each line of a paragraph from ending it or starting another block, and its indentation from being dropped.
func escapeLineStarts(markdown string, keepsIndent bool) string {
	lines := strings.Split(strings.ReplaceAll(markdown, "\n\n", "\n<br>"), "\n")
	for i, line := range lines {
		text := strings.TrimLeft(line, " \t")
		switch indent := line[:len(line)-len(text)]; {
		case text == "":
		case indent != "" && !keepsIndent:
			lines[i] = fmt.Sprintf("&#%d;%s", line[0], line[1:])
		case strings.HasPrefix(text, `\[`): // would start a formula
			lines[i] = indent + "&#91;" + text[2:]
		case text[0] == '{' && (embedLine.MatchString(text) || superBlockStart.MatchString(text)):
			lines[i] = indent + `\` + text
		case isDigit(text[0]) || isASCIIPunct(rune(text[0])):
			if match := blockStart.FindStringSubmatchIndex(text); match != nil {
				at := slices.Max(match[2:]) - 1
				lines[i] = indent + text[:at] + `\` + text[at:]
			}
		}
	}
	return strings.Join(lines, "\n")
}
