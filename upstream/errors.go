package upstream

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Failure says in which way a kernel call went wrong.
type Failure int

const (
	// Unreachable means that nothing was sent.
	Unreachable Failure = iota + 1
	Booting
	// IndexClosed means that the kernel is stopping or rebuilding its index.
	IndexClosed
	TimedOut
	// Interrupted means that the connection broke after the request may have arrived.
	Interrupted
	TokenRejected
	BadReply
	ReplyTooLarge
	// Refused is the kernel's own error: a code other than 0.
	Refused
	// NoEffect means that the kernel reported success and a second look showed otherwise.
	NoEffect
	// Busy means that every slot for SQL stayed taken.
	Busy
	// TooOld is a kernel that lacks what the gateway's guarantees rest on.
	TooOld
	// ReadOnly is a kernel started with --readonly, which also refuses SQL.
	ReadOnly
	// LockedOut means that the kernel turns this address away after too many wrong tokens.
	LockedOut
)

// Unavailable reports whether the kernel as a whole cannot be used for now, rather than having failed at one call.
func (f Failure) Unavailable() bool {
	return slices.Contains([]Failure{Unreachable, Booting, IndexClosed, Busy, TooOld, ReadOnly, LockedOut}, f)
}

// Error is a failed kernel call. Its text is fit for the caller: it never holds the token.
type Error struct {
	Failure Failure
	Path    string
	// Detail is the kernel's message for Refused, and otherwise our own.
	Detail string
	// Code is the kernel's code for Refused.
	Code int
	// MayHaveWritten marks a write whose result is unknown.
	MayHaveWritten bool
	// RetryAfter is how long the client will leave the kernel alone.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	var text string
	switch e.Failure {
	case Unreachable:
		text = fmt.Sprintf("SiYuan is not reachable (%s); ask the owner to start it, then try again", e.Detail)
	case Booting:
		text = "SiYuan is still booting; try again in a moment"
	case IndexClosed:
		text = "SiYuan is shutting down or rebuilding its index; try again in a moment"
	case TimedOut:
		text = fmt.Sprintf("SiYuan did not answer %s within %s", e.Path, e.Detail)
	case Interrupted:
		text = fmt.Sprintf("SiYuan closed the connection before it had answered %s in full", e.Path)
	case TokenRejected:
		text = "SiYuan rejected the gateway's API token; the owner must set or correct SIYUAN_TOKEN or the token in config.json"
	case LockedOut:
		text = "SiYuan has locked this machine out after too many wrong tokens; the owner should look for a program that sends one"
	case TooOld:
		text = fmt.Sprintf("SiYuan %.40s is too old: before %s it cannot run SQL read-only or confirm a write, so the gateway does not serve it; the owner must update SiYuan", e.Detail, OldestVersion)
	case ReadOnly:
		text = "SiYuan was started with --readonly, in which it refuses writes and the SQL that the gateway needs for reading too; the owner must start it without that flag"
	case BadReply:
		text = fmt.Sprintf("SiYuan gave an unusable reply to %s: %s", e.Path, e.Detail)
	case ReplyTooLarge:
		text = fmt.Sprintf("SiYuan's reply to %s is larger than %s; ask for less", e.Path, e.Detail)
	case Refused:
		text = fmt.Sprintf("SiYuan refused %s with code %d: %s", e.Path, e.Code, e.Detail)
	case NoEffect:
		text = fmt.Sprintf("SiYuan accepted %s but %s", e.Path, e.Detail)
	case Busy:
		text = "SiYuan is busy with other SQL queries; try again in a moment"
	}
	if e.MayHaveWritten {
		text += ". The write may have been applied: read before you repeat it"
	}
	return text
}

// Failed reports whether err is a kernel failure of the given kind.
func Failed(err error, failure Failure) bool {
	kernelErr, ok := errors.AsType[*Error](err)
	return ok && kernelErr.Failure == failure
}

// NothingHappened reports a call that the kernel accepted without doing the work.
// observed completes the sentence "SiYuan accepted path but …".
func NothingHappened(path, observed string) error {
	return &Error{Failure: NoEffect, Path: path, Detail: observed}
}
