package search

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatewayd/upstream/sqlscope"
)

// All SQL in this package calls the row of unchecked_blocks that it tests b.
const (
	// A container repeats the text of the blocks inside it.
	containers = "'l', 'i', 'b', 's', 'callout'"
	// An embed's or a database's row repeats text that stands elsewhere.
	isLeaf = "b.type NOT IN ('d', " + containers + ", 'query_embed', 'av')"

	labels       = "b.name || ' ' || b.alias || ' ' || b.memo"
	labelledText = "(iif(b.type IN (" + containers + "), '', b.content) || ' ' || " + labels + ")"
)

// Filter narrows a search. Its zero value narrows nothing.
type Filter struct {
	// Within has notebooks' ids, each optionally followed by a storage path. A hit is at or below one of them.
	Within []string
	// Types are short names, such as "p". Without them, containers are left out.
	Types []string
	// UpdatedFrom and UpdatedBefore are times as the index spells them, yyyyMMddHHmmss.
	UpdatedFrom, UpdatedBefore string
}

func (f Filter) conditions() []string {
	var conditions, places []string
	for _, place := range f.Within {
		notebookID, folder, below := strings.Cut(place, "/")
		if place = "b.box = " + sqlscope.Literal(notebookID); below {
			place += " AND instr(b.path, " + sqlscope.Literal("/"+folder) + ") = 1"
		}
		places = append(places, place)
	}
	if len(places) > 0 {
		conditions = append(conditions, anyOf(places))
	}
	if len(f.Types) > 0 {
		conditions = append(conditions, "b.type IN ("+sqlscope.Literals(f.Types)+")")
	}
	if f.UpdatedFrom != "" {
		conditions = append(conditions, "b.updated >= "+sqlscope.Literal(f.UpdatedFrom))
	}
	if f.UpdatedBefore != "" {
		conditions = append(conditions, "b.updated < "+sqlscope.Literal(f.UpdatedBefore))
	}
	return conditions
}

func allOf(conditions ...string) string {
	if len(conditions) == 0 {
		return "1"
	}
	return "(" + strings.Join(conditions, ") AND (") + ")"
}

func anyOf(conditions []string) string { return "(" + strings.Join(conditions, " OR ") + ")" }

func inDocuments(condition string) string {
	return "b.root_id IN (SELECT b.id FROM unchecked_blocks b WHERE b.parent_id = '' AND " + condition + ")"
}

// hasTag reads a column such as "#a# #b/c#", where SiYuan escapes some tags as HTML and not others.
func hasTag(label string) string {
	var spellings []string
	for _, spelling := range slices.Compact([]string{label, html.EscapeString(label)}) {
		spellings = append(spellings, sqlscope.Holds("b.tag", "#"+spelling+"#"), sqlscope.Holds("b.tag", "#"+spelling+"/"))
	}
	return anyOf(spellings)
}

func holdsAll(text string, words []string) string {
	var conditions []string
	for _, word := range words {
		conditions = append(conditions, sqlscope.Holds(text, word))
	}
	return allOf(conditions...)
}

// beginsWord is the condition that text, which holds word, has it at the start of a word, or with whole as all of one.
// It holds for any word that is not plain ASCII.
func beginsWord(text, word string, whole bool) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !(unicode.IsLetter(r) || unicode.IsDigit(r)) }) {
		return "1"
	}
	space, boundary := "", ""
	if whole {
		space, boundary = " ", "[^a-z0-9]"
	}
	// The LIKE settles most rows at a fraction of the cost of the GLOB.
	return fmt.Sprintf("(%s LIKE '%% %s%s%%' OR ' ' || lower(%[1]s) || ' ' GLOB '*[^a-z0-9]%[2]s%[4]s*')", text, strings.ToLower(word), space, boundary)
}
