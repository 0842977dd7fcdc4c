// Package sample is a small in-process SiYuan workspace for the demo and the tests.
package sample

import "net/http"

// Config is what a Workspace needs.
type Config struct {
	// Token is the API token that callers must present.
	Token string
}

// Workspace answers SiYuan's HTTP API from memory.
type Workspace struct{}

// New returns an empty workspace.
func New(Config) (*Workspace, error) { return &Workspace{}, nil }

// ServeHTTP knows no endpoint yet.
func (*Workspace) ServeHTTP(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }

// Close releases the workspace.
func (*Workspace) Close() error { return nil }
