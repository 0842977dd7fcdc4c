package upstream

import (
	"context"
	"time"
)

const probeTimeout = 3 * time.Second

type noArguments struct{}

// Version gives the kernel's version once it has booted. It does not prove that the token is good.
func (c *Client) Version(ctx context.Context) (string, error) {
	if err := c.checkBooted(ctx); err != nil {
		return "", err
	}
	return call[string](ctx, c, Request{Path: "/api/system/version", probe: true}, noArguments{})
}

// CheckToken makes the cheapest call that needs the token.
func (c *Client) CheckToken(ctx context.Context) error {
	_, err := Read[Ignored](ctx, c, "/api/block/checkBlockExist", IDArgument{"20000101000000-0000000"})
	return err
}

func (c *Client) checkBooted(ctx context.Context) error {
	route := c.route.Load()
	boot, err := call[struct {
		Progress *float64 `json:"progress"`
	}](ctx, c, Request{Path: "/api/system/bootProgress", probe: true}, noArguments{})
	if err == nil && boot.Progress != nil && *boot.Progress < 100 {
		err = &Error{Failure: Booting}
	}
	// An odd reply says nothing about booting, and the real call will describe it better.
	if Failed(err, BadReply) || Failed(err, Refused) {
		err = nil
	}
	route.booted.Store(err == nil)
	return err
}

// Notebook is a row of the kernel's notebook list.
type Notebook struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Closed bool   `json:"closed"`
}

// Notebooks lists all notebooks, closed ones included. The list is never nil.
func (c *Client) Notebooks(ctx context.Context) ([]Notebook, error) {
	const path = "/api/notebook/lsNotebooks"
	listing, err := Read[struct {
		Notebooks []Notebook `json:"notebooks"`
	}](ctx, c, path, noArguments{})
	if err == nil && listing.Notebooks == nil {
		err = NothingHappened(path, "listed nothing, as it does when it cannot read its workspace")
	}
	return listing.Notebooks, err
}
