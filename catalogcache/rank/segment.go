package rank

import (
	"slices"
	"strings"

	"gatewayd/catalogcache/rank/words"
)

// span is one word of a text: tokens[from:to].
type span struct {
	from, to int
	// word is nil if the vocabulary does not list it.
	word  *word
	class class
	// gain is that of the best reading of the text up to here.
	gain float32
}

// segment splits tokens into words by the reading with the greatest total gain. A long
// listed word beats its parts, and a pair of characters that a description uses (inUse) beats
// a guess. Without inUse, unlisted Han characters stay single.
func (v *vocabulary) segment(text string, tokens []token, inUse func(pair string) bool) []span {
	// best[i] is the last word of the best reading of tokens[:i].
	best := make([]span, len(tokens)+1)
	offer := func(s span) {
		if s.gain += best[s.from].gain; best[s.to].to == 0 || s.gain > best[s.to].gain {
			best[s.to] = s
		}
	}
	for i, t := range tokens {
		single := v.single(t)
		single.from, single.to = i, i+1
		offer(single)
		for w, length := range v.wordsAt(tokens[i:]) {
			if length > 1 {
				offer(span{from: i, to: i + length, word: w, class: w.class, gain: listedGain(w, length)})
			}
		}
		if inUse == nil || i+1 == len(tokens) || !t.Han || !tokens[i+1].Han || !tokens[i+1].Joined {
			continue
		}
		used := v.canPair(tokens[i:]) && inUse(textOf(text, tokens[i:i+2]))
		if pair, ok := v.pair(tokens[i:i+2], used); ok {
			pair.from, pair.to = i, i+2
			offer(pair)
		}
		if used && single.class != vague && v.canPair(tokens[i+1:]) && inUse(textOf(text, tokens[i+1:i+3])) {
			offer(span{from: i, to: i + 3, gain: 2.1})
		}
	}
	// Walking back never overtakes the slots that are still to be read.
	first := len(best)
	for end := len(tokens); end > 0; end = best[first].from {
		first--
		best[first] = best[end]
	}
	return slices.Clip(best[first:])
}

// pair reads two Han characters as a word that has no concept.
func (v *vocabulary) pair(tokens []token, used bool) (span, bool) {
	first, second := v.single(tokens[0]).class, v.single(tokens[1]).class
	var s span
	switch {
	case v.everydayPairs.has(tokens):
		s = span{class: everyday, gain: 1.5}
	case v.otherPairs.has(tokens) && first != filler && second != filler:
		s = span{gain: 1.3}
	case used && first == unlisted && second == unlisted:
		s = span{gain: 1.1}
	case used && (first == unlisted || second == unlisted):
		s = span{class: everyday, gain: 0.8}
	case first == unlisted && second == unlisted:
		s = span{gain: 0.3}
	default:
		return s, false
	}
	if used {
		s.gain += 0.3
	}
	return s, true
}

func listedGain(w *word, length int) float32 {
	if w.class == filler {
		return float32(length) + 0.2
	}
	return 1.6*float32(length) - 0.6
}

// single reads a token as a word of its own.
func (v *vocabulary) single(t token) span {
	w := v.root.next[t.Stem]
	switch {
	case !t.Han && v.IsFiller(t.Text):
		return span{class: filler, gain: 0.5}
	case w != nil && w.term != "" && w.class == ordinary:
		return span{word: w, class: ordinary, gain: 0.6}
	case w != nil && w.term != "":
		return span{word: w, class: w.class, gain: 0.5}
	case !t.Han && (len(t.Text) == 1 || words.IsNumber(t.Text)):
		return span{class: vague}
	// The stemmer folds a noun such as "electricity" into its adjective.
	case !t.Han && v.everydayStems[t.Stem] && !strings.HasSuffix(t.Text, "ity"):
		return span{class: everyday}
	}
	return span{}
}

// canPair reports whether the first two tokens could be a Chinese word that we do not list.
func (v *vocabulary) canPair(tokens []token) bool {
	return len(tokens) > 1 && tokens[0].Han && tokens[1].Han && tokens[1].Joined &&
		v.single(tokens[0]).class != filler && v.single(tokens[1]).class != filler
}

func textOf(text string, tokens []token) string {
	return text[tokens[0].Start:tokens[len(tokens)-1].End()]
}

// describe reports each term of a name or description: how much the use counts, and which
// word it is. Chinese that the vocabulary does not cover is given as overlapping pairs.
func (v *vocabulary) describe(text string, stem func(string) string, emit func(term string, weight float32, position int)) {
	text = v.Normalise(text)
	tokens := words.Tokenise(make([]token, 0, len(text)/3), text, stem)
	spans := v.segment(text, tokens, nil)
	position := 0
	emitWord := func(w *word, weight float32) {
		emit(w.term, weight, position)
		for _, c := range w.concepts {
			emit(c.term, weight, position)
		}
		for _, c := range w.hints {
			emit(c.hintTerm, weight, position)
		}
	}
	for i, s := range spans {
		first, length := tokens[s.from], s.to-s.from
		switch {
		case s.class == filler:
			continue
		case s.word != nil:
			emitWord(s.word, 1)
		default:
			emit(first.Stem, 1, position)
		}
		if length == 1 && i+1 < len(spans) && spans[i+1].to == s.to+1 && v.canPair(tokens[s.from:]) {
			emit(textOf(text, tokens[s.from:s.from+2]), 1, position)
		}
		if length > 1 {
			v.partsOf(tokens[s.from:s.to], func(term string, w *word) {
				if w != nil {
					emitWord(w, partWeight)
				} else {
					emit(term, partWeight, position)
				}
			})
		}
		position++
	}
}

// partsOf reports the words inside a phrase: "phone" in "phone call", 微信 in 企业微信.
func (v *vocabulary) partsOf(phrase []token, report func(term string, w *word)) {
	for i, t := range phrase {
		if single := v.single(t); !t.Han && single.class != filler {
			report(t.Stem, single.word)
		}
		for w, length := range v.wordsAt(phrase[i:]) {
			if length > 1 && length < len(phrase) && w.class != filler {
				report(w.term, w)
			}
		}
	}
}
