package strict

import (
	"reflect"
	"strings"
	"testing"
)

type looseRow struct {
	Done bool `json:"done"`
}

type looseArguments struct {
	Limit      int               `json:"limit"`
	DryRun     bool              `json:"dry_run"`
	Types      []string          `json:"types"`
	NotebookID string            `json:"notebook_id"`
	Tag        string            `json:"tag"`
	Content    string            `json:"content"`
	File       []byte            `json:"file"`
	Rows       []looseRow        `json:"rows"`
	Named      map[string]string `json:"named"`
}

func TestAValueWithOneReadingIsReadAsItsDeclaredType(t *testing.T) {
	for body, want := range map[string]looseArguments{
		`{"limit": "5", "dry_run": "true"}`:                                {Limit: 5, DryRun: true},
		`{"limit": " 5.0", "dry_run": "True"}`:                             {Limit: 5, DryRun: true},
		`{"types": "[\"p\", \"h\"]"}`:                                      {Types: []string{"p", "h"}},
		`{"tag": 2026, "rows": {"done": true}}`:                            {Tag: "2026", Rows: []looseRow{{true}}},
		`{"types": "p"}`:                                                   {Types: []string{"p"}},
		`{"limit": "", "notebook_id": "null", "tag": "null", "types": ""}`: {},
		`{"content": "null", "toolCallId": "call_1"}`:                      {Content: "null"},
		`{"content": "5", "named": "{\"a\": \"b\"}"}`:                      {Content: "5", Named: map[string]string{"a": "b"}},
		`{"file": "aGVs\r\nbG8"}`:                                          {File: []byte("hello")},
		`{"rows": "[{\"done\": \"true\"}]"}`:                               {Rows: []looseRow{{true}}},
		`"{\"limit\": 2}"`:                                                 {Limit: 2},
	} {
		var got looseArguments
		if err := DecodeLoosely([]byte(body), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", body, got, err)
		}
	}
}

func TestAValueWithNoReadingOrSeveralIsRefused(t *testing.T) {
	for body, cause := range map[string]string{
		`{"limit": "five"}`:                                       "whole number",
		`{"dry_run": "yes"}`:                                      "true or false",
		`{"dry_run": "1"}`:                                        "true or false",
		`{"dryrun": true, "limit": "5"}`:                          "unknown argument",
		`{"limit": "5", "limit": "6"}`:                            "given twice",
		`{"named": "{\"a\": \"b\", \"a\": \"c\"}"}`:               "given twice",
		`{"limit": "5,\"dry_run\":true"}`:                         "whole number",
		`{"limit": "5"} {}`:                                       "not valid JSON",
		`{"file": "a!b"}`:                                         "Base64",
		`{"types": "[` + strings.Repeat("1,", maxTokens) + `1]"}`: "more than",
	} {
		if err := DecodeLoosely([]byte(body), &looseArguments{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.60s gave %v", body, err)
		}
	}
}
