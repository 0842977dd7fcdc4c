package proxy

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/upstream"
)

const (
	maxTemplateBytes = 4096
	// maxGrowth bounds by how much a plain template can multiply its own text in the kernel's memory.
	maxGrowth = 4096
)

// smallFormat has only verbs that print one argument each, at a width below 100.
var smallFormat = regexp.MustCompile(`^([^%]|%[-+0 ]?\d{0,2}(\.\d)?[dfsv%])*$`)

type sprigTemplate struct {
	Template *string `json:"template" validate:"required"`
	ignoredFields
}

// declare asks everything of any other template, since the kernel runs its SQL unchecked.
func (t *sprigTemplate) declare(request *guard.Request) error {
	if !isPlainTemplate(*t.Template) {
		request.Every, request.Narrower = audit.Full, "a template that only formats dates and text"
	}
	return nil
}

// isPlainTemplate reports whether a template only formats dates and text.
func isPlainTemplate(text string) bool {
	if len(text) > maxTemplateBytes {
		return !strings.Contains(text, "{{")
	}
	tree, defined := parse.New(""), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", defined); err != nil || len(defined) > 1 {
		return false
	}
	// A template that redefines the unnamed one is what the kernel would run.
	return (&templateCheck{growth: 1}).all(defined[""].Root)
}

type templateCheck struct{ growth int }

func (c *templateCheck) mayGrow(factor int) bool {
	c.growth *= factor
	return c.growth <= maxGrowth
}

func (c *templateCheck) all(nodes ...parse.Node) bool {
	return !slices.ContainsFunc(nodes, func(node parse.Node) bool { return !c.plain(node) })
}

func (c *templateCheck) plain(node parse.Node) bool {
	switch node := node.(type) {
	case *parse.TextNode, *parse.StringNode, *parse.NumberNode, *parse.BoolNode:
		return true
	case *parse.IdentifierNode:
		return slices.Contains(upstream.PlainTemplateFunctions, node.Ident)
	case *parse.VariableNode:
		return areTimeMethods(node.Ident[1:]) && c.mayGrow(2)
	case *parse.ChainNode:
		return areTimeMethods(node.Field) && c.plain(node.Node)
	case *parse.ListNode:
		return node == nil || c.all(node.Nodes...)
	case *parse.ActionNode:
		return c.plain(node.Pipe)
	case *parse.IfNode:
		return c.all(node.Pipe, node.List, node.ElseList)
	case *parse.PipeNode:
		return !slices.ContainsFunc(node.Cmds, func(command *parse.CommandNode) bool {
			return !c.staysSmall(command.Args) || !c.all(command.Args...)
		})
	}
	return false
}

// staysSmall weighs the calls whose result can be many times their input.
func (c *templateCheck) staysSmall(call []parse.Node) bool {
	literal := func(position int) *parse.StringNode {
		text, _ := call[min(position, len(call)-1)].(*parse.StringNode)
		return text
	}
	switch name := call[0].String(); {
	case name == "printf":
		return literal(1) != nil && smallFormat.MatchString(literal(1).Text) && c.mayGrow(2)
	case name == "replace":
		return len(call) > 2 && literal(2) != nil && c.mayGrow(len(literal(2).Text)+1)
	case strings.HasPrefix(name, "date") || strings.HasSuffix(name, ".Format"):
		return literal(1) != nil || c.mayGrow(4)
	}
	return true
}

var timeMethods = strings.Fields("Year Month Day Hour Minute Second Weekday YearDay Unix UnixMilli Format AddDate Add Sub UTC Local String Hours Minutes Seconds Before After")

func areTimeMethods(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(timeMethods, name) })
}
