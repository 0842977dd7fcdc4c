// Package snippets gives the configuration by which each known client connects to a gateway.
package snippets

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Gateway is what a client must know.
type Gateway struct {
	// URL is the gateway's origin, such as http://127.0.0.1:6807.
	URL   string
	Token string
	// Program is how a client starts gatewayd. Desktop programs do not have the shell's PATH, so a full path is best.
	Program string
}

// Snippet is one client's configuration.
type Snippet struct {
	// Client is a stable name, and Title the product's own.
	Client string `json:"client"`
	Title  string `json:"title"`
	// File is where Text goes. It is empty when Text is to be run in a shell.
	File string `json:"file,omitzero"`
	Text string `json:"text"`
}

// For gives a snippet for every known client.
func For(g Gateway) []Snippet {
	if g.Program == "" {
		g.Program = "gatewayd"
	}
	url, bearer := g.URL+"/mcp", "Bearer "+g.Token
	overHTTP := fmt.Sprintf(`"url": %s, "headers": { "Authorization": %s }`, quote(url), quote(bearer))
	return []Snippet{
		{"claude-code", "Claude Code", "",
			fmt.Sprintf("claude mcp add --scope user --transport http siyuan %s --header %s", ShellWord(url), ShellWord("Authorization: "+bearer))},
		{"claude-desktop", "Claude Desktop", "claude_desktop_config.json",
			fmt.Sprintf(`{ "mcpServers": { "siyuan": { "command": %s, "args": ["mcp", "--listen", %s], "env": { "GATEWAYD_TOKEN": %s } } } }`,
				quote(g.Program), quote(hostAndPort(g.URL)), quote(g.Token))},
		{"codex", "Codex", "~/.codex/config.toml",
			fmt.Sprintf("[mcp_servers.siyuan]\nurl = %s\nhttp_headers = { Authorization = %s }", quote(url), quote(bearer))},
		{"cursor", "Cursor", "~/.cursor/mcp.json", `{ "mcpServers": { "siyuan": { ` + overHTTP + ` } } }`},
		{"vscode", "VS Code", ".vscode/mcp.json", `{ "servers": { "siyuan": { "type": "http", ` + overHTTP + ` } } }`},
		{"curl", "curl, or an agent with a shell", "",
			fmt.Sprintf("export GATEWAYD_TOKEN=%s\ncurl -H \"Authorization: Bearer $GATEWAYD_TOKEN\" -d '{}' %s",
				ShellWord(g.Token), ShellWord(g.URL+"/v1/tools/list_notebooks"))},
	}
}

// Clients lists the names of the known clients.
func Clients() (names []string) {
	for _, snippet := range For(Gateway{}) {
		names = append(names, snippet.Client)
	}
	return names
}

func hostAndPort(origin string) string { return strings.TrimPrefix(origin, "http://") }

// quote gives a JSON string, which is a TOML string too.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 becomes U+FFFD.
	return string(quoted)
}

// ShellWord quotes text, where it needs that, as one word of a command line to be pasted.
func ShellWord(text string) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
