package main

import (
	"errors"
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
	return "It calls with the token in GATEWAYD_TOKEN, which the client's configuration must set."
}

func (c *mcpCommand) Run(in invocation) error {
	token := overrides().AgentToken
	if token == "" {
		// The default token is wider than any named agent's, so a forgotten variable must not fall back on it.
		return errors.New("GATEWAYD_TOKEN is not set; put the agent's token in the env of this server in the client's configuration. " +
			"`gatewayd setup` makes a token and prints that configuration")
	}
	gateway, err := in.address()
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
