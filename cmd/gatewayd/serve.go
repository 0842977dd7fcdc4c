package main

import (
	"fmt"
	"log/slog"
	"sync"

	"gatewayd/server"
)

type serveCommand struct {
	AllowRemote bool   `help:"Allow --listen to name an interface other than loopback."`
	CatalogFile string `type:"existingfile" placeholder:"FILE" help:"A local copy of the plugin catalog, for machines that are offline."`
}

func (c *serveCommand) Run(in invocation) error {
	listener, err := server.Listen(in.Listen, c.AllowRemote)
	if err != nil {
		return err
	}
	config := server.Config{Listener: listener, ConfigPath: in.Config, StateDir: in.StateDir, CatalogFile: c.CatalogFile, Overrides: overrides()}
	return serve(in, config, func(gateway *server.Server) {
		kernelVersion, err := gateway.Probe(in)
		fmt.Fprintln(in.stdout, "gatewayd", version, "listens on", gateway.URL(), "SiYuan", kernelVersion, err)
	})
}

// serve runs a gateway until the process is told to stop. greet runs beside it, so a slow kernel delays no request.
func serve(in invocation, config server.Config, greet func(*server.Server)) error {
	config.Version, config.Logger = version, slog.New(slog.NewTextHandler(in.stderr, nil))
	gateway, err := server.Open(config)
	if err != nil {
		return err
	}
	defer gateway.Close()
	var greeting sync.WaitGroup
	defer greeting.Wait()
	greeting.Go(func() { greet(gateway) })
	return gateway.Serve(in)
}
