// Package words splits English and Chinese text into comparable words. The catalog's ranker and the
// search of notes share it.
package words

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"
)

// List is a word list, whose format is explained at the top of its file.
type List string

// The lists that the ranker interprets.
var (
	//go:embed concepts.txt
	Concepts List
	//go:embed filler.txt
	Filler List
	//go:embed vague.txt
	Vague List
	//go:embed everyday-en.txt
	EverydayEnglish List
	//go:embed everyday-zh.txt
	EverydayChinese List
	//go:embed other-zh.txt
	OtherChinese List
)

var (
	//go:embed unstemmed.txt
	unstemmed List
	//go:embed irregular-en.txt
	irregular List
	//go:embed simplified.txt
	simplified List
)

// Lines yields the fields of each line that is no comment.
func (l List) Lines() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(string(l)) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" && !yield(fields) {
				return
			}
		}
	}
}

// Words yields the fields of all lines.
func (l List) Words() iter.Seq[string] {
	return slices.Values(slices.Concat(slices.Collect(l.Lines())...))
}

// Analyser folds and stems text. It is safe for concurrent use.
type Analyser struct {
	simplified map[rune]rune
	// stems has the words that the stemmer gets wrong, and irregular the irregular forms and the base of each such stem.
	stems     map[string]string
	irregular map[string][]string
	filler    map[string]bool
}

// Load reads the lists on first use, so that they cost an idle daemon nothing.
var Load = sync.OnceValue(func() *Analyser {
	a := &Analyser{simplified: map[rune]rune{}, stems: map[string]string{}, irregular: map[string][]string{}, filler: map[string]bool{}}
	for pair := range simplified.Words() {
		characters := []rune(pair)
		a.simplified[characters[0]] = characters[1]
	}
	for pair := range irregular.Words() {
		form, base, _ := strings.Cut(pair, ":")
		stem := a.Stem(base)
		a.stems[form], a.irregular[stem] = stem, append(a.irregular[stem], form, base)
	}
	for text := range unstemmed.Words() {
		// The mark keeps the word apart from an equal stem of another word.
		a.stems[text], a.stems[text+"s"] = text+"=", text+"="
	}
	for text := range Filler.Words() {
		a.filler[text] = true
	}
	return a
})

// IsFiller reports whether a normalised word says nothing of the subject. It is matched as written: "us" is filler, and "used" is not.
func (a *Analyser) IsFiller(word string) bool { return a.filler[word] }
