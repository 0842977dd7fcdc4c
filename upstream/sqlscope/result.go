package sqlscope

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits bound a result. A field that is not positive takes its default.
type Limits struct {
	DefaultRows int // rows of a statement that has no LIMIT; 64, as in the kernel
	MaxRows     int // rows of any statement; 100,000
	MaxBytes    int // bytes of all values together; 32 MiB
	Offset      int // rows of the statement's result to skip, for paging
}

func (l Limits) withDefaults() Limits {
	return Limits{
		DefaultRows: cmp.Or(max(l.DefaultRows, 0), 64),
		MaxRows:     cmp.Or(max(l.MaxRows, 0), 100_000),
		MaxBytes:    cmp.Or(max(l.MaxBytes, 0), 32<<20),
		Offset:      max(l.Offset, 0),
	}
}

// Confined is a caller's statement, made safe to run.
type Confined struct {
	// SQL is the text that [Confined.Run] sends first.
	SQL string
	// Columns are the names of the result's columns, in order. Names may repeat.
	Columns []string

	rows int // the most rows to return
	cut  Cut // what one row more means
	// thorough writes the statement to send if SQL stops early, which it does at a row that it cannot judge.
	thorough func() string
}

// Cut says why a result stops before the statement's last row.
type Cut string

// The limits that cut a result.
const (
	NotCut        Cut = ""
	CutByDefault  Cut = "default_rows" // the statement has no LIMIT; the kernel would have cut it too
	CutByMaxRows  Cut = "max_rows"
	CutByMaxBytes Cut = "max_bytes"
)

// Result is what a confined statement returned.
type Result struct {
	// Rows are keyed by column name, as the kernel's are: of two columns with one name, the last wins. Never nil.
	Rows []map[string]jsontext.Value
	// Cut is set when more rows follow. They start at Limits.Offset + len(Rows).
	Cut Cut
}

// The kernel answers code 0 when a statement fails half way, so each row carries a state,
// and a closing row proves that the statement ran to its end.
const (
	stateColumn   = "s"
	stateRow      = "0"
	stateTooBig   = "1" // this row passed MaxBytes
	stateComplete = "2"
	stateTooSlow  = "3" // the statement was not started
)

// abort is an expression that stops the statement with an overflow error.
const abort = "abs(-9223372036854775807-1)"

func columnKey(i int) string { return "c" + strconv.Itoa(i) }

// queryCTE gives the statement's columns names that cannot repeat.
func (c Confined) queryCTE(body string) string {
	keys := make([]string, len(c.Columns))
	for i := range keys {
		keys[i] = columnKey(i)
	}
	return "gwd_query(" + strings.Join(keys, ",") + ") AS (" + body + ")"
}

// frame completes the statement: ctes, then body within its limits, then the closing row.
// The body starts only if affordable, an expression, is true.
func (c Confined) frame(ctes []string, body, affordable string, limits Limits) string {
	keys := make([]string, len(c.Columns))
	sizes := make([]string, len(c.Columns))
	// The row that passes the byte cap is sent without its values. An infinite number would cost the whole reply.
	values := make([]string, len(c.Columns))
	for i := range keys {
		keys[i] = columnKey(i)
		sizes[i] = "ifnull(octet_length(" + keys[i] + "),0)"
		values[i] = fmt.Sprintf("iif(upto<=%d,nullif(nullif(%s,9e999),-9e999),NULL) AS %[2]s", limits.MaxBytes, keys[i])
	}
	ctes = append(slices.Clip(ctes), "gwd_go(ok) AS (SELECT "+affordable+")", c.queryCTE(body))
	return fmt.Sprintf("WITH %[1]s SELECT %[2]s,CASE WHEN upto<=%[3]d THEN %[4]s WHEN upto-size<=%[3]d THEN %[5]s ELSE %[6]s END AS %[7]s"+
		" FROM (SELECT *,sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS upto FROM (SELECT *,%[8]s AS size"+
		" FROM (SELECT * FROM gwd_query LIMIT (SELECT iif(ok,%[9]d,0) FROM gwd_go) OFFSET %[10]d)))"+
		" UNION ALL SELECT %[11]siif(ok,%[12]s,%[13]s) FROM gwd_go",
		strings.Join(ctes, ", "), strings.Join(values, ","), limits.MaxBytes, stateRow, stateTooBig, abort, stateColumn,
		strings.Join(sizes, "+"), c.rows+1, limits.Offset, strings.Repeat("NULL,", len(keys)), stateComplete, stateTooSlow)
}

// Run has send run the statement in the kernel, and gives its result.
func (c Confined) Run(send func(statement string) ([]map[string]jsontext.Value, error)) (Result, error) {
	rows, err := send(c.SQL)
	if err != nil {
		return Result{}, err
	}
	result, err := c.Result(rows)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == Failed && c.thorough != nil {
		c.SQL, c.thorough = c.thorough(), nil
		return c.Run(send)
	}
	return result, err
}

// Result turns the kernel's rows for c.SQL (nil for null) into the caller's. It returns a [*Refusal]
// if the statement failed while it ran, or was too costly for the size of the workspace.
func (c Confined) Result(rows []map[string]jsontext.Value) (Result, error) {
	result := Result{Rows: make([]map[string]jsontext.Value, 0, len(rows))}
	for _, row := range rows {
		switch state := string(row[stateColumn]); {
		case state == stateComplete:
			return result, nil
		case state == stateTooSlow:
			return Result{}, refuse(TooCostly, "On a workspace of this size the statement compares too many rows with each other. "+costAdvice)
		case len(result.Rows) == c.rows:
			result.Cut = c.cut
			return result, nil
		case state == stateTooBig:
			result.Cut = CutByMaxBytes
			return result, nil
		}
		named := make(map[string]jsontext.Value, len(c.Columns))
		for i, name := range c.Columns {
			named[name] = row[columnKey(i)]
		}
		result.Rows = append(result.Rows, named)
	}
	return Result{}, refuse(Failed, "The statement failed while it ran, and SiYuan does not say why. Look for malformed JSON, a bad regular expression,"+
		" REGEXP on a value that is not text, an integer overflow, or a recursive CTE that passes %d rows (give it a LIMIT of its own) or %d bytes in a value.",
		recursionRows, recursionBytes)
}
