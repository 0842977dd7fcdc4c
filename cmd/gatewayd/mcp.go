package main

import (
	"io"
	"net/url"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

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
	gateway, err := in.address()
	token := overrides().AgentToken
	if err == nil && token == "" {
		token, err = in.builtinToken(false)
	}
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "http", Host: gateway.String(), Path: "/mcp"}
	if c.Tools == "discover" {
		address.RawQuery = "tools=discover"
	}
	relay := mcp.Relay{URL: address.String(), Token: token}
	return relay.Run(in, &sdk.IOTransport{Reader: io.NopCloser(in.stdin), Writer: unclosed{in.stdout}})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
