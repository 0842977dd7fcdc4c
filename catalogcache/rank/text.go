package rank

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// maxStemBytes keeps hashes and other long runs of letters away from the stemmer.
const maxStemBytes = 32

// token is a word of an alphabetic script, or a single Han character.
type token struct {
	text string
	// stem is what is compared. For a Han character it is the character.
	stem string
	han  bool
	// joined says that the token continues the one before: nothing parts two Han
	// characters, and no more than spaces or hyphens part anything else.
	joined bool
	// start is the token's offset in the normalised text.
	start int
}

// normalise folds width, case and traditional characters.
func (v *vocabulary) normalise(text string) string {
	return strings.Map(func(r rune) rune {
		if isHan(r) {
			if simple, ok := v.simplified[r]; ok {
				return simple
			}
			return r
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

func isHan(r rune) bool {
	return r >= 0x3400 && (r >= 0x4e00 && r <= 0x9fff || unicode.Is(unicode.Han, r))
}

func isWordRune(r rune) bool {
	return !isHan(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r))
}

// tokenise appends the tokens of normalised text.
func tokenise(tokens []token, text string, stem func(string) string) []token {
	joined, afterHan := false, false
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		end := start + size
		switch {
		case isHan(r):
			parted := afterHan && tokens[len(tokens)-1].end() != start
			tokens = append(tokens, token{text: text[start:end], stem: text[start:end], han: true, joined: joined && !parted, start: start})
			joined, afterHan = true, true
		case isWordRune(r):
			end = wordEnd(text, end)
			tokens = append(tokens, token{text: text[start:end], stem: stem(text[start:end]), joined: joined, start: start})
			joined, afterHan = true, false
		case !strings.ContainsRune(" -_/'’", r):
			joined = false
		}
		start = end
	}
	return tokens
}

func (t token) end() int { return t.start + len(t.text) }

func wordEnd(text string, end int) int {
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !isWordRune(r) {
			break
		}
		end += size
	}
	// The signs are all that tells c++ and c# from c.
	for _, sign := range [...]string{"++", "#"} {
		if rest, ok := strings.CutPrefix(text[end:], sign); ok && (rest == "" || !isWordRune(rune(rest[0])) || rest[0] >= utf8.RuneSelf) {
			return end + len(sign)
		}
	}
	return end
}

func (v *vocabulary) stem(word string) string {
	if stem, ok := v.stems[word]; ok {
		return stem
	}
	if number, plural := strings.CutSuffix(word, "s"); plural && len(number) > 1 && isNumber(number) {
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
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isWordRune(r) }) {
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
