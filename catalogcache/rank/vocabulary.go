package rank

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"gatewayd/catalogcache/rank/words"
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
	*words.Analyser
	stems map[string]string
	root  word
	// everydayStems and the two sets of pairs know words that have no concept.
	everydayStems             map[string]bool
	everydayPairs, otherPairs pairSet
	intents                   []intent
}

// loadVocabulary reads the word lists on first use, so that they cost an idle daemon nothing.
var loadVocabulary = sync.OnceValue(newVocabulary)

func newVocabulary() *vocabulary {
	v := &vocabulary{Analyser: words.Load(), stems: map[string]string{}}
	for line := range words.Concepts.Lines() {
		v.addConcept(line)
	}
	for text := range words.Vague.Words() {
		v.add(text).markVague()
	}
	for text := range words.Filler.Words() {
		if text[0] < 0x80 && !strings.Contains(text, "_") {
			v.stems[text] = v.stem(text)
		} else {
			v.add(text).class = filler
		}
	}
	v.everydayStems = map[string]bool{}
	for stem := range words.EverydayEnglish.Words() {
		v.everydayStems[stem] = true
	}
	v.everydayPairs, v.otherPairs = newPairSet(words.EverydayChinese), newPairSet(words.OtherChinese)
	v.intents = v.compileIntents()
	return v
}

// pairSet holds two-character words: by first character, the characters that follow it.
type pairSet map[string]string

func newPairSet(list words.List) pairSet {
	set := pairSet{}
	for group := range list.Words() {
		_, size := utf8.DecodeRuneInString(group)
		set[group[:size]] = group[size:]
	}
	return set
}

func (s pairSet) has(pair []token) bool { return strings.Contains(s[pair[0].Text], pair[1].Text) }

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
	for _, t := range words.Tokenise(nil, v.Normalise(text), v.stem) {
		if !t.Han {
			v.stems[t.Text] = t.Stem
		}
		if term != "" && !t.Han {
			term += " "
		}
		term += t.Stem
		if node.next == nil {
			node.next = map[string]*word{}
		}
		if node.next[t.Stem] == nil {
			node.next[t.Stem] = new(word)
		}
		node = node.next[t.Stem]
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
			next := node.next[tokens[i].Stem]
			switch {
			case i > 0 && !tokens[i].Joined:
				return
			case next != nil:
				if node = next; node.term != "" && !yield(node, i+1) {
					return
				}
			case i == 0 || !isDeterminer(tokens[i].Text):
				return
			}
		}
	}
}
