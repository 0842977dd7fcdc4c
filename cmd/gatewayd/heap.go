package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// heapHeadroom is reserved and never touched. The live heap is so small that without it the collector would run every
// few hundred calls. A higher GOGC would do the same, but would also multiply the peak under large bodies.
const heapHeadroom = 5 << 20

// The daemon counts as idle when it allocates less than quietBytes in quietPeriod, as its own watchers do.
const (
	quietPeriod = 2 * time.Second
	quietBytes  = 256 << 10
)

// tendHeap reserves the headroom, and returns memory to the system whenever the daemon falls idle after some work.
// The runtime would take minutes over that.
func tendHeap() (stop func()) {
	headroom, done := make([]byte, heapHeadroom), make(chan struct{})
	var tending sync.WaitGroup
	tending.Go(func() {
		defer runtime.KeepAlive(headroom)
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		var atLastLook, atLastRelease uint64
		for ticks := time.Tick(quietPeriod); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			metrics.Read(sample)
			allocated := sample[0].Value.Uint64()
			if allocated-atLastLook < quietBytes && allocated-atLastRelease > 8*quietBytes {
				// Buffers in a sync.Pool go only with the second collection.
				runtime.GC()
				debug.FreeOSMemory()
				atLastRelease = allocated
			}
			atLastLook = allocated
		}
	})
	return func() {
		close(done)
		tending.Wait()
	}
}
