package kramdown

import (
	"html"
	"slices"
	"strings"
	"time"
)

// The kernel does not read back all that it prints. This file spells stored blocks so that writing them changes no text.

// joiner is invisible. It keeps the kernel from taking "<T>" in bold text for a tag, and dropping the text.
const joiner = "\u2060"

// reparsedTypes are the marks whose text the kernel stores unescaped and, if they have no other type, parses again.
var reparsedTypes = []string{"strong", "em", "s", "mark", "sup", "sub"}

var memoEscaper = strings.NewReplacer("<", "&lt;", ">", "&gt;", "|", "&#124;")

// Writable is Kramdown in the spelling that survives the kernel's parser, and without malformed ids. Use it to write a whole body.
func (d Document) Writable() string { return writable(d.Blocks...) }

func writable(blocks ...Block) string { return render(respell(blocks), exact) }

func respell(blocks []Block) []Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		b := &blocks[i]
		if b.ID != "" && !IsID(b.ID) { // the kernel refuses a malformed id, though it may have stored one
			b.setAttrs(b.Attrs.With("id", "").With("updated", time.Now().Format(stampLayout)))
		}
		if b.hasInlines() {
			b.text = replaceMarks(b.text, mark.respell)
		}
		b.Children = respell(b.Children)
	}
	return blocks
}

func (m mark) respell() string {
	attrs := string(m.attrs)
	if memo := m.attrs.raw(memoAttr); memo != "" {
		attrs = strings.Replace(attrs, memoAttr+`="`+memo, memoAttr+`="`+memoEscaper.Replace(memo), 1)
	}
	if len(m.types) == 1 && slices.Contains(reparsedTypes, m.types[0]) && mayHoldMarkup(m.text) {
		attrs = strings.Replace(attrs, `="`+m.types[0]+`"`, `="`+m.types[0]+` text"`, 1)
	}
	unescaped := !m.is("code") && (m.is("u") || slices.ContainsFunc(reparsedTypes, m.is))
	var text splicer
	for i := range occurrences(m.text, "<") {
		switch rest := m.text[i+1:]; {
		case strings.HasPrefix(rest, "br/>"):
		case unescaped && mayNameTag(rest):
			text.replace(i, i+1, "&lt;"+joiner)
		default:
			text.replace(i, i+1, "&lt;")
		}
	}
	return "<span " + attrs + ">" + text.apply(m.text) + spanEnd
}

func mayNameTag(s string) bool { return s != "" && (isLetter(s[0]) || hasAnyPrefix(s, "/", "!", "?")) }

// plainMarkText undoes the escaping of a span's text.
func plainMarkText(text string) string { return dropJoiners(html.UnescapeString(text)) }

func dropJoiners(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "<"+joiner, "<"), "&"+joiner, "&")
}

func mayHoldMarkup(text string) bool {
	for _, delimiter := range "*_`$#=~^:" {
		if strings.Count(text, string(delimiter)) > 1 {
			return true
		}
	}
	return strings.ContainsAny(text, "\\\n") || strings.Contains(text, "](") || strings.Contains(text, "((") || strings.Contains(text, "<br/>")
}
