package proxy

// showNotice refuses a notice with an image or the like in it. The window shows a notice as HTML, and loads that at once.
func showNotice(x *exchange, n *notice) error {
	if err := x.notes.Content.CheckText(x.grant, "the message", n.Message); err != nil {
		return err
	}
	return x.relay(n)
}
