package tools

import (
	"context"
	"errors"
	"strings"

	"gatewayd/catalogcache/resolve"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
)

// DiscoverName is the tool that finds the others.
const DiscoverName = "siyuan_discover"

const maxDiscovered = 6

type discoverArguments struct {
	Query string `json:"query" validate:"max=500" doc:"Keywords in English or Chinese, or a tool's name. Empty lists all tools in brief."`
}

type kernelState struct {
	Connected bool   `json:"connected"`
	Version   string `json:"version"`
	Problem   string `json:"problem,omitzero"`
}

type discoveredTool struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Allowed     bool    `json:"allowed" doc:"Whether your permissions let you use it on some notebook."`
	InputSchema *Schema `json:"input_schema,omitzero"`
}

type discovery struct {
	SiYuan kernelState      `json:"siyuan"`
	Tools  []discoveredTool `json:"tools"`
	Note   string           `json:"note,omitzero"`
}

func (t *Table) siyuanDiscover() *Tool {
	return define(About{
		Name:     DiscoverName,
		Summary:  "Check the connection to SiYuan, and find note tools by keyword with their arguments.",
		Keywords: "siyuan connection, siyuan version, 思源连接, 思源版本",
	}, always[discoverArguments](guard.Request{Open: true}), func(ctx context.Context, grant *guard.Grant, arguments *discoverArguments) (discovery, error) {
		found := discovery{SiYuan: t.kernelState(ctx)}
		query, offered := strings.TrimSpace(arguments.Query), t.Offered(grant.Caller)
		matches := resolve.RankTools(query, t.described)
		for _, index := range matches[:min(len(matches), maxDiscovered)] {
			tool := t.tools[index]
			found.Tools = append(found.Tools, discoveredTool{tool.Name, tool.Description(), offered.Has(index), tool.InputSchema()})
		}
		if query == "" {
			for index, tool := range t.tools {
				found.Tools = append(found.Tools, discoveredTool{Name: tool.Name, Description: tool.Summary, Allowed: offered.Has(index)})
			}
		} else if len(matches) == 0 {
			found.Note = "No tool matches. Call again with no query to list them all."
		}
		return found, nil
	})
}

func (t *Table) kernelState(ctx context.Context) kernelState {
	version, err := t.kernel.Version(ctx)
	if err == nil {
		// Only this proves the token. It also brings "allowed" up to date.
		err = t.guard.Refresh(ctx)
	}
	if err != nil {
		return kernelState{Version: version, Problem: problem.From(err).Detail}
	}
	return kernelState{Connected: true, Version: version}
}

func (t *Table) capabilityResolve() *Tool {
	return define(About{
		Name:     "capability_resolve",
		Summary:  "Say whether something you already have, or a community plugin, could do a task.",
		Details:  "Always add keywords: matching is by words, on this machine, against a public catalog. Nothing is installed or run.",
		Keywords: "capability resolver, plugin catalog, 插件目录, 能力匹配",
	}, always[resolve.Request](guard.Request{Open: true}), func(ctx context.Context, grant *guard.Grant, request *resolve.Request) (resolve.ModelView, error) {
		resolution, err := t.Resolve(ctx, grant.Caller, *request)
		if err != nil {
			return resolve.ModelView{}, err
		}
		return resolution.ForModel(), nil
	})
}

// Resolve matches a need against the catalog, with the note tools that caller may use counted as current.
func (t *Table) Resolve(ctx context.Context, caller guard.Caller, request resolve.Request) (resolve.Resolution, error) {
	offered := t.Offered(caller)
	own := make([]resolve.OwnTool, 0, len(t.tools))
	for i, tool := range t.tools {
		if offered.Has(i) && tool.Somewhere|tool.Everywhere != 0 {
			own = append(own, t.described[i])
		}
	}
	resolution, err := t.resolver().Resolve(ctx, request, own)
	return resolution, CatalogError(err)
}

// CatalogError makes a 400 of the resolver's complaint about a request.
func CatalogError(err error) error {
	if bad, ok := errors.AsType[*resolve.RequestError](err); ok {
		return problem.Invalid("%s", bad)
	}
	return err
}
