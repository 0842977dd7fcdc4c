// Package resolve answers "what could do this?" from the caller's capabilities and the
// plugin catalog. It installs and runs nothing, and neither sends nor logs the need.
package resolve

import (
	"context"
	"errors"
	"sync"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/rank"
)

// Decision is the answer in one word.
type Decision string

const (
	// UseExisting means that a current tool, skill or enabled plugin matches.
	UseExisting Decision = "use-existing"
	// ConsiderPlugin means that only catalog entries match.
	ConsiderPlugin Decision = "consider-plugin"
	// NoMatch means that nothing matches in a fresh, complete catalog.
	NoMatch Decision = "no-match"
	// Unavailable means that nothing matches, but the catalog is missing, stale or incomplete.
	Unavailable Decision = "unavailable"
)

// Resolver is safe for concurrent use.
type Resolver struct {
	cache    *catalogcache.Cache
	settings catalogcache.Settings

	mu      sync.Mutex
	catalog *catalogcache.Catalog
	indexed func() *indexedCatalog
}

// New returns a resolver over cache. The catalog is indexed when a need first meets it.
func New(cache *catalogcache.Cache, settings catalogcache.Settings) *Resolver {
	return &Resolver{cache: cache, settings: settings}
}

// Resolution is the outcome of one request. It has no encoding of its own, so that untrusted
// text cannot leave by accident: send ForModel or ForOwner.
type Resolution struct {
	Decision Decision

	locale         string
	settings       catalogcache.Settings
	snapshot       catalogcache.Snapshot
	skillsComplete bool
	matches        []match // all of them: the available first, then by strength
	candidates     []candidate
}

type candidate struct {
	entry    *catalogcache.Entry
	hit      rank.Hit
	disabled bool
}

// Resolve matches a need against own (the gateway's tools that this caller may use), the
// request's current capabilities and the catalog. The error is a *RequestError, or
// context.Canceled if the caller left; trouble with the catalog is part of the resolution.
func (r *Resolver) Resolve(ctx context.Context, request Request, own []OwnTool) (Resolution, error) {
	if err := request.check(r.settings); err != nil {
		return Resolution{}, err
	}
	snapshot, err := r.snapshot(ctx)
	if err != nil {
		return Resolution{}, err
	}
	limit := r.settings.MaxResults
	if request.Limit > 0 {
		limit = min(limit, request.Limit)
	}
	resolution := Resolution{
		locale:         request.locale(),
		settings:       r.settings,
		snapshot:       snapshot,
		skillsComplete: request.Current.SkillsComplete,
	}
	need := rank.ParseNeed(request.Task)
	var listed map[int]match
	if snapshot.Catalog != nil {
		catalog := r.index(snapshot.Catalog)
		resolution.candidates, listed = catalog.search(need, request.Current.Plugins, limit)
		if len(request.Keywords) > 0 {
			// A rephrasing is looser than the task, and a false "use-existing" ends the caller's search. So only the candidates change.
			resolution.candidates, _ = catalog.search(need.WithRephrasings(request.Keywords), request.Current.Plugins, limit)
		}
	}
	resolution.matches = matchCurrent(need, request.Current, own, listed)
	resolution.Decision = resolution.decide()
	return resolution, nil
}

// snapshot settles for the copy at hand when time runs out or the daemon stops.
func (r *Resolver) snapshot(ctx context.Context) (catalogcache.Snapshot, error) {
	snapshot, err := r.cache.Get(ctx)
	if errors.Is(err, context.Canceled) {
		return snapshot, err
	}
	return snapshot, nil
}

func (r *Resolver) index(catalog *catalogcache.Catalog) *indexedCatalog {
	r.mu.Lock()
	if r.catalog != catalog {
		r.catalog = catalog
		r.indexed = sync.OnceValue(func() *indexedCatalog { return newIndexedCatalog(catalog) })
	}
	indexed := r.indexed
	r.mu.Unlock()
	return indexed()
}

func (r *Resolution) decide() Decision {
	switch {
	case len(r.matches) > 0 && r.matches[0].available:
		return UseExisting
	case len(r.candidates) > 0:
		return ConsiderPlugin
	case r.snapshot.State == catalogcache.StateFresh && r.snapshot.Catalog.Complete():
		return NoMatch
	}
	return Unavailable
}
