package change

import (
	"context"
	"strings"
	"unicode/utf8"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// maxTitleLength is SiYuan's limit, in characters.
const maxTitleLength = 512

// CleanTitle gives a title as SiYuan will store it, and refuses one of which it would drop a part.
func CleanTitle(title string) (string, error) {
	title = strings.TrimSpace(strings.ReplaceAll(title, "\u00a0", " "))
	switch {
	case title == "":
		return "", problem.Invalid("a title must not be empty")
	case strings.Contains(title, "/"):
		return "", problem.Invalid("a title cannot hold a slash; move_documents changes where a document is")
	case utf8.RuneCountInString(title) > maxTitleLength:
		return "", problem.Invalid("a title can have at most %d characters", maxTitleLength)
	case StoredTitle(title) != title:
		return "", problem.Invalid("the title %.80q holds a line break, a tab or an invisible character", title)
	}
	return title, nil
}

// CleanPath reads a path of titles, with or without its outer slashes.
func CleanPath(titlePath string) (cleaned string, err error) {
	const form = "argument \"path\" is a path of titles from the top of the notebook, such as /Projects/Plan"
	for _, title := range titlesOf(titlePath) {
		if title, err = CleanTitle(title); err != nil {
			return "", problem.Invalid("argument \"path\": %v", err)
		}
		if title == "." || title == ".." || strings.HasSuffix(title, ".sy") || document.IsID(title) {
			return "", problem.Invalid("%s; it is not a storage path, and cannot hold %q", form, title)
		}
		cleaned += "/" + title
	}
	if cleaned == "" {
		return "", problem.Invalid(form)
	}
	return cleaned, nil
}

func titlesOf(titlePath string) []string {
	return strings.FieldsFunc(titlePath, func(r rune) bool { return r == '/' })
}

func pathOf(titles []string) string { return "/" + strings.Join(titles, "/") }

// deepestAt finds the last document that exists on a path of titles, and how many of the titles lead to it.
// With none it gives the top of the notebook. Documents that admit refuses do not count, and of several, one that the caller may write wins.
func (op *Operation) deepestAt(ctx context.Context, notebookID string, titles []string, admit func(upstream.Location) bool) (upstream.Location, int, error) {
	for depth := len(titles); depth > 0; depth-- {
		ids, err := op.Kernel.DocumentsAt(ctx, notebookID, pathOf(titles[:depth]))
		if err != nil {
			return upstream.Location{}, 0, err
		}
		places, err := op.Kernel.Confirm(ctx, ids)
		var best upstream.Location
		for _, id := range ids {
			if at := places[id]; at.Notebook == notebookID && id != notebookID && admit(at) && !op.Grant.At(best).Has(audit.Write) {
				best = at
			}
		}
		if best.Notebook != "" || err != nil {
			return best, depth, err
		}
	}
	return Top(notebookID), 0, nil
}

// isVisible is false for a hidden page, which must make no difference to the caller's path.
func (op *Operation) isVisible(at upstream.Location) bool { return op.Grant.At(at) != audit.None }
