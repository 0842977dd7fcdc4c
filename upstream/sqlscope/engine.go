package sqlscope

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// engine is an embedded SQLite that holds no rows. It prepares statements and never runs one.
type engine struct {
	conn *sqlite3.Conn
	// mayRead decides on tables for the statement being prepared.
	mayRead func(table string) bool
	// denied is why the authorizer stopped that statement.
	denied error
}

// heapLimit stops a statement that grows without bound as it is compiled, here rather than in the kernel.
const heapLimit = 48 << 20

func openEngine(schema string) (*engine, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), heapLimit), ":memory:")
	if err != nil {
		return nil, fmt.Errorf("open embedded SQLite: %w", err)
	}
	e := &engine{conn: conn}
	_, err = conn.Config(sqlite3.DBCONFIG_DQS_DML, true) // as in the kernel, "text" is a string where no column fits
	err = errors.Join(err, fts5.Register(conn), conn.Exec(schema))
	for _, name := range strings.Fields(kernelFunctions) {
		err = errors.Join(err, conn.CreateFunction(name, -1, sqlite3.DETERMINISTIC, func(sqlite3.Context, ...sqlite3.Value) {}))
	}
	if err = errors.Join(err, conn.SetAuthorizer(e.authorize)); err != nil {
		return nil, fmt.Errorf("set up embedded SQLite: %w", errors.Join(err, conn.Close()))
	}
	return e, nil
}

func (e *engine) authorize(action sqlite3.AuthorizerActionCode, table, function, _, _ string) sqlite3.AuthorizerReturnCode {
	var denied error
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE:
	case sqlite3.AUTH_READ:
		if e.mayRead != nil && !e.mayRead(fold(table)) {
			denied = unknownTable(table)
		}
	case sqlite3.AUTH_FUNCTION:
		if e.mayRead != nil && !allowedFunction(fold(function)) {
			denied = refuse(BadFunction, "The function %s() is not allowed: it can inflate data or look outside the notes. Use SQLite's ordinary text, number, date, JSON, aggregate and window functions.", function)
		}
	default:
		denied = errNotSelect()
	}
	if denied == nil {
		return sqlite3.AUTH_OK
	}
	if e.denied == nil {
		e.denied = denied
	}
	return sqlite3.AUTH_DENY
}

// prepare compiles sql and passes the statement to use. With a nil mayRead, tables and functions are not checked.
func (e *engine) prepare(sql string, mayRead func(string) bool, use func(*sqlite3.Stmt)) error {
	e.mayRead, e.denied = mayRead, nil
	stmt, tail, err := e.conn.Prepare(sql)
	switch {
	case e.denied != nil:
		err = e.denied
	case err != nil:
		err = explain(err)
	case stmt == nil || tail != "" || !stmt.ReadOnly():
		err = errNotSelect()
	case use != nil:
		use(stmt)
	}
	if closeErr := stmt.Close(); err == nil && closeErr != nil {
		return explain(closeErr)
	}
	return err
}

const rowidNames = " rowid oid _rowid_ "

// explain turns SQLite's complaint about a statement into a refusal.
func explain(err error) error {
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	if name, ok := strings.CutPrefix(message, "no such table: "); ok {
		return unknownTable(name)
	}
	return refuse(Invalid, "SQLite rejects the statement: %.200s. Correct it and try again.", message)
}

func errNotSelect() error {
	return refuse(NotSelect, "Only a read-only SELECT is allowed. To change notes, use the block and document calls.")
}

func unknownTable(name string) error {
	if strings.Contains(fold(name), "blocks_fts") {
		return refuse(OutOfScope, "The full-text index spans every notebook, so %.80q cannot be read here. Use LIKE or instr() on blocks.content, or the search call.", name)
	}
	return refuse(OutOfScope, "The table %.80q cannot be read. Use blocks, spans, refs, attributes, assets, file_annotation_refs or block_embeddings, with no schema name before it. sqlite_master and pragma_table_info() describe them.", name)
}

// kernelFunctions exist in the kernel's SQLite but not in the embedded one.
const kernelFunctions = " regexp match bm25 highlight snippet "

// aggregates leaves out min and max, which are also scalar.
const aggregates = " avg count group_concat string_agg sum total json_group_array json_group_object "

// builtinFunctions are those of SQLite's that only compute on their arguments.
const builtinFunctions = " abs char coalesce concat concat_ws format glob hex if ifnull iif instr length like likelihood likely lower ltrim" +
	" max min nullif octet_length printf quote random replace round rtrim sign substr substring trim typeof unhex unicode unistr" +
	" unlikely upper sqlite_version" +
	" date time datetime julianday unixepoch strftime timediff current_date current_time current_timestamp" +
	aggregates + "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value" +
	" -> ->> json json_array json_array_length json_error_position json_extract json_insert" +
	" json_object json_patch json_quote json_remove json_replace json_set json_type json_valid "

func allowedFunction(name string) bool {
	return listed(builtinFunctions, name) || listed(kernelFunctions, name)
}
