// Package servertest starts whole gateways for tests, in front of either kernel of kerneltest.
package servertest

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server"
)

// Options sets up a Gateway. Only KernelURL is needed.
type Options struct {
	KernelURL, KernelToken string
	// Config is the text of config.json. Empty leaves the file to be created.
	Config      string
	CatalogFile string
	// CatalogTransport stands in for the catalog's site. Without one, every fetch fails and nothing is sent.
	CatalogTransport http.RoundTripper
}

// Gateway is a running server. Its embedded Client calls REST with the default agent's token.
type Gateway struct {
	Client
	Server               *server.Server
	ConfigPath, StateDir string

	options Options
	log     *lockedText
	stop    func()
}

// Start runs a gateway until the test ends.
func Start(t testing.TB, options Options) *Gateway {
	t.Helper()
	dir := t.TempDir()
	g := &Gateway{ConfigPath: filepath.Join(dir, "config.json"), StateDir: filepath.Join(dir, "state"), options: options, log: &lockedText{}}
	g.t = t
	if options.Config != "" {
		g.must(os.WriteFile(g.ConfigPath, []byte(options.Config), 0o600))
	}
	g.start("127.0.0.1:0")
	t.Cleanup(func() {
		if g.Stop(); t.Failed() {
			t.Logf("the gateway's log:\n%s", g.Log())
		}
	})
	return g
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("tests have no network")
}

func (g *Gateway) start(address string) {
	g.t.Helper()
	listener, err := server.Listen(address, false)
	g.must(err)
	config := server.Config{
		Listener: listener, ConfigPath: g.ConfigPath, StateDir: g.StateDir, Version: "test",
		Overrides:   server.Overrides{KernelURL: g.options.KernelURL, KernelToken: g.options.KernelToken},
		CatalogFile: g.options.CatalogFile, CatalogTransport: g.options.CatalogTransport, Logger: slog.New(slog.NewTextHandler(g.log, nil)),
	}
	if config.CatalogTransport == nil {
		config.CatalogTransport = offline{}
	}
	running, err := server.Open(config)
	g.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- running.Serve(ctx) }()
	running.Probe(ctx)

	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	g.Server, g.URL, g.Token, g.http = running, running.URL(), running.Tokens().AgentToken(), &http.Client{Transport: transport}
	g.stop = sync.OnceFunc(func() {
		transport.CloseIdleConnections()
		cancel()
		if err := errors.Join(<-served, running.Close()); err != nil {
			g.t.Errorf("stopping the gateway: %v", err)
		}
	})
}

// Stop drains the gateway, as SIGTERM would.
func (g *Gateway) Stop() { g.stop() }

// Restart starts a new daemon on the same files and address.
func (g *Gateway) Restart() {
	g.t.Helper()
	g.Stop()
	g.start(strings.TrimPrefix(g.URL, "http://"))
}

// Admin calls with the owner's token.
func (g *Gateway) Admin() Client { return g.As(g.Server.Tokens().AdminToken()) }

// Agent adds a named token and calls with it.
func (g *Gateway) Agent(name string, grants audit.Grants) Client {
	g.t.Helper()
	token, err := g.Server.Tokens().Add(policy.NewAgent{Name: name, Grants: grants})
	g.must(err)
	return g.As(token)
}

// Allow sets a notebook's permissions, with effect at once.
func (g *Gateway) Allow(notebookID string, permissions audit.Permissions) {
	g.t.Helper()
	g.SetRule(audit.Rule{ID: notebookID, Permissions: permissions})
}

// AllowPage sets the permissions of a document and all below it, with effect at once.
func (g *Gateway) AllowPage(documentID string, permissions audit.Permissions) {
	g.t.Helper()
	g.SetRule(audit.Rule{ID: documentID, Document: true, Permissions: permissions})
}

// SetRule sets any rule, with effect at once.
func (g *Gateway) SetRule(rule audit.Rule) {
	g.t.Helper()
	g.must(g.Server.Policy().SetRule(rule, nil))
}

// Records gives the audit log, last written first.
func (g *Gateway) Records(filter trail.Filter) []trail.Record {
	g.t.Helper()
	page, err := trail.Query(context.Background(), g.StateDir, filter)
	g.must(err)
	return page.Records
}

// Log is what the daemon has logged.
func (g *Gateway) Log() string {
	g.log.lock.Lock()
	defer g.log.lock.Unlock()
	return g.log.text.String()
}

type lockedText struct {
	lock sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(line []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.text.Write(line)
}
