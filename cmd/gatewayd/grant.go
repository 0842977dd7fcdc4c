package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
)

type grantCommand struct {
	Place       string   `arg:"" help:"A notebook's name or id, a page's path of titles such as Work/HR, or a document's id or link."`
	Permissions []string `arg:"" optional:"" help:"Any mix of R (read), W (write) and D (delete, move out, roll back), or NONE."`
	Ask         *string  `placeholder:"WD" help:"Hold the calls that need W, D or both until you approve them."`
	Remove      bool     `help:"Delete the rule: a page then inherits again, and a notebook has R."`
	jsonFlag
}

func (c *grantCommand) Help() string {
	return `The rule replaces the one that the place had, ask letters included. A page's rule covers all below it, and the nearest rule wins, ` +
		`but nothing opens below NONE. The command waits until a running gateway has applied the change.

Examples:

	gatewayd grant "My diary" NONE
	gatewayd grant Work RWD --ask D
	gatewayd grant Work/HR NONE
	gatewayd grant Work/HR --remove`
}

func (c *grantCommand) Run(in invocation) error {
	permissions, ask, err := c.letters()
	if err != nil {
		return err
	}
	places, err := in.roster()
	if err != nil {
		return err
	}
	place, err := places.FindPlace(in, c.Place)
	if err != nil {
		return err
	}
	store, err := policy.Open(in.policyConfig())
	if err != nil {
		return err
	}
	rule, before := place.Rule(permissions, ask), store.Current().Rules
	if c.Remove {
		err = store.RemoveRule(rule.ID, nil)
	} else {
		err = store.ReplaceRule(rule)
	}
	if err != nil {
		return err
	}
	in.awaitGateway(store.AwaitDaemon)
	if !c.Remove {
		in.noteIdleRule(rule, place, store.Current().Rules)
	}
	saved := "saved in " + plain(store.Path())
	if err := store.Unsaved(); err != nil {
		saved = "in force"
		in.note("%s; the gateway saves it as soon as it can", err)
	}
	change := policy.ChangeOf(rule, before, store.Current().Rules)
	return c.print(in.stdout, change, func() {
		fmt.Fprintf(in.stdout, "%s (%s): %s, %s\n", plain(cmp.Or(change.Name, "A place with no known name")), change.ID, change.Transition(), saved)
	})
}

func (c *grantCommand) letters() (permissions, ask audit.Permissions, err error) {
	if c.Remove {
		if len(c.Permissions) > 0 || c.Ask != nil {
			err = errors.New("--remove takes no permissions and no --ask")
		}
		return audit.None, audit.None, err
	}
	if permissions, err = parsePermissions(strings.Join(c.Permissions, " ")); err == nil && c.Ask != nil {
		ask, err = parseAsk(*c.Ask)
	}
	return permissions, ask, err
}

func (in invocation) noteIdleRule(rule audit.Rule, place roster.Place, rules audit.Rules) {
	if idle := rule.Ask &^ rule.Permissions; idle != audit.None {
		in.note("--ask %s has no effect, since the rule does not allow %[1]s; asking never widens", idle)
	}
	decider := audit.Access{Rules: rules}.Standing(place.At).Rule.ID
	if above, found := rules.Find(decider); found && decider != rule.ID && rule.Permissions != audit.None {
		in.note("the rule has no effect while %q is NONE, since nothing opens below NONE", cmp.Or(above.Name, above.ID))
	}
}

// parsePermissions wants NONE spelt out, since a blank is more likely an unset shell variable.
func parsePermissions(text string) (audit.Permissions, error) {
	if strings.TrimSpace(text) == "" {
		return audit.None, errors.New("the permissions are missing: give any mix of R, W and D, or NONE")
	}
	return audit.ParsePermissions(text)
}

func parseAsk(text string) (audit.Permissions, error) {
	ask, err := audit.ParsePermissions(text)
	if err != nil || audit.CheckAsk(ask) != nil {
		return audit.None, fmt.Errorf("--ask %q must be W, D, WD or none", text)
	}
	return ask, nil
}
