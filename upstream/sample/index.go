package sample

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	sqliteregexp "github.com/ncruces/go-sqlite3/ext/regexp"

	"gatewayd/upstream/sqlscope"
)

const defaultRowLimit = 64

// beyondSchema adds what sqlscope.Schema leaves out.
const beyondSchema = `
PRAGMA temp_store = memory;
INSERT INTO stat VALUES ('siyuan_database_ver', '202607031200');
CREATE VIRTUAL TABLE blocks_fts USING fts5(
	id UNINDEXED, parent_id UNINDEXED, root_id UNINDEXED, hash UNINDEXED, box UNINDEXED, path UNINDEXED,
	hpath UNINDEXED, name, alias, memo, tag, content, fcontent, markdown UNINDEXED, length UNINDEXED,
	type UNINDEXED, subtype UNINDEXED, ial, sort UNINDEXED, created UNINDEXED, updated UNINDEXED,
	content = 'blocks', tokenize = 'siyuan');`

// index is the SQLite database behind /api/query/sql. It runs one statement at a time.
type index struct {
	mu sync.Mutex
	db *sqlite3.Conn // nil once closed
	// searchable says that blocks_fts matches blocks. Few queries use it, so it is rebuilt on demand.
	searchable bool
}

var errClosed = errors.New("the sample workspace is closed")

func openIndex() (*index, error) {
	db, err := sqlite3.Open(":memory:")
	if err != nil {
		return nil, err
	}
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)                // ATTACH and VACUUM INTO would reach the disk
	_, err = db.Config(sqlite3.DBCONFIG_DQS_DML, true) // as in the kernel, "text" is a string where no column fits
	err = errors.Join(err,
		sqliteregexp.Register(db),
		fts5.RegisterCustom(db, func(api *fts5.API) error {
			return api.CreateTokenizer("siyuan", func([]string) (fts5.Tokenizer, error) { return byCharacter{}, nil })
		}),
		db.Exec(sqlscope.Schema+beyondSchema),
	)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &index{db: db}, nil
}

// byCharacter makes every character a token, so that a phrase matches any substring.
type byCharacter struct{}

func (byCharacter) Tokenize(_ fts5.TokenizeFlag, text, _ string, emit fts5.TokenCallback) error {
	for start, r := range text {
		if err := emit(0, string(unicode.ToLower(r)), start, min(len(text), start+len(string(r)))); err != nil {
			return err
		}
	}
	return nil
}

func (x *index) close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	db := x.db
	x.db = nil
	return db.Close()
}

// change is a statement and its values: ints, and strings of any type.
type change struct {
	statement string
	values    []any
}

func (x *index) apply(changes []change) (err error) {
	if len(changes) == 0 {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.db == nil {
		return errClosed
	}
	x.searchable = false
	defer x.db.Savepoint().Release(&err)
	prepared := map[string]*sqlite3.Stmt{}
	for _, c := range changes {
		stmt := prepared[c.statement]
		if stmt == nil {
			if stmt, _, err = x.db.Prepare(c.statement); err != nil {
				return err
			}
			defer stmt.Close()
			prepared[c.statement] = stmt
		}
		for i, value := range c.values {
			if number, ok := value.(int); ok {
				err = errors.Join(err, stmt.BindInt(i+1, number))
			} else {
				err = errors.Join(err, stmt.BindText(i+1, fmt.Sprint(value)))
			}
		}
		if err = errors.Join(err, stmt.Exec()); err != nil {
			return err
		}
	}
	return nil
}

// query gives at most limit rows, or all of them for 0. As in the kernel, an
// error in mid-query only cuts the rows short.
func (x *index) query(ctx context.Context, statement string, readOnly bool, limit int) ([]map[string]any, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.db == nil {
		return nil, errClosed
	}
	if !x.searchable && strings.Contains(strings.ToLower(statement), "blocks_fts") {
		if err := x.db.Exec("INSERT INTO blocks_fts (blocks_fts) VALUES ('rebuild')"); err != nil {
			return nil, err
		}
		x.searchable = true
	}
	defer x.db.SetInterrupt(x.db.SetInterrupt(ctx))
	stmt, tail, err := x.db.Prepare(statement)
	if err != nil {
		return nil, &failure{code: 1, msg: strings.TrimPrefix(err.Error(), "sqlite3: SQL logic error: ")}
	}
	if stmt == nil {
		return nil, refuse("SQL statement is empty")
	}
	defer stmt.Close()
	if next, _, err := x.db.Prepare(tail); next != nil || err != nil {
		next.Close()
		return nil, refuse("SQL statement is not single")
	}
	if readOnly && !stmt.ReadOnly() {
		return nil, refuse("SQL statement is not a read-only query")
	}
	var rows []map[string]any
	values := make([]any, stmt.ColumnCount())
	for (limit == 0 || len(rows) < limit) && stmt.Step() && stmt.Columns(values...) == nil {
		row := map[string]any{}
		for i, value := range values {
			row[stmt.ColumnName(i)] = value
		}
		rows = append(rows, row)
	}
	return rows, nil
}

type sqlArgs struct {
	Statement string `json:"stmt"`
	Mode      string `json:"mode"`
}

var (
	hasLimit = regexp.MustCompile(`(?i)\slimit `)
	// The kernel's own SQL parsers give up on this, and SQLite then gets the text as it was sent.
	skipsParsers = regexp.MustCompile(`(?i)\bmaterialized\b`)
	hasEscape    = regexp.MustCompile(`(?i)\sescape\s+'`)
)

// querySQL does not hold the workspace's lock, so a slow statement delays only the index's other users.
func (w *Workspace) querySQL(ctx context.Context, args sqlArgs) (any, error) {
	if err := w.catchUp(); err != nil {
		return nil, err
	}
	unparsed, limit := skipsParsers.MatchString(args.Statement), defaultRowLimit
	switch {
	case !unparsed && hasEscape.MatchString(args.Statement):
		return nil, nil // the kernel panics while re-printing it
	case hasLimit.MatchString(args.Statement):
		limit = 0
	case unparsed:
		limit++
	}
	rows, err := w.index.query(ctx, args.Statement, args.Mode == "readonly", limit)
	if rows == nil && !unparsed {
		rows = []map[string]any{}
	}
	return rows, err
}
