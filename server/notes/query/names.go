package query

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Named is a notebook or a document that a name may mean.
type Named struct {
	// Location has the path "/" for a notebook.
	upstream.Location
	ID string
	// Name is its whole title path, such as /Work/Projects/Apollo, or /Work for a notebook.
	Name string
}

const idPattern = `(\d{14}-[0-9a-z]{7})`

// linkForms are what SiYuan's Copy menu gives for a block: its address, a Markdown link, a ref and its id.
var linkForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?:web\+)?siyuan://blocks/` + idPattern + `(?:[/?#].*)?$`),
	regexp.MustCompile(`^\[.*\]\(siyuan://blocks/` + idPattern + `(?:[/?#].*)?\)$`),
	regexp.MustCompile(`^\(\(` + idPattern + `(?: ['"].*['"])?\)\)$`),
	regexp.MustCompile(`^` + idPattern + `$`),
}

// LinkedID gives the id in a pasted link, or "".
func LinkedID(link string) string {
	for _, form := range linkForms {
		if match := form.FindStringSubmatch(strings.TrimSpace(link)); match != nil {
			return match[1]
		}
	}
	return ""
}

// FindByName gives what a notebook's name or a title path means to a caller: nothing, one place, or several to choose from.
// A path starts with its notebook's name; if that finds nothing, it is tried in every notebook. Letter case only breaks ties.
// Only readable documents are found. Notebooks' names are no secret, but a readable notebook wins over one that is not.
// It may come before the guard, since it gives no more than the caller may know.
func (x *Index) FindByName(ctx context.Context, access audit.Access, name string) ([]Named, error) {
	name = "/" + strings.Trim(strings.TrimSpace(name), "/")
	notebooks, err := x.kernel.Notebooks(ctx)
	if err != nil {
		return nil, err
	}
	var whole, readable []Named
	names, paths := map[string]string{}, []string{name}
	for _, notebook := range notebooks {
		root := Named{upstream.Location{Notebook: notebook.ID, Path: "/"}, notebook.ID, "/" + notebook.Name}
		names[notebook.ID] = root.Name
		if strings.EqualFold(root.Name, name) {
			if whole = append(whole, root); access.At(audit.Place(root.Location)).Has(audit.Read) {
				readable = append(readable, root)
			}
		} else if end := len(root.Name); len(name) > end && strings.EqualFold(name[:end+1], root.Name+"/") {
			paths = append(paths, name[end:])
		}
	}
	if len(readable) > 0 {
		whole = readable
	}
	if len(whole) > 0 {
		return preferExact(whole, name), nil
	}

	reader := x.readerOf(access)
	if err := reader.CatchUp(ctx); err != nil {
		return nil, err
	}
	documents, err := Lookup[Block](ctx, reader,
		"SELECT DISTINCT id, box, path, hpath FROM documents WHERE hpath COLLATE NOCASE IN ("+sqlscope.Literals(paths)+") ORDER BY box, id")
	var partial []Named
	for _, document := range documents {
		found := Named{document.Location(), document.ID, names[document.Box] + document.TitlePath}
		if strings.EqualFold(found.Name, name) {
			whole = append(whole, found)
		} else if strings.EqualFold(document.TitlePath, name) {
			partial = append(partial, found)
		}
	}
	if len(whole) == 0 {
		whole = partial
	}
	return preferExact(whole, name), err
}

func preferExact(found []Named, name string) []Named {
	if exact := slices.DeleteFunc(slices.Clone(found), func(one Named) bool { return !strings.HasSuffix(one.Name, name) }); len(exact) > 0 {
		return exact
	}
	return found
}
