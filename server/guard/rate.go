package guard

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"gatewayd/server/problem"
)

// limiters has one token bucket for each rate-limited agent, by name.
type limiters struct {
	lock    sync.Mutex
	byAgent map[string]*rate.Limiter
}

// pace lets an agent spend a minute's calls at once, and refills them evenly.
func (g *Guard) pace(caller Caller, operation string) error {
	if caller.RatePerMinute == 0 {
		return nil
	}
	limiter := g.limiters.of(caller)
	if limiter.Allow() {
		return nil
	}
	tooFast := problem.New(problem.RateLimited, "this token may make %d calls a minute; wait, and check that you are not in a loop", caller.RatePerMinute)
	tooFast.RetryAfterSeconds = max(1, int(math.Ceil((1-limiter.Tokens())/float64(limiter.Limit()))))
	g.Reject(caller, operation, tooFast)
	return tooFast
}

func (l *limiters) of(caller Caller) *rate.Limiter {
	l.lock.Lock()
	defer l.lock.Unlock()
	limiter := l.byAgent[caller.Agent.Name]
	if limiter == nil || limiter.Burst() != caller.RatePerMinute {
		limiter = rate.NewLimiter(rate.Every(time.Minute/time.Duration(caller.RatePerMinute)), caller.RatePerMinute)
		l.byAgent[caller.Agent.Name] = limiter
	}
	return limiter
}
