package audit

import (
	"testing"

	"github.com/go-json-experiment/json"
)

func TestPermissionsReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]Permissions{
		`["R"]`: Read, `"r"`: Read, `["w", "R"]`: Read | Write, `"RW"`: Read | Write, `["R, W"]`: Read | Write,
		`"dwr"`: Full, `["R", "R"]`: Read, `[]`: None, `["NONE"]`: None, `"none"`: None,
	} {
		got := Full &^ want
		if err := json.Unmarshal([]byte(text), &got); err != nil || got != want {
			t.Errorf("%s = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestDoubtfulPermissionsAreRefused(t *testing.T) {
	for _, text := range []string{`null`, `""`, `[""]`, `[null]`, `["X"]`, `"read"`, `"NON"`, `["NONE", "R"]`, `"NONE,W"`, `7`, `true`, `{}`, `[["R"]]`} {
		var got Permissions
		if err := json.Unmarshal([]byte(text), &got); err == nil {
			t.Errorf("%s was read as %v", text, got)
		}
	}
}

func TestEveryMixSurvivesJSONAndText(t *testing.T) {
	for want := range Full + 1 {
		data, _ := json.Marshal(want)
		var fromJSON Permissions
		jsonErr := json.Unmarshal(data, &fromJSON)
		fromText, textErr := ParsePermissions(want.String())
		if jsonErr != nil || textErr != nil || fromJSON != want || fromText != want {
			t.Errorf("%v came back as %v (%v) and %v (%v)", want, fromJSON, jsonErr, fromText, textErr)
		}
	}
}
