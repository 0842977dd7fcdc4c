package upstream

import (
	"sync/atomic"
	"time"
)

// rejectionPauses is how long the token is not sent after its first, second and further rejections in a row.
// SiYuan 3.8 locks out every program at an address on the sixth wrong token, and forgets them only
// after 15 minutes without one. These pauses stop at four, which leaves one for `gatewayd doctor`.
var rejectionPauses = []time.Duration{0, 5 * time.Second, time.Minute, 16 * time.Minute}

// defaultLockout is taken when a 429 does not say how long it lasts.
const defaultLockout = time.Minute

// backoff keeps calls from a kernel that has rejected the token or locked us out.
// It belongs to one address and token, so a corrected token is tried at once.
type backoff struct {
	rejections atomic.Int64
	pause      atomic.Pointer[pause]
}

type pause struct {
	cause Failure
	until time.Time
}

func (b *backoff) tokenRejected(path string) error {
	step := min(int(b.rejections.Add(1)), len(rejectionPauses)) - 1
	return b.start(TokenRejected, path, rejectionPauses[step])
}

// lockedOut waits a second longer than told, since a call during the lock extends it.
func (b *backoff) lockedOut(path string, retryAfter time.Duration) error {
	if retryAfter <= 0 {
		retryAfter = defaultLockout
	}
	// The kernel still counts the wrong tokens that led here, so one more of ours would lock again.
	b.rejections.Store(int64(len(rejectionPauses)))
	return b.start(LockedOut, path, retryAfter+time.Second)
}

func (b *backoff) start(cause Failure, path string, length time.Duration) error {
	b.pause.Store(&pause{cause, time.Now().Add(length)})
	return &Error{Failure: cause, Path: path, RetryAfter: length}
}

// pending gives the error that began a pause, while that pause covers a call to path.
func (b *backoff) pending(path string) error {
	current := b.pause.Load()
	if current == nil || time.Until(current.until) <= 0 || current.cause == TokenRejected && !needsToken(path) {
		return nil
	}
	return &Error{Failure: current.cause, Path: path, RetryAfter: time.Until(current.until)}
}

func (b *backoff) tokenAccepted() {
	if b.rejections.Load() != 0 {
		b.rejections.Store(0)
	}
}

func (b *backoff) reset() {
	b.rejections.Store(0)
	b.pause.Store(nil)
}
