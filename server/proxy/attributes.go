package proxy

import (
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
)

// databaseNames is the attribute in which the kernel names the databases that list a block, wherever they are.
const databaseNames = "av-names"

// ownAttributes are those of SiYuan's own that act on nothing but their block.
var ownAttributes = strings.Fields(`name alias memo bookmark tags title title-img icon type updated style fold heading-fold scroll
	colgroup caption linewrap ligatures linenumber`)

// isLocalAttribute is false for a name that ties a block to a database or a deck, or that SiYuan's window would read as markup.
func isLocalAttribute(name string) bool {
	name = strings.ToLower(name)
	if custom, ok := strings.CutPrefix(name, "custom-"); ok {
		return custom != "avs" && custom != "riff-decks" && !strings.HasPrefix(custom, "sy-av-")
	}
	return slices.Contains(ownAttributes, name)
}

type attributeChange struct {
	writesBlock
	// A null value removes the attribute, as an empty one does.
	Attributes map[string]string `json:"attrs" validate:"required"`
}

func (c *attributeChange) declare(request *guard.Request) error {
	for name, value := range c.Attributes {
		switch {
		case strings.EqualFold(name, "id") && value != c.ID:
			return problem.Invalid("the id of a block cannot be changed")
		case strings.EqualFold(name, "id"):
			delete(c.Attributes, name)
		case !isLocalAttribute(name):
			request.Every = audit.Full
		}
	}
	return nil
}

type attributeChanges struct {
	Blocks []attributeChange `json:"blockAttrs" validate:"required,min=1,max=1000,dive"`
	ignoredFields
}

func (c *attributeChanges) declare(request *guard.Request) error {
	for i := range c.Blocks {
		if err := c.Blocks[i].declare(request); err != nil {
			return err
		}
	}
	return nil
}
