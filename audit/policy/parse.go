package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"gatewayd/audit"
)

const (
	byteOrderMark = "\uFEFF"
	// maxNesting keeps the parser, which has no limit, from running out of stack.
	maxNesting = 10_000

	startAgain = `restore it, or write {"notebooks": []} to start again with R on every notebook that was not hidden`
)

// parse reads config.json. checks run on a file that is valid in itself. Every error is an *Error.
func parse(path string, text []byte, checks ...func(*Snapshot) error) (*Snapshot, error) {
	s := &Snapshot{text: text, ETag: digest(text), Gateway: jsontext.Value("{}")}
	steps := []func(*Snapshot) error{readSyntax, readConnection, checkRepeatedKeys, readRules, readRevision, readGateway}
	for _, step := range append(steps, checks...) {
		if step == nil {
			continue
		}
		if err := step(s); err != nil {
			located := &Error{Problem: err.Error()}
			errors.As(err, &located)
			return nil, &Error{Path: path, Line: located.Line, Problem: s.withoutToken(located.Problem)}
		}
	}
	return s, nil
}

func readSyntax(s *Snapshot) error {
	nesting := 0
	for i, line := range bytes.Split(s.text, []byte("\n")) {
		for _, c := range line {
			if c == '[' || c == '{' {
				nesting++
			} else if (c == ']' || c == '}') && nesting > 0 {
				nesting--
			}
			if nesting > maxNesting {
				return &Error{Line: i + 1, Problem: "too many brackets are open"}
			}
		}
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return &Error{Line: i + 1, Problem: "this is not UTF-8 text: save the file as UTF-8"}
		}
	}
	if len(bytes.TrimSpace(bytes.TrimPrefix(s.text, []byte(byteOrderMark)))) == 0 {
		return errors.New("the file is empty: " + startAgain)
	}
	var err error
	if s.tree, err = parseSyntax(s.text); err != nil {
		return syntaxError(s, err)
	}
	if s.tree.Value.Kind() != '{' {
		return s.errorAt(&s.tree, "the file must hold one object, { ... }")
	}
	return nil
}

// parseSyntax suits the parser, which takes no byte order mark and wants a last comment to end its line.
func parseSyntax(text []byte) (hujson.Value, error) {
	source := slices.Concat(text, []byte("\n"))
	if bytes.HasPrefix(source, []byte(byteOrderMark)) {
		copy(source, "   ") // Blanks keep the offsets.
	}
	return hujson.Parse(source)
}

// syntaxError keeps only the place of the parser's error, whose words may quote the token.
func syntaxError(s *Snapshot, err error) error {
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	lines := bytes.Split(s.text, []byte("\n"))
	line = max(1, min(line, len(lines)))
	before := lines[line-1][:max(0, min(column-1, len(lines[line-1])))]
	column = 1 + utf8.RuneCount(bytes.TrimPrefix(before, []byte(byteOrderMark))) // The parser counts bytes.
	problem := fmt.Sprintf(`not valid JSON at column %d: look for a missing comma or bracket just before, or text that is not in straight double quotes (")`, column)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		problem = "the file ends too early: a bracket, quote or comment is not closed"
	}
	return &Error{Line: line, Problem: problem}
}

func keyOf(member *hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

func checkRepeatedKeys(s *Snapshot) error {
	for value := range s.tree.All() {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject {
			continue
		}
		seen := map[string]bool{}
		for i := range object.Members {
			member := &object.Members[i]
			key := keyOf(member)
			if seen[key] {
				return s.errorAt(&member.Name, "the key %q appears twice: keep one", key)
			}
			seen[key] = true
		}
	}
	return nil
}

// checkSpelling lets other programs' keys pass, but not a near miss of one of ours.
func checkSpelling(s *Snapshot, object *hujson.Object, ours ...string) error {
	for i := range object.Members {
		member := &object.Members[i]
		key := keyOf(member)
		if slices.Contains(ours, key) {
			continue
		}
		for _, meant := range ours {
			// "ask" is so short that other programs' keys come near it, so the value must fit too.
			if isNearMiss(key, meant) && (meant != "ask" || new(audit.Permissions).UnmarshalJSON(standardJSON(&member.Value)) == nil) {
				return s.errorAt(&member.Name, "the key %q looks like a misspelling: write %q", key, meant)
			}
		}
	}
	return nil
}

// readText reads an optional string.
func readText(s *Snapshot, object *hujson.Value, key string) (string, error) {
	value := object.Find("/" + key)
	if value == nil || value.Value.Kind() == 'n' {
		return "", nil
	}
	if value.Value.Kind() != '"' {
		return "", s.errorAt(value, "%q must be text in double quotes", key)
	}
	return value.Value.(hujson.Literal).String(), nil
}

func readConnection(s *Snapshot) error {
	token, tokenErr := readText(s, &s.tree, "token")
	address, addressErr := readText(s, &s.tree, "apiUrl")
	s.Token, s.APIURL = strings.TrimSpace(token), cmp.Or(strings.TrimSpace(address), DefaultAPIURL)
	return cmp.Or(addressErr, tokenErr, checkSpelling(s, s.tree.Value.(*hujson.Object), "apiUrl", "token", notebooksKey, documentsKey, "gateway"))
}

func readGateway(s *Snapshot) error {
	value := s.tree.Find("/gateway")
	if value == nil {
		return nil
	}
	if value.Value.Kind() != '{' {
		return s.errorAt(value, `"gateway" must be an object, { ... }`)
	}
	s.Gateway = standardJSON(value)
	return nil
}

func standardJSON(value *hujson.Value) []byte {
	plain := value.Clone()
	plain.Minimize()
	return plain.Pack()
}

func readRevision(s *Snapshot) error {
	value := s.tree.Find("/" + revisionKey)
	if value == nil {
		return nil
	}
	// Other programs that rewrite the file may make it 4.0 or "4".
	stamp, err := strconv.ParseUint(strings.TrimSuffix(strings.Trim(string(standardJSON(value)), `"`), ".0"), 10, 30)
	if err != nil {
		return s.errorAt(value, "%q is a number that gatewayd keeps: put it back as it was", revisionKey)
	}
	s.revision = int(stamp)
	return nil
}
