package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatewayd/audit"
)

func tick(id, letter string) string { return `[type=checkbox]` + key(id, "tick", letter) }

func TestPageAddsChangesAndRevokesAnAgent(t *testing.T) {
	w := sampleWorld(t)
	page := w.Owner.CreateDoc(w.Reference, "/Manual", "text")
	b := signIn(t, w.Gateway, "permissions")
	b.click(".heading .primary")
	b.see("dialog", "Up to 40")
	b.click(tick(w.Work, "R"))
	b.choose("days", "7")
	b.enter("[name=name]", "admin")
	b.see("dialog [role=alert]", "reserved")
	b.enter("[name=name]", "reader")
	b.see("dialog .secret", "gwd_")

	reader := w.As(b.text("dialog .secret"))
	reader.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	reader.Tool("get_document_content", args{"document_id": page}).Want(http.StatusForbidden)
	b.do(chromedp.KeyEvent("\x1b"))
	b.see("#agents li", "reader", "Expires", "Work")
	b.waitFor(`!(document.body.textContent + JSON.stringify([sessionStorage, localStorage])).includes(%s)`, reader.Token)

	b.click(key("change reader"))
	b.click(tick(w.Work, "R"))
	b.click("dialog " + key(w.Reference, "open"))
	b.click(tick(page, "R"))
	b.choose("ask", "D")
	b.wantOnlyText()
	b.inject(lostReply)
	b.click("dialog .primary")
	b.count("dialog", 0)
	b.see("#agents li", "Expires", "Ask to delete", "Reference/Manual")
	reader.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusForbidden)
	reader.Tool("get_document_content", args{"document_id": page}).Want(http.StatusOK)

	b.click(key("revoke reader"))
	b.click("dialog .danger")
	b.count("dialog", 0)
	b.see("#agents", "No named agents")
	reader.Tool("list_notebooks", nil).Want(http.StatusUnauthorized)
}

func TestPageReplacesATokenWhoseReplyWasLost(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "permissions")
	b.click(".heading .primary")
	b.inject(lostReply)
	b.enter("[name=name]", "bot")
	b.see("dialog .notice", "bot was created")
	b.inject(noFault)
	b.click("dialog .primary")
	b.see("dialog .secret", "gwd_")
	w.As(b.text("dialog .secret")).Tool("list_notebooks", nil).Want(http.StatusOK)
}

func TestPageSparesANewerAgentAndSaysSoInChinese(t *testing.T) {
	w := sampleWorld(t)
	w.Agent("bot", nil)
	b := signIn(t, w.Gateway, "permissions")
	b.click(key("language"))
	b.click(key("revoke bot"))
	must(t, w.Server.Tokens().Revoke("bot"))
	newer := w.Agent("bot", audit.Grants{w.Work: audit.Read})
	b.click("dialog .danger")
	b.see("dialog [role=alert]", "同名")
	b.waitFor(`!/[a-z]/.test(document.querySelector("dialog [role=alert]").textContent)`)
	newer.Tool("list_notebooks", nil).Want(http.StatusOK)
}

// withHeaders sends what a client's configuration tells it to.
type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Close = true
	return http.DefaultTransport.RoundTrip(request)
}

func TestSnippetSurvivesBackAndConnectsARealMCPClient(t *testing.T) {
	w := sampleWorld(t)
	plan, manual := w.Owner.CreateDoc(w.Work, "/Plan", "Launch on Monday."), w.Owner.CreateDoc(w.Reference, "/Manual", "text")
	b := signIn(t, w.Gateway, "status")
	b.click(key("permissions"))
	b.click(".heading .primary:enabled")
	b.click(tick(w.Work, "R"))
	b.enter("[name=name]", "editor")
	b.see(".snippet", "claude mcp add --scope user")
	for range 4 {
		evaluate[bool](b, `new Promise(resolve => { addEventListener("popstate", () => resolve(true), {once: true}); history.back(); })`)
	}
	b.choose("client", "cursor")
	b.see(".snippet", "mcpServers")
	b.wantOnlyText()

	var config struct {
		Servers map[string]struct {
			URL     string      `json:"url"`
			Headers withHeaders `json:"headers"`
		} `json:"mcpServers"`
	}
	must(t, json.Unmarshal([]byte(b.text(".snippet")), &config))
	server := config.Servers["siyuan"]
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: server.Headers}}, nil)
	must(t, err)
	defer session.Close()
	read := func(id string) (*sdk.CallToolResult, error) {
		return session.CallTool(t.Context(), &sdk.CallToolParams{Name: "get_document_content", Arguments: args{"document_id": id}})
	}
	for id, wanted := range map[string]string{plan: "Launch on Monday.", manual: "denied"} {
		result, err := read(id)
		must(t, err)
		if text := result.Content[0].(*sdk.TextContent).Text; !strings.Contains(text, wanted) || result.IsError != (id == manual) {
			t.Errorf("the client got %q, want %q", text, wanted)
		}
	}

	b.do(chromedp.KeyEvent("\x1b"))
	b.click(key("revoke editor"))
	b.click("dialog .danger")
	b.see("#agents", "No named agents")
	if _, err := read(plan); err == nil {
		t.Error("the client still reads after the revocation")
	}
}
