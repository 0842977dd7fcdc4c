package upstream

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Read makes a call that changes nothing and decodes the reply's data as T.
// Null data gives the zero T: the kernel answers so both for "nothing" and after a panic.
func Read[T any](ctx context.Context, c *Client, path string, arguments any) (T, error) {
	return call[T](ctx, c, Request{Path: path}, arguments)
}

// Write makes a call that changes something. Success only means that the kernel accepted it.
func Write[T any](ctx context.Context, c *Client, path string, arguments any) (T, error) {
	return call[T](ctx, c, Request{Path: path, Writes: true}, arguments)
}

// Ignored is the T of a call whose data does not matter.
type Ignored = jsontext.Value

func call[T any](ctx context.Context, c *Client, request Request, arguments any) (data T, err error) {
	if request.Body, err = json.Marshal(arguments); err != nil {
		return data, err
	}
	err = c.Send(ctx, request, func(response *Response) error {
		data, err = Open[T](request, response.Body)
		return err
	})
	return data, err
}

// trusting skips checks that cost time and that the kernel's encoder makes needless.
var trusting = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

type envelope[T any] struct {
	Code *int   `json:"code"`
	Msg  string `json:"msg"`
	Data T      `json:"data"`
}

// Open decodes the kernel's envelope around the reply to request. A code other than 0 is a Refused error.
func Open[T any](request Request, body []byte) (T, error) {
	var reply envelope[T]
	err := json.Unmarshal(body, &reply, trusting)
	if reply.Code != nil && *reply.Code != 0 {
		if reply.Msg == "sql: database is closed" {
			return reply.Data, &Error{Failure: IndexClosed, Path: request.Path}
		}
		return reply.Data, &Error{Failure: Refused, Path: request.Path, Code: *reply.Code, Detail: cmp.Or(reply.Msg, "it gave no reason")}
	}
	if err == nil && reply.Code != nil {
		return reply.Data, nil
	}
	// The decoder's own message may quote note text.
	detail := "it is not SiYuan's JSON envelope; is this address really SiYuan?"
	if _, wrongShape := errors.AsType[*json.SemanticError](err); wrongShape {
		detail = "its data has an unexpected shape"
	} else if len(body) == 0 {
		detail = "it is empty"
	}
	return reply.Data, &Error{Failure: BadReply, Path: request.Path, Detail: detail, MayHaveWritten: request.Writes}
}
