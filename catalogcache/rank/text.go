package rank

import (
	"iter"
	"strings"

	"gatewayd/catalogcache/rank/words"
)

type token = words.Token

// stem knows the stems of the listed words, which spares the stemmer most of a need.
func (v *vocabulary) stem(word string) string {
	if stem, ok := v.stems[word]; ok {
		return stem
	}
	return v.Stem(word)
}

// rememberingStem is for bulk work, where the stemmer would take most of the time.
func (v *vocabulary) rememberingStem() func(string) string {
	stems := map[string]string{}
	return func(word string) string {
		stem, ok := stems[word]
		if !ok {
			stem = v.stem(word)
			stems[word] = stem
		}
		return stem
	}
}

// camelParts yields the parts of each word such as "MusicPlayer" in a name.
func camelParts(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !words.IsWordRune(r) }) {
			start := 0
			for i := 1; i < len(word); i++ {
				if word[i-1] >= 'a' && word[i-1] <= 'z' && word[i] >= 'A' && word[i] <= 'Z' {
					if !yield(word[start:i]) {
						return
					}
					start = i
				}
			}
			if start > 0 && !yield(word[start:]) {
				return
			}
		}
	}
}
