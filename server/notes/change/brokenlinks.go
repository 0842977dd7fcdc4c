package change

// BrokenLinks is embedded in the result of a write that may remove blocks.
type BrokenLinks struct {
	BrokenLinks []BrokenLink `json:"broken_links,omitzero" doc:"Links that you can read and that point at a removed block."`
}

// BrokenLink is a ref whose target a write removes.
type BrokenLink struct {
	BlockID    string `json:"block_id"`
	DocumentID string `json:"document_id"`
	Path       string `json:"path"`
	TargetID   string `json:"target_id"`
}
