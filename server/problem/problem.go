// Package problem is the error that callers see, and its renderings.
package problem

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"gatewayd/audit"
	"gatewayd/upstream"
)

// Code is the stable name of a kind of problem.
type Code string

const (
	InvalidArguments   Code = "invalid_arguments"
	Unauthorized       Code = "unauthorized"
	PermissionDenied   Code = "permission_denied"
	NotOffered         Code = "not_offered"
	ForbiddenHost      Code = "forbidden_host"
	ForbiddenOrigin    Code = "forbidden_origin"
	NotFound           Code = "not_found"
	MethodNotAllowed   Code = "method_not_allowed"
	PathTaken          Code = "path_taken"
	VersionChanged     Code = "version_changed"
	Conflict           Code = "conflict"
	TooLarge           Code = "too_large"
	RateLimited        Code = "rate_limited"
	CallerLeft         Code = "caller_left"
	Internal           Code = "internal_error"
	KernelFailed       Code = "kernel_failed"
	KernelUnavailable  Code = "kernel_unavailable"
	AuditUnavailable   Code = "audit_unavailable"
	StorageUnavailable Code = "storage_unavailable"
	KernelTimeout      Code = "kernel_timeout"
)

const statusCallerLeft = 499

// Statuses gives the HTTP status of every Code.
var Statuses = map[Code]int{
	InvalidArguments:   http.StatusBadRequest,
	Unauthorized:       http.StatusUnauthorized,
	PermissionDenied:   http.StatusForbidden,
	NotOffered:         http.StatusForbidden,
	ForbiddenHost:      http.StatusForbidden,
	ForbiddenOrigin:    http.StatusForbidden,
	NotFound:           http.StatusNotFound,
	MethodNotAllowed:   http.StatusMethodNotAllowed,
	PathTaken:          http.StatusConflict,
	VersionChanged:     http.StatusConflict,
	Conflict:           http.StatusConflict,
	TooLarge:           http.StatusRequestEntityTooLarge,
	RateLimited:        http.StatusTooManyRequests,
	CallerLeft:         statusCallerLeft,
	Internal:           http.StatusInternalServerError,
	KernelFailed:       http.StatusBadGateway,
	KernelUnavailable:  http.StatusServiceUnavailable,
	AuditUnavailable:   http.StatusServiceUnavailable,
	StorageUnavailable: http.StatusServiceUnavailable,
	KernelTimeout:      http.StatusGatewayTimeout,
}

// Problem is an RFC 9457 problem. Everything in it but Cause is shown to the caller.
type Problem struct {
	Status    int    `json:"status"`
	Code      Code   `json:"code"`
	Title     string `json:"title"`
	RequestID string `json:"request_id,omitzero"`
	Detail    string `json:"detail"`
	// Reason is a stable name that tells apart the causes of one Code. The console words its refusals by it.
	Reason    string `json:"reason,omitzero"`
	Operation string `json:"operation,omitzero"`
	// Notebooks lists those that fall short in a denial. It is then present even when empty.
	Notebooks []audit.Finding `json:"notebooks,omitzero"`
	// DocumentID is the document that stands in the way of a write.
	DocumentID string `json:"document_id,omitzero"`
	// OperationID names a write that was applied in part.
	OperationID       string `json:"operation_id,omitzero"`
	RetryAfterSeconds int    `json:"retry_after_seconds,omitzero"`
	// Cause is for the daemon's log.
	Cause error `json:"-"`
}

// New makes a problem whose sentence names the cause and, where it can, what to do instead.
func New(code Code, format string, values ...any) *Problem {
	title := strings.ReplaceAll(string(code), "_", " ")
	return &Problem{Status: Statuses[code], Code: code, Title: strings.ToUpper(title[:1]) + title[1:], Detail: fmt.Sprintf(format, values...)}
}

// Invalid is a 400.
func Invalid(format string, values ...any) *Problem { return New(InvalidArguments, format, values...) }

// Denied renders a denial.
func Denied(decision audit.Decision) *Problem {
	denial := New(PermissionDenied, "%s", decision.Sentence())
	denial.Operation, denial.Notebooks = decision.Operation, decision.Shortfalls()
	return denial
}

// WithReason sets Reason.
func (p *Problem) WithReason(reason string) *Problem {
	p.Reason = reason
	return p
}

// Because keeps cause for the daemon's log.
func (p *Problem) Because(cause error) *Problem {
	p.Cause = cause
	return p
}

func (p *Problem) Error() string { return p.Detail }
func (p *Problem) Unwrap() error { return p.Cause }

// From gives the Problem for any error, as a copy that the caller may change.
// The text of an error that it does not know is not shown.
func From(err error) *Problem {
	if known, ok := errors.AsType[*Problem](err); ok {
		copied := *known
		return &copied
	}
	if kernel, ok := errors.AsType[*upstream.Error](err); ok {
		return fromKernel(kernel).Because(err)
	}
	if oversize, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return New(TooLarge, "the request body is larger than the limit of %d bytes", oversize.Limit)
	}
	if errors.Is(err, context.Canceled) {
		return New(CallerLeft, "the caller hung up")
	}
	return New(Internal, "the gateway failed; its own log has the cause under this request id").Because(err)
}

// kernelReasons names the states of SiYuan that the owner can mend.
var kernelReasons = map[upstream.Failure]string{
	upstream.Unreachable: "kernel_unreachable", upstream.Booting: "kernel_booting", upstream.IndexClosed: "kernel_booting",
	upstream.TooOld: "kernel_too_old", upstream.ReadOnly: "kernel_read_only", upstream.LockedOut: "kernel_locked_out",
	upstream.TokenRejected: "kernel_token_rejected", upstream.Busy: "kernel_busy",
}

func fromKernel(failure *upstream.Error) *Problem {
	code := KernelFailed
	switch {
	case failure.Failure.Unavailable():
		code = KernelUnavailable
	case failure.Failure == upstream.TimedOut:
		code = KernelTimeout
	case failure.Failure == upstream.ReplyTooLarge:
		code = TooLarge
	}
	found := New(code, "%s", failure).WithReason(kernelReasons[failure.Failure])
	found.RetryAfterSeconds = int(math.Ceil(failure.RetryAfter.Seconds()))
	return found
}
