package upstream

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// maxReplyBytes bounds a reply that is held in memory.
	maxReplyBytes = 64 << 20
	// MaxRowsBytes bounds the result of a caller's own SQL.
	MaxRowsBytes = 16 << 20
)

// Request is one POST to the kernel. It carries our token and nothing of the caller's headers.
type Request struct {
	Path string
	// Body is JSON, unless Upload is set.
	Body []byte
	// Upload streams a body of the given ContentType instead.
	Upload      io.Reader
	ContentType string
	// Writes marks a call that changes something. It is never repeated, it outlives its caller,
	// and the next index read flushes first.
	Writes bool
	// Streams leaves the reply on the connection, to be read from Response.Stream.
	Streams bool

	// foreignSQL marks a caller's own statement, which is waited for as long as it runs.
	foreignSQL bool
	// probe lets a call through to a kernel that is still booting.
	probe bool
}

// Response is the kernel's answer with a 2xx status. It is valid only inside the callback of Send.
type Response struct {
	Status      int
	ContentType string
	Body        []byte
	// Stream and Length (-1 when unknown) replace Body when the Request asked for them.
	Stream io.Reader
	Length int
}

// Send makes the call and hands the raw reply to use.
func (c *Client) Send(ctx context.Context, request Request, use func(*Response) error) error {
	if err := ctx.Err(); err != nil && !request.Writes {
		return err
	}
	route := c.route.Load()
	reply := fasthttp.AcquireResponse()
	defer fasthttp.ReleaseResponse(reply)

	if request.Writes {
		defer c.index.wrote(request.Path)
	}
	err := c.attempt(ctx, route, request, reply)
	if !request.Writes && Failed(err, Interrupted) {
		// Most likely a kept connection to a kernel that has restarted since.
		err = c.attempt(ctx, route, request, reply)
	}
	if err != nil {
		return err
	}

	response := Response{Status: reply.StatusCode(), ContentType: string(reply.Header.ContentType())}
	switch {
	case response.Status == http.StatusUnauthorized:
		return &Error{Failure: TokenRejected, Path: request.Path}
	case response.Status/100 != 2:
		return &Error{Failure: BadReply, Path: request.Path, MayHaveWritten: request.Writes && response.Status >= 500,
			Detail: fmt.Sprintf("HTTP %d %s", response.Status, http.StatusText(response.Status))}
	case request.Streams:
		response.Stream, response.Length = cmp.Or[io.Reader](reply.BodyStream(), http.NoBody), max(reply.Header.ContentLength(), -1)
	default:
		response.Body = reply.Body()
	}
	return use(&response)
}

func (c *Client) attempt(ctx context.Context, route *route, request Request, reply *fasthttp.Response) error {
	if !request.probe && !route.booted.Load() {
		if err := c.checkBooted(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}

	outgoing := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(outgoing)
	outgoing.Header.SetMethod(http.MethodPost)
	outgoing.SetRequestURI(route.Address.base + request.Path)
	outgoing.Header.SetContentType(cmp.Or(request.ContentType, "application/json"))
	if route.Token != "" {
		outgoing.Header.Set("Authorization", route.authorization)
	}
	if request.Upload != nil {
		outgoing.SetBodyStream(request.Upload, -1)
	} else {
		outgoing.SetBodyRaw(request.Body)
	}

	connections, timeout := route.reads, route.ReadTimeout
	switch {
	case request.Writes:
		connections, timeout = route.writes, route.WriteTimeout
		outgoing.SetConnectionClose()
	case request.foreignSQL:
		connections, timeout = route.statements, statementPatience
	case request.probe:
		timeout = min(timeout, probeTimeout)
	}
	reply.StreamBody = request.Streams

	started := time.Now()
	err := connections.DoTimeout(outgoing, reply, timeout)
	if c.config.Observe != nil {
		c.config.Observe(request.Path, time.Since(started))
	}
	if err == nil {
		return nil
	}
	failure := classify(err, timeout, connections.MaxResponseBodySize)
	failure.Path, failure.MayHaveWritten = request.Path, request.Writes && failure.Failure != Unreachable
	if failure.Failure == Unreachable || failure.Failure == Interrupted {
		route.booted.Store(false)
		route.closeIdle()
	}
	return failure
}

func classify(err error, timeout time.Duration, maxBytes int) *Error {
	_, notDialled := errors.AsType[dialError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	var slow interface{ Timeout() bool }
	switch {
	case notDialled || untrusted || notTLS || errors.Is(err, fasthttp.ErrNoFreeConns):
		return &Error{Failure: Unreachable, Detail: err.Error()}
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		return &Error{Failure: ReplyTooLarge, Detail: fmt.Sprintf("%d MiB", maxBytes>>20)}
	case errors.As(err, &slow) && slow.Timeout():
		return &Error{Failure: TimedOut, Detail: timeout.String()}
	default:
		return &Error{Failure: Interrupted}
	}
}
