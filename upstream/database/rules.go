package database

// A view's rules, as a caller may set them. The window puts their words into HTML, so each is held to what SiYuan itself uses.

// Filter is a condition on a column or, with a Combination, a group of filters.
type Filter struct {
	ColumnID    string        `json:"column,omitzero" validate:"omitempty,id" target:"-"`
	Quantifier  string        `json:"quantifier,omitzero" validate:"omitempty,alpha"`
	Operator    string        `json:"operator,omitzero" validate:"max=40"`
	Value       *FilterValue  `json:"value,omitzero"`
	Relative    *RelativeDate `json:"relativeDate,omitzero"`
	RelativeEnd *RelativeDate `json:"relativeDate2,omitzero"`
	Combination string        `json:"combination,omitzero" validate:"omitempty,oneof=and or"`
	Filters     []Filter      `json:"filters,omitempty" validate:"max=100,dive"`
}

// FilterValue is what a column is compared with.
type FilterValue struct {
	Type Type `json:"type,omitzero" validate:"omitempty,alpha"`
	Cell
	Template *TextValue `json:"template,omitzero"`
	Created  *DateValue `json:"created,omitzero"`
	Updated  *DateValue `json:"updated,omitzero"`
	Rollup   *struct {
		Contents []FilterValue `json:"contents" validate:"max=1,dive"`
	} `json:"rollup,omitzero"`
}

// RelativeDate is a span counted from today.
type RelativeDate struct {
	Count     int `json:"count"`
	Unit      int `json:"unit"`
	Direction int `json:"direction"`
}

// Sort orders a view by a column.
type Sort struct {
	ColumnID string `json:"column" validate:"required,id" target:"-"`
	Order    string `json:"order" validate:"oneof=ASC DESC"`
}

// Group groups a view by a column.
type Group struct {
	ColumnID string `json:"field" validate:"omitempty,id" target:"-"`
	Method   int    `json:"method"`
	Range    *struct {
		Start float64 `json:"numStart"`
		End   float64 `json:"numEnd"`
		Step  float64 `json:"numStep"`
	} `json:"range,omitzero"`
	Order     int  `json:"order"`
	HideEmpty bool `json:"hideEmpty"`
}
