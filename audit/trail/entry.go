package trail

import (
	"bytes"
	"hash/fnv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// entry is a line whose leading fields are located but not decoded, which is many times cheaper.
// The fields are still JSON-escaped, and are valid only until the scan moves on.
type entry struct {
	line                                                    []byte
	time                                                    time.Time
	requestID, agent, surface, operation, decision, outcome []byte
	// rest is the line after those fields.
	rest []byte
}

// locate reports false for a line that is torn or not a record.
func (e *entry) locate(line []byte) bool {
	// An editor may have added a byte order mark or CR, and a power cut may have left zeros.
	start := bytes.IndexByte(line, '{')
	if start < 0 {
		return false
	}
	e.line = bytes.TrimSuffix(line[start:], []byte("\r"))
	comma := bytes.IndexByte(e.line, ',')
	if comma < 0 || !isWhole(e.line) {
		return false
	}
	e.rest = e.line[comma:]
	var stamp []byte
	return e.take(`,"time":"`, &stamp) && e.time.UnmarshalText(stamp) == nil &&
		e.take(`,"request_id":"`, &e.requestID) && e.take(`,"agent":"`, &e.agent) &&
		e.take(`,"surface":"`, &e.surface) && e.take(`,"operation":"`, &e.operation) &&
		e.take(`,"decision":"`, &e.decision) && e.take(`,"outcome":"`, &e.outcome)
}

func isWhole(line []byte) bool {
	colon := bytes.LastIndexByte(line, ':')
	return colon > 0 && line[len(line)-1] == '}' && bytes.HasSuffix(line[:colon], []byte(`,"duration_ms"`))
}

// take moves past opening and the rest of the string that it opens.
func (e *entry) take(opening string, value *[]byte) bool {
	if len(e.rest) < len(opening) || string(e.rest[:len(opening)]) != opening {
		return false
	}
	text := e.rest[len(opening):]
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			*value, e.rest = text[:i], text[i+1:]
			return true
		}
	}
	return false
}

func (e *entry) isPending() bool { return string(e.outcome) == string(OutcomePending) }
func (e *entry) isAfterPending() bool {
	return bytes.HasPrefix(e.rest, []byte(`,"after_pending":true`))
}
func (e *entry) isChange() bool { return bytes.Contains(e.rest, []byte(`"change":{`)) }

// callHash is the same for a write's two records.
func (e *entry) callHash() uint64 {
	hash := fnv.New64a()
	hash.Write(e.requestID)
	hash.Write([]byte{0})
	hash.Write(e.operation)
	return hash.Sum64()
}

func (e *entry) decode() (record Record, ok bool) {
	err := json.Unmarshal(e.line, &record)
	return record, err == nil
}

// Filter selects records. An empty field selects all.
type Filter struct {
	Agent string
	// Notebook is an id.
	Notebook    string
	Operation   string
	OperationID string
	RequestID   string
	Decision    Decision
	Outcome     Outcome
	// Since is inclusive, Until exclusive.
	Since, Until time.Time
	// Limit is 100 by default, and at most MaxLimit.
	Limit int
	// Cursor is Page.Older for Query, and Page.Newer for Newer and Follow.
	Cursor string
}

// matcher tests a line's bytes. A quote inside a value is escaped, so no value can pass for a key.
func (f Filter) matcher() func(*entry) bool {
	escaped := func(text string) []byte {
		quoted, _ := jsontext.AppendQuote(nil, text)
		return quoted[1 : len(quoted)-1]
	}
	member := func(key, text string) []byte {
		if text == "" {
			return nil
		}
		return []byte(`"` + key + `":"` + string(escaped(text)) + `"`)
	}
	is := func(value, wanted []byte) bool { return len(wanted) == 0 || bytes.Equal(value, wanted) }
	agent, operation := escaped(f.Agent), escaped(f.Operation)
	requestID := escaped(f.RequestID)
	decision, outcome := escaped(string(f.Decision)), escaped(string(f.Outcome))
	notebook, operationID := member("id", f.Notebook), member("operation_id", f.OperationID)
	return func(e *entry) bool {
		return is(e.agent, agent) && is(e.operation, operation) && is(e.decision, decision) && is(e.outcome, outcome) &&
			is(e.requestID, requestID) && !e.time.Before(f.Since) && (f.Until.IsZero() || e.time.Before(f.Until)) &&
			bytes.Contains(e.rest, notebook) && bytes.Contains(e.rest, operationID)
	}
}
