// The race detector makes sync.Pool drop items at random, so under it the bytes allocated say nothing about the parser.

//go:build !race

package document

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestContentPastALimitIsRefusedBeforeATreeIsBuilt(t *testing.T) {
	for _, text := range []string{fill("a\n\n"), fill("a\r\r"), fill("- a\n"), fill("# a\n"), fill("a\n"), fill("> "), fill("- "), fill("{{{\n"), fill("a") + fill("b")} {
		for _, name := range []string{"markdown", "kramdown"} {
			var err error
			if bytes := allocated(func() { _, err = parsers[name](t.Context(), text) }); !errors.Is(err, ErrTooLarge) || bytes > 8*MaxBytes {
				t.Errorf("%s %.10q: %v, after %d bytes", name, text, err, bytes)
			}
		}
	}
}

func TestCostlyContentTakesBoundedMemory(t *testing.T) {
	for what, text := range costly {
		for name, parse := range parsers {
			if name == inDOM && !strings.Contains(what, "<") {
				continue
			}
			var err error
			if bytes := allocated(func() { _, err = parse(t.Context(), text) }); bytes > 300<<20 {
				t.Errorf("%s %q: %d MB were allocated (%v)", name, what, bytes>>20, err)
			}
		}
	}
}
