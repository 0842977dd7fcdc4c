// Package content decides what may go into a document, with Check, and what may come out of one, with Show.
package content

import (
	"gatewayd/server/notes/query"
	"gatewayd/upstream"
)

// Config sets up a Filter.
type Config struct {
	Kernel *upstream.Client
	Index  *query.Index
	// RemoteHosts gives the hosts from which, by the owner's setting, written content may load images and frames.
	RemoteHosts func() []string
}

// Filter stands between callers and the trees of documents. It keeps no note text between calls.
type Filter struct {
	config Config
	// partialReads has each agent and document of which the last read was not the whole. Nothing in an overwrite
	// that comes without a version tells a short document's section from a rewrite.
	partialReads recentSet
	// uploads has the assets that came through the gateway, and so belong to no hidden note.
	uploads recentSet
}

// New makes a Filter.
func New(config Config) *Filter { return &Filter{config: config} }
