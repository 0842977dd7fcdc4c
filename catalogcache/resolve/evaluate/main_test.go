package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatewayd/catalogcache/catalogtest"
)

func TestNDCGUsesExponentialGainAndEightPlaces(t *testing.T) {
	labels := []int{1, 2}
	for _, test := range []struct {
		grades []int
		want   float64
	}{
		{[]int{2, 1}, 1},
		{[]int{1, 2}, 0.7967},
		{[]int{0, 0, 0, 0, 0, 0, 0, 0, 2}, 0},
	} {
		if got := ndcg(test.grades, labels); math.Abs(got-test.want) > 1e-4 {
			t.Errorf("%v scores %v, want %v", test.grades, got, test.want)
		}
	}
}

func TestRunScoresUnansweredNeedsAsZero(t *testing.T) {
	write := func(content string) string {
		path := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	catalog := write(string(catalogtest.JSON(catalogtest.Root(catalogtest.Entry("a", "Jira tickets.", "Jira 工单。")))))
	relevant := `"relevant":{"` + catalogtest.Repository("a") + `":2}}` + "\r\n"
	needs := write("\ufeff" + `{"need":"jira",` + relevant + `{"need":"pizza",` + relevant + `{"need":"tickets"}` + "\n\n" + `{"need":"golf"}`)

	var out strings.Builder
	want := "all:  nDCG@8 0.500, first hit relevant 50% (grade 2: 50%), unanswered 1 of 2, hopeless answered 1 of 2\n"
	if err := run(&out, catalog, needs, false); err != nil || !strings.HasPrefix(out.String(), want) {
		t.Errorf("got %q and %v", out.String(), err)
	}
	if err := run(&out, catalog, write(`{"need":"a"} {`), false); err == nil || !strings.Contains(err.Error(), "need 2") {
		t.Errorf("a broken line gives %v", err)
	}
}
