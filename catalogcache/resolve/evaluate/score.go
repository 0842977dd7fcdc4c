package main

import (
	"fmt"
	"math"
	"slices"
)

// depth is the 8 of nDCG@8.
const depth = 8

// summary averages over the needs that have an answer, and counts the hopeless ones apart.
type summary struct {
	answerable, rightFirst, exactFirst, unanswered int
	hopeless, hopelessAnswered                     int
	ndcgSum                                        float64
}

// add takes the grades of the candidates, in order, and all the grades that the need has.
func (s *summary) add(grades, labels []int) {
	if dcg(ideal(labels)) == 0 {
		s.hopeless++
		s.hopelessAnswered += min(len(grades), 1)
		return
	}
	s.answerable++
	s.ndcgSum += ndcg(grades, labels)
	switch {
	case len(grades) == 0:
		s.unanswered++
	case grades[0] >= 2:
		s.exactFirst++
		s.rightFirst++
	case grades[0] > 0:
		s.rightFirst++
	}
}

func (s *summary) String() string {
	needs := float64(max(s.answerable, 1))
	return fmt.Sprintf("nDCG@8 %.3f, first hit relevant %.0f%% (grade 2: %.0f%%), unanswered %d of %d, hopeless answered %d of %d",
		s.ndcgSum/needs, 100*float64(s.rightFirst)/needs, 100*float64(s.exactFirst)/needs,
		s.unanswered, s.answerable, s.hopelessAnswered, s.hopeless)
}

func ndcg(grades, labels []int) float64 {
	if best := dcg(ideal(labels)); best > 0 {
		return dcg(grades) / best
	}
	return 0
}

func ideal(labels []int) []int {
	return slices.SortedFunc(slices.Values(labels), func(a, b int) int { return b - a })
}

func dcg(grades []int) float64 {
	var sum float64
	for i, grade := range grades[:min(len(grades), depth)] {
		sum += (math.Exp2(float64(grade)) - 1) / math.Log2(float64(i+2))
	}
	return sum
}
