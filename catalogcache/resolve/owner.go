package resolve

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/rank"
)

const (
	// MaxOwnerBytes bounds an OwnerView's compact JSON, with or without HTML escaping.
	MaxOwnerBytes = 512 << 10

	maxShownNameChars = 214
	maxShownTermChars = 64
)

var trimWarning = catalogcache.Text{
	EN: "The last candidates and matches were left out to keep the reply within 512 KiB.",
	ZH: "为使回复不超过 512 KiB，省略了排在最后的结果。",
}

// OwnerView is the full resolution. It holds other people's text: show it as text, and
// never hand it to a model or a log.
type OwnerView struct {
	SchemaVersion int              `json:"schemaVersion"`
	Decision      Decision         `json:"decision"`
	Notice        string           `json:"notice"`
	Locale        string           `json:"locale"`
	Current       OwnerCurrent     `json:"current"`
	Candidates    []OwnerCandidate `json:"candidates"`
	Catalog       OwnerCatalog     `json:"catalog"`
	Warnings      []string         `json:"warnings"`
	// Truncated says that items were dropped to fit MaxOwnerBytes.
	Truncated bool `json:"truncated"`
}

// OwnerCurrent is what the caller already has.
type OwnerCurrent struct {
	CurrentSummary
	Matches []OwnerMatch `json:"matches"`
}

// OwnerMatch is a current capability, with its name whatever its kind.
type OwnerMatch struct {
	ModelMatch
	Description  string   `json:"description"`
	MatchedTerms []string `json:"matchedTerms"`
}

// OwnerCandidate is a candidate with its text, in the view's locale.
type OwnerCandidate struct {
	ModelCandidate
	Name        string `json:"name"`
	Owner       string `json:"owner"`
	Description string `json:"description"`
	// Categories are labels.
	Categories []string `json:"categories"`
	// MatchedTerms are the words of the need that the entry answers.
	MatchedTerms []string `json:"matchedTerms"`
}

// OwnerCatalog adds the publisher's date to the catalog's state.
type OwnerCatalog struct {
	CatalogState
	Updated string `json:"updated,omitempty"`
}

// ForOwner returns the full resolution, cut to MaxOwnerBytes.
func (r Resolution) ForOwner() OwnerView {
	view := OwnerView{
		SchemaVersion: SchemaVersion,
		Decision:      r.Decision,
		Notice:        Notice,
		Locale:        r.locale,
		Current:       OwnerCurrent{CurrentSummary: r.summary(), Matches: []OwnerMatch{}},
		Candidates:    []OwnerCandidate{},
		Catalog:       OwnerCatalog{CatalogState: catalogState(r.snapshot)},
		Warnings:      r.warnings(),
	}
	if r.snapshot.Catalog != nil {
		view.Catalog.Updated = r.snapshot.Catalog.Updated
	}
	for _, m := range r.shownMatches() {
		full := OwnerMatch{m.forModel(), catalogcache.PlainText(m.description, r.settings.MaxDescriptionChars), r.terms(m.hit)}
		full.Name = catalogcache.PlainText(m.name, maxShownNameChars)
		view.Current.Matches = append(view.Current.Matches, full)
	}
	for _, c := range r.candidates {
		if safe, ok := c.forModel(len(view.Candidates) + 1); ok {
			view.Candidates = append(view.Candidates, OwnerCandidate{
				ModelCandidate: safe,
				Name:           c.entry.Name,
				Owner:          c.entry.Owner,
				Description:    r.localised(c.entry.Description),
				Categories:     r.labels(c.entry),
				MatchedTerms:   r.terms(c.hit),
			})
		}
	}
	view.trim(r.localised(trimWarning))
	return view
}

func (r *Resolution) localised(text catalogcache.Text) string {
	if r.locale == "zh" {
		return text.ZH
	}
	return text.EN
}

func (r *Resolution) labels(entry *catalogcache.Entry) []string {
	labels := []string{}
	for _, id := range entry.Categories {
		if label, known := r.snapshot.Catalog.Categories[id]; known {
			labels = append(labels, r.localised(label))
		}
	}
	return labels
}

func (r *Resolution) terms(hit rank.Hit) []string {
	terms := hit.Terms()
	terms = terms[:min(len(terms), r.settings.MaxMatchedTerms)]
	for i, term := range terms {
		terms[i] = catalogcache.PlainText(term, maxShownTermChars)
	}
	return terms
}

func (r *Resolution) warnings() []string {
	warnings := []string{}
	warn := func(when bool, english, chinese string, args ...any) {
		if when {
			warnings = append(warnings, fmt.Sprintf(r.localised(catalogcache.Text{EN: english, ZH: chinese}), args...))
		}
	}
	status, catalog := r.snapshot.Status, r.snapshot.Catalog
	warn(catalog == nil, "The catalog is unavailable, so only current capabilities were checked.", "插件目录不可用，因此只检查了现有的能力。")
	warn(status.State == catalogcache.StateStale,
		"The catalog is stale: this copy is %.0f minutes old.", "插件目录已过期：这份副本是 %.0f 分钟前获取的。", status.Age.Minutes())
	// The cause is English, so the Chinese sentence prints none of it and points to the log.
	warn(status.LastError != "", "The last attempt to load it failed: %s.", "最近一次加载失败，原因见网关的日志。%.0s",
		catalogcache.PlainText(status.LastError, 300))
	warn(status.Source == catalogcache.SourceFile, "The catalog comes from a local file, which may be out of date.", "插件目录来自本地文件，可能已经过时。")
	warn(status.InvalidEntries > 0, "Invalid catalog entries skipped: %d.", "跳过了 %d 个无效条目。", status.InvalidEntries)
	warn(catalog != nil && catalog.CountMismatch, "The catalog's declared count differs from its list.", "目录声明的条目数与实际不符。")
	return warnings
}

// trim drops items from the end of the longer list. The first of each stays: they support
// the decision, and the bounds on their text keep them far below the limit.
func (v *OwnerView) trim(warning string) {
	if encodedSize(v) < MaxOwnerBytes {
		return
	}
	v.Truncated, v.Warnings = true, append(v.Warnings, warning)
	// Stopping below the limit leaves room for a final newline.
	for size := encodedSize(v); size >= MaxOwnerBytes && max(len(v.Candidates), len(v.Current.Matches)) > 1; {
		if len(v.Candidates) >= len(v.Current.Matches) {
			size -= dropLast(&v.Candidates)
		} else {
			size -= dropLast(&v.Current.Matches)
		}
	}
}

// dropLast returns the bytes saved, the comma included.
func dropLast[T any](list *[]T) int {
	last := len(*list) - 1
	saved := encodedSize((*list)[last]) + 1
	*list = (*list)[:last]
	return saved
}

// encodedSize measures with the most escaping that an encoder may apply.
func encodedSize(value any) int {
	// These types always encode, once broken UTF-8 is allowed.
	data, _ := json.Marshal(value, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	return len(data)
}
