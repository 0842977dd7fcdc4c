package proxy

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/upstream/kramdown"
)

// hideIn encodes data without the borrowed text in any of its strings, unless the caller reads everything.
func (x *exchange) hideIn(data any, format kramdown.Format) (jsontext.Value, error) {
	encoded, err := json.Marshal(data, kernelJSON)
	if err != nil {
		return nil, err
	}
	var anchors []kramdown.Ref
	decorated := false
	if _, err := mapStrings(encoded, func(text string) string {
		bare := undecorate(text)
		anchors, decorated = append(anchors, kramdown.Anchors(bare, format)...), decorated || bare != text
		return ""
	}); err != nil || (len(anchors) == 0 && !decorated) {
		return encoded, err
	}
	if everything, err := x.grant.ReadsEverything(x.ctx); err != nil || everything {
		return encoded, err
	}
	hidden, err := x.notes.Judge(x.ctx, x.grant, anchors)
	if err != nil {
		return nil, err
	}
	return mapStrings(encoded, func(text string) string { return kramdown.Hide(undecorate(text), format, hidden) })
}

// mapStrings copies a JSON value with each of its strings, names included, replaced.
func mapStrings(value jsontext.Value, replace func(string) string) (jsontext.Value, error) {
	var copied bytes.Buffer
	lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(value), lenient), jsontext.NewEncoder(&copied, lenient)
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return copied.Bytes(), nil
		}
		if err != nil {
			return nil, err
		}
		if token.Kind() == '"' {
			token = jsontext.String(replace(token.String()))
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}

// decorations are what the kernel prints onto a block from elsewhere: the names of databases that list it,
// how many refs point at it, and marks on words that are some document's title.
var decorations = []struct {
	sign    string
	pattern *regexp.Regexp
	kept    string
}{
	{databaseNames, regexp.MustCompile(` av-names="[^"]*"|\bav-names="[^"]*" `), ""},
	{"protyle-attr--av", regexp.MustCompile(`(?s)<div class="protyle-attr--av">.*?</div>`), ""},
	{"refcount", regexp.MustCompile(`(<div [^<>]*?) refcount="\d+"|<div class="protyle-attr--refcount[^"]*">\d+</div>`), "$1"},
	{"virtual-block-ref", regexp.MustCompile(`<span data-type="virtual-block-ref">([^<]*)</span>`), "$1"},
}

func undecorate(text string) string {
	for _, decoration := range decorations {
		if strings.Contains(text, decoration.sign) {
			text = decoration.pattern.ReplaceAllString(text, decoration.kept)
		}
	}
	return text
}
