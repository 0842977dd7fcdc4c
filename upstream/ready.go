package upstream

import (
	"context"
	"fmt"
	"time"
)

const (
	// OldestVersion is the first release that honours read-only SQL and can say which of many blocks exist.
	OldestVersion = "3.7.0"
	probeTimeout  = 3 * time.Second

	versionPath, bootPath = "/api/system/version", "/api/system/bootProgress"
)

func needsToken(path string) bool {
	return path != versionPath && path != bootPath && path != "/api/system/currentTime"
}

// admit holds back a call that the kernel is in no state to get.
func (c *Client) admit(ctx context.Context, route *route, request Request) error {
	if ctx.Err() != nil {
		return abandoned(ctx, request.Path)
	}
	if !route.ready.Load() {
		if err := route.backoff.pending(request.Path); err != nil || request.probe {
			return err
		}
		if !needsToken(request.Path) {
			_, err := c.Version(ctx)
			return err
		}
		// Callers share one check, so that a wrong token is sent once and not once for each of them.
		select {
		case result := <-route.checks.DoChan("", func() (any, error) { return nil, c.check(route) }):
			if result.Err != nil {
				return result.Err
			}
		case <-ctx.Done():
			return abandoned(ctx, request.Path)
		}
	}
	if route.readOnly.Load() && (request.Writes || request.Path == sqlPath || request.Path == flushPath) {
		return &Error{Failure: ReadOnly, Path: request.Path}
	}
	return nil
}

// check finds out whether the kernel has booted, is new enough, takes our token and is read-only.
func (c *Client) check(route *route) error {
	if _, err := c.Version(c.closing); err != nil && !unclear(err) {
		return err
	}
	// A read-only kernel refuses to render a template, in the owner's language. Only its settings name the cause.
	var settings Settings
	err := c.readClock(c.closing, route)
	if Failed(err, Refused) {
		settings, err = c.settings(c.closing, Request{probe: true})
	}
	if err != nil && !unclear(err) {
		return err
	}
	route.readOnly.Store(settings.ReadOnly)
	route.ready.Store(true)
	return nil
}

// unclear is true for an odd reply to a probe. It says nothing of the kernel's state, and the real call will describe it better.
func unclear(err error) bool { return Failed(err, BadReply) || Failed(err, Refused) }

// Version gives the version of a kernel that has booted and is new enough. It does not prove that the token is good.
func (c *Client) Version(ctx context.Context) (version string, err error) {
	route := c.route.Load()
	boot, err := call[struct {
		Progress *float64 `json:"progress"`
	}](ctx, c, Request{Path: bootPath, probe: true}, noArguments{})
	switch {
	case err != nil && !unclear(err):
		return "", err
	case err == nil && boot.Progress != nil && *boot.Progress < 100:
		route.ready.Store(false)
		return "", &Error{Failure: Booting}
	}
	version, err = call[string](ctx, c, Request{Path: versionPath, probe: true}, noArguments{})
	if err == nil && isTooOld(version) {
		route.ready.Store(false)
		return version, &Error{Failure: TooOld, Detail: version}
	}
	return version, err
}

func isTooOld(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major < 3 || major == 3 && minor < 7)
}

// CheckToken makes the cheapest call that needs the token.
func (c *Client) CheckToken(ctx context.Context) error {
	_, err := Read[Ignored](ctx, c, "/api/block/checkBlockExist", IDArgument{"20000101000000-0000000"})
	return err
}

// CheckWritable fails if the last check found the kernel in read-only mode. It makes no call.
func (c *Client) CheckWritable() error {
	if c.route.Load().readOnly.Load() {
		return &Error{Failure: ReadOnly}
	}
	return nil
}

// CheckLookups makes the calls on which every decision rests. A kernel can answer the other probes and fail these.
func (c *Client) CheckLookups(ctx context.Context) error {
	if _, err := c.Notebooks(ctx); err != nil {
		return err
	}
	if _, err := Read[Ignored](ctx, c, sqlPath, readOnly("SELECT id FROM blocks LIMIT 1")); err != nil {
		return err
	}
	_, err := c.Confirm(ctx, []string{"20000101000000-0000000"})
	return err
}
