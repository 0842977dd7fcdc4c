package kramdown

import (
	"html"
	"iter"
	"maps"
	"strings"
)

// Attrs is a list of attributes as the kernel prints it between "{: " and "}", such as `id="…" name="intro"`.
// It stays text, so that parsing allocates nothing and writing back changes nothing.
type Attrs string

// storedNewline stands for a line break wherever the kernel needs a value on one line.
const storedNewline = "_esc_newline_"

var attrEscaper = strings.NewReplacer("&", "&amp;", `"`, "&quot;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;", "\n", storedNewline)

// Get returns the unescaped value of an attribute, or "".
func (a Attrs) Get(name string) string { return unescapeValue(a.raw(name)) }

// Map returns every attribute, unescaped.
func (a Attrs) Map() map[string]string {
	values := map[string]string{}
	for name, value := range a.all() {
		values[name] = unescapeValue(value)
	}
	return values
}

// With returns a with one attribute set. An empty value removes it.
func (a Attrs) With(name, value string) Attrs {
	a = a.filter(func(other, _ string) bool { return other != name })
	if value == "" {
		return a
	}
	return Attrs(strings.TrimPrefix(string(a)+" "+name+`="`+attrEscaper.Replace(value)+`"`, " "))
}

func unescapeValue(value string) string {
	return html.UnescapeString(strings.ReplaceAll(value, storedNewline, "\n"))
}

func (a Attrs) list() string { return "{: " + string(a) + "}" }

func (a Attrs) raw(name string) string {
	for other, value := range a.all() {
		if other == name {
			return value
		}
	}
	return ""
}

// all yields names and still escaped values.
func (a Attrs) all() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := string(a); ; {
			name, value, n := cutAttr(rest)
			if n == 0 || !yield(name, value) {
				return
			}
			rest = rest[n:]
		}
	}
}

// filter reprints the attributes that keep accepts, in the one spelling that every parser reads alike.
func (a Attrs) filter(keep func(name, value string) bool) Attrs {
	var out strings.Builder
	for name, value := range a.all() {
		if !keep(name, value) {
			continue
		}
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(name + `="` + strings.ReplaceAll(value, `"`, "&quot;") + `"`)
	}
	return Attrs(out.String())
}

// same ignores order and the time stamp, both of which the kernel sets.
func (a Attrs) same(b Attrs) bool {
	return a == b || maps.Equal(a.With("updated", "").Map(), b.With("updated", "").Map())
}

// cutAttr reads one quoted attribute, after any spaces. n is the length read, or 0.
func cutAttr(s string) (name, value string, n int) {
	start := run(s, ' ')
	end := start
	for end < len(s) && (isNameByte(s[end]) || s[end] == ':') {
		end++
	}
	if end == start || !isLetter(s[start]) || end+2 >= len(s) || s[end] != '=' || s[end+1] != '"' && s[end+1] != '\'' {
		return "", "", 0
	}
	length := strings.IndexByte(s[end+2:], s[end+1])
	if length < 0 {
		return "", "", 0
	}
	return s[start:end], s[end+2 : end+2+length], end + length + 3
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '-' || c == '_' }

// cutAttrs reads attributes that each follow a space.
func cutAttrs(s string) (attrs Attrs, n int) {
	for n < len(s) && s[n] == ' ' {
		_, _, length := cutAttr(s[n:])
		if length == 0 {
			break
		}
		n += length
	}
	return Attrs(s[min(n, run(s, ' ')):n]), n
}

// cutAttrList reads a leading `{: name="value" …}`. n is its length, or 0.
func cutAttrList(s string) (attrs Attrs, n int) {
	if !strings.HasPrefix(s, "{: ") {
		return "", 0
	}
	attrs, n = cutAttrs(s[2:])
	n += 2 + run(s[2+n:], ' ')
	if attrs == "" || n == len(s) || s[n] != '}' {
		return "", 0
	}
	return attrs, n + 1
}

// attrLine reads a line that holds an attribute list and nothing else.
func attrLine(line string) (Attrs, bool) {
	line = line[run(line, ' '):]
	attrs, n := cutAttrList(line)
	return attrs, n > 0 && isBlank(line[n:])
}

// tag is an HTML start tag with nothing in it but quoted attributes.
type tag struct {
	name   string
	attrs  Attrs
	length int
}

// cutTag reads a leading start tag. It never looks past the next "<", which keeps callers linear.
func cutTag(s string) (tag, bool) { return readTag(upToNext(s, "<")) }

// upToNext cuts s, which starts with opener, before the next one.
func upToNext(s, opener string) string {
	if next := strings.Index(s[1:], opener); next >= 0 {
		return s[:next+1]
	}
	return s
}

func readTag(s string) (tag, bool) {
	if len(s) < 3 || s[0] != '<' || !isLetter(s[1]) {
		return tag{}, false
	}
	end := 1
	for end < len(s) && isNameByte(s[end]) {
		end++
	}
	attrs, n := cutAttrs(s[end:])
	n += end
	n += run(s[n:], ' ')
	if strings.HasPrefix(s[n:], "/") {
		n++
	}
	return tag{s[1:end], attrs, n + 1}, strings.HasPrefix(s[n:], ">")
}
