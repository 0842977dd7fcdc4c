package sqlscope

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// Holds is the condition that expression has text in it, literally and in any letter case. LIKE is the quick way, but folds only ASCII.
func Holds(expression, text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }) {
		// The owner's case-sensitive search makes LIKE heed case, on whichever of the kernel's connections took the setting.
		return "iif('a' LIKE 'A'," + expression + ",lower(" + expression + ")) LIKE " + Literal("%"+likeEscaper.Replace(strings.Map(lowerASCII, text))+"%") + " ESCAPE '!'"
	}
	var pattern strings.Builder
	for _, letter := range text {
		if unicode.SimpleFold(letter) == letter && !strings.ContainsRune("*?[", letter) {
			pattern.WriteRune(letter)
			continue
		}
		pattern.WriteString("[" + string(letter))
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			pattern.WriteRune(other)
		}
		pattern.WriteByte(']')
	}
	return expression + " GLOB " + Literal("*"+pattern.String()+"*")
}

func lowerASCII(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	return r
}
