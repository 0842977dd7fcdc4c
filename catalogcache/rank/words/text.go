package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// maxStemBytes keeps hashes and other long runs of letters away from the stemmer.
const maxStemBytes = 32

// Token is a word of an alphabetic script, or a single Han character.
type Token struct {
	Text string
	// Stem is what is compared. For a Han character it is the character.
	Stem string
	Han  bool
	// Joined says that the token continues the one before: nothing parts two Han
	// characters, and no more than spaces or hyphens part anything else.
	Joined bool
	// Start is the token's offset in the normalised text.
	Start int
}

// Fold folds width and case.
func Fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// Normalise folds width, case and traditional characters.
func (a *Analyser) Normalise(text string) string {
	return strings.Map(func(r rune) rune {
		if IsHan(r) {
			return cmp.Or(a.simplified[r], r)
		}
		return r
	}, Fold(text))
}

// IsHan reports whether r is a Chinese character.
func IsHan(r rune) bool {
	return r >= 0x3400 && (r >= 0x4e00 && r <= 0x9fff || unicode.Is(unicode.Han, r))
}

// IsWordRune reports whether r can be part of a word of an alphabetic script.
func IsWordRune(r rune) bool {
	return !IsHan(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r))
}

// Tokenise appends the tokens of normalised text.
func Tokenise(tokens []Token, text string, stem func(string) string) []Token {
	joined, afterHan := false, false
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		end := start + size
		switch {
		case IsHan(r):
			parted := afterHan && tokens[len(tokens)-1].End() != start
			tokens = append(tokens, Token{Text: text[start:end], Stem: text[start:end], Han: true, Joined: joined && !parted, Start: start})
			joined, afterHan = true, true
		case IsWordRune(r):
			end = wordEnd(text, end)
			tokens = append(tokens, Token{Text: text[start:end], Stem: stem(text[start:end]), Joined: joined, Start: start})
			joined, afterHan = true, false
		case !strings.ContainsRune(" -_/'’", r):
			joined = false
		}
		start = end
	}
	return tokens
}

// End is the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

func wordEnd(text string, end int) int {
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !IsWordRune(r) {
			break
		}
		end += size
	}
	// The signs are all that tells c++ and c# from c.
	for _, sign := range [...]string{"++", "#"} {
		if rest, ok := strings.CutPrefix(text[end:], sign); ok && (rest == "" || !IsWordRune(rune(rest[0])) || rest[0] >= utf8.RuneSelf) {
			return end + len(sign)
		}
	}
	return end
}

// Stem gives what the forms of a lower-case word have in common.
func (a *Analyser) Stem(word string) string {
	if stem, ok := a.stems[word]; ok {
		return stem
	}
	if number, plural := strings.CutSuffix(word, "s"); plural && len(number) > 1 && IsNumber(number) {
		return number
	}
	if len(word) <= 2 || len(word) > maxStemBytes {
		return word
	}
	if singular, plural := strings.CutSuffix(word, "s"); plural && !strings.ContainsAny(singular, "aeiouy") && !strings.HasSuffix(singular, "s") {
		// The stemmer leaves the plural of an abbreviation such as "pdf".
		return singular
	}
	stem := english.Stem(word, true)
	if strings.HasSuffix(stem, "ue") {
		// The stemmer leaves "queue", but cuts "queued" to "queu".
		return stem[:len(stem)-1]
	}
	return stem
}

// Beginnings gives prefixes, one of which starts every form of a lower-case word: "writ" and "wrote" for "writing".
func (a *Analyser) Beginnings(word string) []string {
	stem := a.Stem(word)
	var beginnings []string
	// Two letters would be too short a beginning for "try" and "tried", or one for "die" and "dying".
	if len(stem) == 3 && stem[1:] == "ie" {
		beginnings = []string{stem, stem[:1] + "ying"}
	} else if len(stem) == 3 && stem[2] == 'i' && !strings.ContainsAny(stem[:2], "aeiou") {
		beginnings = []string{stem, stem[:2] + "y"}
	}
	for _, form := range append([]string{word}, a.irregular[stem]...) {
		shared := 0
		for shared < min(len(form), len(stem)) && form[shared] == stem[shared] {
			shared++
		}
		if shared < min(len(stem), 3) || shared < len(stem)-1 {
			beginnings = append(beginnings, form)
			continue
		}
		// Endings change these last letters: study and studies, write and writing.
		if shared > 3 && strings.ContainsRune("eiy", rune(form[shared-1])) {
			shared--
		}
		beginnings = append(beginnings, strings.ToValidUTF8(form[:shared], ""))
	}
	slices.Sort(beginnings)
	shortest := beginnings[:1]
	for _, beginning := range beginnings[1:] {
		if !strings.HasPrefix(beginning, shortest[len(shortest)-1]) {
			shortest = append(shortest, beginning)
		}
	}
	return shortest
}

// IsNumber reports whether text has only digits.
func IsNumber(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}
