package sqlscope

import (
	"slices"
	"strings"
)

// spellOutStars keeps rowid out of SELECT *. A shadow can offer it only as an ordinary column, which a star would include.
func (o *outline) spellOutStars(used usage) error {
	if !slices.ContainsFunc(strings.Fields(rowidNames), func(name string) bool { return used.columns[name] }) {
		return nil
	}
	for _, q := range o.queries {
		for _, arm := range o.split(q.span, " union except intersect ") {
			merges, stars := false, []int(nil)
			for i, t := range o.level(arm) {
				if merges = merges || t.among(" natural using "); isStar(o.tokens, i) {
					stars = append(stars, i)
				}
			}
			for _, star := range stars {
				if merges && !o.at(star-1).is(".") {
					return refuse(Invalid, "rowid cannot be used together with SELECT * over a NATURAL or USING join. Name the columns, or join with ON.")
				}
				o.spellOutStar(star, slices.DeleteFunc(slices.Clone(q.sources), func(src source) bool {
					return src.position < arm.lo || src.position >= arm.hi || o.at(src.position-1).is("in") ||
						o.at(star-1).is(".") && src.label() != o.at(star-2).folded
				}))
			}
		}
	}
	return nil
}

func (o *outline) spellOutStar(star int, sources []source) {
	var columns []string
	for _, src := range sources {
		label := src.label()
		if !unambiguous(label) || strings.Contains(label, "]") {
			return // the star stays, and the statement is refused for its number of columns
		}
		names := []string{"*"}
		if t := tableIndex(src.name); t >= 0 && src.query == nil {
			names = splitColumns(tables[t].columns)
		}
		for _, name := range names {
			columns = append(columns, "["+label+"]."+name)
		}
	}
	list := strings.Join(columns, ",")
	if o.at(star - 1).is(".") { // the first column's label is already there
		_, list, _ = strings.Cut(list, "].")
	}
	o.edit(star).instead = list
}
