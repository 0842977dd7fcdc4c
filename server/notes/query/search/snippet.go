package search

import (
	"strings"
	"unicode"
)

// These are in characters. The first stretch of a snippet has the full length, and each further one half of it.
const (
	snippetLength = 200
	snippetLead   = 50
	mostStretches = 3
)

// Snippet cuts a text of the hit down to the stretches that hold its words, or to its start when there are none.
func (h Hit) Snippet(text string) string {
	runes := []rune(strings.ReplaceAll(text, "\u200b", ""))
	if len(runes) <= snippetLength {
		return string(runes)
	}
	// Mapping rune by rune keeps positions, which strings.ToLower does not promise.
	folded := strings.Map(unicode.ToLower, string(runes))
	shown := make([]bool, len(runes))
	show := func(from, to int) {
		for i := max(from, 0); i < min(to, len(runes)); i++ {
			shown[i] = true
		}
	}
	width, stretches := snippetLength, 0
	for _, word := range h.Words {
		before, _, found := strings.Cut(folded, strings.Map(unicode.ToLower, word))
		if !found || word == "" {
			continue
		}
		start := len([]rune(before))
		end := start + len([]rune(word))
		if stretches < mostStretches && (!shown[start] || !shown[end-1]) {
			show(start-snippetLead, max(end, start-snippetLead+width))
			width, stretches = snippetLength/2, stretches+1
		}
	}
	if stretches == 0 {
		show(0, snippetLength)
	}
	var out strings.Builder
	for i, letter := range runes {
		if shown[i] {
			out.WriteRune(letter)
		} else if i == 0 || shown[i-1] {
			out.WriteRune('…')
		}
	}
	return out.String()
}
