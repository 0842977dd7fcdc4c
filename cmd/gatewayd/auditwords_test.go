package main

import (
	"testing"

	"gatewayd/audit"
	"gatewayd/server/console/history"
)

func TestARuleOnAPageThatCannotBeNamedShowsItsID(t *testing.T) {
	var entry history.Entry
	entry.Change = &audit.Change{Notebook: &audit.NotebookChange{ID: "20260505120000-page123", Document: true, Added: true}}
	output{t, describeEntry(entry)}.has("20260505120000-page123: no rule -> NONE")
}
