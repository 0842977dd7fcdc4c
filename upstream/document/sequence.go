package document

import (
	"slices"
	"sort"
)

// maxDifferences bounds the time and memory of a comparison. Past it, all between the common ends counts as changed.
const maxDifferences = 1500

// hunk is a stretch of two sequences that is either the same in both, or replaced.
type hunk struct {
	oldFrom, oldTo, newFrom, newTo int
	same                           bool
}

// compare cuts two sequences into hunks that keep as much as possible.
func compare[T comparable](before, after []T) []hunk {
	prefix, suffix, shorter := 0, 0, min(len(before), len(after))
	for prefix < shorter && before[prefix] == after[prefix] {
		prefix++
	}
	for suffix < shorter-prefix && before[len(before)-1-suffix] == after[len(after)-1-suffix] {
		suffix++
	}
	kept := []hunk{{0, prefix, 0, prefix, true}}
	for _, h := range commonRuns(before[prefix:len(before)-suffix], after[prefix:len(after)-suffix]) {
		kept = append(kept, hunk{prefix + h.oldFrom, prefix + h.oldTo, prefix + h.newFrom, prefix + h.newTo, true})
	}
	kept = append(kept, hunk{len(before) - suffix, len(before), len(after) - suffix, len(after), true})
	var hunks []hunk
	var last hunk
	for _, h := range kept {
		if last.oldTo < h.oldFrom || last.newTo < h.newFrom {
			hunks = append(hunks, hunk{last.oldTo, h.oldFrom, last.newTo, h.newFrom, false})
		}
		if last = h; h.oldFrom < h.oldTo {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// commonRuns is Myers's algorithm. rounds[d][i] is how far into a one gets with i deletions and d-i insertions.
func commonRuns[T comparable](a, b []T) []hunk {
	var rounds [][]int32
	start := func(d, i int) (x, previous int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && rounds[d-1][i-1] < rounds[d-1][i]:
			return int(rounds[d-1][i]), i
		}
		return int(rounds[d-1][i-1]) + 1, i - 1
	}
	for d := 0; d <= maxDifferences && len(a) > 0 && len(b) > 0; d++ {
		rounds = append(rounds, make([]int32, d+1))
		for i := 0; i <= d; i++ {
			x, _ := start(d, i)
			for x < len(a) && x+d-2*i < len(b) && a[x] == b[x+d-2*i] {
				x++
			}
			if rounds[d][i] = int32(x); x < len(a) || x+d-2*i < len(b) {
				continue
			}
			var runs []hunk
			for ; d >= 0; d-- {
				from, previous := start(d, i)
				if to := int(rounds[d][i]); from < to {
					runs = append(runs, hunk{from, to, from + d - 2*i, to + d - 2*i, true})
				}
				i = previous
			}
			slices.Reverse(runs)
			return runs
		}
	}
	return nil
}

// counterparts gives for each of after the index in before of what it was, or -1. Replaced elements pair up in order.
func counterparts[T comparable](before, after []T) []int {
	indexes := make([]int, len(after))
	for _, h := range compare(before, after) {
		for i := h.newFrom; i < h.newTo; i++ {
			if indexes[i] = h.oldFrom + i - h.newFrom; indexes[i] >= h.oldTo {
				indexes[i] = -1
			}
		}
	}
	return indexes
}

// longestRising marks a longest strictly rising subsequence of the values that are not negative.
func longestRising(values []int) []bool {
	var tails []int
	before := make([]int, len(values))
	for i, v := range values {
		if v < 0 {
			continue
		}
		length := sort.Search(len(tails), func(k int) bool { return values[tails[k]] >= v })
		if before[i] = -1; length > 0 {
			before[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	marked := make([]bool, len(values))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i >= 0; i = before[i] {
			marked[i] = true
		}
	}
	return marked
}
