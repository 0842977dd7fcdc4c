package guard

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/metrics"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// Trail is where decisions go.
type Trail interface {
	Append(*trail.Record) error
	AppendSynced(*trail.Record) error
	Failing() bool
}

// Config sets up a Guard.
type Config struct {
	Kernel  *upstream.Client
	Policy  *policy.Store
	Trail   Trail
	Metrics *metrics.Metrics
	Logger  *slog.Logger
}

// Guard admits calls. It is safe for concurrent use.
type Guard struct {
	config Config
	// lastSeen is SiYuan's latest notebook list. It never decides whose a block is, or an "every" rule.
	lastSeen atomic.Pointer[[]audit.Notebook]
	limiters limiters
	// rejections paces the records of callers who are turned away, so that they cannot flush the log.
	rejections *rate.Limiter
	failureLog rate.Sometimes
}

// New makes a Guard.
func New(config Config) *Guard {
	return &Guard{
		config: config, limiters: limiters{byAgent: map[string]*rate.Limiter{}},
		rejections: rate.NewLimiter(5, 1000), failureLog: rate.Sometimes{Interval: 10 * time.Second},
	}
}

// Admit decides a call and records the decision. The caller must Finish the Grant before it replies.
func (g *Guard) Admit(ctx context.Context, caller Caller, request Request) (*Grant, error) {
	if err := g.pace(caller, request.Operation); err != nil {
		return nil, err
	}
	grant := &Grant{Caller: caller, guard: g, access: g.Access(caller), writes: request.Writes && !request.DryRun}
	grant.record = newRecord(caller, request)

	decision, err := g.decide(ctx, grant, request)
	grant.record.Notebooks, grant.record.Required, grant.record.Missing = decision.Findings, decision.Required, decision.Missing
	if err == nil && !decision.Allowed {
		g.countDenial(caller, decision)
		denial := problem.Denied(decision)
		denial.Detail += grant.contentHint
		err = denial
	}
	if err != nil {
		return nil, g.deny(&grant.record, err)
	}

	grant.record.Decision, grant.record.Outcome = trail.Allowed, trail.OutcomePending
	if grant.success = trail.OutcomeOK; request.DryRun {
		grant.success = trail.OutcomeDryRun
	}
	// A read is recorded once, with its outcome, and its reply is withheld if that fails.
	// While the log is known to fail, it does not even reach the kernel.
	if grant.writes || g.config.Trail.Failing() {
		if err := g.recorded(g.config.Trail.AppendSynced(&grant.record)); err != nil {
			return nil, err
		}
	}
	return grant, nil
}

// Do runs an admitted call and records its outcome.
func Do[Result any](ctx context.Context, g *Guard, caller Caller, request Request, run func(context.Context, *Grant) (Result, error)) (Result, error) {
	var none Result
	grant, err := g.Admit(ctx, caller, request)
	if err != nil {
		return none, err
	}
	defer grant.abandon()
	result, err := run(ctx, grant)
	if withheld := grant.Finish(err); withheld != nil {
		return none, withheld
	}
	return result, err
}

// Access gives what caller may do under the current rules.
func (g *Guard) Access(caller Caller) audit.Access {
	rules := g.config.Policy.Current().Rules
	if caller.Owner {
		unbound := slices.Clone(rules.List())
		for i := range unbound {
			unbound[i].Permissions = audit.Full
		}
		rules = audit.NewRules(unbound)
	}
	return audit.Access{Rules: rules, Agent: caller.Agent}
}

func (g *Guard) decide(ctx context.Context, grant *Grant, request Request) (audit.Decision, error) {
	resolution := resolution{guard: g, grant: grant, need: audit.Requirement{
		Operation: request.Operation, Open: request.Open, Any: request.Any, Every: request.Every,
	}}
	if err := resolution.resolve(ctx, request); err != nil {
		return audit.Decision{}, err
	}
	need := resolution.need
	if need.Every != audit.None {
		live, err := resolution.notebooks(ctx)
		if err != nil {
			return audit.Decision{}, err
		}
		return audit.Decide(need, grant.access, live), nil
	}

	known := resolution.live
	if known == nil && need.Any != audit.None {
		known = g.seen()
	}
	decision := audit.Decide(need, grant.access, known)
	if !decision.Allowed && (need.Any != audit.None || len(decision.Shortfalls()) > 0) {
		// Only a denial pays for today's names. It stands when SiYuan is down.
		if live, err := resolution.notebooks(ctx); err == nil {
			decision = audit.Decide(need, grant.access, live)
		}
	}
	return decision, nil
}
