package upstream

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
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
	// probe marks a call that is part of the check of the kernel, and so does not wait for that check.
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

// Send makes the call and hands the raw reply to use. A read ends when ctx does.
func (c *Client) Send(ctx context.Context, request Request, use func(*Response) error) error {
	if request.Writes {
		ctx = context.WithoutCancel(ctx)
		defer c.index.wrote(request.Path)
	}
	route := c.route.Load()
	answered, err := c.attempt(ctx, route, request, use)
	if !answered && !request.Writes && Failed(err, Interrupted) {
		// Most likely a kept connection to a kernel that has restarted since.
		_, err = c.attempt(ctx, route, request, use)
	}
	return err
}

func (c *Client) attempt(ctx context.Context, route *route, request Request, use func(*Response) error) (answered bool, err error) {
	if err := c.admit(ctx, route, request); err != nil {
		return false, err
	}
	connections, timeout := route.reads, route.ReadTimeout
	switch {
	case request.Writes:
		connections, timeout = route.writes, route.WriteTimeout
	case request.foreignSQL:
		connections, timeout = route.statements, statementPatience
	case request.probe:
		timeout = min(timeout, probeTimeout)
	}
	outgoing := route.encode(request)
	defer fasthttp.ReleaseRequest(outgoing)

	started := time.Now()
	observe := func() {
		if c.config.Observe != nil {
			c.config.Observe(request.Path, time.Since(started))
		}
	}
	broken := roundTrip(ctx, connections, outgoing, request.Streams, timeout, func(reply *fasthttp.Response) {
		observe()
		err = route.deliver(request, reply, use)
	})
	if broken == nil {
		return true, err
	}
	observe()
	if ctx.Err() != nil {
		return false, abandoned(ctx, request.Path)
	}
	failure := classify(broken, timeout, connections.MaxResponseBodySize)
	failure.Path, failure.MayHaveWritten = request.Path, request.Writes && failure.Failure != Unreachable
	if failure.Failure == Unreachable || failure.Failure == Interrupted {
		route.ready.Store(false)
		route.closeIdle()
	}
	if failure.Failure == Unreachable {
		route.backoff.reset() // A kernel that starts anew has forgotten our wrong tokens.
	}
	return false, failure
}

func (r *route) encode(request Request) *fasthttp.Request {
	outgoing := fasthttp.AcquireRequest()
	outgoing.Header.SetMethod(http.MethodPost)
	outgoing.SetRequestURI(r.Address.base + request.Path)
	outgoing.URI().DisablePathNormalizing = true
	outgoing.Header.SetUserAgent("gatewayd")
	outgoing.Header.SetContentType(cmp.Or(request.ContentType, "application/json"))
	if r.Token != "" && needsToken(request.Path) {
		outgoing.Header.Set("Authorization", r.authorization)
	}
	if request.Upload != nil {
		outgoing.SetBodyStream(request.Upload, -1)
	} else {
		outgoing.SetBodyRaw(request.Body)
	}
	if request.Writes {
		outgoing.SetConnectionClose()
	}
	return outgoing
}

// roundTrip sends one request and hands the reply to use. It stands in for HostClient.Do, which takes no context.
func roundTrip(ctx context.Context, connections *fasthttp.HostClient, outgoing *fasthttp.Request, streams bool, timeout time.Duration, use func(*fasthttp.Response)) error {
	held, err := connections.AcquireConn(timeout, outgoing.ConnectionClose())
	if err != nil {
		return err
	}
	conn, reply := held.Conn(), fasthttp.AcquireResponse()
	writer, reader := connections.AcquireWriter(conn), connections.AcquireReader(conn)
	stopWatching := context.AfterFunc(ctx, func() { conn.Close() })
	defer func() {
		if stopWatching() && err == nil && !streams && !outgoing.ConnectionClose() && !reply.ConnectionClose() {
			connections.ReleaseConn(held)
		} else {
			connections.CloseConn(held)
		}
		fasthttp.ReleaseResponse(reply)
		connections.ReleaseWriter(writer)
		connections.ReleaseReader(reader)
	}()

	conn.SetDeadline(time.Now().Add(timeout))
	if err = outgoing.Write(writer); err == nil {
		err = writer.Flush()
	}
	if reply.StreamBody = streams; err == nil {
		err = reply.ReadLimitBody(reader, connections.MaxResponseBodySize)
	}
	if err == nil {
		use(reply)
	}
	return err
}

// deliver judges the HTTP status, and hands a good reply to use.
func (r *route) deliver(request Request, reply *fasthttp.Response, use func(*Response) error) error {
	response := Response{Status: reply.StatusCode(), ContentType: string(reply.Header.ContentType())}
	switch {
	case response.Status == http.StatusUnauthorized:
		r.ready.Store(false)
		return r.backoff.tokenRejected(request.Path)
	case response.Status == http.StatusTooManyRequests:
		r.ready.Store(false)
		seconds, _ := strconv.Atoi(string(reply.Header.Peek("Retry-After")))
		return r.backoff.lockedOut(request.Path, time.Duration(seconds)*time.Second)
	case response.Status/100 != 2:
		return &Error{Failure: BadReply, Path: request.Path, MayHaveWritten: request.Writes && response.Status >= 500,
			Detail: fmt.Sprintf("HTTP %d %s", response.Status, http.StatusText(response.Status))}
	case request.Streams:
		response.Stream, response.Length = cmp.Or[io.Reader](reply.BodyStream(), http.NoBody), max(reply.Header.ContentLength(), -1)
	default:
		response.Body = reply.Body()
	}
	if needsToken(request.Path) {
		r.backoff.tokenAccepted()
	}
	return use(&response)
}

// abandoned is the error of a call whose context has ended.
func abandoned(ctx context.Context, path string) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Error{Failure: TimedOut, Path: path, Detail: "the time allowed"}
	}
	return ctx.Err()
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
