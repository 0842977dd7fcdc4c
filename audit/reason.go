package audit

// ReasonKind says what stood in the way of a call.
type ReasonKind string

const (
	NotebookRule ReasonKind = "notebook_rule"
	PageRule     ReasonKind = "page_rule"
	AgentGrant   ReasonKind = "agent_grant"
	// ContentLink is a ref, embed or database in written content that the caller may not add.
	ContentLink ReasonKind = "content_link"
	// UnsafeContent is written content that could run as code or load from another host.
	UnsafeContent ReasonKind = "unsafe_content"
	// Locked is a document that the owner has locked in SiYuan.
	Locked ReasonKind = "locked"
	// NotOffered is an endpoint, or a use of one, that no permission allows.
	NotOffered ReasonKind = "not_offered"
	UnknownID  ReasonKind = "unknown_id"
	// WouldReveal is a move or copy that would let the caller read what it cannot.
	WouldReveal ReasonKind = "would_reveal"
	// Nowhere is a permission that is needed on some notebook or page, and held on none.
	Nowhere ReasonKind = "held_nowhere"
)

// Reason is one cause of a denial, for the audit log.
type Reason struct {
	Kind ReasonKind `json:"kind"`
	// ID is the notebook or document that the rule or grant names, or the target for the other kinds.
	// For an agent whose grants do not cover the place it is the notebook.
	ID      string      `json:"id,omitzero"`
	Missing Permissions `json:"missing,omitzero"`
}
