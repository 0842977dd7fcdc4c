// Package query is the one way to read SiYuan's index. A [Reader] sees only what its grant may read,
// with borrowed text blanked, and never sees a document at a place that it has left.
package query

import (
	"context"
	"sync"
	"sync/atomic"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Index is one kernel's index. It keeps no note text between calls.
type Index struct {
	kernel   *upstream.Client
	confiner *sqlscope.Confiner
	// provenAt is the kernel address at which the SQL self-test last passed.
	provenAt atomic.Pointer[upstream.Address]
}

// New makes an Index. It does not contact the kernel.
func New(kernel *upstream.Client) *Index {
	return &Index{kernel: kernel, confiner: sqlscope.NewConfiner()}
}

// Close frees the embedded SQLite.
func (x *Index) Close() error { return x.confiner.Close() }

// Reader reads the index for one call. It is safe for concurrent use.
type Reader struct {
	*Index
	access audit.Access
	scope  sqlscope.Scope
	// grant is nil for a reader that serves no caller.
	grant *guard.Grant

	freshness  sync.Mutex
	movesShown bool
}

// For gives the reader of an admitted call.
func (x *Index) For(grant *guard.Grant) *Reader {
	reader := x.readerOf(grant.Access())
	reader.grant = grant
	return reader
}

// Unscoped reads everything. It is for the gateway's own decisions and for the owner; nothing that it finds may reach an agent.
func (x *Index) Unscoped() *Reader { return x.readerOf(audit.Access{Owner: true}) }

// pastScope reads rows that this package then decides on one by one. r must have awaited moves.
func (r *Reader) pastScope() *Reader {
	everything := r.Unscoped()
	everything.movesShown = true
	return everything
}

func (x *Index) readerOf(access audit.Access) *Reader {
	scope := sqlscope.Scope{Unrestricted: true}
	for _, layer := range access.ReadLayers() {
		scope.Unrestricted = scope.Unrestricted && layer.HidesNothing()
		scope.Layers = append(scope.Layers, sqlscope.Layer{
			Default: layer.Default, Notebooks: sqlscope.Entries(layer.Notebooks), Documents: sqlscope.Entries(layer.Documents),
		})
	}
	return &Reader{Index: x, access: access, scope: scope}
}

// Scan runs one of the gateway's own SELECTs on the tables that [sqlscope.Scope.Wrap] describes.
func Scan[Row any](ctx context.Context, r *Reader, statement string) ([]Row, error) {
	return run(ctx, r, statement, sqlscope.ManyRows, upstream.Query[Row])
}

// Lookup is Scan for a statement that finds a few rows by id, which it does a few milliseconds sooner.
func Lookup[Row any](ctx context.Context, r *Reader, statement string) ([]Row, error) {
	return run(ctx, r, statement, sqlscope.FewRows, upstream.Query[Row])
}

// SlowScan is Scan for a statement that holds a caller's pattern. It takes that caller's one place for SQL.
func SlowScan[Row any](ctx context.Context, r *Reader, statement string) ([]Row, error) {
	return run(ctx, r, statement, sqlscope.ManyRows, func(ctx context.Context, kernel *upstream.Client, scoped string) ([]Row, error) {
		return upstream.QueryFor[Row](ctx, kernel, r.access.Agent.ID, scoped)
	})
}

func run[Row any](ctx context.Context, r *Reader, statement string, reach sqlscope.Reach, send func(context.Context, *upstream.Client, string) ([]Row, error)) ([]Row, error) {
	scoped, err := r.scope.Wrap(statement, reach)
	if err != nil {
		return nil, err
	}
	if err := r.awaitMoves(ctx); err != nil {
		return nil, err
	}
	return send(ctx, r.kernel, scoped)
}

// awaitMoves comes before the reader's first statement. The index trails a move by seconds,
// and would show a document that has just been hidden under its old place.
func (r *Reader) awaitMoves(ctx context.Context) error {
	r.freshness.Lock()
	defer r.freshness.Unlock()
	if r.movesShown {
		return nil
	}
	err := r.kernel.AwaitMoves(ctx)
	r.movesShown = err == nil
	return err
}

// CatchUp makes the index show the owner's latest edits and new documents too. With none pending it costs one small call.
func (r *Reader) CatchUp(ctx context.Context) error {
	r.freshness.Lock()
	defer r.freshness.Unlock()
	err := r.kernel.CatchUp(ctx)
	r.movesShown = r.movesShown || err == nil
	return err
}
