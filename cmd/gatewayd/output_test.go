package main

import (
	"strings"
	"testing"
)

func TestTableAlignsWideCharacters(t *testing.T) {
	var rows table
	var printed strings.Builder
	rows.add("日记", "R")
	rows.add("Cafe\u0301s", "RW", "")
	rows.flush(&printed)
	if wanted := "日记   R\nCafe\u0301s  RW\n"; printed.String() != wanted {
		t.Errorf("got %q, want %q", printed.String(), wanted)
	}
}
