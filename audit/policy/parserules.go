package policy

import (
	"cmp"

	"github.com/tailscale/hujson"

	"gatewayd/audit"
)

const (
	notebooksKey = "notebooks"
	documentsKey = "documents"
	// revisionKey is the stamp, which rises with every change of a rule by the console or a command.
	revisionKey = "revision"
)

// listOf gives the key of the list in which a rule belongs.
func listOf(rule audit.Rule) string {
	if rule.Document {
		return documentsKey
	}
	return notebooksKey
}

func readRules(s *Snapshot) error {
	var rules []audit.Rule
	s.entries = map[string]*hujson.Value{}
	for _, key := range []string{notebooksKey, documentsKey} {
		list := s.tree.Find("/" + key)
		if list == nil {
			continue
		}
		entries, isList := list.Value.(*hujson.Array)
		if !isList {
			return s.errorAt(list, `%q must be a list, [ ... ]`, key)
		}
		for i := range entries.Elements {
			entry := &entries.Elements[i]
			rule, err := readRule(s, entry, key == documentsKey)
			if err != nil {
				return err
			}
			if earlier := s.entries[rule.ID]; earlier != nil {
				return s.errorAt(entry, "%s %s is already listed on line %d: keep one entry", rule.Kind(), rule.ID, s.lineAt(earlier.StartOffset))
			}
			s.entries[rule.ID] = entry
			rules = append(rules, rule)
		}
	}
	s.written = audit.NewRules(rules)
	s.Rules = s.written
	return checkStrayRules(s)
}

// checkStrayRules refuses a rule that would withhold R or ask for approval, but stands where it has no effect.
func checkStrayRules(s *Snapshot) error {
	for value := range s.tree.All() {
		if value.Value.Kind() != '{' || value.Find("/permissions") == nil {
			continue
		}
		id, _ := readText(s, value, "id")
		if s.entries[id] != nil || !IsNotebookID(id) {
			continue
		}
		var meant audit.Permissions
		err := meant.UnmarshalJSON(standardJSON(value.Find("/permissions")))
		if err != nil || !meant.Has(audit.Read) || value.Find("/ask") != nil {
			return s.errorAt(value, `the entry for %s has no effect here: move it into the "notebooks" or "documents" list`, id)
		}
	}
	if ask := s.tree.Find("/ask"); ask != nil && new(audit.Permissions).UnmarshalJSON(standardJSON(ask)) == nil {
		return s.errorAt(ask, `"ask" has no effect here: move it into the entry of a notebook or a document`)
	}
	return nil
}

func readRule(s *Snapshot, entry *hujson.Value, document bool) (rule audit.Rule, err error) {
	rule.Document = document
	object, isObject := entry.Value.(*hujson.Object)
	if !isObject {
		return rule, s.errorAt(entry, `a %s must be written { "id": ..., "name": ..., "permissions": [...] }`, rule.Kind())
	}
	if err = checkSpelling(s, object, "id", "name", "permissions", "ask", "namedOnly"); err != nil {
		return rule, err
	}
	if rule.ID, err = readText(s, entry, "id"); err != nil {
		return rule, err
	}
	if !IsNotebookID(rule.ID) {
		return rule, s.errorAt(cmp.Or(entry.Find("/id"), entry), `this %s needs an "id" %s`, rule.Kind(), idForm)
	}
	if rule.Name, err = readText(s, entry, "name"); err != nil {
		return rule, err
	}
	permissions := entry.Find("/permissions")
	if permissions == nil {
		return rule, s.errorAt(entry, `%s %s has no "permissions": add a list such as ["R"] or ["NONE"]`, rule.Kind(), rule.ID)
	}
	if err := rule.Permissions.UnmarshalJSON(standardJSON(permissions)); err != nil {
		return rule, s.errorAt(permissions, "%s %s: %v", rule.Kind(), rule.ID, err)
	}
	for _, field := range optionalLetters(&rule) {
		value := entry.Find("/" + field.key)
		if value != nil && (field.letters.UnmarshalJSON(standardJSON(value)) != nil || field.letters.Has(audit.Read)) {
			return rule, s.errorAt(value, `%s %s: %q must be ["W"], ["D"], ["W", "D"] or []`, rule.Kind(), rule.ID, field.key)
		}
	}
	return rule, nil
}

// lettersField is a key of an entry that holds W, D, both or neither.
type lettersField struct {
	key     string
	letters *audit.Permissions
}

func optionalLetters(rule *audit.Rule) []lettersField {
	return []lettersField{{"ask", &rule.Ask}, {"namedOnly", &rule.NamedOnly}}
}
