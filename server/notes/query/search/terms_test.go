package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gatewayd/catalogcache/rank/words"
)

func spellingsOf(terms []term) (all []string) {
	for _, t := range terms {
		all = append(all, t.spellings...)
	}
	return slices.Sorted(slices.Values(all))
}

func TestAQuestionsTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Why was Anna's well-known release postponed?": "anna knew know postpon releas",
		"is 50% of a_b in JIRA-12 (v1.2)?":             "50% a_b jira-12 v1.2",
		"为什么ＡＰＩ推迟发布":                                   "api 发布 推迟 迟发",
		"love and hope":                                "and hop lov",
		"?! --":                                        "",
	} {
		if got := strings.Join(spellingsOf(parseQuestion(text).terms), " "); got != want {
			t.Errorf("%q has the terms %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextGivesBoundedTermsThatItHoldsItself(t *testing.T) {
	parts := strings.Split("a|I|'|’|s|ies|ing|é|İ|ß|Я|猫|的|什么|發布|の|1|0s|-|/|.|_|#|+|%| | | |，|\u0301|\u200b|😀|study|wrote|dying", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range 1 + random.IntN(1<<random.IntN(9)) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		q := parseQuestion(text.String())
		if len(q.terms) > maxTerms || slices.Contains(spellingsOf(append(q.terms, q.minor...)), "") {
			t.Fatalf("%q has the terms %q", text.String(), spellingsOf(q.terms))
		}
		for _, term := range q.terms {
			if uses, _ := term.usesIn(words.Fold(text.String())); uses == 0 {
				t.Fatalf("%q does not hold its own term %q", text.String(), term.spellings)
			}
		}
	}
}
