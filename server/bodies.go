package server

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// A body takes several times its size while it is decoded and worked on, so large ones wait for room.
// One token may fill only a part of that room, and cannot keep the others out by sending slowly.
const (
	smallBodyBytes     = 64 << 10
	bodyBytesPerToken  = 8 << 20
	bodyBytesAllTokens = 3 * bodyBytesPerToken
	// Markup takes a thousand times its size as a tree, for as long as its call runs. treeBytes bounds that for all calls,
	// but for those under smallTreeBytes. One that needs more runs alone.
	treeBytes      = 96 << 20
	smallTreeBytes = 2 << 20
)

// bodyRoom bounds the bytes of the large request bodies in flight.
type bodyRoom struct {
	all, trees *semaphore.Weighted
	// byAgent maps an agent's id to its *semaphore.Weighted.
	byAgent sync.Map
}

func (room *bodyRoom) take(ctx context.Context, agentID string, size int64) (release func(), err error) {
	stored, _ := room.byAgent.LoadOrStore(agentID, semaphore.NewWeighted(bodyBytesPerToken))
	own := stored.(*semaphore.Weighted)
	if err := own.Acquire(ctx, size); err != nil {
		return nil, err
	}
	if err := room.all.Acquire(ctx, size); err != nil {
		own.Release(size)
		return nil, err
	}
	return func() {
		room.all.Release(size)
		own.Release(size)
	}, nil
}

// waitingBody takes room before it gives more than a small body's bytes.
type waitingBody struct {
	io.ReadCloser
	read    int
	take    func() (release func(), err error)
	release func()
}

func (b *waitingBody) Read(into []byte) (count int, err error) {
	if b.release == nil && b.read > smallBodyBytes {
		if b.release, err = b.take(); err != nil {
			return 0, err
		}
	}
	count, err = b.ReadCloser.Read(into)
	b.read += count
	return count, err
}

// markupBody takes room for the trees that a body may become, once all of it has arrived.
// That is before the call holds any lock, so no two calls can wait for each other.
type markupBody struct {
	io.ReadCloser
	ctx           context.Context
	trees         *semaphore.Weighted
	size, markers int
	held          int64
}

func (b *markupBody) Read(into []byte) (count int, err error) {
	count, err = b.ReadCloser.Read(into)
	b.size, b.markers = b.size+count, b.markers+document.CountMarkers(string(into[:count]))
	if need := min(document.TreeBytes(b.size, b.markers), treeBytes); err == io.EOF && b.held == 0 && need > smallTreeBytes {
		if err := b.trees.Acquire(b.ctx, need); err != nil {
			return 0, err
		}
		b.held = need
	}
	return count, err
}

// limitBody refuses a body past the limit, at once if its length is declared, and makes a large one wait for room.
func (s *Server) limitBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		settings := s.settings.Load()
		limit, streamed := settings.MaxBodyBytes, r.URL.Path == "/api/asset/upload"
		if streamed {
			limit = settings.MaxUploadBytes
		}
		if r.ContentLength > limit {
			problem.Write(w, r, &http.MaxBytesError{Limit: limit})
			return
		}
		if r.ContentLength < 0 {
			r.Body = http.MaxBytesReader(w, r.Body, limit)
		}
		if size := cmp.Or(max(r.ContentLength, 0), limit); r.ContentLength != 0 && size > smallBodyBytes && !streamed {
			body := &waitingBody{ReadCloser: r.Body, take: func() (func(), error) {
				return s.bodies.take(r.Context(), guard.CallerOf(r.Context()).Agent.ID, min(size, bodyBytesPerToken))
			}}
			if r.ContentLength > 0 {
				body.read = smallBodyBytes + 1 // A declared length tells at once that it is large.
			}
			defer func() {
				if body.release != nil {
					body.release()
				}
			}()
			r.Body = body
		}
		if r.ContentLength != 0 && !streamed {
			body := &markupBody{ReadCloser: r.Body, ctx: r.Context(), trees: s.bodies.trees}
			defer func() {
				if body.held > 0 {
					body.trees.Release(body.held)
				}
			}()
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}
