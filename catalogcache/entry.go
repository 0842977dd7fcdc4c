package catalogcache

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxNameChars       = 214
	maxEntryCategories = 16
	maxEntryBytes      = 1 << 20
	// maxCount is the largest integer that every JSON reader holds exactly.
	maxCount = 1<<53 - 1
)

// publishedEntry holds the fields that we use; "install" and the rest are never decoded.
// Optional evidence stays raw, so that a wrong type costs that field and not the entry.
type publishedEntry struct {
	Name        string         `json:"name"`
	Owner       string         `json:"owner"`
	URL         string         `json:"url"`
	Page        *string        `json:"page"`
	Category    categoryList   `json:"category"`
	Description Text           `json:"description"`
	NPM         jsontext.Value `json:"npm"`
	Stars       jsontext.Value `json:"stars"`
	Downloads   jsontext.Value `json:"downloads"`
}

// categoryList is published as one string or as a list of them.
type categoryList []string

func (l *categoryList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[]string)(l))
	}
	*l = make(categoryList, 1)
	return json.UnmarshalDecode(dec, &(*l)[0])
}

// parseEntry gives no reason for a refusal: nothing of a bad entry may travel further.
func parseEntry(raw jsontext.Value, maxDescriptionChars int) (Entry, bool) {
	var published publishedEntry
	if len(raw) > maxEntryBytes || json.Unmarshal(raw, &published) != nil {
		return Entry{}, false
	}
	repository, ok := ParseRepository(published.URL)
	if !ok || repository.Owner != published.Owner {
		return Entry{}, false
	}
	entry := Entry{
		Name:          PlainText(published.Name, maxNameChars),
		Owner:         repository.Owner,
		RepositoryURL: published.URL,
		PageURL:       repository.PageURL(),
		Categories:    published.Category,
		Description: Text{
			EN: PlainText(published.Description.EN, maxDescriptionChars),
			ZH: PlainText(published.Description.ZH, maxDescriptionChars),
		},
		Stars:     parseCount(published.Stars),
		Downloads: parseCount(published.Downloads),
	}
	if entry.Description.EN == "" {
		entry.Description.EN = entry.Description.ZH
	}
	if entry.Description.ZH == "" {
		entry.Description.ZH = entry.Description.EN
	}
	var name string
	if published.NPM.Kind() == '"' && json.Unmarshal(published.NPM, &name) == nil && ValidPackageName(name) {
		entry.PackageName = name
	}
	pageMatches := published.Page == nil || *published.Page == entry.PageURL
	return entry, pageMatches && entry.Name != "" && entry.Description.EN != "" && validCategories(entry.Categories)
}

func validCategories(ids []string) bool {
	return len(ids) > 0 && len(ids) <= maxEntryCategories && !slices.ContainsFunc(ids, func(id string) bool { return !validLabel(id) })
}

func parseCount(raw jsontext.Value) *int64 {
	if raw.Kind() != '0' {
		return nil
	}
	count, err := strconv.ParseInt(string(raw), 10, 64)
	if err != nil || count < 0 || count > maxCount {
		return nil
	}
	return &count
}
