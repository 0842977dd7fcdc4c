package database

import (
	"reflect"
	"slices"
)

// Type is the kind of a column, by the kernel's name.
type Type string

const (
	Title       Type = "block"
	Text        Type = "text"
	Number      Type = "number"
	Date        Type = "date"
	Select      Type = "select"
	MultiSelect Type = "mSelect"
	URL         Type = "url"
	Email       Type = "email"
	Phone       Type = "phone"
	Assets      Type = "mAsset"
	Checkbox    Type = "checkbox"
	Related     Type = "relation"

	Template   Type = "template"
	RolledUp   Type = "rollup"
	Created    Type = "created"
	Updated    Type = "updated"
	LineNumber Type = "lineNumber"
)

// Writable is false for the types whose cells the kernel computes, and for those that we do not know.
func (t Type) Writable() bool {
	return slices.Contains([]Type{Title, Text, Number, Date, Select, MultiSelect, URL, Email, Phone, Assets, Checkbox, Related}, t)
}

// Cell is what can be written to a cell. It has no text that the kernel derives, which the window would show unescaped.
type Cell struct {
	// Detached is false or absent for a title that is bound to a block.
	Detached *bool         `json:"isDetached,omitzero"`
	Title    *TitleValue   `json:"block,omitzero"`
	Text     *TextValue    `json:"text,omitzero"`
	Number   *NumberValue  `json:"number,omitzero"`
	Date     *DateValue    `json:"date,omitzero"`
	Choices  []Choice      `json:"mSelect,omitzero"`
	URL      *TextValue    `json:"url,omitzero"`
	Email    *TextValue    `json:"email,omitzero"`
	Phone    *TextValue    `json:"phone,omitzero"`
	Assets   []Asset       `json:"mAsset,omitzero"`
	Checkbox *CheckedValue `json:"checkbox,omitzero"`
	Relation *RelatedValue `json:"relation,omitzero"`
}

// Value is a stored or a rendered cell.
type Value struct {
	ColumnID string `json:"keyID"`
	RowID    string `json:"blockID"`
	Type     Type   `json:"type"`
	Cell
	Template *TextValue `json:"template,omitzero"`
	Created  *DateValue `json:"created,omitzero"`
	Updated  *DateValue `json:"updated,omitzero"`
	Rollup   *struct {
		Contents []*Value `json:"contents"`
	} `json:"rollup,omitzero"`
}

type (
	// TitleValue is a row's title. If BlockID is set, the kernel has copied the text from that block.
	TitleValue struct {
		BlockID string `json:"id"`
		Content string `json:"content"`
	}
	TextValue struct {
		Content string `json:"content"`
	}
	NumberValue struct {
		Content float64 `json:"content"`
		Set     bool    `json:"isNotEmpty"`
	}
	// DateValue has its times in Unix milliseconds.
	DateValue struct {
		Start    int64 `json:"content"`
		Set      bool  `json:"isNotEmpty"`
		End      int64 `json:"content2"`
		EndSet   bool  `json:"isNotEmpty2"`
		HasEnd   bool  `json:"hasEndDate"`
		DateOnly bool  `json:"isNotTime"`
	}
	Choice struct {
		Name  string `json:"content"`
		Color string `json:"color,omitzero"`
	}
	Asset struct {
		Kind    string `json:"type"`
		Name    string `json:"name"`
		Address string `json:"content"`
	}
	CheckedValue struct {
		Checked bool `json:"checked"`
	}
	RelatedValue struct {
		RowIDs []string `json:"blockIDs"`
	}
)

// As gives a copy in full form: with just the part that a column of type t uses, and that part present even if empty.
// The kernel merges what it is sent into the old cell, so only a full form replaces it.
func (c Cell) As(t Type) (full Cell) {
	switch t {
	case Title:
		full.Title, full.Detached = copyOf(c.Title), new(c.BoundBlock() == "")
		full.Title.BlockID = c.BoundBlock()
	case Text:
		full.Text = copyOf(c.Text)
	case URL:
		full.URL = copyOf(c.URL)
	case Email:
		full.Email = copyOf(c.Email)
	case Phone:
		full.Phone = copyOf(c.Phone)
	case Number:
		if full.Number = copyOf(c.Number); !full.Number.Set {
			full.Number = &NumberValue{}
		}
	case Date:
		if full.Date = copyOf(c.Date); !full.Date.Set {
			full.Date = &DateValue{}
		}
	case Select, MultiSelect:
		full.Choices = slices.DeleteFunc(append([]Choice{}, c.Choices...), func(choice Choice) bool { return choice.Name == "" })
	case Assets:
		full.Assets = append([]Asset{}, c.Assets...)
	case Checkbox:
		full.Checkbox = copyOf(c.Checkbox)
	case Related:
		ids := copyOf(c.Relation).RowIDs
		full.Relation = &RelatedValue{append([]string{}, inOrder(ids, nil)...)}
	}
	return full
}

func copyOf[Part any](part *Part) *Part {
	if part == nil {
		return new(Part)
	}
	return new(*part)
}

// BoundBlock is the block whose text a title shows, and is empty for any other cell.
func (c Cell) BoundBlock() string {
	if c.Title == nil || c.Detached != nil && *c.Detached {
		return ""
	}
	return c.Title.BlockID
}

// Fits reports whether c has the part that a column of type t uses.
func (c Cell) Fits(t Type) bool {
	given, full := reflect.ValueOf(c), reflect.ValueOf(c.As(t))
	for i := range full.NumField() {
		if !given.Field(i).IsNil() && !full.Field(i).IsNil() {
			return true
		}
	}
	return false
}

// IsEmpty reports whether a cell of type t holds nothing.
func (c Cell) IsEmpty(t Type) bool { return reflect.DeepEqual(c.As(t), Cell{}.As(t)) }
