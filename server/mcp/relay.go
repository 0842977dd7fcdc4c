package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatewayd/server/problem"
)

// Relay carries a stdio client's messages to the daemon. It decides nothing and knows no tool.
// The SDK's HTTP client would end for good at the first failure; this one outlives a restart of the daemon.
type Relay struct {
	// URL is the daemon's /mcp.
	URL, Token string

	// revision is the protocol version that an initialize settled on.
	revision atomic.Value
	// pending has the cancel function of each call under way, by its id.
	pending sync.Map
}

// Run relays until the client's input ends and the calls under way are answered, or ctx ends.
func (r *Relay) Run(ctx context.Context, transport sdk.Transport) error {
	client, err := transport.Connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	// The token must not travel by a proxy from the environment, nor follow a redirect.
	daemon := &http.Transport{MaxIdleConnsPerHost: 16}
	defer daemon.CloseIdleConnections()
	var calls sync.WaitGroup
	defer calls.Wait()
	for {
		message, err := client.Read(ctx)
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("standard input is not MCP: %w", err)
		}
		request, isRequest := message.(*jsonrpc.Request)
		if !isRequest {
			continue
		}
		if !request.IsCall() {
			r.notice(request)
			continue
		}
		callCtx, cancel := context.WithCancel(ctx)
		r.pending.Store(request.ID, cancel)
		answer := func() {
			defer cancel()
			defer r.pending.Delete(request.ID)
			response, err := r.forward(callCtx, daemon, request)
			if err != nil {
				response = &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}}
			}
			if callCtx.Err() == nil {
				client.Write(ctx, response)
			}
		}
		// Later calls need the revision that this one settles.
		if request.Method == "initialize" {
			answer()
		} else {
			calls.Go(answer)
		}
	}
}

// notice acts on a cancellation. The daemon keeps no session, so no other notification means anything to it.
func (r *Relay) notice(notification *jsonrpc.Request) {
	var params sdk.CancelledParams
	if notification.Method != "notifications/cancelled" || json.Unmarshal(notification.Params, &params) != nil {
		return
	}
	id, _ := jsonrpc.MakeID(params.RequestID)
	if cancel, found := r.pending.Load(id); found {
		cancel.(context.CancelFunc)()
	}
}

func (r *Relay) forward(ctx context.Context, daemon http.RoundTripper, call *jsonrpc.Request) (jsonrpc.Message, error) {
	if call.Method == "subscriptions/listen" {
		return &jsonrpc.Response{ID: call.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "gatewayd sends no notifications"}}, nil
	}
	request, err := r.httpRequest(ctx, call)
	if err != nil {
		return nil, err
	}
	reply, err := daemon.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("gatewayd is not reachable at %s (%w); ask the owner to start it", r.URL, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return nil, fmt.Errorf("gatewayd's reply broke off: %w", err)
	}
	message, _ := jsonrpc.DecodeMessage(body)
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		var refusal problem.Problem
		json.Unmarshal(body, &refusal)
		return nil, fmt.Errorf("gatewayd answered %s: %.500s", reply.Status, cmp.Or(refusal.Detail, strings.TrimSpace(string(body))))
	}
	if call.Method == "initialize" {
		var settled struct {
			Revision string `json:"protocolVersion"`
		}
		json.Unmarshal(response.Result, &settled)
		r.revision.Store(settled.Revision)
	}
	return response, nil
}

// httpRequest adds the headers in which streamable HTTP repeats parts of a message.
func (r *Relay) httpRequest(ctx context.Context, call *jsonrpc.Request) (*http.Request, error) {
	body, err := jsonrpc.EncodeMessage(call)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var params struct {
		Name string `json:"name"`
		Meta struct {
			Revision string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
	json.Unmarshal(call.Params, &params) // the daemon names what is wrong with them
	settled, _ := r.revision.Load().(string)
	for name, value := range map[string]string{
		"Authorization": "Bearer " + r.Token, "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
		"Mcp-Protocol-Version": cmp.Or(params.Meta.Revision, settled), "Mcp-Method": call.Method, "Mcp-Name": params.Name,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	return request, nil
}
