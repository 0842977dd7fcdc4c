package change

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/88250/lute/ast"

	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

const (
	// batchWait is how long callers who were served together are awaited for their next write.
	// Otherwise the first to return would keep all the others waiting for a whole round.
	batchWait = 40 * time.Millisecond
	// maxBatchBytes bounds the DOM of one call, all of which the kernel sends back.
	maxBatchBytes = 8 << 20
)

// batcher lets block edits that arrive together share one call. The kernel takes one such call at a time, and each
// waits 50 ms for its write queue. There is no goroutine: the caller at the head of the queue sends for all who have joined.
type batcher struct {
	lock  sync.Mutex
	queue []*batchJob
	// lastSize is how many callers the last round had, and lastEnd when it ended.
	lastSize int
	lastEnd  time.Time
}

type batchJob struct {
	transactions [][]document.Edit
	// places are where its documents must still be, and located is when they were last seen there.
	places  []upstream.Location
	located time.Time
	// appendsTo is set when the one edit appends to the document there.
	appendsTo upstream.Location
	// leads says, once, whether the caller must now send the queue or has been served.
	leads chan bool

	err error
	// readBack gives the document that was appended to. All its appends in the call share one reading.
	readBack func() (*ast.Node, error)
}

// send returns when the kernel has answered the call that held job.
func (b *batcher) send(ctx context.Context, kernel *upstream.Client, job *batchJob) error {
	job.leads = make(chan bool, 1)
	b.lock.Lock()
	b.queue = append(b.queue, job)
	first := len(b.queue) == 1
	b.lock.Unlock()
	if !first && !<-job.leads {
		return job.err
	}

	for b.expectsMore() {
		time.Sleep(time.Millisecond)
	}
	jobs := b.take()
	defer b.handOver(len(jobs))
	if jobs = withoutMoved(ctx, kernel, jobs); len(jobs) == 0 {
		return job.err
	}
	var transactions [][]document.Edit
	// The kernel loads and saves a document once for each transaction, so appends to one document are joined.
	firstAppends := map[upstream.Location]*batchJob{}
	for _, job := range jobs {
		if first := firstAppends[job.appendsTo]; first != nil {
			first.transactions[0][0].Data += job.transactions[0][0].Data
			job.readBack = first.readBack
			continue
		}
		if transactions = append(transactions, job.transactions...); job.appendsTo.Notebook != "" {
			firstAppends[job.appendsTo] = job
			job.readBack = sync.OnceValues(func() (*ast.Node, error) { return kernel.Tree(ctx, job.appendsTo) })
		}
	}
	err := kernel.Transact(ctx, transactions)
	for _, job := range jobs {
		job.err = err
	}
	return job.err
}

// withoutMoved fails the jobs whose document the owner has moved while they waited, perhaps to where it is hidden.
func withoutMoved(ctx context.Context, kernel *upstream.Client, jobs []*batchJob) []*batchJob {
	var ids []string
	for _, job := range jobs {
		for _, at := range job.places {
			if time.Since(job.located) > decisionLife {
				ids = append(ids, at.DocumentID())
			}
		}
	}
	now, err := kernel.Confirm(ctx, ids)
	return slices.DeleteFunc(slices.Clone(jobs), func(job *batchJob) bool {
		if slices.ContainsFunc(job.places, func(at upstream.Location) bool {
			return slices.Contains(ids, at.DocumentID()) && now[at.DocumentID()] != at
		}) {
			job.err = cmp.Or(err, ErrChanged)
		}
		return job.err != nil
	})
}

func (b *batcher) expectsMore() bool {
	b.lock.Lock()
	defer b.lock.Unlock()
	return len(b.queue) < b.lastSize && time.Since(b.lastEnd) < batchWait
}

// take gives the head of the queue, and as many more jobs as fit.
func (b *batcher) take() []*batchJob {
	b.lock.Lock()
	defer b.lock.Unlock()
	size := 0
	for i, job := range b.queue {
		for _, edits := range job.transactions {
			for _, edit := range edits {
				size += len(edit.Data)
			}
		}
		if i > 0 && size > maxBatchBytes {
			return b.queue[:i]
		}
	}
	return b.queue
}

func (b *batcher) handOver(served int) {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.lastSize, b.lastEnd = len(b.queue), time.Now()
	for _, job := range b.queue[1:served] {
		job.leads <- false
	}
	// A copy, so that a queue that never runs empty holds on to no served job.
	if b.queue = append([]*batchJob(nil), b.queue[served:]...); len(b.queue) > 0 {
		b.queue[0].leads <- true
	}
}
