package search

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// Searcher searches one kernel. All that it keeps between calls is the owner's searchignore file.
type Searcher struct {
	kernel  *upstream.Client
	ignored atomic.Pointer[[]string]
}

// New makes a Searcher. It does not contact the kernel.
func New(kernel *upstream.Client) *Searcher {
	s := &Searcher{kernel: kernel}
	s.ignored.Store(new([]string))
	return s
}

// obeyingIgnore runs a search under the conditions in searchignore. The file seldom changes, so the search starts
// with the last known ones while it is read, and is run again if they differ.
func obeyingIgnore[Result any](ctx context.Context, s *Searcher, search func(conditions []string) (Result, error)) (result Result, err error) {
	known := *s.ignored.Load()
	var current []string
	var reading errgroup.Group
	reading.Go(func() (err error) {
		current, err = s.kernel.SearchIgnore(ctx)
		for i := range current {
			current[i] += "\n" // it may end in a comment
		}
		return err
	})
	result, err = search(known)
	if err := reading.Wait(); err != nil {
		return *new(Result), err
	}
	if !slices.Equal(known, current) {
		s.ignored.Store(&current)
		result, err = search(current)
	}
	if err != nil && len(current) > 0 {
		// The kernel's message would quote the owner's conditions, which may name what is hidden.
		if _, errWithout := search(nil); errWithout == nil {
			return *new(Result), problem.New(problem.KernelFailed, "a line of SiYuan's data/.siyuan/searchignore is not a valid condition; ask the owner to correct it")
		}
	}
	return result, err
}
