package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"gatewayd/server"
	"gatewayd/server/console/roster"
	"gatewayd/server/snippets"
)

type remoteFlag struct {
	AllowRemote bool `help:"Allow --listen to name an interface other than loopback."`
}

type serveCommand struct {
	remoteFlag
	CatalogFile string `type:"existingfile" placeholder:"FILE" help:"A local copy of the plugin catalog, for machines that are offline."`
}

// softMemoryLimit makes the collector work harder instead of letting the heap double during a very large write.
const softMemoryLimit = 350 << 20

func (c *serveCommand) Run(in invocation) error {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	defer tendHeap()()
	listener, err := server.Listen(in.Listen, c.AllowRemote)
	if portTaken(err) {
		return fmt.Errorf("%w; another gatewayd may be running already, or choose another address with --listen", err)
	} else if err != nil {
		return err
	}
	config := server.Config{Listener: listener, ConfigPath: in.Config, StateDir: in.StateDir, CatalogFile: c.CatalogFile, Overrides: overrides()}
	return serve(in, config, func(ctx context.Context, gateway *server.Server) error {
		if err := recordStart(config); err != nil {
			in.note("commands will not notice a forgotten --config: %s", err)
		}
		var banner strings.Builder
		describe(ctx, &banner, gateway)
		// The line fetches the token, so that no secret ends up in a service's log.
		token := "$(" + commandLine("token", "--state-dir", in.StateDir) + ")"
		fmt.Fprintf(&banner, "\nTry it:\n  %s\n", curlLine(gateway.URL(), token, "list_notebooks", "{}"))
		fmt.Fprintf(&banner, "\nSign in to the console:\n  %s\n", ownerLine("console", gateway, in.StateDir))
		io.WriteString(in.stdout, banner.String())
		return nil
	})
}

// serve runs a gateway until the process is told to stop, or greet fails.
// greet runs beside it, so a slow kernel delays no request.
func serve(in invocation, config server.Config, greet func(context.Context, *server.Server) error) error {
	config.Version, config.Logger = buildVersion(), slog.New(slog.NewTextHandler(in.stderr, nil))
	gateway, err := server.Open(config)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(in)
	group.Go(func() error { return gateway.Serve(ctx) })
	group.Go(func() error {
		if err := greet(ctx, gateway); ctx.Err() == nil {
			return err
		}
		return nil
	})
	return errors.Join(group.Wait(), gateway.Close())
}

// describe writes the head of the banner: the addresses, the kernel's version and the permissions.
func describe(ctx context.Context, w io.Writer, gateway *server.Server) {
	fmt.Fprintf(w, "gatewayd %s listens on %s\n", buildVersion(), gateway.URL())
	if kernelVersion, err := gateway.Probe(ctx); err != nil {
		fmt.Fprintf(w, "SiYuan at %s cannot be used yet, and the gateway keeps trying: %s\n", gateway.KernelURL(), plain(err.Error()))
		fmt.Fprintf(w, "`%s` connects it, and lets you hide notebooks first.\n", commandLine("setup"))
	} else {
		fmt.Fprintf(w, "SiYuan %s answers at %s\n", plain(kernelVersion), gateway.KernelURL())
	}
	fmt.Fprintf(w, "Permissions are in %s\n\n", plain(gateway.Policy().Path()))
	rules := gateway.Policy().Current().Rules
	printRules(w, roster.Listed(rules), roster.ListedPages(rules))
}

// curlLine calls a tool. token may be a substitution for the shell to make.
func curlLine(gatewayURL, token, tool, arguments string) string {
	return fmt.Sprintf(`curl -sS -H "Authorization: Bearer %s" %s -d %s`, token, snippets.ShellWord(gatewayURL+"/v1/tools/"+tool), snippets.ShellWord(arguments))
}

// ownerLine is a command with the flags by which it finds this gateway.
func ownerLine(command string, gateway *server.Server, stateDir string) string {
	return commandLine(command, "--listen", strings.TrimPrefix(gateway.URL(), "http://"), "--state-dir", stateDir)
}

// commandLine calls this program by its short name only if that finds it.
func commandLine(arguments ...string) string {
	program := "gatewayd"
	if self, err := os.Executable(); err == nil {
		onPath, _ := exec.LookPath(program)
		found, _ := os.Stat(onPath)
		if own, _ := os.Stat(self); !os.SameFile(found, own) {
			program = self
		}
	}
	line := snippets.ShellWord(program)
	for _, argument := range arguments {
		line += " " + snippets.ShellWord(argument)
	}
	return line
}

func portTaken(err error) bool {
	const windowsAddressInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse)
}
