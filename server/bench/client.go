package main

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
)

// args is a request's JSON, whose shape differs with every call.
type args = map[string]any

var connections = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}}

// service is a kernel, a gateway or a peer.
type service struct {
	url    string
	header http.Header
}

func newService(url, token string) *service {
	return &service{strings.TrimRight(url, "/"), http.Header{
		"Authorization": {"Token " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}}
}

func (s *service) send(method, path string, body io.Reader, contentType string) []byte {
	request := must(http.NewRequest(method, s.url+path, body))
	if request.Header = s.header.Clone(); contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response := must(connections.Do(request))
	defer response.Body.Close()
	reply := must(io.ReadAll(response.Body))
	if response.StatusCode/100 != 2 || (strings.HasPrefix(path, "/api/") && bytes.HasPrefix(reply, []byte(`{"code":-`))) {
		check(fmt.Errorf("%s%s answered %s: %.300s", s.url, path, response.Status, reply))
	}
	if session := response.Header.Get("Mcp-Session-Id"); session != s.header.Get("Mcp-Session-Id") && session != "" {
		s.header.Set("Mcp-Session-Id", session)
	}
	return reply
}

func (s *service) get(path string) []byte { return s.send(http.MethodGet, path, nil, "") }

func (s *service) post(path string, arguments any) []byte {
	return s.send(http.MethodPost, path, bytes.NewReader(must(json.Marshal(arguments))), "")
}

func (s *service) postFile(path string, fields map[string]string, field, name string, content []byte) []byte {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for key, value := range fields {
		check(form.WriteField(key, value))
	}
	must(must(form.CreateFormFile(field, name)).Write(content))
	check(form.Close())
	return s.send(http.MethodPost, path, &body, form.FormDataContentType())
}

// toolCaller gives a tool's raw reply.
type toolCaller func(name string, arguments args) []byte

func (s *service) overREST(name string, arguments args) []byte {
	return s.post("/v1/tools/"+name, arguments)
}

const mcpRevision = "2025-06-18"

// openMCP shakes hands, and gives a caller that speaks to any server alike.
func (s service) openMCP() toolCaller {
	s.header = s.header.Clone()
	var lastID atomic.Int64
	s.post("/mcp", args{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": args{
		"protocolVersion": mcpRevision, "capabilities": args{}, "clientInfo": args{"name": "bench", "version": "1"},
	}})
	s.header.Set("Mcp-Protocol-Version", mcpRevision)
	s.post("/mcp", args{"jsonrpc": "2.0", "method": "notifications/initialized"})
	return func(name string, arguments args) []byte {
		reply := s.post("/mcp", args{"jsonrpc": "2.0", "id": lastID.Add(1), "method": "tools/call", "params": args{"name": name, "arguments": arguments}})
		if bytes.Contains(reply, []byte(`"isError":true`)) || !bytes.Contains(reply, []byte(`"result":`)) {
			check(fmt.Errorf("%s at %s failed: %.300s", name, s.url, reply))
		}
		return reply
	}
}

func decode[T any](reply []byte) (value T) {
	check(json.Unmarshal(reply, &value))
	return value
}

// data opens SiYuan's envelope.
func data[T any](reply []byte) T {
	return decode[struct {
		Data T `json:"data"`
	}](reply).Data
}

// column gives the column named value of a SELECT.
func (s *service) column(statement string) (values []string) {
	for _, row := range data[[]struct {
		Value string `json:"value"`
	}](s.post("/api/query/sql", args{"stmt": statement})) {
		values = append(values, row.Value)
	}
	return values
}

func (s *service) flush() { s.post("/api/sqlite/flushTransaction", args{}) }

func (s *service) countBlocks() int {
	return must(strconv.Atoi(s.column("SELECT count(*) || '' AS value FROM blocks")[0]))
}
