package write

import (
	"sync"
	"time"
)

// linger is how long callers who were served together are awaited for their next call.
// Otherwise the first to return would keep all the others waiting for a whole round.
const linger = 20 * time.Millisecond

// batcher lets callers that share a key be served together. It has no goroutine of its own:
// the caller at the head of a queue does the work for all who have joined it. The zero value is ready.
type batcher[Job any] struct {
	lock   sync.Mutex
	queues map[string][]ticket[Job]
	// last is the queue that was served last, and how many callers it had.
	last struct {
		key     string
		callers int
		ended   time.Time
	}
}

type ticket[Job any] struct {
	job Job
	// lead says, once, whether its caller must now serve the queue or has been served.
	lead chan bool
}

// do returns when job has been served. serve first waits for whatever it needs, and then calls take, once.
func (b *batcher[Job]) do(key string, job Job, serve func(take func() []Job)) {
	mine := ticket[Job]{job, make(chan bool, 1)}
	b.lock.Lock()
	if b.queues == nil {
		b.queues = map[string][]ticket[Job]{}
	}
	b.queues[key] = append(b.queues[key], mine)
	first := len(b.queues[key]) == 1
	b.lock.Unlock()
	if !first && !<-mine.lead {
		return
	}

	for b.expectsMore(key) {
		time.Sleep(time.Millisecond)
	}
	taken := 1
	defer func() { b.handOver(key, taken) }()
	serve(func() (jobs []Job) {
		b.lock.Lock()
		defer b.lock.Unlock()
		for _, one := range b.queues[key] {
			jobs = append(jobs, one.job)
		}
		taken = len(jobs)
		return jobs
	})
}

func (b *batcher[Job]) expectsMore(key string) bool {
	b.lock.Lock()
	defer b.lock.Unlock()
	return key == b.last.key && len(b.queues[key]) < b.last.callers && time.Since(b.last.ended) < linger
}

func (b *batcher[Job]) handOver(key string, served int) {
	b.lock.Lock()
	defer b.lock.Unlock()
	queue := b.queues[key]
	b.last.key, b.last.callers, b.last.ended = key, len(queue), time.Now()
	for _, one := range queue[1:served] {
		one.lead <- false
	}
	if len(queue) == served {
		delete(b.queues, key)
		return
	}
	// A copy, so that a queue that never runs empty holds on to no served job.
	b.queues[key] = append([]ticket[Job](nil), queue[served:]...)
	queue[served].lead <- true
}
