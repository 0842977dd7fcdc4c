package proxy

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// exchange is an admitted call on its way to the kernel and back.
type exchange struct {
	*Call
	ctx     context.Context
	w       http.ResponseWriter
	grant   *guard.Grant
	guard   *guard.Guard
	notes   *notes.Notes
	kernel  *upstream.Client
	changes *change.Writer
	// message is the msg of a write's reply.
	message string
	// parsedBytes and parsedBlocks count the content that the call has brought so far.
	parsedBytes, parsedBlocks int
	// form is an upload on its way, whose own fault explains a failure better than the kernel does.
	form *outgoingForm
}

// kernelRefusal is the kernel's own error envelope, which reaches the caller as it is.
type kernelRefusal struct {
	status int
	body   []byte
	cause  error
}

func (r *kernelRefusal) Error() string { return r.cause.Error() }
func (r *kernelRefusal) Unwrap() error { return r.cause }

var successPrefix = []byte(`{"code":0,`)

// checkEnvelope tells a success from a refusal, without decoding the former.
func checkEnvelope(request upstream.Request, response *upstream.Response) error {
	if bytes.HasPrefix(response.Body, successPrefix) {
		return nil
	}
	_, err := upstream.Open[upstream.Ignored](request, response.Body)
	if upstream.Failed(err, upstream.Refused) {
		return &kernelRefusal{response.Status, bytes.Clone(response.Body), err}
	}
	return err
}

// kernelRequest encodes checked arguments for this endpoint. Nothing else of the caller's request goes with them.
func (x *exchange) kernelRequest(arguments any) (upstream.Request, error) {
	body, err := json.Marshal(arguments)
	return upstream.Request{Path: x.endpoint.Path, Body: body, Writes: x.request.Writes}, err
}

// forward makes the call and hands a successful reply to use.
func (x *exchange) forward(arguments any, use func(upstream.Request, []byte) error) error {
	request, err := x.kernelRequest(arguments)
	if err != nil {
		return err
	}
	return x.kernel.Send(x.ctx, request, func(response *upstream.Response) error {
		if err := checkEnvelope(request, response); err != nil {
			return err
		}
		return use(request, response.Body)
	})
}

// relay answers with the kernel's reply, straight from the connection's buffer.
func (x *exchange) relay(arguments any) error {
	return x.forward(arguments, func(_ upstream.Request, body []byte) error { return x.send(body) })
}

// fetch makes the call and decodes the reply's data.
func fetch[Data any](x *exchange, arguments any) (data Data, err error) {
	err = x.forward(arguments, func(request upstream.Request, body []byte) error {
		data, err = upstream.Open[Data](request, body)
		return err
	})
	return data, err
}

// jsonObject is an object of the kernel's of which a filter knows only a part.
type jsonObject = map[string]jsontext.Value

// kernelJSON encodes as the kernel does.
var kernelJSON = json.JoinOptions(json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true), jsontext.AllowInvalidUTF8(true))

// orEmpty is for a list that the kernel gives as [] rather than null.
func orEmpty[Item any](list []Item) []Item {
	if list == nil {
		return []Item{}
	}
	return list
}

type envelope struct {
	Code    int    `json:"code"`
	Message string `json:"msg"`
	Data    any    `json:"data"`
}

// answer sends data in SiYuan's envelope.
func (x *exchange) answer(data any) error { return x.answerWith("", data) }

func (x *exchange) answerWith(message string, data any) error {
	body, err := json.Marshal(envelope{Message: message, Data: data}, kernelJSON)
	if err != nil {
		return err
	}
	return x.send(body)
}

// send first records the outcome, which must come before any byte of the reply.
func (x *exchange) send(body []byte) error {
	if withheld := x.grant.Finish(nil); withheld != nil {
		return withheld
	}
	x.write(http.StatusOK, body)
	return nil
}

var jsonType = []string{"application/json; charset=utf-8"}

func (x *exchange) write(status int, body []byte) {
	header := x.w.Header()
	header["Content-Type"], header["Content-Length"] = jsonType, []string{strconv.Itoa(len(body))}
	x.w.WriteHeader(status)
	x.w.Write(body)
}

func (x *exchange) fail(r *http.Request, err error) {
	refusal, fromKernel := errors.AsType[*kernelRefusal](err)
	if fromKernel {
		outcome := problem.From(refusal.cause)
		outcome.Status = refusal.status
		err = outcome
	}
	if withheld := x.grant.Finish(err); withheld != nil {
		err, fromKernel = withheld, false
	}
	if fromKernel {
		x.write(refusal.status, refusal.body)
		return
	}
	problem.Write(x.w, r, err)
}

// nothingHappened reports that the kernel answered code 0 without doing the work.
func (x *exchange) nothingHappened(observed string) error {
	return upstream.NothingHappened(x.endpoint.Path, observed)
}
