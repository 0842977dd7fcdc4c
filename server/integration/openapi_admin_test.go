package integration

import "gatewayd/server/servertest"

func (c *conformance) checkAdmin(g *servertest.Gateway, notebookID string) {}
