package snippets

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestEverySnippetHasTheAddressAndQuotesWhatItIsGiven(t *testing.T) {
	for _, snippet := range For(Gateway{URL: "http://[::1]:7000", Token: `it's"$x`, Program: `C:\Program Files\gatewayd.exe`}) {
		token := `it's\"$x`
		if snippet.File == "" {
			token = `it'\''s"$x'`
		}
		if !strings.Contains(snippet.Text, "[::1]:7000") || !strings.Contains(snippet.Text, token) ||
			strings.HasSuffix(snippet.File, ".json") && !jsontext.Value(snippet.Text).IsValid() {
			t.Errorf("%s:\n%s", snippet.Client, snippet.Text)
		}
	}
}
