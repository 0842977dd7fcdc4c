package resolve

import (
	"cmp"
	"slices"
	"sync"

	"gatewayd/catalogcache/rank"
)

// OwnTool is one of the gateway's own tools. Its text is ours, so models may see its name.
type OwnTool struct {
	Name        string
	Description string
	// Keywords are words and short phrases, in English and Chinese.
	Keywords []string
}

type analysedTool struct {
	tool    OwnTool
	profile *rank.Profile
}

// analysedTools holds an *analysedTool by name. The same few tools come with every call.
var analysedTools sync.Map

func (t OwnTool) profile() *rank.Profile {
	if value, ok := analysedTools.Load(t.Name); ok {
		if known := value.(*analysedTool); known.tool.Description == t.Description && slices.Equal(known.tool.Keywords, t.Keywords) {
			return known.profile
		}
	}
	t.Keywords = slices.Clone(t.Keywords)
	profile := rank.NewProfile(t.Name, t.Description, t.Keywords)
	analysedTools.Store(t.Name, &analysedTool{t, profile})
	return profile
}

// notesSubject is what all of the gateway's tools are about, and partsOfNotes are things that few other programs have.
var (
	notesSubject = sync.OnceValue(func() *rank.Profile {
		return rank.NewProfile("SiYuan 思源", "notes, diary, backlinks, 反向链接, 反链", nil)
	})
	partsOfNotes = sync.OnceValue(func() *rank.Profile { return rank.NewProfile("", "document block paragraph outline tag snapshot", nil) })
)

// match is stricter than for a caller's tools. Ours have everyday names, yet work on notes alone: create_document
// makes no slide deck, and get_database reads no Postgres. So the need must speak of notes, or else of a part of
// them and of no subject that the tool lacks.
func (t OwnTool) match(need *rank.Need) (hit rank.Hit, fits bool) {
	hit = need.Match(t.profile())
	return hit, hit.Strong && (need.Names(notesSubject()) || hit.Whole && need.Names(partsOfNotes()))
}

// RankTools returns the indexes of the tools that share a word with query, in either
// language, best first. A tool whose very name is the query comes first.
func RankTools(query string, tools []OwnTool) []int {
	need := rank.ParseNeed(query)
	scores := make([]float32, len(tools))
	var order []int
	for i, tool := range tools {
		scores[i] = need.Match(tool.profile()).Score
		if tool.Name == query {
			scores[i] += 100
		}
		if scores[i] > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}
