// Package upstream is the SiYuan client: typed calls, the block-to-notebook lookup and index freshness.
package upstream

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/singleflight"
)

const (
	dialTimeout    = 3 * time.Second
	maxConnections = 256
)

// Target is the kernel to call. It can be replaced while calls run.
type Target struct {
	Address Address
	Token   string
	// ReadTimeout and WriteTimeout bound one call each.
	ReadTimeout, WriteTimeout time.Duration
}

// Config sets up a Client.
type Config struct {
	Target Target
	// TLS overrides the system's trust roots, for tests.
	TLS *tls.Config
	// Observe, if set, hears of every call. path is never a caller's invention.
	Observe func(path string, took time.Duration)
}

// Client calls one SiYuan kernel. It is safe for concurrent use.
type Client struct {
	config Config
	route  atomic.Pointer[route]
	index  index

	closing context.Context
	close   context.CancelFunc
	// abandoned counts the statements whose callers left and that the kernel still runs.
	abandoned sync.WaitGroup
}

// route is a Target with its connections.
type route struct {
	Target
	authorization string
	// reads and statements keep connections alive. Each write dials its own, because on a reused one
	// a kernel that restarted cannot be told from a kernel that took the write and died.
	reads, writes, statements *fasthttp.HostClient

	// ready is set by a passed check of the kernel, and cleared when a connection breaks or the token is rejected.
	ready, readOnly atomic.Bool
	checks          singleflight.Group
	backoff         backoff
	clock           atomic.Pointer[clock]
}

func (r *route) closeIdle() {
	r.reads.CloseIdleConnections()
	r.statements.CloseIdleConnections()
}

// New makes a Client. It does not contact the kernel.
func New(config Config) *Client {
	client := &Client{config: config, index: newIndex()}
	client.closing, client.close = context.WithCancel(context.Background())
	client.Retarget(config.Target)
	return client
}

// Retarget sends later calls to target.
func (c *Client) Retarget(target Target) {
	old := c.route.Load()
	if old != nil && old.Target == target {
		return
	}
	c.route.Store(&route{
		Target:        target,
		authorization: "Token " + target.Token,
		reads:         c.hostClient(target.Address, maxReplyBytes),
		writes:        c.hostClient(target.Address, maxReplyBytes),
		statements:    c.hostClient(target.Address, MaxRowsBytes),
	})
	if old != nil {
		old.closeIdle()
	}
}

// Address is the kernel's current address.
func (c *Client) Address() Address { return c.route.Load().Address }

// Close breaks every open connection and waits for the calls that had no caller left.
func (c *Client) Close() {
	c.close()
	c.route.Load().closeIdle()
	c.abandoned.Wait()
}

func (c *Client) hostClient(address Address, maxBytes int) *fasthttp.HostClient {
	return &fasthttp.HostClient{
		Addr:                address.hostPort,
		IsTLS:               address.tls,
		TLSConfig:           c.config.TLS,
		Dial:                c.dial,
		MaxResponseBodySize: maxBytes,
		MaxConns:            maxConnections,
		MaxConnWaitTimeout:  time.Minute,
		ConnPoolStrategy:    fasthttp.LIFO,
		ReadBufferSize:      16 << 10,
	}
}

type dialError struct{ cause error }

func (e dialError) Error() string { return e.cause.Error() }

func (c *Client) dial(hostPort string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(c.closing, "tcp", hostPort)
	if err != nil {
		return nil, dialError{err}
	}
	return ownedConn{conn, context.AfterFunc(c.closing, func() { conn.Close() })}, nil
}

// ownedConn closes with the Client, which also ends the calls that outlive their callers.
type ownedConn struct {
	net.Conn
	disown func() bool
}

func (c ownedConn) Close() error {
	c.disown()
	return c.Conn.Close()
}
