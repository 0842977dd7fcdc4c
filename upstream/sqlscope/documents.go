package sqlscope

import "slices"

// documents holds the rows of blocks whose type is 'd'. They are a hundredth of the table and an index
// finds them, so a statement that asks for no others is far cheaper than its plan on blocks would say.
const documents = ownPrefix + "documents"

// narrowToDocuments makes each use of blocks read documents instead, where that cannot change the result.
func (o *outline) narrowToDocuments() {
	if o.needsStoredTables() {
		return
	}
	for _, q := range o.queries {
		for _, arm := range o.split(q.span, " union except intersect ") {
			for n := range q.sources {
				src := &q.sources[n]
				if src.name != "blocks" || src.query != nil || src.qualified || !o.wantsOnlyDocuments(arm, *src) {
					continue
				}
				e := o.edit(src.position)
				src.name, e.instead = documents, documents
				if src.alias == "" {
					src.alias, e.instead = "blocks", documents+" AS blocks"
				}
			}
		}
	}
}

// needsStoredTables reports whether the statement may use what a stored table has and a CTE lacks.
func (o *outline) needsStoredTables() bool {
	return slices.ContainsFunc(o.tokens, func(t token) bool { return t.canName() && listed(" main indexed ", t.folded) })
}

// wantsOnlyDocuments reports whether src is a source of the single SELECT in arm, whose WHERE or src's own ON
// requires type='d' of it. A source that is looked up by id is better left to that index.
func (o *outline) wantsOnlyDocuments(arm span, src source) bool {
	if src.position < arm.lo || src.position >= arm.hi {
		return false
	}
	var conditions []span
	found, joining := false, false
	for i, t := range o.level(arm) {
		switch {
		case t.among(" right full natural using "):
			return false
		case i == src.position:
			found, joining = true, true
		case t.among(" join , "):
			joining = false
		case t.is("on") && joining, t.is("where"):
			conditions = append(conditions, o.conjuncts(i+1, arm.hi)...)
		}
	}
	byType, byID := false, false
	for _, c := range conditions {
		if o.at(c.lo + 1).is(".") {
			if label := o.at(c.lo).folded; label != src.label() {
				continue
			}
			c.lo += 2
		}
		column, operator, value := o.at(c.lo), o.at(c.lo+1), o.at(c.lo+2)
		byID = byID || column.is("id") && operator.among(" = == in ")
		byType = byType || column.is("type") && operator.among(" = == ") && value.raw == "'d'" && c.hi == c.lo+3
	}
	return found && byType && !byID
}

// conjuncts returns the parts that AND joins in the WHERE or ON clause from lo, or nothing if an AND could mean something else.
func (o *outline) conjuncts(lo, hi int) []span {
	for i, t := range o.level(span{lo, hi}) {
		if t.among(" or between case ") {
			return nil
		}
		if t.among(endsFrom+"join , ") || t.among(" left inner cross ") && o.at(i+1).among(" outer join ") || o.startsWindowClause(i) {
			hi = i
			break
		}
	}
	return o.split(span{lo, hi}, " and ")
}
