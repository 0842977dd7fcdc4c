package proxy

import (
	"gatewayd/server/guard"
	"gatewayd/server/notes/content/inert"
)

// declare refuses a notice with an image or the like in it. The window shows a notice as HTML, and loads that at once.
func (n *notice) declare(*guard.Request) error {
	for _, hazard := range inert.Text(n.Message) {
		return notOffered("the message has %s", hazard.Reason)
	}
	return nil
}
