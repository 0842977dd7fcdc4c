package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gatewayd/upstream/sqlscope"
)

// byFrequency has the Latin letters, the digits and the question mark, commonest first. The index also holds every block's id and times.
const byFrequency = "e0t2a1idosnrlu4pc35hm6789gfybwvkxjqz?"

// mostPieces is how many pieces of Latin text are still quicker to look up than one pass over all blocks.
const mostPieces = 2

// pieces are short parts of words, to be looked up in SiYuan's full-text index. That index has a token for each
// character, so a rare piece of a word is several times quicker to find than all of it. It only gives candidates.
type pieces struct {
	texts    []string
	operator string
}

// piecesOfAll finds at least the rows that hold all the words.
func piecesOfAll(words []string) pieces {
	rarities := map[string]int{}
	for _, word := range words {
		if piece, rarity := rarestPiece(word); piece != "" {
			rarities[piece] = rarity
		}
	}
	texts := slices.SortedFunc(maps.Keys(rarities), func(a, b string) int { return cmp.Or(rarities[b]-rarities[a], strings.Compare(a, b)) })
	return pieces{texts[:min(len(texts), mostPieces)], " AND "}
}

func (p pieces) rarest() []string { return p.texts[:min(len(p.texts), 1)] }

// piecesOfAny finds at least the rows that hold one of the words. It is empty if a pass over all blocks is needed, or quicker.
func piecesOfAny(words []string) pieces {
	found, latin := pieces{operator: " OR "}, 0
	for _, word := range words {
		piece, _ := rarestPiece(word)
		if strings.ContainsAny(piece, byFrequency) {
			latin++
		}
		if piece == "" || latin > mostPieces {
			return pieces{}
		}
		found.texts = append(found.texts, piece)
	}
	return found
}

// MayHoldAny is a quick condition on a row b of blocks, which every row passes that holds one of the texts.
func MayHoldAny(texts []string) string {
	if match := piecesOfAny(texts).match(); match != "" {
		return inFullText(match)
	}
	return "1"
}

func inFullText(match string) string {
	return "b.rowid IN (SELECT rowid FROM blocks_fts WHERE blocks_fts MATCH " + match + ")"
}

// match is the right side of a MATCH, or "" without pieces. If the owner has made the index heed letter case,
// it asks for every spelling.
func (p pieces) match() string {
	if len(p.texts) == 0 {
		return ""
	}
	var folded, spelled []string
	for _, text := range p.texts {
		folded = append(folded, `"`+text+`"`)
		spelled = append(spelled, `("`+strings.Join(spellings(text), `" OR "`)+`")`)
	}
	return "(SELECT iif(instr(sql, 'case_insensitive'), " + sqlscope.Literal(strings.Join(folded, p.operator)) + ", " +
		sqlscope.Literal(strings.Join(spelled, p.operator)) + ") FROM sqlite_master WHERE name = 'blocks_fts')"
}

// spellings gives text in every mix of upper and lower case.
func spellings(text string) []string {
	all := []string{""}
	for _, letter := range text {
		var longer []string
		for _, start := range all {
			for _, form := range slices.Compact([]rune{letter, unicode.ToUpper(letter)}) {
				longer = append(longer, start+string(form))
			}
		}
		all = longer
	}
	return all
}

// rarestPiece keeps to the characters whose folding is beyond doubt. It gives "" if the word has no such piece.
func rarestPiece(word string) (best string, bestRarity int) {
	letters := []rune(word)
	bestRarity = -1
	for start := range letters {
		piece := letters[start:min(start+3, len(letters))]
		if rarity := rarityOf(piece); rarity > bestRarity {
			best, bestRarity = strings.ToLower(string(piece)), rarity
		}
	}
	return best, bestRarity
}

// rarityOf is -1 for a piece that is of no use.
func rarityOf(piece []rune) (rarity int) {
	for _, letter := range piece {
		switch place := strings.IndexRune(byFrequency, unicode.ToLower(letter)); {
		case unicode.Is(unicode.Han, letter):
			rarity += 2 * len(byFrequency)
		case letter <= unicode.MaxASCII && place >= 0 && len(piece) == 3:
			rarity += place
		default:
			return -1
		}
	}
	return rarity
}
