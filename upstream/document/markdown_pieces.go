package document

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
	"github.com/88250/lute/parse"
	"github.com/88250/lute/util"
)

type pieceKind uint8

const (
	content pieceKind = iota
	startTag
	endTag
	attributes // {: style="…"} for the span before
	address    // (address "title") after ]
)

// piece is inline syntax that holds no emphasis: code, a formula, a tag, a ref, an escape, an HTML tag.
type piece struct {
	span
	kind pieceKind
	// source is the text that stands if the piece turns out to have nothing to apply to.
	source string
	// tag is an HTML tag's name. A paired one has its other half, and firstSpan is the first span inside it.
	tag       string
	paired    bool
	firstSpan int
}

var (
	entity   = regexp.MustCompile(`^&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]+);`)
	bareURL  = regexp.MustCompile(`^://[\w\-.~:/?#@!$%+,;=&']*[^\W_]`)
	autolink = regexp.MustCompile(`^<(?:((?:[a-zA-Z][\w+.-]+://|mailto:)[^\s<>]+)|([\w.+-]+@[\w-]+(?:\.[\w-]+)+))>`)
	htmlTag  = regexp.MustCompile(`^<(/?)([a-z]+)((?:\s+[\w-]+=(?:"[^"]*"|'[^']*'))*)\s*/?>`)
	refStart = regexp.MustCompile(`^\(\((\d{14}-[a-z0-9]{7})(?:\s*\)\)|\s+["'])`)
	fileRef  = regexp.MustCompile(`^<<(assets/[^"<>\n]+/\d{14}-[a-z0-9]{7})\s+"`)
	// notTag matches what stands between two # in prose: "#1 in C#", "#12, then PR#".
	notTag = regexp.MustCompile(`\s[A-G]$|[,.;:!?]\s|^\d+\s.*\s`)

	tagMarks = map[string]marks{"b": markStrong, "strong": markStrong, "i": markEmphasis, "em": markEmphasis, "u": markUnderline,
		"s": markStrike, "del": markStrike, "strike": markStrike, "mark": markHighlight, "sup": markSup, "sub": markSub,
		"kbd": markKbd, "code": markCode}
)

func marked(text string, m marks) piece {
	return piece{span: span{text: text, format: format{marks: m}}}
}

// cutPiece reads the piece that starts at offset i. Its length is 0 if there is none.
func (r *inlineReader) cutPiece(i int) (piece, int) {
	switch rest := r.text[i:]; rest[0] {
	case '\\':
		return r.cutEscape(rest)
	case '`':
		return r.cutCode(rest)
	case '$':
		return r.cutMath(i)
	case '#':
		return r.cutTag(i)
	case '<':
		return r.cutHTML(rest)
	case '(':
		return r.cutRef(rest)
	case '&':
		text, length := cutEntity(rest)
		return marked(text, 0), length
	case ':':
		if strings.HasPrefix(rest, "://") {
			url := bareURL.FindString(rest)
			return marked(unescapeText(url), 0), len(url)
		}
	case '{':
		if source := attrLine.FindString(rest); source != "" {
			return piece{kind: attributes, source: source, span: span{extras: extras{attrs: source}}}, len(source)
		}
	}
	return piece{}, 0
}

// find gives the offset of the first closing in text that no backslash escapes, or -1.
func (r *inlineReader) find(text, closing string) int {
	for i := 0; i < len(text); i++ {
		if r.steps += 2; text[i] == closing[0] && strings.HasPrefix(text[i:], closing) {
			return i
		}
		if text[i] == '\\' {
			i++
		}
	}
	return -1
}

func cutEntity(text string) (decoded string, length int) {
	source := entity.FindString(text[:min(len(text), 34)])
	// The decoder also takes the &not of &note; for an entity.
	if decoded = html.UnescapeString(source); len(decoded) > 1 && strings.HasSuffix(decoded, ";") || decoded == "" {
		return "", 0
	}
	return decoded, len(source)
}

// unescapeText resolves backslashes and entities.
func unescapeText(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '&' {
			if decoded, length := cutEntity(text[i:]); length > 0 {
				plain.WriteString(decoded)
				i += length - 1
				continue
			}
		}
		if text[i] == '\\' && i+1 < len(text) && isASCIIPunct(rune(text[i+1])) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

func (r *inlineReader) cutEscape(rest string) (piece, int) {
	if len(rest) == 1 || rest[1] != '\n' && !isASCIIPunct(rune(rest[1])) {
		return piece{}, 0
	}
	if rest[1] == '(' {
		if end := r.find(rest[2:], `\)`); end > 0 && strings.TrimSpace(rest[2:2+end]) != "" {
			return marked(strings.TrimSpace(rest[2:2+end]), markMath), end + 4
		}
	}
	return marked(rest[1:2], 0), 2
}

func (r *inlineReader) cutCode(rest string) (piece, int) {
	fence := runLength(rest)
	for end := fence; end < len(rest); end++ {
		if r.steps++; rest[end] != '`' {
			continue
		}
		run := runLength(rest[end:])
		if run == fence {
			code := strings.ReplaceAll(rest[fence:end], "\n", " ")
			if len(code) > 2 && code[0] == ' ' && code[len(code)-1] == ' ' && strings.Trim(code, " ") != "" {
				code = code[1 : len(code)-1]
			}
			return marked(code, markCode), end + fence
		}
		end += run
	}
	return piece{}, 0
}

// cutEnclosed finds text between two equal markers that stands on one line, starts no word's middle and has no space at its ends.
func (r *inlineReader) cutEnclosed(i int, marker string) (text string, after rune) {
	start := i + len(marker)
	if before, first := around(r.text, i, start); isWord(before) || unicode.IsSpace(first) {
		return "", 0
	}
	end := start + max(r.find(r.text[start:], marker), 0)
	last, after := around(r.text, end, end+len(marker))
	if text = r.text[start:end]; unicode.IsSpace(last) || strings.ContainsAny(text, "\n`") || strings.Contains(text, "](") && !looksLikeMath(text) {
		return "", 0
	}
	return text, after
}

// cutMath tells a formula from prices and shell variables.
func (r *inlineReader) cutMath(i int) (piece, int) {
	if rest := r.text[i:]; strings.HasPrefix(rest, "$$") {
		if end := r.find(rest[2:], "$$"); end > 0 && runLength(rest) == 2 {
			if formula := rest[2 : 2+end]; strings.TrimSpace(formula) == formula || looksLikeMath(formula) {
				return marked(strings.TrimSpace(formula), markMath), end + 4
			}
		}
		return marked(rest[:runLength(rest)], 0), runLength(rest)
	}
	formula, after := r.cutEnclosed(i, "$")
	if formula == "" || unicode.IsDigit(after) || after == '{' || strings.HasSuffix(formula, "**") ||
		isWord(after) && len(formula) > 1 && !strings.ContainsAny(formula, `\^`) ||
		isDigit(formula[0]) && !looksLikeMath(formula) && strings.ContainsFunc(formula, isProse) && !strings.ContainsAny(formula, "-/") {
		return piece{}, 0
	}
	return marked(formula, markMath), len(formula) + 2
}

func isProse(r rune) bool { return r == ' ' || unicode.Is(unicode.Han, r) }

// cutTag tells a tag from issue numbers, colours and the names of languages.
func (r *inlineReader) cutTag(i int) (piece, int) {
	if run := runLength(r.text[i:]); run > 1 {
		return marked(r.text[i:i+run], 0), run
	}
	label, after := r.cutEnclosed(i, "#")
	if label == "" || isWord(after) || notTag.MatchString(label) || !strings.ContainsFunc(label, isNotPunct) {
		return piece{}, 0
	}
	return marked(unescapeText(label), markTag), len(label) + 2
}

func isNotPunct(r rune) bool { return !isASCIIPunct(r) }

func (r *inlineReader) cutRef(rest string) (piece, int) {
	if !strings.HasPrefix(rest, "((") {
		return piece{}, 0
	}
	match := refStart.FindStringSubmatch(rest[:min(len(rest), 64)])
	if match == nil {
		return piece{}, 0
	}
	ref, length := marked(match[1], markRef), len(match[0])
	quote := rest[length-1 : length]
	if ref.target, ref.dynamic = match[1], quote != `"`; quote == ")" {
		return ref, length
	}
	end := r.find(rest[length:], quote+"))")
	if end < 0 {
		return piece{}, 0
	}
	if anchor := unescapeText(rest[length : length+end]); strings.TrimSpace(anchor) != "" {
		ref.text = anchor
	}
	return ref, length + end + 3
}

// cutAddress reads the (address "title") of a link or an image.
func (r *inlineReader) cutAddress(rest string) (piece, int) {
	if !strings.HasPrefix(rest, "(") {
		return piece{}, 0
	}
	link := piece{kind: address}
	for end, depth := 1, 0; end < len(rest) && rest[end] != '\n'; end++ {
		switch r.steps += 2; rest[end] {
		case '\\':
			end++
		case '(':
			depth++
		case '"', '\'':
			if depth > 0 || rest[end-1] != ' ' {
				break
			}
			length := r.find(rest[end+1:], rest[end:end+1]+")")
			if length < 0 {
				return piece{}, 0
			}
			link.title, link.source = unescapeText(rest[end+1:end+1+length]), rest[:end+length+3]
			return withAddress(link, rest[1:end])
		case ')':
			if depth--; depth < 0 {
				link.source = rest[:end+1]
				return withAddress(link, rest[1:end])
			}
		}
	}
	return piece{}, 0
}

func withAddress(link piece, address string) (piece, int) {
	address = strings.TrimSpace(address)
	if strings.HasPrefix(address, "<") && strings.HasSuffix(address, ">") {
		address = address[1 : len(address)-1]
	} else if strings.Contains(address, " ") && !strings.ContainsAny(address, "/.") {
		return piece{}, 0 // [sic](as he said)
	}
	link.address = unescapeText(address)
	return link, len(link.source)
}

// cutHTML reads what starts with <: a link, a ref to a file's annotation, or one of the tags that SiYuan has a mark for.
func (r *inlineReader) cutHTML(rest string) (piece, int) {
	r.steps += 2000
	if match := fileRef.FindStringSubmatch(rest); match != nil {
		if end := r.find(rest[len(match[0]):], `">>`); end > 0 {
			ref := marked(unescapeText(rest[len(match[0]):][:end]), markFileRef)
			ref.target = match[1]
			return ref, len(match[0]) + end + 3
		}
	}
	if match := autolink.FindStringSubmatch(rest); match != nil {
		link := marked(match[1]+match[2], markLink)
		link.address = cmp.Or(match[1], "mailto:"+match[2])
		return link, len(match[0])
	}
	match := htmlTag.FindStringSubmatch(rest)
	if match == nil {
		return piece{}, 0
	}
	p := piece{kind: startTag, source: match[0], tag: match[2]}
	switch p.marks = tagMarks[p.tag]; {
	case p.tag == "br":
		p = marked("\n", 0)
	case p.marks == 0 && p.tag != "a" && p.tag != "span" && p.tag != "img":
		return piece{}, 0
	case match[1] == "/":
		p.kind = endTag
	case match[3] != "":
		p = withTagAttrs(p)
	}
	if p.marks.has(markMath) && strings.HasPrefix(rest[len(match[0]):], "</span>") {
		return piece{span: p.span}, len(match[0]) + len("</span>")
	}
	return p, len(match[0])
}

// withTagAttrs reads an image, a link or one of SiYuan's own spans, which can spell any mark.
func withTagAttrs(p piece) piece {
	element := util.ParseHTML(p.source).FirstChild
	attr := func(name string) string { return util.DomAttrValue(element, name) }
	switch p.tag {
	case "img":
		p.kind, p.marks, p.text, p.address, p.title = content, markImage, attr("alt"), attr("src"), attr("title")
		return p
	case "a":
		p.marks, p.address, p.title = markLink, attr("href"), attr("title")
	case "span":
		for name := range strings.FieldsSeq(attr("data-type")) {
			p.marks |= markNamed(name)
		}
		p.text, p.memo = attr("data-content"), attr("data-inline-memo-content")
		if p.marks.has(markLink) {
			p.address, p.title = attr("data-href"), attr("data-title")
		}
		if p.marks.has(markRef | markFileRef) {
			p.target, p.dynamic = attr("data-id"), attr("data-subtype") == "d"
		}
	}
	if style := attr("style"); style != "" {
		styled := &ast.Node{}
		styled.SetIALAttr("style", style)
		p.types, p.attrs = "text", string(parse.IAL2Tokens(styled.KramdownIAL))
	}
	return p
}
