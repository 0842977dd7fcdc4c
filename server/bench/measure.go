package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"time"
)

// interleave times the contenders in turns, each going first equally often, and gives their medians in milliseconds.
// A tenth more rounds come first and are not counted.
func interleave(rounds int, contenders ...func(round int)) []float64 {
	warmUp := (rounds + 9) / 10
	samples := make([][]float64, len(contenders))
	for round := range warmUp + rounds {
		for turn := range contenders {
			who, started := (round+turn)%len(contenders), time.Now()
			if contenders[who](round); round >= warmUp {
				samples[who] = append(samples[who], milliseconds(time.Since(started)))
			}
		}
	}
	medians := make([]float64, len(contenders))
	for who := range contenders {
		medians[who] = median(samples[who])
	}
	return medians
}

// throughput keeps workers calling for the length of time, and gives the calls a second.
func throughput(workers int, length time.Duration, call func(worker int)) float64 {
	var calls atomic.Int64
	var failed atomic.Pointer[any]
	var running sync.WaitGroup
	started := time.Now()
	for worker := range workers {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failed.Store(&cause)
				}
			}()
			for time.Since(started) < length && failed.Load() == nil {
				call(worker)
				calls.Add(1)
			}
		})
	}
	if running.Wait(); failed.Load() != nil {
		panic(*failed.Load())
	}
	return float64(calls.Load()) / time.Since(started).Seconds()
}

func milliseconds(length time.Duration) float64 { return length.Seconds() * 1000 }

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(ratios []float64) float64 {
	var logs float64
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	return math.Exp(logs / float64(len(ratios)))
}

// table prints aligned rows when it is flushed.
type table struct{ *tabwriter.Writer }

func newTable(headings ...any) table {
	t := table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	fmt.Fprintln(t)
	t.row(headings...)
	return t
}

func (t table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = fmt.Sprint(cell)
		if number, isNumber := cell.(float64); isNumber {
			texts[i] = fmt.Sprintf("%.*f", max(0, min(2, 2-int(math.Log10(number)))), number)
		}
	}
	fmt.Fprintln(t, strings.Join(texts, "\t"))
}
