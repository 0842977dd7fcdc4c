package servertest

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/problem"
)

// Args is a body of arguments. A string is sent as it is, and any other value as JSON.
type Args = map[string]any

// Client calls a gateway with one token. It fails its test only when no reply comes.
type Client struct {
	URL, Token string

	t       testing.TB
	http    *http.Client
	overMCP bool
}

// As gives a client with another token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// For gives a client that reports to the subtest t.
func (c Client) For(t testing.TB) Client {
	c.t = t
	return c
}

// OverMCP gives a client whose Tool goes through /mcp.
func (c Client) OverMCP() Client {
	c.overMCP = true
	return c
}

// Reply is a gateway's answer. Over MCP, Status and Body are those that REST would give for the result or the tool error.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t testing.TB
}

// Send makes any request. headers come in pairs of name and value.
func (c Client) Send(method, path string, body io.Reader, headers ...string) Reply {
	c.t.Helper()
	request, err := http.NewRequest(method, c.URL+path, body)
	c.must(err)
	if c.Token != "" {
		request.Header.Set("Authorization", "Token "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := c.http.Do(request)
	c.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	c.must(err)
	return Reply{response.StatusCode, response.Header, text, c.t}
}

// Get asks for a path.
func (c Client) Get(path string) Reply {
	c.t.Helper()
	return c.Send(http.MethodGet, path, nil)
}

// Post sends arguments to a path, such as one under /api.
func (c Client) Post(path string, arguments any, headers ...string) Reply {
	c.t.Helper()
	return c.Send(http.MethodPost, path, bytes.NewReader(c.encode(arguments)), append([]string{"Content-Type", "application/json"}, headers...)...)
}

func (c Client) encode(arguments any) []byte {
	c.t.Helper()
	if arguments == nil {
		return []byte("{}")
	}
	if text, verbatim := arguments.(string); verbatim {
		return []byte(text)
	}
	body, err := json.Marshal(arguments)
	c.must(err)
	return body
}

// Tool calls a tool.
func (c Client) Tool(name string, arguments any) Reply {
	c.t.Helper()
	if !c.overMCP {
		return c.Post("/v1/tools/"+name, arguments)
	}
	reply := c.Post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+name+`","arguments":`+string(c.encode(arguments))+`}}`,
		"Accept", "application/json, text/event-stream", "Mcp-Protocol-Version", "2025-06-18")
	if reply.Status != http.StatusOK {
		return reply
	}
	var message struct {
		Result struct {
			Structured jsontext.Value `json:"structuredContent"`
			IsError    bool           `json:"isError"`
			Content    []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"result"`
	}
	if reply.Into(&message); len(message.Result.Content) == 0 {
		c.t.Fatalf("%s gave no tool result: %s", name, reply.Body)
	}
	switch reply.Body = message.Result.Structured; {
	case message.Result.IsError && reply.Holds(`"status":"pending_approval"`):
		reply.Status = http.StatusAccepted
	case message.Result.IsError:
		reply.Status = reply.Problem().Status
	}
	return reply
}

func (c Client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// Want fails the test unless the reply has that status and holds each of the texts.
func (r Reply) Want(status int, texts ...string) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("status %d, want %d: %.2000s", r.Status, status, r.Body)
	}
	for _, text := range texts {
		if !r.Holds(text) {
			r.t.Fatalf("the reply lacks %q: %.2000s", text, r.Body)
		}
	}
	return r
}

// Lacks fails the test if the reply holds any of the texts.
func (r Reply) Lacks(texts ...string) Reply {
	r.t.Helper()
	for _, text := range texts {
		if r.Holds(text) {
			r.t.Fatalf("the reply holds %q: %.2000s", text, r.Body)
		}
	}
	return r
}

// Holds reports whether the body has text in it.
func (r Reply) Holds(text string) bool { return strings.Contains(string(r.Body), text) }

// Into wants status 200 and decodes the body.
func (r Reply) Into(result any) {
	r.t.Helper()
	r.Want(http.StatusOK).decode(result)
}

// Data wants SiYuan's envelope with code 0 and decodes its data, unless data is nil.
func (r Reply) Data(data any) {
	r.t.Helper()
	envelope := struct {
		Code int `json:"code"`
		Data any `json:"data"`
	}{-1, data}
	if r.Into(&envelope); envelope.Code != 0 {
		r.t.Fatalf("code %d, want 0: %.2000s", envelope.Code, r.Body)
	}
}

// Problem decodes an error, on any surface.
func (r Reply) Problem() problem.Problem {
	r.t.Helper()
	var envelope struct {
		Data *problem.Problem `json:"data"`
	}
	if r.decode(&envelope); envelope.Data == nil {
		r.decode(&envelope.Data)
	}
	return *envelope.Data
}

func (r Reply) decode(result any) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, result); err != nil {
		r.t.Fatalf("%v: %.2000s", err, r.Body)
	}
}
