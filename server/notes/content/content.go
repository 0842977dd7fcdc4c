// Package content decides what may go into a document, with Check, and what may come out of one, with Show.
package content

import (
	"gatewayd/upstream"
)

// Config sets up a Filter.
type Config struct {
	Kernel *upstream.Client
	// RemoteHosts gives the hosts from which, by the owner's setting, written content may load images and frames.
	RemoteHosts func() []string
}

// Filter stands between callers and the trees of documents. It keeps no note text between calls.
type Filter struct {
	config Config
}

// New makes a Filter.
func New(config Config) *Filter { return &Filter{config: config} }
