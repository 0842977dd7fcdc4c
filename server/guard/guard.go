package guard

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/metrics"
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
	Tokens  *policy.Tokens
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
	grant := &Grant{Caller: caller, guard: g, access: g.Access(caller), request: request, record: newRecord(caller, request)}
	if err := grant.decide(ctx, request); err != nil {
		return nil, g.deny(&grant.record, err)
	}

	grant.record.Decision, grant.record.Outcome = trail.Allowed, trail.OutcomePending
	if grant.success = trail.OutcomeOK; request.DryRun {
		grant.success = trail.OutcomeDryRun
	}
	// A read is recorded once, with its outcome, and its reply is withheld if that fails.
	// While the log is known to fail, it does not even reach the kernel.
	if grant.writes() || g.config.Trail.Failing() {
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
	return audit.Access{Rules: g.config.Policy.Current().Rules, Agent: caller.Agent, Owner: caller.Owner}
}

// CallerFor gives the agent with this id as it is now, so that a stored plan can be decided again in its name.
// It reports false once the token is revoked or has expired. The agent's rate limit does not apply.
func (g *Guard) CallerFor(agentID string, surface Surface, requestID string) (Caller, bool) {
	identity, found := g.config.Tokens.Find(agentID)
	return Caller{Agent: identity.Agent, Surface: surface, RequestID: requestID, Owner: identity.Admin}, found
}
