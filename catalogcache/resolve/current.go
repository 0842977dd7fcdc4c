package resolve

import (
	"cmp"
	"slices"

	"gatewayd/catalogcache/rank"
)

// Kind says which list a current match comes from.
type Kind string

const (
	KindGatewayTool Kind = "gateway-tool"
	KindTool        Kind = "tool"
	KindSkill       Kind = "skill"
	KindPlugin      Kind = "plugin"
)

// match is a current capability that fits the need.
type match struct {
	kind              Kind
	index             int
	name, description string
	available         bool
	hit               rank.Hit
}

func (p Plugin) name() string { return cmp.Or(p.ModuleName, p.EntryID) }

func pluginMatch(plugin Plugin, index int, hit rank.Hit) match {
	return match{kind: KindPlugin, index: index, name: plugin.name(), available: plugin.Enabled, hit: hit}
}

// matchCurrent needs no catalog. listed holds the plugins that matched through their entries.
func matchCurrent(need *rank.Need, current Current, own []OwnTool, listed map[int]match) []match {
	var matches []match
	for _, tool := range own {
		if hit, fits := tool.match(need); fits {
			matches = append(matches, match{kind: KindGatewayTool, name: tool.Name, description: tool.Description, available: true, hit: hit})
		}
	}
	matches = appendCapabilities(matches, need, KindTool, current.Tools)
	matches = appendCapabilities(matches, need, KindSkill, current.Skills)
	for i, plugin := range current.Plugins {
		if found, ok := listed[i]; ok {
			matches = append(matches, found)
		} else if hit := need.Match(rank.NewProfile(plugin.ModuleName+" "+plugin.EntryID, "", nil)); hit.Strong {
			matches = append(matches, pluginMatch(plugin, i, hit))
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		switch {
		case a.available == b.available:
			return cmp.Compare(b.hit.Score, a.hit.Score)
		case a.available:
			return -1
		}
		return 1
	})
	return matches
}

func appendCapabilities(matches []match, need *rank.Need, kind Kind, capabilities []Capability) []match {
	for i, capability := range capabilities {
		if hit := need.Match(rank.NewProfile(capability.Name, capability.Description, nil)); hit.Strong {
			matches = append(matches, match{kind: kind, index: i, name: capability.Name, description: capability.Description, available: true, hit: hit})
		}
	}
	return matches
}
