package compat

import (
	"regexp"
	"testing"
)

func TestOnlyTheExactReleaseCountsAsTested(t *testing.T) {
	release := Release()
	for version, want := range map[string]bool{
		release: true, "v" + release: true,
		release + "-beta.1": false, release + "0": false, release[:len(release)-2]: false, "": false,
	} {
		if got := Tested(version); got != want {
			t.Errorf("Tested(%q) = %v, want %v", version, got, want)
		}
	}
}

// The record is edited by hand.
func TestRecordIsWellFormed(t *testing.T) {
	record := Pinned()
	if record.Format != 1 || len(record.Files) == 0 || len(record.Routes) == 0 {
		t.Fatalf("format %d, %d files, %d routes", record.Format, len(record.Files), len(record.Routes))
	}
	expect := func(pattern, value string) {
		if !regexp.MustCompile("^" + pattern + "$").MatchString(value) {
			t.Errorf("%q does not match %s", value, pattern)
		}
	}
	expect(`\d+\.\d+\.\d+`, record.Release)
	expect(`[0-9a-f]{40}`, record.Commit)
	for path, digest := range record.Files {
		expect(`kernel/[\w/]+\.(go|mod)`, path)
		expect(`[0-9a-f]{64}`, digest)
	}
	for _, route := range record.Routes {
		expect(`[A-Z]+ /api/\S+`, route)
	}
}
