package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// searchTerms are ten of each kind, all taken from the workspace and all found in Work.
type searchTerms struct {
	// common are the most frequent words, rare ones are in a handful of blocks, and titled ones in a few titles.
	common, rare, titled []string
	// tags are on documents, since siyuan-mcp finds no others.
	tags []string
	// questions have the words of two paragraphs, so that no block holds them all.
	questions []string
}

const termsOfAKind = 10

var latinWord = regexp.MustCompile(`\b[a-z]{3,}\b`)

func (w workspace) searchTerms() (terms searchTerms) {
	sample := func(column, condition string, count int) []string {
		return w.column(fmt.Sprintf("SELECT lower(%s) AS value FROM blocks WHERE box = '%s' AND id <> box AND %s ORDER BY substr(id, 16) LIMIT %d", column, w.work, condition, count))
	}
	paragraphs := sample("content", "type = 'p' AND length > 40 AND markdown NOT LIKE '%((%'", 3000)
	terms.common = byFrequency(paragraphs)
	terms.rare = w.inFewRows(paragraphs, "type NOT IN ('l', 'i')")
	terms.titled = w.inFewRows(sample("content", "parent_id = ''", 3000), "parent_id = ''")
	for _, tags := range sample("tag", "parent_id = '' AND tag <> ''", termsOfAKind) {
		terms.tags = append(terms.tags, strings.Split(tags, "#")[1])
	}
	for i := 1; i < len(paragraphs) && len(terms.questions) < termsOfAKind; i += 2 {
		first, second := latinWord.FindAllString(paragraphs[i-1], 5), latinWord.FindAllString(paragraphs[i], 4)
		if len(first)+len(second) == 9 {
			terms.questions = append(terms.questions, "why did "+strings.Join(append(first, second...), " ")+"?")
		}
	}
	if min(len(terms.common), len(terms.rare), len(terms.titled), len(terms.tags), len(terms.questions)) == 0 {
		check(errors.New("the workspace has too little text in Latin letters to search"))
	}
	terms.common = terms.common[:min(len(terms.common), termsOfAKind)]
	return terms
}

// byFrequency gives the words of the texts, the most frequent first.
func byFrequency(texts []string) []string {
	uses := map[string]int{}
	for _, word := range latinWord.FindAllString(strings.Join(texts, " "), -1) {
		uses[word]++
	}
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) })
}

// inFewRows picks words of the texts that at most eight of the rows hold, one from a text.
func (w workspace) inFewRows(texts []string, rows string) (found []string) {
	frequent := byFrequency(texts)
	frequent = frequent[:len(frequent)/2]
	for _, text := range texts {
		words := slices.DeleteFunc(latinWord.FindAllString(text, -1), func(word string) bool { return slices.Contains(frequent, word) })
		if len(words) > 0 && len(w.column("SELECT id AS value FROM blocks WHERE "+rows+" AND content LIKE '%"+words[0]+"%' LIMIT 9")) < 9 {
			if found = append(found, words[0]); len(found) == termsOfAKind {
				break
			}
		}
	}
	return found
}
