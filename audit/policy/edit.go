package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"gatewayd/audit"
)

// edited gives the file's text with the rules, stamp and connection of next, and all else as the owner wrote it.
func (s *Snapshot) edited(next version) []byte {
	tree, _ := parseSyntax(s.text) // It parsed before. Clone would lose trailing commas.
	newline := "\n"
	if bytes.Contains(s.text, []byte("\r\n")) {
		newline = "\r\n"
	}
	root := tree.Value.(*hujson.Object)
	indent := "  "
	if len(root.Members) > 0 {
		indent = cmp.Or(indentOf(root.Members[0].Name.BeforeExtra), indent)
	}
	set := func(key string, value hujson.ValueTrimmed) { setMember(&tree, key, value, newline+indent) }
	if connection := next.connection; connection != nil {
		if connection.APIURL != "" {
			set("apiUrl", quote(connection.APIURL))
		}
		if connection.Token != "" {
			set("token", quote(connection.Token))
		}
	}
	rules := audit.NewRules(next.Rules)
	for _, part := range []struct {
		key      string
		old, new []audit.Rule
	}{{notebooksKey, s.written.List(), rules.List()}, {documentsKey, s.written.Documents(), rules.Documents()}} {
		if tree.Find("/"+part.key) == nil {
			if len(part.new) == 0 && part.key == documentsKey {
				continue
			}
			set(part.key, &hujson.Array{})
		}
		list := tree.Find("/" + part.key).Value.(*hujson.Array)
		for i, old := range slices.Backward(part.old) {
			if rule, kept := rules.Find(old.ID); kept && rule.Document == old.Document {
				editEntry(&list.Elements[i], old, rule)
			} else {
				removeEntry(list, i)
			}
		}
		for _, rule := range part.new {
			if old, listed := s.written.Find(rule.ID); !listed || old.Document != rule.Document {
				addEntry(list, rule, newline, indent)
			}
		}
	}
	if next.Revision != s.revision {
		set(revisionKey, hujson.Int(int64(next.Revision)))
	}

	// Undo what parseSyntax did for the parser.
	text := bytes.TrimSuffix(tree.Pack(), []byte("\n"))
	if bytes.HasPrefix(s.text, []byte(byteOrderMark)) {
		copy(text, byteOrderMark)
	}
	return text
}

func editEntry(entry *hujson.Value, old, rule audit.Rule) {
	if rule.Name != old.Name {
		setMember(entry, "name", quote(rule.Name), " ")
	}
	if rule.Permissions != old.Permissions {
		setMember(entry, "permissions", letterList(rule.Permissions), " ")
	}
	was := optionalLetters(&old)
	for i, field := range optionalLetters(&rule) {
		if *field.letters == *was[i].letters {
			continue
		}
		letters := letterList(*field.letters)
		if *field.letters == audit.None {
			letters = hujson.Literal("[]")
		}
		setMember(entry, field.key, letters, " ")
	}
}

// removeEntry keeps the comments before the entry, which may belong to the one above.
func removeEntry(list *hujson.Array, at int) {
	following := &list.AfterExtra
	if at+1 < len(list.Elements) {
		following = &list.Elements[at+1].BeforeExtra
	}
	if before := list.Elements[at].BeforeExtra; !before.IsStandard() {
		comments := bytes.TrimRight(before, " \t\r\n")
		if !bytes.HasPrefix(bytes.TrimLeft(*following, " \t\r"), []byte("\n")) {
			comments = before // It holds the line end that a // comment needs.
		}
		*following = slices.Concat(comments, *following)
	}
	list.Elements = slices.Delete(list.Elements, at, at+1)
}

func quote(text string) hujson.Literal {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 becomes U+FFFD.
	return quoted
}

// letterList is finished text: packing copies a Literal as it is.
func letterList(p audit.Permissions) hujson.Literal {
	return hujson.Literal(`["` + strings.Join(p.Letters(), `", "`) + `"]`)
}

// indentOf gives the blanks that begin the last line of extra, if it spans lines.
func indentOf(extra hujson.Extra) string {
	at := bytes.LastIndexByte(extra, '\n')
	if at < 0 {
		return ""
	}
	line := extra[at+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// makeRoom splits the text before a closing bracket, so that a comment stays with the item that it follows.
// It gives what goes before a new last item.
func makeRoom(closing *hujson.Extra, lead string) hujson.Extra {
	comments := bytes.TrimRight(*closing, " \t\r\n")
	blanks := (*closing)[len(comments):]
	if len(comments) > 0 && !strings.Contains(lead, "\n") {
		lead = string(blanks) // It holds the line end that a // comment needs.
	}
	*closing = blanks
	return slices.Concat(comments, []byte(lead))
}

func addMember(object *hujson.Object, key string, value hujson.ValueTrimmed, lead string) {
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: makeRoom(&object.AfterExtra, lead), Value: quote(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

func setMember(object *hujson.Value, key string, value hujson.ValueTrimmed, lead string) {
	member := object.Find("/" + key)
	if member == nil {
		addMember(object.Value.(*hujson.Object), key, value, lead)
		return
	}
	// Comments inside a replaced list move in front of it.
	if list, isList := member.Value.(*hujson.Array); isList {
		keep := func(extra hujson.Extra) {
			if !extra.IsStandard() {
				member.BeforeExtra = slices.Concat(member.BeforeExtra, extra)
			}
		}
		for _, element := range list.Elements {
			keep(element.BeforeExtra)
			keep(element.AfterExtra)
		}
		keep(list.AfterExtra)
	}
	member.Value = value
}

func addEntry(list *hujson.Array, rule audit.Rule, newline, indent string) {
	text := fmt.Appendf(nil, `{ "id": %s, "name": %s, "permissions": %s`,
		[]byte(quote(rule.ID)), []byte(quote(rule.Name)), []byte(letterList(rule.Permissions)))
	for _, field := range optionalLetters(&rule) {
		if *field.letters != audit.None {
			text = fmt.Appendf(text, `, %q: %s`, field.key, []byte(letterList(*field.letters)))
		}
	}
	entry := hujson.Value{Value: hujson.Literal(append(text, " }"...))}
	lead := indent + indent
	if len(list.Elements) > 0 {
		last := list.Elements[len(list.Elements)-1]
		lead = cmp.Or(indentOf(last.BeforeExtra), lead)
		if last.AfterExtra != nil {
			entry.AfterExtra = hujson.Extra{} // The owner writes trailing commas.
		}
	}
	entry.BeforeExtra = makeRoom(&list.AfterExtra, newline+lead)
	if !bytes.Contains(list.AfterExtra, []byte("\n")) {
		list.AfterExtra = hujson.Extra(newline + indent)
	}
	list.Elements = append(list.Elements, entry)
}
