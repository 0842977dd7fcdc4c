package upstream

import (
	"context"
	"path"
	"slices"
	"strings"
)

// Parent is where the document at l stands: in a document or, with the path "/", at the notebook's top level.
func (l Location) Parent() Location {
	if dir := path.Dir(l.Path); dir != "/" {
		return Location{l.Notebook, dir + ".sy"}
	}
	return Location{l.Notebook, "/"}
}

// DocumentsAt gives the ids of the documents at a path of titles. SiYuan allows several.
func (c *Client) DocumentsAt(ctx context.Context, notebookID, titlePath string) (ids []string, err error) {
	// The kernel keeps the joiner of an emoji in a title, but drops it from a path that it looks up.
	if !strings.Contains(titlePath, "\u200d") {
		return Read[[]string](ctx, c, "/api/filetree/getIDsByHPath", Location{notebookID, titlePath})
	}
	parents := map[string]Location{"": {notebookID, "/"}}
	if above := path.Dir(titlePath); above != "/" {
		parentIDs, err := c.DocumentsAt(ctx, notebookID, above)
		if err == nil {
			parents, err = c.Confirm(ctx, parentIDs)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, parent := range parents {
		children, err := c.ChildrenTitled(ctx, parent, path.Base(titlePath))
		if ids = append(ids, children...); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// ChildrenTitled gives the ids of the documents with a title just below parent. It reads their files, not the index.
func (c *Client) ChildrenTitled(ctx context.Context, parent Location, title string) (ids []string, err error) {
	listing, err := Read[struct {
		Files []struct {
			ID   string `json:"id"`
			Name string `json:"name"`
		} `json:"files"`
	}](ctx, c, "/api/filetree/listDocsByPath", struct {
		Location
		MaxListCount int  `json:"maxListCount"`
		ShowHidden   bool `json:"showHidden"`
	}{Location: parent, ShowHidden: true})
	for _, file := range listing.Files {
		if file.Name == title {
			ids = append(ids, file.ID)
		}
	}
	return ids, err
}

// DailyNote gives the id of a notebook's note for today, which it makes if need be.
func (c *Client) DailyNote(ctx context.Context, notebookID string) (string, error) {
	const path = "/api/filetree/createDailyNote"
	note, err := Write[IDArgument](ctx, c, path, struct {
		Notebook string `json:"notebook"`
	}{notebookID})
	if err == nil && note.ID == "" {
		err = NothingHappened(path, "named no document")
	}
	return note.ID, err
}

// RenameDocument sets a document's title. It goes by id, since the kernel makes up the parents of a path that has gone stale.
func (c *Client) RenameDocument(ctx context.Context, id, title string) error {
	_, err := Write[Ignored](ctx, c, "/api/filetree/renameDocByID", struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}{id, title})
	return err
}

// RemoveDocument removes a document and all below it.
func (c *Client) RemoveDocument(ctx context.Context, id string) error {
	_, err := Write[Ignored](ctx, c, "/api/filetree/removeDocByID", IDArgument{id})
	return err
}

// MoveDocuments puts documents, and all below them, under parent. A failure may leave some of them moved.
func (c *Client) MoveDocuments(ctx context.Context, storagePaths []string, parent Location) error {
	_, err := Write[Ignored](ctx, c, "/api/filetree/moveDocs", struct {
		FromPaths  []string `json:"fromPaths"`
		ToNotebook string   `json:"toNotebook"`
		ToPath     string   `json:"toPath"`
	}{storagePaths, parent.Notebook, parent.Path})
	return err
}
