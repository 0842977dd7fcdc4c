// Package notes is what the tools and the proxy share: the ways to read documents and the index.
package notes

import (
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
	"gatewayd/upstream"
)

// Notes works on one kernel. It keeps no note text between calls.
type Notes struct {
	Kernel *upstream.Client
	// Content checks what goes into a document, and hides borrowed text in what comes out.
	Content *content.Filter
	// Index reads the kernel's index for a grant.
	Index *query.Index
	// Search finds blocks by their words, through a reader of Index.
	Search *search.Searcher
}

// New makes Notes. It does not contact the kernel.
func New(kernel *upstream.Client, remoteHosts func() []string) *Notes {
	index := query.New(kernel)
	filter := content.New(content.Config{Kernel: kernel, Index: index, RemoteHosts: remoteHosts})
	return &Notes{Kernel: kernel, Content: filter, Index: index, Search: search.New(kernel)}
}

// Close frees the embedded SQLite.
func (n *Notes) Close() error { return n.Index.Close() }
