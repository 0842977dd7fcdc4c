package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/catalogcache"
	"gatewayd/server"
	"gatewayd/server/snippets"
	"gatewayd/upstream/sample"
)

const anyFreePort = "127.0.0.1:0"

type demoCommand struct {
	remoteFlag
	Live bool `help:"Keep the sample agents working, to watch in the console."`
}

func (c *demoCommand) Help() string {
	return "It ignores --config, --state-dir and the SIYUAN_ variables, and deletes its temporary folder when it stops."
}

func (c *demoCommand) Run(in invocation) error {
	dir, err := os.MkdirTemp("", "gatewayd-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	kernel, err := startSample()
	if err != nil {
		return err
	}
	defer kernel.stop()

	given := overrides()
	config := server.Config{
		ConfigPath: filepath.Join(dir, "config.json"), StateDir: filepath.Join(dir, "state"), CatalogFile: filepath.Join(dir, "catalog.json"),
		Overrides: server.Overrides{AgentToken: given.AgentToken, AdminToken: given.AdminToken},
	}
	err = errors.Join(os.WriteFile(config.ConfigPath, kernel.config(), 0o600), os.WriteFile(config.CatalogFile, catalogcache.SampleCatalog(), 0o600))
	if err != nil {
		return err
	}
	if config.Listener, err = c.listen(in.options); err != nil {
		return err
	}
	config.SignInCommand = commandLine("--listen", config.Listener.Addr().String(), "--state-dir", config.StateDir)
	return serve(in, config, func(ctx context.Context, gateway *server.Server) error {
		agents, err := addDemoAgents(gateway, kernel.Demo)
		if err == nil {
			err = errors.Join(recordStart(config), agents.workOnce(ctx))
		}
		if err == nil {
			err = printDemoBanner(ctx, in.stdout, gateway, kernel.Demo, config.StateDir)
		}
		if err == nil && c.Live {
			agents.keepWorking(ctx)
		}
		return err
	})
}

// listen gives way to whatever has the default port, but takes an address that was asked for at its word.
func (c *demoCommand) listen(o *options) (net.Listener, error) {
	listener, err := server.Listen(o.Listen, c.AllowRemote)
	if portTaken(err) && !o.listenGiven {
		return server.Listen(anyFreePort, false)
	}
	return listener, err
}

func printDemoBanner(ctx context.Context, w io.Writer, gateway *server.Server, notes sample.Demo, stateDir string) error {
	// The lines get a token of their own, since the default one may be a real secret from the environment.
	grants := audit.Grants{notes.Work: audit.Full, notes.Reference: audit.Full, notes.Private: audit.Full}
	token, err := gateway.Tokens().Add(policy.NewAgent{Name: "visitor", Grants: grants})
	if err != nil {
		return err
	}
	link, err := daemon{gateway.URL(), gateway.Tokens().AdminToken()}.signInLink(ctx)
	if err != nil {
		return err
	}
	read := func(documentID string) string {
		return curlLine(gateway.URL(), token, "get_document_content", fmt.Sprintf(`{"document_id":%q}`, documentID))
	}
	var banner strings.Builder
	describe(ctx, &banner, gateway)
	fmt.Fprintf(&banner, `
This is a demo. The SiYuan above is a sample in memory, and Ctrl-C throws everything away.

An allowed call, on Work:
  %s

A denied call, on Private:
  %s

A call on Work/HR, a hidden page, which is answered as if there were no such id:
  %s

A write that waits for your approval:
  %s

The metric that counts denials:
  curl -sS %s | grep ^gatewayd_audit_denials_total

The console, where three sample agents have been at work:
  %s
That link works once, within five minutes. For another:
  %s
`, read(notes.WorkDoc), read(notes.PrivateDoc), read(notes.HiddenDoc), ownerLine("approvals", gateway, stateDir),
		snippets.ShellWord(gateway.URL()+"/metrics"), link.URL, ownerLine("console", gateway, stateDir))
	_, err = io.WriteString(w, banner.String())
	return err
}

// sampleKernel is the sample workspace, on a port of its own.
type sampleKernel struct {
	sample.Demo
	url, token string
	stop       func()
}

func startSample() (sampleKernel, error) {
	kernel := sampleKernel{token: rand.Text()}
	workspace, err := sample.New(sample.Config{Token: kernel.token})
	if err != nil {
		return kernel, err
	}
	var listener net.Listener
	if kernel.Demo, err = workspace.SeedDemo(); err == nil {
		listener, err = net.Listen("tcp", anyFreePort)
	}
	if err != nil {
		return kernel, errors.Join(err, workspace.Close())
	}
	httpServer := &http.Server{Handler: workspace, ReadHeaderTimeout: 10 * time.Second}
	var serving sync.WaitGroup
	serving.Go(func() { httpServer.Serve(listener) })
	kernel.url, kernel.stop = "http://"+listener.Addr().String(), func() {
		httpServer.Close()
		serving.Wait()
		workspace.Close()
	}
	return kernel, nil
}

func (k sampleKernel) config() []byte {
	return fmt.Appendf(nil, `{
  "apiUrl": %q,
  "token": %q,
  "notebooks": [
    { "id": %q, "name": "Work", "permissions": ["R", "W"] },
    { "id": %q, "name": "Reference", "permissions": ["R"] },
    { "id": %q, "name": "Private", "permissions": ["NONE"] }
  ],
  "documents": [
    { "id": %q, "name": "Work/HR", "permissions": ["NONE"] }
  ]
}
`, k.url, k.token, k.Work, k.Reference, k.Private, k.HiddenDoc)
}
