// Command gatewayd is a loopback gateway that enforces per-notebook permissions in front of SiYuan.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// version is set by the release command.
var version = "dev"

type commands struct {
	options

	Serve serveCommand `cmd:"" default:"withargs" help:"Run the gateway. This is the default command."`
}

// invocation is what a command gets from its process.
type invocation struct {
	context.Context
	*options
	stdin          io.Reader
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	var line commands
	parsed := kong.Parse(&line, kong.Name("gatewayd"), kong.ShortUsageOnError(), defaultPaths(),
		kong.Description("A loopback gateway that gives AI agents per-notebook permissions on SiYuan, and records every decision."))
	line.fillDefaults()
	if err := parsed.Run(invocation{ctx, &line.options, os.Stdin, os.Stdout, os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, "gatewayd:", err)
		os.Exit(1)
	}
}
