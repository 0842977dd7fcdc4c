package content

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/content/inert"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
)

// checkHazards refuses new content that could run or that loads from a host which the owner has not listed.
func (f *Filter) checkHazards(grant *guard.Grant, before, after *ast.Node, dialect Dialect) (notes []string, err error) {
	found := f.newHazards(before, after)
	hosts := map[string]bool{}
	for _, in := range found {
		if dialect == Tool && !slices.ContainsFunc(in.hazards, func(hazard inert.Hazard) bool { return hazard.Host == "" }) {
			inert.Defuse(in.node, in.hazards)
			for _, hazard := range in.hazards {
				hosts[hazard.Host] = true
			}
		}
	}
	if len(hosts) > 0 {
		found = f.newHazards(before, after)
		names := slices.Sorted(maps.Keys(hosts))
		notes = []string{fmt.Sprintf("SiYuan's window would have loaded content from %s. A remote image or frame was stored as a plain link, "+
			"and a diagram that needs one as a code block. Use upload_asset for an image, or ask the owner to allow the host.",
			strings.Join(names[:min(len(names), 5)], ", "))}
	}
	for _, in := range found {
		return nil, f.refuse(grant, "the content", in.hazards)
	}
	return notes, nil
}

type nodeHazards struct {
	node    *ast.Node
	hazards []inert.Hazard
}

func (f *Filter) newHazards(before, after *ast.Node) (found []nodeHazards) {
	var held counted[inert.Hazard]
	for node := range renderedNodes(after) {
		hazards := slices.DeleteFunc(inert.Node(node), f.isListed)
		if len(hazards) > 0 && held == nil {
			held = counted[inert.Hazard]{}
			for stored := range renderedNodes(before) {
				for _, hazard := range inert.Node(stored) {
					held[hazard]++
				}
			}
		}
		if hazards = slices.DeleteFunc(hazards, held.take); len(hazards) > 0 {
			found = append(found, nodeHazards{node, hazards})
		}
	}
	return found
}

func (f *Filter) isListed(hazard inert.Hazard) bool {
	return hazard.Host != "" && slices.ContainsFunc(f.config.RemoteHosts(), func(host string) bool { return strings.EqualFold(host, hazard.Host) })
}

// refuse gives the error for the first of hazards whose host, if it has one, is not listed.
func (f *Filter) refuse(grant *guard.Grant, what string, hazards []inert.Hazard) error {
	for _, hazard := range hazards {
		if f.isListed(hazard) {
			continue
		}
		if hazard.Host != "" {
			hazard.Reason += "; write a plain link, upload the file, or ask the owner to allow that host"
		}
		return unsafe(grant, "%s has %s", what, hazard.Reason)
	}
	return nil
}

func unsafe(grant *guard.Grant, format string, values ...any) error {
	grant.Blame(audit.Reason{Kind: audit.UnsafeContent})
	return problem.New(problem.NotOffered, format, values...)
}

// CheckText refuses a plain value, such as a title, a tag or a cell, that SiYuan's window could take for HTML that runs or loads.
// what names the value to the caller: "the title".
func (f *Filter) CheckText(grant *guard.Grant, what, value string) error {
	return f.refuse(grant, what, inert.Text(value))
}

// CheckLink refuses an address that could start a program on a click.
func (f *Filter) CheckLink(grant *guard.Grant, what, address string) error {
	return f.refuse(grant, what, inert.Link(address))
}

// CheckImage refuses an address that the window would load from a host that the owner has not listed.
func (f *Filter) CheckImage(grant *guard.Grant, what, address string) error {
	return f.refuse(grant, what, inert.Load(address))
}

// CheckAttributes judges changes to the attributes of a block or a document, which has stored now. All values are unescaped,
// and an empty one removes. It gives the permissions that the changes need on every notebook, which the caller must Require.
func (f *Filter) CheckAttributes(grant *guard.Grant, stored, changes map[string]string) (every audit.Permissions, err error) {
	for _, written := range slices.Sorted(maps.Keys(changes)) {
		name, value := strings.ToLower(written), strings.TrimSpace(changes[written])
		// Whether a hidden value was guessed right must make no difference.
		if value == stored[name] && query.ShowsAttribute(name) {
			continue
		}
		if reachesOut(name) {
			every = audit.Full
		}
		if value == "" {
			continue
		}
		held := inert.Attribute(name, stored[name])
		hazards := slices.DeleteFunc(inert.Attribute(name, value), func(hazard inert.Hazard) bool { return slices.Contains(held, hazard) })
		if err := f.refuse(grant, fmt.Sprintf("attribute %.60q", name), hazards); err != nil {
			return audit.None, err
		}
	}
	return every, nil
}

// CheckUpload refuses a file that could run when it is opened. The kernel serves assets from its own origin.
func (f *Filter) CheckUpload(grant *guard.Grant, filename string) error {
	if inert.IsInertFile(filename) {
		return nil
	}
	return unsafe(grant, "a file named %.80q could run when the owner opens it; the types that may be uploaded are %s",
		filename, strings.Join(inert.FileTypes(), ", "))
}
