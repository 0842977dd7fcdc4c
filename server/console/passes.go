package console

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	codeLifetime    = 5 * time.Minute
	sessionLifetime = 12 * time.Hour
)

// Pass is a sign-in code or a session: a secret that stands in for the admin token for a while.
// It is sent as a bearer token and never as a cookie, which every port on loopback would receive.
type Pass struct {
	Token   string    `json:"token"`
	Expires time.Time `json:"expires"`
}

// passes live in memory, so they end with the daemon.
type passes struct {
	prefix   string
	lifetime time.Duration

	lock   sync.Mutex
	byHash map[[sha256.Size]byte]heldPass
}

type heldPass struct {
	// authorization is the header that the pass was issued under. It is checked anew on each use,
	// so replacing the admin token ends its passes.
	authorization string
	expires       time.Time
}

func newPasses(prefix string, lifetime time.Duration) *passes {
	return &passes{prefix: prefix, lifetime: lifetime, byHash: map[[sha256.Size]byte]heldPass{}}
}

func (p *passes) issue(r *http.Request) (Pass, error) {
	now := time.Now()
	// Only the wall clock goes on while a laptop sleeps.
	pass := Pass{Token: p.prefix + strings.ToLower(rand.Text()), Expires: now.Add(p.lifetime).UTC().Truncate(time.Second)}
	p.lock.Lock()
	defer p.lock.Unlock()
	maps.DeleteFunc(p.byHash, func(_ [sha256.Size]byte, held heldPass) bool { return !now.Before(held.expires) })
	p.byHash[sha256.Sum256([]byte(pass.Token))] = heldPass{r.Header.Get("Authorization"), pass.Expires}
	return pass, nil
}

func (p *passes) find(token string) (string, bool) { return p.lookUp(token, false) }
func (p *passes) take(token string) (string, bool) { return p.lookUp(token, true) }

func (p *passes) lookUp(token string, spend bool) (authorization string, live bool) {
	hash := sha256.Sum256([]byte(token))
	p.lock.Lock()
	defer p.lock.Unlock()
	held := p.byHash[hash]
	if spend {
		delete(p.byHash, hash)
	}
	return held.authorization, time.Now().Before(held.expires)
}

// standIn swaps a live pass for the token behind it. Anything else meets the usual check, and is logged if it fails.
func standIn(lookUp func(token string) (string, bool)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			if authorization, live := lookUp(token); live {
				r = r.Clone(r.Context())
				r.Header.Set("Authorization", authorization)
			}
			next.ServeHTTP(w, r)
		})
	}
}
