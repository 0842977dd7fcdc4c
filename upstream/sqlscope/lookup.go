package sqlscope

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lookup is a caller's statement that only asks for columns of a few blocks by id. It has no condition that could tell
// anything about a row, so it needs no shadow, which would take longer to compile than it takes to run.
type Lookup struct {
	// SQL is not scoped. Its rows must go through [Lookup.Result].
	SQL     string
	Columns []string
	limit   int
}

// The further columns of a Lookup. plainColumn is 1 if nothing in the row would be blanked.
const (
	notebookColumn = ownPrefix + "box"
	pathColumn     = ownPrefix + "path"
	plainColumn    = ownPrefix + "plain"
)

const quotedID = `(?:'[0-9a-z-]{22}'|"[0-9a-z-]{22}")`

var (
	lookupShape = regexp.MustCompile(`^\s*(?i:select)\s+(\*|\w+(?:\s*,\s*\w+)*)\s+(?i:from\s+blocks\s+where\s+id)` +
		`(\s*=\s*` + quotedID + `|\s+(?i:in)\s*\(\s*` + quotedID + `(?:\s*,\s*` + quotedID + `)*\s*\))(?:\s+(?i:limit)\s+(\d{1,9}))?[\s;]*$`)
	idInLookup = regexp.MustCompile(`[0-9a-z-]{22}`)
)

// AsLookup recognises SELECT columns FROM blocks WHERE id = '…' or id IN (…), with or without a LIMIT.
func AsLookup(statement string) (lookup Lookup, ok bool) {
	const longest = 1500 // about 50 ids
	if len(statement) > longest {
		return Lookup{}, false
	}
	match := lookupShape.FindStringSubmatch(statement)
	if match == nil {
		return Lookup{}, false
	}
	lookup.Columns = splitColumns(blockColumns)
	if match[1] != "*" {
		lookup.Columns = strings.Fields(strings.ReplaceAll(fold(match[1]), ",", " "))
	}
	if slices.ContainsFunc(lookup.Columns, func(column string) bool { return !listed(" "+strings.ReplaceAll(blockColumns, ",", "")+" ", column) }) {
		return Lookup{}, false
	}
	lookup.SQL = "WITH " + verbatim + " SELECT " + strings.Join(lookup.Columns, ",") + ",box AS " + notebookColumn + ",path AS " + pathColumn +
		",iif(" + plainText("b") + " AND " + ownAttributes("b.ial") + ",1,0) AS " + plainColumn +
		" FROM main.blocks b WHERE id IN (" + Literals(idInLookup.FindAllString(match[2], -1)) + ")"
	lookup.limit, _ = strconv.Atoi(cmp.Or(match[3], "64"))
	return lookup, true
}

// Result turns the kernel's rows into the caller's. It fails, and the statement must be confined
// like any other, if a readable row may need blanking or a limit would cut the result.
func (l Lookup) Result(rows []map[string]jsontext.Value, reads func(notebook, path string) bool, limits Limits) (result Result, ok bool) {
	limits = limits.withDefaults()
	result.Rows = []map[string]jsontext.Value{}
	for _, row := range rows {
		var notebook, path string
		if json.Unmarshal(row[notebookColumn], &notebook) != nil || json.Unmarshal(row[pathColumn], &path) != nil || !reads(notebook, path) {
			continue
		}
		if string(row[plainColumn]) != "1" {
			return Result{}, false
		}
		maps.DeleteFunc(row, func(column string, _ jsontext.Value) bool { return strings.HasPrefix(column, ownPrefix) })
		for _, value := range row {
			limits.MaxBytes -= len(value)
		}
		result.Rows = append(result.Rows, row)
	}
	return result, limits.Offset == 0 && limits.MaxBytes >= 0 && len(result.Rows) <= min(l.limit, limits.MaxRows)
}
