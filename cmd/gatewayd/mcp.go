package main

import (
	"io"
	"log/slog"
	"net/url"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatewayd/audit/policy"
	"gatewayd/server/mcp"
)

type mcpCommand struct {
	Tools string `enum:"all,discover" default:"all" help:"With discover, offer only siyuan_discover and siyuan_call."`
}

// Help is the long help.
func (*mcpCommand) Help() string {
	return "It calls with the token in GATEWAYD_TOKEN, or else with the default agent's from the state folder."
}

func (c *mcpCommand) Run(in invocation) error {
	token := overrides().AgentToken
	if token == "" {
		tokens, err := policy.OpenTokens(policy.TokensConfig{StateDir: in.StateDir, Logger: slog.New(slog.NewTextHandler(in.stderr, nil))})
		if err != nil {
			return err
		}
		token = tokens.AgentToken()
	}
	address := url.URL{Scheme: "http", Host: in.Listen, Path: "/mcp"}
	if c.Tools == "discover" {
		address.RawQuery = "tools=discover"
	}
	relay := mcp.Relay{URL: address.String(), Token: token}
	return relay.Run(in, &sdk.IOTransport{Reader: io.NopCloser(in.stdin), Writer: unclosed{in.stdout}})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
