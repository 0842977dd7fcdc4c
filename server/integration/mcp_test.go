package integration

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/mcp"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
)

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Close = true
	return http.DefaultTransport.RoundTrip(request)
}

func connect(t *testing.T, transport sdk.Transport) *sdk.ClientSession {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func overHTTP(client servertest.Client, path string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: client.URL + path, HTTPClient: &http.Client{Transport: bearer(client.Token)}}
}

func overRelay(t *testing.T, client servertest.Client) sdk.Transport {
	near, far := sdk.NewInMemoryTransports()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- (&mcp.Relay{URL: client.URL + "/mcp", Token: client.Token}).Run(ctx, far) }()
	t.Cleanup(func() {
		cancel()
		must(t, <-ended)
	})
	return near
}

func toolNames(t *testing.T, session *sdk.ClientSession) (names []string) {
	t.Helper()
	list, err := session.ListTools(t.Context(), nil)
	must(t, err)
	for _, tool := range list.Tools {
		if tool.Annotations == nil || tool.Description == "" {
			t.Errorf("%s lacks annotations or a description", tool.Name)
		}
		names = append(names, tool.Name)
	}
	return names
}

func rpc(client servertest.Client, path, revision, method, params string) servertest.Reply {
	return client.Post(path, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params),
		"Accept", "application/json, text/event-stream", "Mcp-Protocol-Version", revision)
}

func TestMCPClientReadsAndIsDeniedOnRecord(t *testing.T) {
	w := servertest.NewWorld(t)
	open, private := w.Owner.CreateDoc(w.Work, "/Open", "plain words"), w.Owner.CreateDoc(w.Private, "/Diary", marker)
	for name, transport := range map[string]sdk.Transport{"HTTP": overHTTP(w.Client, "/mcp"), "relay": overRelay(t, w.Client)} {
		session := connect(t, transport)
		read, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "get_document_content", Arguments: args{"document_id": open}})
		must(t, err)
		if read.IsError || !strings.Contains(fmt.Sprint(read.StructuredContent), "plain words") {
			t.Errorf("%s: read gave %+v", name, read)
		}
		denied, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "get_document_content", Arguments: args{"document_id": private}})
		must(t, err)
		if sentence := denied.Content[0].(*sdk.TextContent).Text; !denied.IsError || !strings.Contains(sentence, w.Private+" (Private) requires R, missing R") {
			t.Errorf("%s: the denial reads %q", name, sentence)
		}
	}
	denials := w.Records(trail.Filter{Decision: trail.Denied})
	if len(denials) != 2 || denials[0].Surface != "mcp" || denials[0].Operation != "get_document_content" {
		t.Errorf("recorded denials: %+v", denials)
	}
}

func TestMCPListsOnlyWhatTheTokenCouldUse(t *testing.T) {
	w := servertest.NewWorld(t)
	reader := w.Agent("reader", audit.Grants{w.Work: audit.Read})
	for _, test := range []struct {
		client       servertest.Client
		has, lacking string
	}{
		{w.Client, "unified_search", "rollback_to_snapshot"},
		{reader, "get_document_content", "append_to_document"},
		{w.Agent("nobody", nil), "list_notebooks", "unified_search"},
	} {
		if names := toolNames(t, connect(t, overHTTP(test.client, "/mcp"))); !slices.Contains(names, test.has) || slices.Contains(names, test.lacking) {
			t.Errorf("want %s and no %s in %v", test.has, test.lacking, names)
		}
	}
	rpc(reader, "/mcp", "2025-11-25", "tools/list", "{}").Want(http.StatusOK).Lacks(`"public"`)
}

func TestMCPDiscoverModeIsSmallAndJudgesTheNamedTool(t *testing.T) {
	w := servertest.NewWorld(t)
	if names := toolNames(t, connect(t, overHTTP(w.Client, "/mcp?tools=discover"))); !slices.Equal(names, []string{"siyuan_discover", "siyuan_call"}) {
		t.Errorf("listed %v", names)
	}
	if size := len(rpc(w.Client, "/mcp?tools=discover", "2025-06-18", "tools/list", "{}").Want(http.StatusOK).Body); size >= 1500 {
		t.Errorf("the list has %d bytes", size)
	}
	for _, client := range []servertest.Client{w.Client, w.OverMCP()} {
		client.Tool("siyuan_call", args{"name": "list_notebooks"}).Want(http.StatusOK, w.Work)
		client.Tool("siyuan_call", args{"name": "siyuan_call"}).Want(http.StatusNotFound)
		denial := client.Tool("siyuan_call", args{"name": "get_document_tree", "arguments": args{"id": w.Private}}).Problem()
		if denial.Code != problem.PermissionDenied || denial.Operation != "get_document_tree" {
			t.Errorf("got %+v", denial)
		}
	}
	rpc(w.Client, "/mcp?tools=all", "2025-06-18", "tools/list", "{}").Want(http.StatusBadRequest, "discover")
}

func TestMCPSpeaksOlderRevisions(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		rpc(w.Client, "/mcp", "", "initialize", `{"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`).Want(http.StatusOK, revision)
		rpc(w.Client, "/mcp", revision, "tools/call", `{"name":"list_notebooks"}`).Want(http.StatusOK, w.Work)
	}
}

func TestMCPRefusesDuplicateArgumentsAndMissingTokens(t *testing.T) {
	w := servertest.NewWorld(t)
	w.OverMCP().Tool("get_document_tree", `{"id":"`+w.Work+`","id":"`+w.Private+`"}`).Want(http.StatusBadRequest, "given twice")
	w.As("").OverMCP().Tool("list_notebooks", nil).Want(http.StatusUnauthorized)
	w.Get("/mcp").Want(http.StatusMethodNotAllowed)
}

func TestRelayOutlivesTheDaemon(t *testing.T) {
	w := servertest.NewWorld(t)
	session, list := connect(t, overRelay(t, w.Client)), &sdk.CallToolParams{Name: "list_notebooks"}
	w.Stop()
	if _, err := session.CallTool(t.Context(), list); err == nil || !strings.Contains(err.Error(), "not reachable") {
		t.Errorf("with the daemon down: %v", err)
	}
	w.Restart()
	if result, err := session.CallTool(t.Context(), list); err != nil || result.IsError {
		t.Errorf("after the restart: %+v, %v", result, err)
	}
}

func TestRelayAnswersPipedInputAndNamesABadToken(t *testing.T) {
	w := servertest.NewWorld(t)
	for token, want := range map[string]string{w.Token: w.Work, "wrong": "the token is not known"} {
		output, written := io.Pipe()
		input := io.NopCloser(strings.NewReader(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"list_notebooks"}}` + "\n"))
		ended := make(chan error)
		go func() {
			ended <- (&mcp.Relay{URL: w.URL + "/mcp", Token: token}).Run(t.Context(), &sdk.IOTransport{Reader: input, Writer: written})
		}()
		if line, _ := bufio.NewReader(output).ReadString('\n'); !strings.Contains(line, `"id":7`) || !strings.Contains(line, want) {
			t.Errorf("want %q in %s", want, line)
		}
		must(t, <-ended)
	}
}
