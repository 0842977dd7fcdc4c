package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatewayd/catalogcache/rank/words"
)

const (
	// maxTerms lets a set of terms fit in one of SQLite's integers.
	maxTerms = 62
	// maxScannedTerms bounds the terms that are not Chinese, each of which costs a pass over all readable text.
	maxScannedTerms = 16
	// longestFiller is the length of the longest Chinese filler phrase, in characters.
	longestFiller = 5
)

// term is one thing that a question asks about: a word in any of its forms, a pair of Chinese characters, or a literal.
type term struct {
	// spellings are what to look for. With a stem, they are the beginnings of the word's forms.
	spellings []string
	stem      string
	han       bool
}

// question has the terms that select blocks, and the minor ones (filler, single characters) that only help to order them.
type question struct{ terms, minor []term }

func parseQuestion(text string) question {
	var q question
	for field := range strings.FieldsFuncSeq(words.Fold(text), isSeparator) {
		for _, run := range splitScripts(field) {
			if first, _ := utf8.DecodeRuneInString(run); words.IsHan(first) {
				q.addChinese([]rune(run))
			} else {
				q.addWord(strings.Trim(run, `.:'"()[]{}*-/`))
			}
		}
	}
	if len(q.terms) == 0 {
		q.terms, q.minor = q.minor, nil
	}
	// Long words are the likeliest to be rare, so they are the ones to keep.
	slices.SortStableFunc(q.terms, func(a, b term) int { return len(b.spellings[0]) - len(a.spellings[0]) })
	scanned := 0
	q.terms = slices.DeleteFunc(q.terms, func(t term) bool {
		if !t.han {
			scanned += len(t.spellings)
		}
		return !t.han && scanned > maxScannedTerms
	})
	q.terms, q.minor = q.terms[:min(len(q.terms), maxTerms)], q.minor[:min(len(q.minor), maxTerms)]
	return q
}

func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(",;?!", r) || r >= utf8.RuneSelf && r != '’' && unicode.IsPunct(r)
}

// splitScripts cuts wherever Chinese meets anything else.
func splitScripts(field string) (runs []string) {
	start, inHan := 0, false
	for i, r := range field {
		if words.IsHan(r) != inHan && i > 0 {
			runs, start = append(runs, field[start:i]), i
		}
		inHan = words.IsHan(r)
	}
	return append(runs, field[start:])
}

func (q *question) add(t term, minor bool) {
	list := &q.terms
	if minor {
		list = &q.minor
	}
	if !slices.ContainsFunc(*list, func(known term) bool {
		return known.stem == t.stem && (t.stem != "" || known.spellings[0] == t.spellings[0])
	}) {
		*list = append(*list, t)
	}
}

// addWord takes "well-known" and "Anna's" apart, but keeps "a_b", "50%", "v1.2" and "JIRA-12" as they are.
func (q *question) addWord(text string) {
	if !strings.ContainsFunc(text, words.IsWordRune) {
		return
	}
	joints := "-/'’"
	if strings.ContainsFunc(text, unicode.IsDigit) {
		joints = ""
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !words.IsWordRune(r) && !strings.ContainsRune(joints, r) }) {
		q.add(term{spellings: []string{text}}, false)
		return
	}
	analyser := words.Load()
	for _, token := range words.Tokenise(nil, text, analyser.Stem) {
		q.add(term{spellings: analyser.Beginnings(token.Text), stem: token.Stem}, analyser.IsFiller(token.Text))
	}
}

// addChinese adds every pair of neighbours outside filler, since a dictionary would not know the names in someone's notes.
func (q *question) addChinese(run []rune) {
	analyser := words.Load()
	isFiller := func(characters []rune) bool { return analyser.IsFiller(analyser.Normalise(string(characters))) }
	inPhrase := make([]bool, len(run)+1)
	for start := range run {
		for end := start + 2; end <= min(start+longestFiller, len(run)); end++ {
			if isFiller(run[start:end]) {
				copy(inPhrase[start:end], slices.Repeat([]bool{true}, longestFiller))
			}
		}
	}
	inPhrase[len(run)] = true
	for i := range run {
		if i+1 < len(run) {
			q.add(term{spellings: []string{string(run[i : i+2])}, han: true}, inPhrase[i] || inPhrase[i+1])
		}
		if !inPhrase[i] && !isFiller(run[i:i+1]) {
			// A character with only filler beside it is a word of its own: 猫 in 我的猫在哪里.
			alone := (i == 0 || inPhrase[i-1] || isFiller(run[i-1:i])) && (inPhrase[i+1] || isFiller(run[i+1:i+2]))
			q.add(term{spellings: []string{string(run[i])}, han: true}, !alone)
		}
	}
}

// longBeginning is the length from which two words that begin alike are taken to be related: "transcribe" and "transcript".
const longBeginning = 6

// usesIn counts the term in folded text, and gives a spelling of it that occurs there.
func (t term) usesIn(text string) (count int, found string) {
	for _, spelling := range t.spellings {
		for from := 0; ; from += len(spelling) {
			next := strings.Index(text[from:], spelling)
			if next < 0 {
				break
			}
			if from += next; t.stem == "" || t.isWordAt(text, from, spelling) {
				count, found = count+1, spelling
			}
		}
	}
	return count, found
}

func (t term) isWordAt(text string, start int, beginning string) bool {
	if before, _ := utf8.DecodeLastRuneInString(text[:start]); words.IsWordRune(before) {
		return false
	}
	word := text[start:]
	if end := strings.IndexFunc(word, func(r rune) bool { return !words.IsWordRune(r) }); end >= 0 {
		word = word[:end]
	}
	return len(beginning) >= longBeginning || words.Load().Stem(word) == t.stem
}
