package upstream

import (
	"bytes"
	"context"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// The kernel has 20 database connections and stalls, writes included, when all are taken.
	// The gateway's own queries have slots apart from callers' SQL, which may be slow.
	ownSlots     = 8
	foreignSlots = 4
	// statementPatience is how long a slot stays taken for a statement that the kernel never answers.
	statementPatience = time.Hour
	// removalLag covers the kernel task, polled every 100 ms, that queues a removal for the index.
	removalLag = 250 * time.Millisecond
)

// index tracks whether the kernel's SQL index has caught up with our writes.
type index struct {
	written, flushed atomic.Uint64
	// queuedAt is when the last removal will have reached the index queue, in Unix nanoseconds.
	queuedAt     atomic.Int64
	flushing     chan struct{}
	own, foreign chan struct{}
}

func newIndex() index {
	return index{flushing: make(chan struct{}, 1), own: make(chan struct{}, ownSlots), foreign: make(chan struct{}, foreignSlots)}
}

func (x *index) wrote(path string) {
	if strings.HasPrefix(path, "/api/filetree/remove") || strings.HasPrefix(path, "/api/notebook/") {
		x.queuedAt.Store(time.Now().Add(removalLag).UnixNano())
	}
	x.written.Add(1)
}

// Settle makes the index show every write that went through this client. With none pending it is free.
func (c *Client) Settle(ctx context.Context) error {
	x := &c.index
	wanted := x.written.Load()
	if x.flushed.Load() >= wanted {
		return nil
	}
	select {
	case x.flushing <- struct{}{}:
		defer func() { <-x.flushing }()
	case <-ctx.Done():
		return abandoned(ctx, sqlPath)
	}
	if x.flushed.Load() >= wanted {
		return nil
	}
	covered := x.written.Load()
	time.Sleep(time.Until(time.Unix(0, x.queuedAt.Load())))
	if _, err := Read[Ignored](ctx, c, flushPath, noArguments{}); err != nil {
		return err
	}
	x.flushed.Store(covered)
	return nil
}

// Flush makes the index show every write so far, the owner's too. It costs at least 50 ms.
func (c *Client) Flush(ctx context.Context) error {
	c.index.written.Add(1)
	return c.Settle(ctx)
}

// AwaitMoves flushes if the kernel's journal shows that the owner has just moved a document, which the index still has
// under its old notebook. It is for results that cannot be confirmed one by one. The journal is undocumented,
// so nothing that can be confirmed relies on it.
func (c *Client) AwaitMoves(ctx context.Context) error {
	var moved bool
	if err := c.readFile(ctx, "/temp/queue/index.queue", func(journal []byte) { moved = bytes.Contains(journal, []byte(`"action":"move"`)) }); err != nil || !moved {
		return err
	}
	return c.Flush(ctx)
}

const sqlPath, flushPath = "/api/query/sql", "/api/sqlite/flushTransaction"

type sqlArguments struct {
	Statement string `json:"stmt"`
	Mode      string `json:"mode"`
}

func readOnly(statement string) sqlArguments { return sqlArguments{statement, "readonly"} }

// Query runs one of the gateway's own SELECTs on a settled index. The statement needs its own LIMIT.
func Query[Row any](ctx context.Context, c *Client, statement string) ([]Row, error) {
	return queryInSlot[Row](ctx, c, c.index.own, Request{Path: sqlPath}, statement)
}

// QueryForeign runs a caller's confined SELECT on a settled index.
func QueryForeign[Row any](ctx context.Context, c *Client, statement string) ([]Row, error) {
	return queryInSlot[Row](ctx, c, c.index.foreign, Request{Path: sqlPath, foreignSQL: true}, statement)
}

// queryInSlot keeps its slot until the kernel answers, even when the caller has gone, since the kernel never stops a statement.
func queryInSlot[Row any](ctx context.Context, c *Client, slots chan struct{}, request Request, statement string) ([]Row, error) {
	if err := c.Settle(ctx); err != nil {
		return nil, err
	}
	if err := c.takeSlot(ctx, slots); err != nil {
		return nil, err
	}
	var rows []Row
	done := make(chan error, 1)
	c.abandoned.Go(func() {
		defer func() { <-slots }()
		var err error
		rows, err = call[[]Row](context.WithoutCancel(ctx), c, request, readOnly(statement))
		done <- err
	})
	timeout := c.route.Load().ReadTimeout
	select {
	case err := <-done:
		return rows, err
	case <-ctx.Done():
		return nil, abandoned(ctx, sqlPath)
	case <-time.After(timeout):
		return nil, &Error{Failure: TimedOut, Path: sqlPath, Detail: timeout.String()}
	}
}

func (c *Client) takeSlot(ctx context.Context, slots chan struct{}) error {
	select {
	case slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return abandoned(ctx, sqlPath)
	case <-time.After(c.route.Load().ReadTimeout):
		return &Error{Failure: Busy, Path: sqlPath}
	}
}
