package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
	"gatewayd/server/snippets"
	"gatewayd/upstream"
)

type setupCommand struct {
	URL           string   `name:"url" placeholder:"URL" help:"SiYuan's address. Default: the config's, or else where SiYuan is found on this machine."`
	TokenStdin    bool     `help:"Read SiYuan's API token from standard input, and save it in the config."`
	AllowUnlocked bool     `help:"Go on although SiYuan has no lock-screen password."`
	Hide          []string `sep:"none" placeholder:"PLACE" help:"A notebook or a page to hide from every agent. Repeat it for each."`
	Name          string   `placeholder:"NAME" help:"The agent's name. Default: the client's."`
	Client        string   `placeholder:"CLIENT" help:"Whose configuration to print: claude-code, claude-desktop, codex, cursor, vscode or curl. Default: all."`
	agentFlags
	NewToken bool `help:"If the agent exists, end its token and make a new one."`
	Yes      bool `short:"y" help:"Ask nothing, and go by the flags. So does a standard input that is not a terminal."`
	jsonFlag
}

func (c *setupCommand) Help() string {
	return `It finds SiYuan, checks its lock-screen password, takes its API token, hides what you name, makes a token for one agent, ` +
		`and prints the client's configuration. Nothing is saved before the last question, and it can be run again.

A new agent with no --grant reads every notebook that is not hidden. Where a grant has W or D that the rules lack, ` +
		`the rule gains them for named agents only, so the default token is not widened.

Example, with no questions:

	gatewayd setup --token-stdin --hide Diary --hide Work/HR \
	    --client claude-code --grant Work=RW --grant Reference=R < siyuan-token.txt`
}

// setup is one run of the command: what it has found, and what it will save.
type setup struct {
	*setupCommand
	invocation
	// dialog is nil when nothing may be asked.
	dialog *dialog

	config *policy.Snapshot
	target upstream.Target
	places roster.Roster
	agents []audit.TokenInfo
	// existing is the agent of the chosen name, if there is one.
	existing *audit.TokenInfo

	connection policy.Connection
	newRules   []audit.Rule
	edit       agentEdit
}

// setupResult has no Token when the agent keeps the one that it had.
type setupResult struct {
	Name     string             `json:"name,omitzero"`
	Token    string             `json:"token,omitzero"`
	Snippets []snippets.Snippet `json:"snippets,omitzero"`
}

func (c *setupCommand) Run(in invocation) error {
	s := &setup{setupCommand: c, invocation: in}
	if !c.Yes && !c.TokenStdin {
		s.dialog = in.openDialog()
	}
	return s.run()
}

func (s *setup) run() error {
	for _, step := range []func() error{
		s.readState, s.findKernel, s.checkLock, s.takeKernelToken, s.readNotebooks, s.chooseHidden, s.chooseAgent, s.confirm, s.saveConfig,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	token, err := s.saveAgent()
	if err != nil {
		return err
	}
	return s.report(token)
}

func (s *setup) readState() (err error) {
	if s.Client != "" && !slices.Contains(snippets.Clients(), s.Client) {
		return fmt.Errorf("--client must be one of %s", strings.Join(snippets.Clients(), ", "))
	}
	if s.edit, err = s.limits(); err != nil {
		return err
	}
	_, addressErr := s.address()
	if err := errors.Join(addressErr, s.checkConfigChoice(), s.edit.newAgent("agent").Check()); err != nil {
		return err
	}
	if s.config, s.target, err = s.inspect(); err != nil {
		return err
	}
	// Opening the tokens would create a state folder that is not there yet.
	if _, err := os.Stat(s.StateDir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	tokens, err := s.openTokens()
	if err == nil {
		s.agents = tokens.List()
	}
	return err
}

func (s *setup) readNotebooks() error {
	if s.places = roster.Read(s, s.config.Rules, upstream.New(upstream.Config{Target: s.target})); s.places.KernelProblem != "" {
		return errors.New(s.places.KernelProblem)
	}
	return nil
}

// rules gives the rules as they will be saved.
func (s *setup) rules() audit.Rules {
	byID := map[string]audit.Rule{}
	for _, rule := range slices.Concat(s.config.Rules.All(), s.newRules) {
		byID[rule.ID] = rule
	}
	return audit.NewRules(slices.Collect(maps.Values(byID)))
}

func (s *setup) standing(place roster.Place) audit.Standing {
	return audit.Access{Rules: s.rules()}.Standing(place.At)
}

func (s *setup) setRule(rule audit.Rule) {
	s.newRules = append(slices.DeleteFunc(s.newRules, func(other audit.Rule) bool { return other.ID == rule.ID }), rule)
}

// agent gives the chosen agent as it will be saved.
func (s *setup) agent() (agent audit.TokenInfo) {
	if s.existing != nil {
		agent = *s.existing
	}
	s.edit.apply(&agent)
	return agent
}

func (s *setup) confirm() error {
	s.say("")
	for _, rule := range s.newRules {
		s.say("%s: %s", rule.Name, policy.ChangeOf(rule, s.config.Rules, s.rules()).Transition())
	}
	var readable []string
	for _, place := range s.visible() {
		readable = append(readable, place.Name)
	}
	if len(readable) > 0 {
		s.say("Not hidden: %s. New notebooks start out readable too.", strings.Join(readable, ", "))
	}
	if agent := s.agent(); s.Name != "" {
		if s.NewToken {
			if err := asNewAgent(s.Name, agent).Check(); err != nil {
				return fmt.Errorf("%w; give --expires", err)
			}
		}
		s.say("Agent %s: %s", s.Name, describeGrants(s, agent.Grants, s.places))
		if agent.Ask != audit.None {
			s.say("Its calls that need %s wait for your approval.", agent.Ask)
		}
	}
	if s.dialog == nil {
		return nil
	}
	answer, err := s.dialog.choose("Save this?", "yes", "no")
	if answer == "no" {
		return errStopped
	}
	return err
}

// saveConfig saves SiYuan's token last: until then a running gateway can read nothing, so nothing shows before it is hidden.
func (s *setup) saveConfig() error {
	store, err := policy.Open(s.policyConfig())
	if err != nil {
		return err
	}
	for _, rule := range s.newRules {
		expected := policy.SettingOf(s.config.Rules, rule)
		if err := store.SetRule(rule, &expected); err != nil {
			return err
		}
	}
	var live []audit.Notebook
	for _, notebook := range s.notebooks() {
		live = append(live, audit.Notebook{ID: notebook.ID, Name: notebook.Name})
	}
	if err := store.Sync(live); err != nil {
		return err
	}
	if err := store.SetConnection(s.connection); err != nil {
		return err
	}
	s.awaitGateway(store.AwaitDaemon)
	s.say("Saved in %s.", store.Path())
	return nil
}

func (s *setup) saveAgent() (token string, _ error) {
	if s.Name == "" {
		return "", nil
	}
	tokens, err := s.openTokens()
	if err != nil {
		return "", err
	}
	defer s.awaitGateway(tokens.AwaitDaemon)
	if s.existing != nil && !s.NewToken {
		_, err := tokens.Set(s.Name, s.existing.ID, func(agent *audit.TokenInfo) error {
			s.edit.apply(agent)
			return nil
		})
		return "", err
	}
	if s.existing != nil {
		if err := tokens.RevokeID(s.Name, s.existing.ID); err != nil {
			return "", err
		}
	}
	return tokens.Add(asNewAgent(s.Name, s.agent()))
}

func (s *setup) report(token string) error {
	address, _ := s.address() // readState has checked it.
	gateway := snippets.Gateway{URL: "http://" + address.String(), Token: token}
	gateway.Program, _ = os.Executable()
	if token == "" {
		gateway.Token = "TOKEN"
	}
	result := setupResult{Name: s.Name, Token: token}
	if s.Name != "" {
		result.Snippets = slices.DeleteFunc(snippets.For(gateway), func(one snippets.Snippet) bool { return s.Client != "" && one.Client != s.Client })
	}
	err := s.print(s.stdout, result, func() {
		for _, snippet := range result.Snippets {
			if snippet.File == "" {
				fmt.Fprintf(s.stdout, "\nFor %s, run:\n\n%s\n", snippet.Title, snippet.Text)
			} else {
				fmt.Fprintf(s.stdout, "\nFor %s, put this in %s:\n\n%s\n", snippet.Title, snippet.File, snippet.Text)
			}
		}
	})
	s.say("")
	switch {
	case s.Name == "":
		s.say("No token was made; --client or --name makes one.")
	case token == "":
		s.say("%s keeps its token, which goes where TOKEN stands. If it is lost, --new-token makes another.", s.Name)
	default:
		s.say("The token cannot be shown again.")
	}
	if !s.stateInUse() {
		s.say("Start the gateway, and leave it running: %s", commandLine(s.givenFlags()...))
	}
	return err
}
