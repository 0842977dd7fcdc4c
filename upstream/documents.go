package upstream

import "context"

// DocumentEntry is a document in a listing of the tree.
type DocumentEntry struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Path     string `json:"path"`
	Children int    `json:"subFileCount"`
}

// ChildDocuments lists all documents directly under parent, in the owner's order. The path "/" is the notebook's root.
func (c *Client) ChildDocuments(ctx context.Context, parent Location) ([]DocumentEntry, error) {
	const path = "/api/filetree/listDocsByPath"
	listing, err := Read[*struct {
		Files []DocumentEntry `json:"files"`
	}](ctx, c, path, struct {
		Location
		MaxListCount int `json:"maxListCount"`
	}{Location: parent})
	if err != nil {
		return nil, err
	}
	if listing == nil {
		return nil, NothingHappened(path, "listed nothing")
	}
	return listing.Files, nil
}

// TitlePath gives the path of titles that leads to a block's document.
func (c *Client) TitlePath(ctx context.Context, id string) (string, error) {
	return Read[string](ctx, c, "/api/filetree/getHPathByID", IDArgument{id})
}
