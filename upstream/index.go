package upstream

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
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
	// byCaller has a slot for each token that has sent SQL.
	byCaller sync.Map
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

// AwaitMoves makes the index show every document where it is now, under its present title, by flushing if the kernel's
// journal of pending index work holds anything but edits.
func (c *Client) AwaitMoves(ctx context.Context) error {
	return c.flushUnlessOnly(ctx, "upsert", "update_refs", "delete_refs", "index_node", "delete_assets")
}

// CatchUp makes the index show every write so far, the owner's too.
func (c *Client) CatchUp(ctx context.Context) error { return c.flushUnlessOnly(ctx) }

const journalFolder = "/temp/queue"

// flushUnlessOnly flushes unless all pending work is of the given kinds. The journal is undocumented,
// so one that cannot be found or understood means a flush.
func (c *Client) flushUnlessOnly(ctx context.Context, actions ...string) error {
	if err := c.Settle(ctx); err != nil {
		return err
	}
	found, current := false, true
	err := c.readFile(ctx, journalFolder+"/index.queue", func(journal []byte) {
		found = true
		for line := range bytes.Lines(journal) {
			var entry struct {
				Action string `json:"action"`
			}
			current = current && json.Unmarshal(line, &entry) == nil && slices.Contains(actions, entry.Action)
		}
	})
	if err == nil && !found {
		// The kernel makes the folder when it starts, and the file with the first write.
		files, err := Read[[]struct {
			Name string `json:"name"`
		}](ctx, c, "/api/file/readDir", pathArgument{journalFolder})
		current = err == nil
		for _, file := range files {
			current = current && strings.HasSuffix(file.Name, ".lock")
		}
	}
	if err != nil || current {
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
	return queryInSlots[Row](ctx, c, Request{Path: sqlPath}, statement, c.index.own)
}

// QueryFor runs a SELECT whose cost a caller decides, on a settled index. The statements of one caller
// take turns, so that it cannot fill the slots of all.
func QueryFor[Row any](ctx context.Context, c *Client, caller, statement string) ([]Row, error) {
	own, _ := c.index.byCaller.LoadOrStore(caller, make(chan struct{}, 1))
	return queryInSlots[Row](ctx, c, Request{Path: sqlPath, foreignSQL: true}, statement, own.(chan struct{}), c.index.foreign)
}

// queryInSlots keeps its slots until the kernel answers, even when the caller has gone, since the kernel never stops a statement.
func queryInSlots[Row any](ctx context.Context, c *Client, request Request, statement string, slots ...chan struct{}) ([]Row, error) {
	if err := c.Settle(ctx); err != nil {
		return nil, err
	}
	release := func(taken []chan struct{}) {
		for _, slot := range taken {
			<-slot
		}
	}
	for i, slot := range slots {
		if err := c.takeSlot(ctx, slot); err != nil {
			release(slots[:i])
			return nil, err
		}
	}
	var rows []Row
	done := make(chan error, 1)
	c.abandoned.Go(func() {
		defer release(slots)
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
