package resolve

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestKeywordsFindWhatTheTaskOnlyDescribes(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	request := Request{Task: "see which weekdays keep me busiest"}
	resolve(t, resolver, request, NoMatch)
	request.Keywords = []string{"commit heatmap", "", "提交热力图"}
	if got := names(resolve(t, resolver, request, ConsiderPlugin)); got[0] != "dsh-squares" {
		t.Errorf("the candidates are %q", got)
	}
}

func TestKeywordsNeverChangeWhatCountsAsCurrent(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	current := Current{
		Tools:   []Capability{{Name: "tracker", Description: "Create Jira issues."}},
		Plugins: []Plugin{{ModuleName: "@example/issues", Enabled: true}},
	}
	loose := []string{"search notes", "create snapshot", "jira tickets", "create jira issues"}
	resolve(t, resolver, Request{Task: "find cheap concert seats", Keywords: loose, Current: current}, NoMatch)
	resolve(t, resolver, Request{Task: "search my notes", Keywords: []string{"semantic vector retrieval"}}, UseExisting)
}

func TestKeywordsAreBounded(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	for _, keywords := range [][]string{slices.Repeat([]string{"a"}, 9), {strings.Repeat("a", 201)}} {
		_, err := resolver.Resolve(t.Context(), Request{Task: "jira", Keywords: keywords}, nil)
		if fault, ok := errors.AsType[*RequestError](err); !ok || !strings.HasPrefix(fault.Field, "keywords") {
			t.Errorf("%d keywords give %v", len(keywords), err)
		}
	}
}
