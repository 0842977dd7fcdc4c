package databases

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/upstream/database"
)

// ParseRow turns plain JSON values, by column name, into cells by column id. null empties a cell, and the placeholder leaves it alone.
// rowID is empty for a new row.
func (v *View) ParseRow(rowID string, values map[string]jsontext.Value, zone *time.Location) (map[string]database.Cell, error) {
	columns, cells := v.Columns(""), map[string]database.Cell{}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	for name, value := range values {
		at := pick(names, name)
		if at < 0 {
			return nil, problem.Invalid("this database has no column %.80q%s", name, v.listing("columns", names))
		}
		column := columns[at]
		if _, repeated := cells[column.Key.ID]; repeated {
			return nil, problem.Invalid("column %.80q is given twice", name)
		}
		if string(value) == `"`+content.Placeholder+`"` {
			continue
		}
		cell, err := v.parseCell(column.Key, column.Cell(rowID), value, zone)
		if err != nil {
			return nil, problem.Invalid("column %.80q %v", name, err)
		}
		cells[column.Key.ID] = cell.As(column.Key.Type)
	}
	return cells, nil
}

// pick finds wanted among names: as it is, or else as the only one that differs just in case and surrounding blanks.
func pick(names []string, wanted string) int {
	if at := slices.Index(names, wanted); at >= 0 {
		return at
	}
	alike := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted)) }
	at := slices.IndexFunc(names, alike)
	if at >= 0 && slices.ContainsFunc(names[at+1:], alike) {
		return -1
	}
	return at
}

// listing names the right choices, to a caller that may read them.
func (v *View) listing(what string, names []string) string {
	const most = 60
	switch {
	case !v.Readable:
		return ""
	case len(names) == 0:
		return "; it has no " + what + " yet, so ask the owner to add them"
	case len(names) > most:
		return fmt.Sprintf("; the first of its %s are %q", what, names[:most])
	}
	return fmt.Sprintf("; its %s are %q", what, names)
}

func (v *View) parseCell(key database.Key, old database.Cell, value jsontext.Value, zone *time.Location) (cell database.Cell, err error) {
	if !key.Type.Writable() {
		return cell, errors.New("is worked out by SiYuan, and cannot be written")
	}
	if key.Type == database.Date {
		cell.Date, err = parseDate(value, zone)
		return cell, err
	}
	texts, err := scalars(value)
	many := key.Type == database.MultiSelect || key.Type == database.Assets || key.Type == database.Related
	if err != nil || len(texts) > 1 && !many {
		return cell, errors.New(map[bool]string{false: "takes one plain value", true: "takes a list of strings"}[many])
	}
	text := strings.Join(texts, "")
	switch key.Type {
	case database.Title:
		cell = old
		cell.Title.Content = text
	case database.Number:
		cell.Number = &database.NumberValue{Set: text != ""}
		if text != "" && json.Unmarshal([]byte(text), &cell.Number.Content) != nil {
			err = errors.New("takes a number")
		}
	case database.Checkbox:
		cell.Checkbox = &database.CheckedValue{}
		if cell.Checkbox.Checked, err = strconv.ParseBool(cmp.Or(text, "false")); err != nil {
			err = errors.New("takes true or false")
		}
	case database.Select, database.MultiSelect:
		cell.Choices, err = v.parseChoices(key, texts)
	case database.Assets:
		cell.Assets = parseAssets(old.Assets, texts)
	case database.Related:
		cell.Relation, err = v.parseRelation(key, texts)
	default:
		*textOf(&cell, key.Type) = &database.TextValue{Content: text}
	}
	return cell, err
}

// scalars gives a value, or the items of a list, as texts. null and "" give none, and a related row as it is read gives its id.
func scalars(value jsontext.Value) (texts []string, err error) {
	items := []jsontext.Value{value}
	if value.Kind() == '[' {
		err = json.Unmarshal(value, &items)
	}
	for _, item := range items {
		var text string
		switch item.Kind() {
		case '0', 't', 'f':
			text = string(item)
		case '{':
			var row relatedRow
			err = cmp.Or(err, json.Unmarshal(item, &row, json.RejectUnknownMembers(true)))
			text = cmp.Or(row.ID, row.Title)
		default:
			err = cmp.Or(err, json.Unmarshal(item, &text))
		}
		if text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts, err
}

func (v *View) parseChoices(key database.Key, texts []string) (choices []database.Choice, _ error) {
	var names []string
	for _, option := range key.Options {
		names = append(names, option.Name)
	}
	for _, text := range texts {
		at := pick(names, text)
		if at < 0 {
			return nil, fmt.Errorf("has no option %.80q%s", text, v.listing("options", names))
		}
		choices = append(choices, database.Choice{Name: names[at]})
	}
	return choices, nil
}

var imageExtensions = strings.Fields(".png .jpg .jpeg .gif .webp .avif .bmp .svg")

// parseAssets keeps the name and the kind of an asset that the cell already holds.
func parseAssets(old []database.Asset, addresses []string) (assets []database.Asset) {
	for _, address := range addresses {
		asset := database.Asset{Kind: "file", Name: path.Base(address), Address: address}
		if at := slices.IndexFunc(old, func(held database.Asset) bool { return held.Address == address }); at >= 0 {
			asset = old[at]
		} else if strings.HasPrefix(address, "assets/") && slices.Contains(imageExtensions, strings.ToLower(path.Ext(address))) {
			asset.Kind, asset.Name = "image", ""
		}
		assets = append(assets, asset)
	}
	return assets
}

func (v *View) parseRelation(key database.Key, texts []string) (*database.RelatedValue, error) {
	other := v.Related(key)
	if other == nil {
		return nil, errors.New("points into no database that you can read")
	}
	ids := other.Stored.Rows(other.Stored.View(""))
	titles := make([]string, len(ids))
	for i, id := range ids {
		titles[i] = other.Title(id)
	}
	relation := &database.RelatedValue{}
	for _, text := range texts {
		if !other.Stored.HasRow(text) {
			at := pick(titles, text)
			if at < 0 || text == content.Placeholder {
				return nil, fmt.Errorf("points into a database with no row %.80q%s", text, v.listing("rows", titles))
			}
			if namesake := slices.Index(titles[at+1:], titles[at]); namesake >= 0 {
				return nil, fmt.Errorf("points into a database with several rows %.80q; give an id, such as %s or %s", text, ids[at], ids[at+1+namesake])
			}
			text = ids[at]
		}
		relation.RowIDs = append(relation.RowIDs, text)
	}
	return relation, nil
}

func parseDate(value jsontext.Value, zone *time.Location) (*database.DateValue, error) {
	wrong := errors.New(`takes a date such as "2026-03-01" or "2026-03-01T14:30", or {"start": …, "end": …}`)
	var span period
	if json.Unmarshal(value, &span.Start) != nil && json.Unmarshal(value, &span, json.RejectUnknownMembers(true)) != nil {
		return nil, wrong
	}
	date := &database.DateValue{Set: span.Start != "", HasEnd: span.End != "", EndSet: span.End != "", DateOnly: true}
	for into, text := range map[*int64]string{&date.Start: span.Start, &date.End: span.End} {
		if text == "" {
			continue
		}
		text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
		moment, err := time.Parse(time.RFC3339, text)
		for _, layout := range []string{dateLayout, minuteLayout, minuteLayout + ":05"} {
			if err != nil {
				moment, err = time.ParseInLocation(layout, text, zone)
			}
		}
		if err != nil {
			return nil, wrong
		}
		*into, date.DateOnly = moment.UnixMilli(), date.DateOnly && len(text) == len(dateLayout)
	}
	if date.HasEnd && (!date.Set || date.End < date.Start) {
		return nil, errors.New("needs a start that is not after the end")
	}
	return date, nil
}
