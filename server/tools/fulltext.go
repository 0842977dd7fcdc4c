package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gatewayd/upstream"
)

// byFrequency has the Latin letters and the digits, commonest first.
const byFrequency = "etaoinsrhldcumfpgwyb012vk3456789xjqz"

// fullTextQuery gives a query of the kernel's full-text index that finds at least the rows that hold the words, or "".
// That index has a token for each character, so a short, rare piece of a word is several times quicker than all of it.
func (r *ranking) fullTextQuery() string {
	pieces := rarestPieces(r.search.words)
	if len(pieces) == 0 || r.err != nil {
		return ""
	}
	// The owner can make the index heed letter case.
	var folding []struct{}
	if folding, r.err = upstream.Query[struct{}](r.ctx, r.kernel,
		"SELECT name FROM sqlite_master WHERE name = 'blocks_fts' AND instr(sql, 'siyuan case_insensitive') > 0 LIMIT 1"); len(folding) == 0 {
		return ""
	}
	return `"` + strings.Join(pieces, `" "`) + `"`
}

// rarestPieces picks a piece from each of at most two words. It keeps to the characters whose folding is beyond doubt.
func rarestPieces(words []string) []string {
	rarities := map[string]int{}
	for _, word := range words {
		letters, best, bestRarity := []rune(word), "", -1
		for start := range letters {
			piece := letters[start:min(start+3, len(letters))]
			if rarity := rarityOf(piece); rarity > bestRarity {
				best, bestRarity = strings.ToLower(string(piece)), rarity
			}
		}
		if best != "" {
			rarities[best] = bestRarity
		}
	}
	pieces := slices.SortedFunc(maps.Keys(rarities), func(a, b string) int { return cmp.Or(rarities[b]-rarities[a], strings.Compare(a, b)) })
	return pieces[:min(len(pieces), 2)]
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
