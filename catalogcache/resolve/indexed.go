package resolve

import (
	"path"
	"slices"
	"strings"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/rank"
)

// ambiguous marks a name that several entries share, and that so identifies none.
const ambiguous = -1

// indexedCatalog is everything that is worked out once per catalog.
type indexedCatalog struct {
	entries []catalogcache.Entry
	index   *rank.Index
	// byIdentity finds an entry by its npm name or repository, byName by its bare name.
	byIdentity, byName map[string]int
}

func newIndexedCatalog(catalog *catalogcache.Catalog) *indexedCatalog {
	c := &indexedCatalog{entries: catalog.Entries, byIdentity: map[string]int{}, byName: map[string]int{}}
	documents := make([]rank.Document, len(c.entries))
	for i, entry := range c.entries {
		documents[i] = rank.Document{Name: entry.Name, English: entry.Description.EN, Chinese: entry.Description.ZH}
		for _, id := range entry.Categories {
			label := catalog.Categories[id]
			documents[i].Labels = append(documents[i].Labels, label.EN, label.ZH)
		}
		register(c.byIdentity, entry.PackageName, i)
		register(c.byIdentity, entry.RepositoryURL, i)
		register(c.byName, entry.Name, i)
		register(c.byName, path.Base(entry.RepositoryURL), i)
	}
	c.index = rank.NewIndex(documents)
	return c
}

func register(names map[string]int, name string, entry int) {
	name = strings.ToLower(name)
	if other, taken := names[name]; taken && other != entry {
		entry = ambiguous
	}
	if name != "" {
		names[name] = entry
	}
}

// entryOf finds the one entry that a configured plugin stands for.
func (c *indexedCatalog) entryOf(plugin Plugin) (int, bool) {
	name := strings.ToLower(plugin.name())
	if repository, ok := strings.CutPrefix(name, "github:"); ok {
		name = "https://github.com/" + repository
	}
	entry, found := c.byIdentity[name]
	if !found {
		entry, found = c.byName[name]
	}
	return entry, found && entry != ambiguous
}

// search returns the candidates, and the configured plugins whose entries match, keyed by
// their place in the request. An enabled plugin is not a candidate.
func (c *indexedCatalog) search(need *rank.Need, plugins []Plugin, limit int) ([]candidate, map[int]match) {
	configured := map[int][]int{}
	for i, plugin := range plugins {
		if entry, ok := c.entryOf(plugin); ok {
			configured[entry] = append(configured[entry], i)
		}
	}
	depth := limit
	if len(configured) > 0 {
		// The limit on candidates must not change the decision.
		depth = catalogcache.MaxResults + len(configured)
	}
	candidates := make([]candidate, 0, limit)
	listed := map[int]match{}
	for _, hit := range c.index.Search(need, depth) {
		places := configured[hit.Document]
		for _, i := range places {
			if hit.Strong || !plugins[i].Enabled {
				listed[i] = pluginMatch(plugins[i], i, hit)
			}
		}
		enabled := slices.ContainsFunc(places, func(i int) bool { return plugins[i].Enabled })
		if !enabled && len(candidates) < limit {
			candidates = append(candidates, candidate{entry: &c.entries[hit.Document], hit: hit, disabled: len(places) > 0})
		}
	}
	return candidates, listed
}
