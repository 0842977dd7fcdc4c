package inert

import (
	"strings"
)

// attributeKind says how the window uses an attribute's value.
type attributeKind int

const (
	unknownAttribute attributeKind = iota
	wordAttribute
	textAttribute
	styleAttribute
	iconAttribute
	htmlAttribute
)

// The window copies every attribute of a block or a document onto an element, so a name such as onclick would run.
var attributeKinds = func() map[string]attributeKind {
	kinds := map[string]attributeKind{"icon": iconAttribute, "caption": htmlAttribute}
	for kind, names := range map[attributeKind]string{
		wordAttribute:  "id ID updated type fold heading-fold parent-fold linewrap ligatures linenumber breadcrumb colspan rowspan class",
		textAttribute:  "title name alias memo bookmark tags",
		styleAttribute: "style parent-style title-img colgroup",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

var (
	customName = pattern(`^custom-[a-zA-Z0-9_-]+$`)
	// An icon is an emoji, its code points in hexadecimal, or a file in the emojis folder. Code points below 0x80 could spell a tag.
	plainIcon = pattern(`^(?:[^\x00-\x7f]*|(?i:0*(?:23|2a|3[0-9]|[89a-f][0-9a-f]|[1-9a-f][0-9a-f]{2,5})(?:-|$))+|(?:[\p{L}\p{N}_ -]+/)*[\p{L}\p{N}_ -]+\.\w+)$`)
)

// Attribute judges an attribute of a block, a span or a document. The value is unescaped.
func Attribute(name, value string) []Hazard {
	var found findings
	found.attribute(name, value)
	return found
}

func (f *findings) attribute(name, value string) {
	switch attributeKinds[name] {
	case wordAttribute:
		if !isWord(value) {
			f.refuse("attribute "+name+" with a value that is not one word", name+"="+value)
		}
	case textAttribute:
		f.text(value)
	case styleAttribute:
		f.style(value)
	case iconAttribute:
		if !plainIcon().MatchString(value) {
			f.refuse(`an icon that is not an emoji; give the emoji or its code point, such as "1f4d4"`, value)
		}
	case htmlAttribute:
		f.html(value)
	default:
		if !customName().MatchString(name) {
			f.refuse("an attribute that is neither SiYuan's own nor named custom-…, which the window could run", name+"="+value)
		}
	}
}

// isWord uses no regular expression, since every block has two such values.
func isWord(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool {
		return !(r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z')
	})
}

var (
	styleURL      = pattern(`(?i)\burl\(\s*(?:"([^"'()\\]*)"|'([^"'()\\]*)'|([^"'()\\\s]*))\s*\)`)
	styleFunction = pattern(`([\w-]+)\(`)
	inertFunction = pattern(`(?i)^(?:var|calc|min|max|clamp|minmax|repeat|fit-content|rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color-mix|light-dark|` +
		`(?:-webkit-)?(?:repeating-)?(?:linear|radial|conic)-gradient|(?:translate|scale|rotate|skew)[xy]?|blur|drop-shadow)$`)
)

// style judges CSS declarations. Without escapes and comments, only a function can load anything.
func (f *findings) style(declarations string) {
	all := readings(declarations)
	last := all[len(all)-1]
	for _, match := range styleURL().FindAllStringSubmatch(last, -1) {
		f.load(match[1] + match[2] + match[3])
	}
	rest := styleURL().ReplaceAllString(last, " ")
	inert := !strings.ContainsAny(rest, `\<>=@{}&`) && !strings.Contains(rest, "/*")
	for _, match := range styleFunction().FindAllStringSubmatch(rest, -1) {
		inert = inert && inertFunction().MatchString(match[1])
	}
	if !inert {
		f.refuse("a style that is not plain CSS; leave out escapes, comments and functions other than colours, sizes and gradients", declarations)
	}
}

// withoutLoads gives declarations with "none" in place of each url() that unwanted picks.
func withoutLoads(declarations string, unwanted func(address string) bool) string {
	all := readings(declarations)
	return styleURL().ReplaceAllStringFunc(all[len(all)-1], func(function string) string {
		if match := styleURL().FindStringSubmatch(function); unwanted(match[1] + match[2] + match[3]) {
			return "none"
		}
		return function
	})
}
