package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
	"gatewayd/server/snippets"
)

// notebooks leaves out those that SiYuan no longer has. The dialog numbers them from 1.
func (s *setup) notebooks() []roster.Notebook {
	return slices.DeleteFunc(slices.Clone(s.places.Notebooks), func(notebook roster.Notebook) bool { return notebook.Gone })
}

// visible gives the notebooks that will be readable.
func (s *setup) visible() (places []roster.Place) {
	for _, notebook := range s.notebooks() {
		if place := notebook.Place(); s.standing(place).Rule.Permissions.Has(audit.Read) {
			places = append(places, place)
		}
	}
	return places
}

// findAll reads "none", "all", or a list of notebooks' numbers, names and pages' paths.
func (s *setup) findAll(answer string) (places []roster.Place, _ error) {
	switch strings.ToLower(answer) {
	case "none":
		return nil, nil
	case "all":
		return s.visible(), nil
	}
	parts := strings.FieldsFunc(answer, func(r rune) bool { return strings.ContainsRune(",，、", r) })
	if strings.Trim(answer, "0123456789 ") == "" {
		parts = strings.Fields(answer)
	} else if whole, err := s.places.FindPlace(s, answer); err == nil {
		return []roster.Place{whole}, nil // A name may hold a comma.
	}
	for _, part := range parts {
		if number, err := strconv.Atoi(strings.TrimSpace(part)); err == nil && number >= 1 && number <= len(s.notebooks()) {
			places = append(places, s.notebooks()[number-1].Place())
			continue
		}
		place, err := s.places.FindPlace(s, part)
		if err != nil {
			return nil, err
		}
		places = append(places, place)
	}
	return places, nil
}

func (s *setup) chooseHidden() error {
	hide := func(places ...roster.Place) {
		for _, place := range places {
			s.setRule(place.Rule(audit.None, audit.None))
		}
	}
	for _, typed := range s.Hide {
		place, err := s.places.FindPlace(s, typed)
		if err != nil {
			return fmt.Errorf("--hide: %w", err)
		}
		hide(place)
	}
	if s.dialog == nil {
		return nil
	}
	s.say("")
	s.say("Agents can read every notebook that you do not hide.")
	var rows table
	for i, notebook := range s.notebooks() {
		rows.add(fmt.Sprintf("%3d", i+1), notebook.Name, s.standing(notebook.Place()).Rule.Permissions.String())
	}
	for _, page := range s.places.Pages(s) {
		rows.add("", page.Name, page.Permissions.String())
	}
	if rows.flush(s.stderr); len(s.Hide) > 0 {
		return nil
	}
	s.say("Answer with numbers, names, or pages such as Work/HR, separated by commas.")
	return s.dialog.ask("What should be hidden from every agent?", "none", func(answer string) error {
		places, err := s.findAll(answer)
		hide(places...)
		return err
	})
}

func (s *setup) chooseAgent() (err error) {
	if s.dialog == nil && s.Name == "" && s.Client == "" && s.agentFlags.isEmpty() && !s.NewToken {
		return nil
	}
	if s.dialog != nil && s.Client == "" {
		s.say("")
		if s.Client, err = s.dialog.choose("Which client do you connect?", snippets.Clients()...); err != nil {
			return err
		}
	}
	name := func(name string) error {
		s.Name, s.existing = name, nil
		if at := slices.IndexFunc(s.agents, func(agent audit.TokenInfo) bool { return strings.EqualFold(agent.Name, name) }); at >= 0 {
			s.Name, s.existing = s.agents[at].Name, &s.agents[at]
		}
		return policy.NewAgent{Name: name}.Check()
	}
	if suggested := cmp.Or(s.Name, s.Client, "agent"); s.dialog != nil && s.Name == "" {
		err = s.dialog.ask("What is the agent called in the audit log?", suggested, name)
	} else {
		err = name(suggested)
	}
	if err != nil {
		return err
	}
	if err := s.chooseGrants(); err != nil {
		return err
	}
	if s.existing != nil && s.dialog != nil && !s.NewToken {
		answer, err := s.dialog.choose("Its token cannot be shown again. Keep it, or end it and make a new one?", "keep", "new")
		if s.NewToken = answer == "new"; err != nil {
			return err
		}
	}
	// A page's rule starts from what it inherits, so the places above it come first.
	slices.SortStableFunc(s.edit.grants, func(a, b placeGrant) int { return cmp.Compare(len(a.At.Path), len(b.At.Path)) })
	for _, grant := range s.edit.grants {
		if err := s.allow(grant); err != nil {
			return err
		}
	}
	return nil
}

func (s *setup) chooseGrants() (err error) {
	if len(s.Grant) > 0 {
		s.edit.grants, err = s.grants(s, s.places)
		return err
	}
	if s.existing != nil {
		if s.dialog == nil {
			return nil
		}
		s.say("%s exists, with the grants %s.", s.Name, describeGrants(s, s.existing.Grants, s.places))
		if answer, err := s.dialog.choose("Keep them, or choose again?", "keep", "choose"); answer == "keep" || err != nil {
			return err
		}
	}
	s.edit.grants = []placeGrant{}
	if s.dialog == nil {
		s.grant(s.visible(), audit.Read)
		return nil
	}
	var readable, writable []roster.Place
	err = s.dialog.ask("What may it read?", "all", s.openPlaces(&readable))
	if err == nil {
		err = s.dialog.ask("Where may it also write?", "none", s.openPlaces(&writable))
	}
	letters := audit.Read | audit.Write
	if err == nil && len(writable) > 0 {
		var answer string
		answer, err = s.dialog.choose("May it delete and move there too? With ask, each such call waits for your approval.", "no", "ask", "yes")
		if answer != "no" {
			letters = audit.Full
		}
		if answer == "ask" && s.edit.ask == nil {
			s.edit.ask = new(audit.Destructive)
		}
	}
	s.grant(readable, audit.Read)
	s.grant(writable, letters)
	return err
}

// openPlaces takes an answer that names nothing hidden.
func (s *setup) openPlaces(into *[]roster.Place) func(string) error {
	return func(answer string) (err error) {
		*into, err = s.findAll(answer)
		for _, place := range *into {
			err = cmp.Or(err, s.checkReadable(place))
		}
		return err
	}
}

func (s *setup) checkReadable(place roster.Place) error {
	if s.standing(place).Rule.Permissions.Has(audit.Read) {
		return nil
	}
	return errors.New(strconv.Quote(cmp.Or(place.Name, place.ID)) + " is hidden or gone, and setup never un-hides; `gatewayd grant` does")
}

func (s *setup) grant(places []roster.Place, permissions audit.Permissions) {
	for _, place := range places {
		s.edit.grants = slices.DeleteFunc(s.edit.grants, func(grant placeGrant) bool { return grant.ID == place.ID })
		s.edit.grants = append(s.edit.grants, placeGrant{place, permissions})
	}
}

// allow raises the place's rule so that the grant has effect. The default token gets none of the new letters.
func (s *setup) allow(grant placeGrant) error {
	decider := s.standing(grant.Place).Rule
	lacking := grant.permissions &^ decider.Permissions
	if lacking == audit.None {
		return nil
	}
	if err := s.checkReadable(grant.Place); err != nil {
		return err
	}
	inherited, _ := s.rules().Find(decider.ID)
	rule := grant.Rule(decider.Permissions|lacking, inherited.Ask)
	rule.NamedOnly = inherited.NamedOnly | lacking
	s.setRule(rule)
	for _, other := range s.agents {
		granted := audit.Access{Rules: s.rules(), Agent: audit.Agent{Named: true, Grants: other.Grants}}.At(grant.At)
		if gained := granted & lacking; gained != audit.None && other.Name != s.Name {
			s.note("%s also gains %s on %q, which its own grant already has", other.Name, gained, grant.Name)
		}
	}
	return nil
}
