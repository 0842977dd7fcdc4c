package rank

import (
	_ "embed"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	//go:embed words/concepts.txt
	conceptsFile string
	//go:embed words/filler.txt
	fillerFile string
	//go:embed words/vague.txt
	vagueFile string
	//go:embed words/unstemmed.txt
	unstemmedFile string
	//go:embed words/irregular-en.txt
	irregularFile string
	//go:embed words/simplified.txt
	simplifiedFile string
	//go:embed words/everyday-en.txt
	everydayEnglishFile string
	//go:embed words/everyday-zh.txt
	everydayChineseFile string
	//go:embed words/other-zh.txt
	otherChineseFile string
)

// class says how much a word tells about a need.
type class uint8

const (
	// unlisted words are in none of our tables: mostly names and specialist terms.
	unlisted class = iota
	// ordinary words belong to a concept.
	ordinary
	// everyday words are wording rather than subject: verbs, adjectives and abstract nouns.
	everyday
	vague
	filler
)

// word is a word or phrase of the vocabulary, and a node of the trie that finds phrases.
type word struct {
	// term is the word's key in an index: its stems, joined. It is empty for a mere prefix.
	term  string
	class class
	// concepts are those that the word names; hints, those that it only leads to.
	concepts, hints []*concept
	next            map[string]*word
}

// markVague leaves some weight to a word that also has a telling sense, such as "form".
func (w *word) markVague() {
	telling := func(c *concept) bool { return !c.vague }
	loneHan := utf8.RuneCountInString(w.term) == 1
	if w.class != vague && !loneHan && (slices.ContainsFunc(w.concepts, telling) || slices.ContainsFunc(w.hints, telling)) {
		w.class = everyday
	} else {
		w.class = vague
	}
}

// conceptMark starts a concept's term, and no word's.
const conceptMark = '#'

// concept is a set of synonyms in both languages.
type concept struct {
	// term is the key under which an index lists every use of any of the synonyms.
	term string
	// hintTerm is the key for every use of a word that only leads to the concept.
	hintTerm string
	vague    bool
}

// vocabulary is all that the ranker knows before it has seen a catalog.
type vocabulary struct {
	simplified map[rune]rune
	stems      map[string]string
	// fillerWords are matched as written: "us" is filler, and "used" is not.
	fillerWords map[string]bool
	root        word
	// everydayStems and the two sets of pairs know words that have no concept.
	everydayStems             map[string]bool
	everydayPairs, otherPairs pairSet
	intents                   []intent
}

// loadVocabulary reads the word lists on first use, so that they cost an idle daemon nothing.
var loadVocabulary = sync.OnceValue(newVocabulary)

func newVocabulary() *vocabulary {
	v := &vocabulary{simplified: map[rune]rune{}, stems: map[string]string{}, fillerWords: map[string]bool{}}
	for pair := range tableWords(simplifiedFile) {
		characters := []rune(pair)
		v.simplified[characters[0]] = characters[1]
	}
	for pair := range tableWords(irregularFile) {
		form, base, _ := strings.Cut(pair, ":")
		v.stems[form] = v.stem(base)
	}
	for text := range tableWords(unstemmedFile) {
		// The mark keeps the word apart from an equal stem of another word.
		v.stems[text], v.stems[text+"s"] = text+"=", text+"="
	}
	for line := range tableLines(conceptsFile) {
		v.addConcept(line)
	}
	for text := range tableWords(vagueFile) {
		v.add(text).markVague()
	}
	for text := range tableWords(fillerFile) {
		if text[0] < 0x80 && !strings.Contains(text, "_") {
			v.fillerWords[text], v.stems[text] = true, v.stem(text)
		} else {
			v.add(text).class = filler
		}
	}
	v.everydayStems = map[string]bool{}
	for stem := range tableWords(everydayEnglishFile) {
		v.everydayStems[stem] = true
	}
	v.everydayPairs, v.otherPairs = newPairSet(everydayChineseFile), newPairSet(otherChineseFile)
	v.intents = v.compileIntents()
	return v
}

// pairSet holds two-character words: by first character, the characters that follow it.
type pairSet map[string]string

func newPairSet(file string) pairSet {
	set := pairSet{}
	for group := range tableWords(file) {
		_, size := utf8.DecodeRuneInString(group)
		set[group[:size]] = group[size:]
	}
	return set
}

func (s pairSet) has(pair []token) bool { return strings.Contains(s[pair[0].text], pair[1].text) }

func tableLines(file string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(file) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" && !yield(fields) {
				return
			}
		}
	}
}

func tableWords(file string) iter.Seq[string] {
	return slices.Values(slices.Concat(slices.Collect(tableLines(file))...))
}

func (v *vocabulary) addConcept(line []string) {
	c := &concept{vague: line[0] == "?"}
	if c.vague {
		line = line[1:]
	}
	c.term = string(conceptMark) + line[0] + strconv.Itoa(len(v.add(line[0]).concepts))
	c.hintTerm = c.term + "~"
	hinting := false
	for _, text := range line {
		if text == "~" {
			hinting = true
			continue
		}
		w := v.add(text)
		switch {
		case slices.Contains(w.concepts, c):
		case hinting:
			w.hints = append(w.hints, c)
		default:
			w.concepts = append(w.concepts, c)
		}
		if c.vague {
			w.class = vague
		}
	}
}

// add returns the trie's node for a word or phrase, which is ordinary until marked otherwise.
func (v *vocabulary) add(text string) *word {
	node, term := &v.root, ""
	for _, t := range tokenise(nil, v.normalise(text), v.stem) {
		if !t.han {
			v.stems[t.text] = t.stem
		}
		if term != "" && !t.han {
			term += " "
		}
		term += t.stem
		if node.next == nil {
			node.next = map[string]*word{}
		}
		if node.next[t.stem] == nil {
			node.next[t.stem] = new(word)
		}
		node = node.next[t.stem]
	}
	if node.term == "" {
		node.term, node.class = term, ordinary
	}
	return node
}

// isDeterminer knows the words that may stand inside a phrase: "turn it off", "without a key".
func isDeterminer(text string) bool {
	switch text {
	case "a", "an", "the", "my", "our", "its", "it", "them", "this":
		return true
	}
	return false
}

// wordsAt yields each word that the tokens begin with, and its length in tokens.
func (v *vocabulary) wordsAt(tokens []token) iter.Seq2[*word, int] {
	return func(yield func(*word, int) bool) {
		node := &v.root
		for i := range tokens {
			next := node.next[tokens[i].stem]
			switch {
			case i > 0 && !tokens[i].joined:
				return
			case next != nil:
				if node = next; node.term != "" && !yield(node, i+1) {
					return
				}
			case i == 0 || !isDeterminer(tokens[i].text):
				return
			}
		}
	}
}
