package sqlscope

import (
	"slices"
	"strconv"
	"strings"
)

// edit is text to put around a token, or in its place.
type edit struct{ before, instead, after string }

func (o *outline) edit(i int) *edit {
	if o.edits[i] == nil {
		o.edits[i] = &edit{}
	}
	return o.edits[i]
}

// text spells s with its comments left out and the given edits made.
func (o *outline) text(s span, edits map[int]*edit) string {
	var b strings.Builder
	for i := s.lo; i < s.hi; i++ {
		t := o.tokens[i]
		if t.spaced && i > s.lo {
			b.WriteByte(' ')
		}
		switch e := edits[i]; {
		case e == nil:
			b.WriteString(t.raw)
		case e.instead == "":
			b.WriteString(e.before + t.raw + e.after)
		default:
			b.WriteString(e.before + " " + e.instead + " " + e.after)
		}
	}
	return b.String()
}

// disambiguate respells every string and name that parsers might read differently.
func (o *outline) disambiguate() {
	names := map[string]string{}
	for i, t := range o.tokens {
		if t.canName() && !unambiguous(t.value) && o.isName(i) && names[t.folded] == "" {
			names[t.folded] = ownPrefix + "name" + strconv.Itoa(len(names))
		}
	}
	for i, t := range o.tokens {
		switch {
		case !t.canName() || unambiguous(t.value):
		case names[t.folded] != "" && (t.kind != text || o.isName(i)):
			o.edit(i).instead = names[t.folded]
		default:
			o.edit(i).instead = Literal(t.value)
		}
	}
}

// isName reports whether the token at i can only be a name where it stands.
func (o *outline) isName(i int) bool {
	if kind := o.tokens[i].kind; kind == word || kind == quotedName {
		return true
	}
	return o.at(i-1).among(" as . ") || o.at(i+1).is(".") || o.endsOperand(i-1) ||
		slices.ContainsFunc(o.queries, func(q *query) bool { return q.header.lo <= i && i < q.header.hi })
}

// beforeOperand are the keywords that an expression can follow.
const beforeOperand = " select distinct all from where on by having limit offset and or not is in like glob regexp match escape" +
	" between case when then else collate as exists "

func (o *outline) endsOperand(i int) bool {
	t := o.at(i)
	return t.is(")") || t.kind != symbol && !t.among(beforeOperand)
}

// columnNames turns SQLite's names for result columns into the kernel's. SQLite names a column that has
// no alias after its expression, and the kernel prints every expression afresh before SQLite sees it.
func (o *outline) columnNames(names []string) []string {
	written := map[string]bool{}
	for _, t := range o.tokens {
		if t.canName() && !t.among(" null true false ") {
			written[t.value] = true
		}
	}
	for i, name := range names {
		tokens, err := tokenize(name)
		if err == nil && !written[name] && (len(tokens) > 1 || len(tokens) == 1 && tokens[0].among(" null true false ")) {
			names[i] = (&outline{tokens: tokens}).reprint()
		}
	}
	return names
}

const reprintedKeywords = beforeOperand + "null true false end cast over partition order group asc desc filter join left inner cross union" +
	" rows range unbounded preceding following current row "

// reprint spells an expression as the kernel does: keywords in capitals, names in double quotes, even spacing.
func (o *outline) reprint() string {
	var b strings.Builder
	tight := true
	for i, t := range o.tokens {
		previous := o.at(i - 1)
		called := t.is("(") && previous.kind == word && (previous.is("cast") || !previous.among(reprintedKeywords))
		if !tight && !called && !t.among(" ) , . ") {
			b.WriteByte(' ')
		}
		tight = t.among(" ( . ") || t.among(" - + ~ ") && !o.endsOperand(i-1)
		switch {
		case t.among(reprintedKeywords):
			b.WriteString(strings.ToUpper(t.raw))
		case t.is("<>"):
			b.WriteString("!=")
		case t.is("=="):
			b.WriteString("=")
		case t.kind == word && (o.at(i+1).is("(") || previous.is("as") && o.at(i+1).is(")")): // a function or a type
			b.WriteString(t.raw)
		case t.canName() && t.kind != text:
			b.WriteString(`"` + strings.ReplaceAll(t.value, `"`, `""`) + `"`)
		default:
			b.WriteString(t.raw)
		}
	}
	return b.String()
}
