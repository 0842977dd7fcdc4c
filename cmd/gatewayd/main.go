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

type commands struct {
	options

	Serve     serveCommand     `cmd:"" default:"withargs" help:"Run the gateway. This is the default command."`
	Setup     setupCommand     `cmd:"" help:"Connect to SiYuan, hide what is private, and make a token for one agent."`
	Demo      demoCommand      `cmd:"" help:"Try the gateway on a throw-away sample workspace. Needs no SiYuan and touches none of your files."`
	Console   consoleCommand   `cmd:"" help:"Print a one-time link that signs you in to the console."`
	Doctor    doctorCommand    `cmd:"" help:"Check the set-up, and say how to mend what is wrong."`
	Notebooks notebooksCommand `cmd:"" help:"List the notebooks and page rules, and their permissions."`
	Grant     grantCommand     `cmd:"" help:"Set the permissions of a notebook or a page."`
	Token     tokenCommand     `cmd:"" help:"Print the default token, or manage the tokens of named agents."`
	Audit     auditCommand     `cmd:"" help:"Show what agents did and were denied."`
	Approvals approvalsCommand `cmd:"" help:"Show the writes that wait for your approval."`
	Approve   approveCommand   `cmd:"" help:"Apply writes that wait for approval."`
	Reject    rejectCommand    `cmd:"" help:"Drop writes that wait for approval."`
	Undo      undoCommand      `cmd:"" help:"Undo one write, or all that an agent wrote since a time."`
	MCP       mcpCommand       `cmd:"" name:"mcp" help:"Relay MCP between standard input and output and the running gateway."`
	Health    healthCommand    `cmd:"" help:"Exit with 0 if the gateway answers, for container health checks."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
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
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
		kong.Description("A loopback gateway that gives AI agents permissions on SiYuan's notebooks and pages, and records every decision."))
	line.fillDefaults()
	if err := parsed.Run(invocation{ctx, &line.options, os.Stdin, os.Stdout, os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, "gatewayd:", plain(err.Error()))
		os.Exit(1)
	}
}
