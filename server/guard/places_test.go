package guard

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/metrics"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kerneltest"
)

const unknownID = "20200101000000-nothing"

// lastRecord is a Trail that keeps one record.
type lastRecord struct{ trail.Record }

func (l *lastRecord) Failing() bool                           { return false }
func (l *lastRecord) AppendSynced(record *trail.Record) error { return l.Append(record) }
func (l *lastRecord) Append(record *trail.Record) error {
	l.Record = *record
	return nil
}

// gate is a Guard before the notebook Work, which is RWD. In it Team/HR is NONE, with Team/HR/Pay below; Apollo and Other have no rule.
type gate struct {
	*Guard
	t                                  *testing.T
	owner                              *kerneltest.Kernel
	last                               *lastRecord
	work, team, hr, pay, apollo, other string
}

func newGate(t *testing.T) *gate {
	g := &gate{t: t, owner: kerneltest.Open(t), last: &lastRecord{}}
	g.work = g.owner.CreateNotebook("Work")
	create := func(path string) string { return g.owner.CreateDoc(g.work, path, "Text.") }
	g.team, g.hr, g.pay, g.apollo, g.other = create("/Team"), create("/Team/HR"), create("/Team/HR/Pay"), create("/Apollo"), create("/Other")

	address, err := upstream.ParseAddress(g.owner.URL)
	g.must(err)
	kernel := upstream.New(upstream.Config{Target: upstream.Target{Address: address, Token: g.owner.Token, ReadTimeout: time.Minute}})
	t.Cleanup(kernel.Close)
	state := t.TempDir()
	rules, err := policy.Open(policy.Config{Path: filepath.Join(state, "config.json"), StateDir: state})
	g.must(err)
	tokens, err := policy.OpenTokens(policy.TokensConfig{StateDir: state})
	g.must(err)
	g.Guard = New(Config{Kernel: kernel, Policy: rules, Tokens: tokens, Trail: g.last, Metrics: metrics.New("test"), Logger: slog.New(slog.DiscardHandler)})
	g.set(audit.Rule{ID: g.work, Permissions: audit.Full})
	g.set(audit.Rule{ID: g.hr, Document: true})
	return g
}

func (g *gate) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *gate) set(rule audit.Rule) { g.must(g.config.Policy.SetRule(rule, nil)) }

func (g *gate) move(id, to string) {
	g.owner.Call("/api/filetree/moveDocsByID", map[string]any{"fromIDs": []string{id}, "toID": to}, nil)
}

// denial gives the sentence, which is empty for an allowed call.
func (g *gate) denial(caller Caller, request Request) string {
	g.t.Helper()
	request.Operation = "op"
	_, err := Do(g.t.Context(), g.Guard, caller, request, func(context.Context, *Grant) (int, error) { return 0, nil })
	if err == nil {
		return ""
	}
	if refusal := problem.From(err); refusal.Status != 403 {
		g.t.Fatal(err)
	}
	return err.Error()
}

func (g *gate) wantReason(caller Caller, kind audit.ReasonKind, id string, targets ...Target) {
	g.t.Helper()
	if g.denial(caller, Request{Targets: targets}); len(g.last.Reasons) == 0 || g.last.Reasons[0].Kind != kind || g.last.Reasons[0].ID != id {
		g.t.Errorf("%+v: %s for the reasons %+v, want %s %s", targets, g.last.Decision, g.last.Reasons, kind, id)
	}
}

func (g *gate) wantAllowed(caller Caller, targets ...Target) {
	g.t.Helper()
	if sentence := g.denial(caller, Request{Targets: targets}); sentence != "" {
		g.t.Error(sentence)
	}
}

func named(grants audit.Grants) Caller {
	return Caller{Agent: audit.Agent{Name: "bot", Named: true, Grants: grants}}
}

func reading(id string) Target { return Target{Kind: Block, ID: id, Needs: audit.Read} }

func TestAHiddenPageAndAnUnknownIDGetOneAnswer(t *testing.T) {
	g := newGate(t)
	for hidden, caller := range map[string]Caller{
		g.owner.Children(g.pay)[0].ID: {},
		g.hr:                          named(audit.Grants{g.work: audit.Full, g.hr: audit.Full}),
		g.other:                       named(audit.Grants{g.apollo: audit.Full}),
	} {
		for _, kind := range []Kind{Block, BlockOrNotebook, NotebookOrBlock} {
			answer := func(id string) string {
				return strings.ReplaceAll(g.denial(caller, Request{Targets: []Target{{Kind: kind, ID: id, Needs: audit.Read}}}), id, "ID")
			}
			// With no finding, the metric's notebook is "unknown".
			if unknown, got := answer(unknownID), answer(hidden); got == "" || got != unknown || len(g.last.Notebooks) > 0 {
				t.Errorf("hidden: %q, %+v\nunknown: %q", got, g.last.Notebooks, unknown)
			}
		}
	}
}

func TestAFalseClaimTellsNothingAndPassesNowhere(t *testing.T) {
	g := newGate(t)
	claiming := func(caller Caller, path string) string {
		target := Target{Kind: Block, ID: g.team, Needs: audit.Read, Somewhere: true, Claimed: upstream.Location{Path: path}}
		return g.denial(caller, Request{Targets: []Target{target}})
	}
	right, wrong := "/"+g.team+".sy", "/"+g.apollo+"/"+g.team+".sy"
	if stranger := named(nil); claiming(stranger, right) != claiming(stranger, wrong) {
		t.Errorf("the answer tells where the document is: %q", claiming(stranger, wrong))
	}
	g.move(g.other, g.team)
	if bot := named(audit.Grants{g.other: audit.Read}); claiming(bot, right) != "" || claiming(bot, wrong) == "" {
		t.Errorf("on the way to a granted page: %q, with a false path %q", claiming(bot, right), claiming(bot, wrong))
	}
}

func TestTheRecordGivesTheReasonForADenial(t *testing.T) {
	g := newGate(t)
	private := g.owner.CreateNotebook("Private")
	g.set(audit.Rule{ID: private})
	g.wantReason(Caller{}, audit.NotebookRule, private, Target{Kind: Notebook, ID: private, Needs: audit.Read})
	g.wantReason(Caller{}, audit.PageRule, g.hr, reading(g.pay))
	g.wantReason(named(audit.Grants{g.work: audit.Write}), audit.AgentGrant, g.work, reading(g.apollo))
	g.wantReason(Caller{}, audit.UnknownID, unknownID, reading(unknownID))
	g.wantReason(Caller{}, audit.ContentLink, g.pay, Target{Kind: Block, ID: g.pay, Needs: audit.Read, Link: true})
}

func TestARuleFollowsTheOwnersMovesAtOnce(t *testing.T) {
	g := newGate(t)
	removing := func(kind Kind, id string) Target {
		return Target{Kind: kind, ID: id, Needs: audit.Destructive, Subtree: true}
	}
	g.wantReason(Caller{}, audit.PageRule, g.hr, removing(Block, g.team))
	g.wantAllowed(Caller{}, removing(Block, g.apollo))

	g.move(g.team, g.apollo)
	g.wantReason(Caller{}, audit.PageRule, g.hr, removing(Block, g.apollo))
	g.move(g.other, g.pay)
	g.wantReason(Caller{}, audit.PageRule, g.hr, reading(g.other))
	g.move(g.pay, g.work)
	g.wantAllowed(Caller{}, reading(g.other))

	g.owner.Call("/api/notebook/closeNotebook", map[string]string{"notebook": g.work}, nil)
	if sentence := g.denial(Caller{}, Request{Targets: []Target{removing(Notebook, g.work)}}); sentence == "" || strings.Contains(sentence, g.hr) {
		t.Errorf("removing the closed notebook: %q", sentence)
	}
}

func TestAMoveNeverRevealsADocument(t *testing.T) {
	g := newGate(t)
	moving := func(id, to string) []Target {
		return []Target{{Kind: Block, ID: id, Needs: audit.Destructive, Subtree: true, Into: to}, {Kind: BlockOrNotebook, ID: to, Needs: audit.Write}}
	}
	g.set(audit.Rule{ID: g.hr, Document: true, Permissions: audit.Write | audit.Destructive})
	g.wantReason(Caller{}, audit.WouldReveal, g.pay, moving(g.pay, g.work)...)
	g.wantAllowed(Caller{}, moving(g.pay, g.hr)...)
	g.wantAllowed(Caller{}, moving(g.team, g.apollo)...) // The rule goes along.

	blind := named(audit.Grants{g.work: audit.Destructive, g.apollo: audit.Full})
	g.wantReason(blind, audit.WouldReveal, g.other, moving(g.other, g.apollo)...)
}

func TestAnAgentWithOnePageMeetsAnyButNotEvery(t *testing.T) {
	g := newGate(t)
	bot := named(audit.Grants{g.apollo: audit.Full})
	g.wantAllowed(bot, Target{Kind: Notebook, ID: g.work, Needs: audit.Write, Somewhere: true})
	if anywhere, everywhere := g.denial(bot, Request{Any: audit.Read}), g.denial(bot, Request{Every: audit.Read}); anywhere != "" || everywhere == "" {
		t.Errorf("any: %q, every: %q", anywhere, everywhere)
	}
	if somewhere, everywhere := g.Holdings(bot); somewhere != audit.Full || everywhere != audit.None {
		t.Errorf("it holds %s somewhere and %s everywhere", somewhere, everywhere)
	}
	grant, err := g.Admit(t.Context(), bot, Request{Open: true})
	g.must(err)
	if pages, err := grant.ReadablePages(t.Context()); !slices.Equal(pages, []upstream.Location{{Notebook: g.work, Path: "/" + g.apollo + ".sy"}}) {
		t.Errorf("its pages are %v, %v", pages, err)
	}

	g.move(g.apollo, g.hr)
	if g.denial(bot, Request{Any: audit.Read}) == "" {
		t.Error("a page below NONE counts toward any")
	}
}

func TestAHeldCallIsDecidedAgainInItsAgentsName(t *testing.T) {
	g := newGate(t)
	tokens := g.config.Tokens
	_, err := tokens.Add(policy.NewAgent{Name: "bot", Grants: audit.Grants{g.work: audit.Full}, Ask: audit.Destructive})
	g.must(err)
	id := tokens.List()[0].ID
	caller, _ := g.CallerFor(id, Admin, "")
	removal := Request{Writes: true, Targets: []Target{{Kind: Block, ID: g.apollo, Needs: audit.Destructive}}}
	if g.denial(caller, removal) == "" {
		t.Error("a call that cannot wait was let through")
	}

	grant, err := g.Admit(t.Context(), caller, Request{Writes: true, Holdable: true, Targets: []Target{{Kind: Block, ID: g.apollo, Needs: audit.Write}}})
	g.must(err)
	before := grant.Held()
	if g.must(grant.Require(t.Context(), removal)); before || !grant.Held() {
		t.Errorf("held for W: %v, for D: %v", before, grant.Held())
	}

	removal.Approved = true
	if sentence := g.denial(caller, removal); sentence != "" {
		t.Error(sentence)
	}
	g.set(audit.Rule{ID: g.apollo, Document: true, Permissions: audit.Read})
	if g.denial(caller, removal) == "" {
		t.Error("approval went by the earlier rules")
	}
	g.must(tokens.Revoke("bot"))
	if _, found := g.CallerFor(id, Admin, ""); found {
		t.Error("a revoked agent is found")
	}
}
