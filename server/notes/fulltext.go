package notes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// byFrequency has the Latin letters and the digits, commonest first.
const byFrequency = "etaoinsrhldcumfpgwyb012vk3456789xjqz"

// FullTextMatch gives a SELECT of rowids of main.blocks that has at least the rows which hold all the words, or "".
// It ends in its WHERE. The kernel's full-text index has a token for each character, so a short, rare piece of a word
// is several times quicker to find than all of it.
func (n *Notes) FullTextMatch(ctx context.Context, words ...string) (string, error) {
	pieces := rarestPieces(words)
	if len(pieces) == 0 {
		return "", nil
	}
	// The owner can make the index heed letter case.
	folding, err := upstream.Query[struct{}](ctx, n.Kernel,
		"SELECT name FROM sqlite_master WHERE name = 'blocks_fts' AND instr(sql, 'siyuan case_insensitive') > 0 LIMIT 1")
	if len(folding) == 0 {
		return "", err
	}
	return "SELECT rowid FROM main.blocks_fts WHERE blocks_fts MATCH " + sqlscope.Literal(`"`+strings.Join(pieces, `" "`)+`"`), nil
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
