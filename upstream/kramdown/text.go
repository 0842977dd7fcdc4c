package kramdown

import (
	"html"
	"slices"
	"strings"
)

// Text is b's words without markup, as in the content column of SiYuan's index.
func (b Block) Text() string {
	var parts []string
	for leaf := range all([]Block{b}) {
		if text := leaf.ownText(nil); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

// Tags lists the tags in b and the blocks inside it, each once and without its # signs.
func (b Block) Tags() []string {
	var tags []string
	for leaf := range all([]Block{b}) {
		leaf.ownText(&tags)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(tags, func(tag string) bool {
		repeated := seen[tag]
		seen[tag] = true
		return repeated
	})
}

func (b *Block) ownText(tags *[]string) string {
	switch b.Type {
	case TypeParagraph:
		return plainText(b.text, tags)
	case TypeHeading:
		return plainText(strings.TrimLeft(b.text, "#"), tags)
	case TypeTable:
		rows := slices.DeleteFunc(strings.Split(b.text, "\n"), isTableRule)
		cells := strings.NewReplacer(`\|`, `\|`, "|", " ").Replace(strings.Join(rows, " "))
		return strings.Join(strings.Fields(plainText(cells, tags)), " ")
	case TypeCode, TypeMath:
		_, body, _ := strings.Cut(b.text, "\n")
		return body[:max(strings.LastIndexByte(body, '\n'), 0)]
	case TypeHTML:
		return b.text
	}
	return ""
}

// plainText strips inline markup, and adds the tags it meets to tags unless that is nil.
func plainText(text string, tags *[]string) string {
	text = cleanInlines(text, nil)
	var out strings.Builder
	ticks := backticks{text: text}
	closers := map[int]int{} // offset to length of the delimiters that close what has been opened
	ahead := finder{text: text}
	for i := 0; i < len(text); {
		n := 1
		switch c := text[i]; {
		case closers[i] > 0:
			n = closers[i]
		case !isPunct(c):
			out.WriteByte(c)
		case c == '\\' && i+1 < len(text) && isPunct(text[i+1]):
			n = 2
			out.WriteByte(text[i+1])
		case c == '`':
			var end int
			if n, end = ticks.span(i); end == 0 {
				out.WriteString(text[i : i+n])
				break
			}
			out.WriteString(strings.TrimSpace(text[i+n : end-n]))
			n = end - i
		case c == '(':
			if ref, ok := cutRef(&ahead, i); ok && ref.closed {
				out.WriteString(ref.Anchor)
				n = ref.end - i
			} else {
				out.WriteByte(c)
			}
		case c == '!' && strings.HasPrefix(text[i:], "![") && ahead.next("](", i) >= 0:
		case c == '[':
			label := ahead.next("]", i)
			if label < 0 || !strings.HasPrefix(text[label:], "](") || ahead.next(")", label) < 0 {
				out.WriteByte(c)
				break
			}
			closers[label] = ahead.next(")", label) + 1 - label
		default:
			open, end, length := delimited(&ahead, i)
			if open == "" {
				out.WriteByte(c)
				break
			}
			n, closers[end] = len(open), length
			if open == "#" {
				tag := plainText(text[i+1:end], nil)
				if n = end + 1 - i; tags != nil {
					*tags = append(*tags, tag)
				}
				out.WriteString("#" + tag + "#")
			}
		}
		i += n
	}
	return strings.TrimSpace(html.UnescapeString(out.String()))
}

// delimited returns the delimiter that opens a mark at i, with the offset and length of the one that closes it.
func delimited(ahead *finder, i int) (open string, end, length int) {
	text := ahead.text
	for _, w := range slices.Backward(wrappers) {
		start := i + len(w.open)
		if !strings.HasPrefix(text[i:], w.open) || start == len(text) || isSpace(text[start]) {
			continue
		}
		if end := ahead.next(w.close, start); end > start && !isSpace(text[end-1]) && (w.open != "#" || ahead.nextOrEnd("\n", start) > end) {
			return w.open, end, len(w.close)
		}
	}
	return "", 0, 0
}
