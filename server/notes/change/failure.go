package change

import (
	"errors"
	"fmt"

	"gatewayd/server/problem"
	"gatewayd/upstream"
)

type partial struct{ error }

func (p partial) Unwrap() error { return p.error }

// Partly marks the failure of a Send that has already changed something. It leaves nil alone.
func Partly(err error) error {
	if err == nil {
		return nil
	}
	return partial{err}
}

// leftTraces reports whether a Send that failed with err has, or may have, changed something.
func leftTraces(err error) bool {
	_, partly := errors.AsType[partial](err)
	failure, fromKernel := errors.AsType[*upstream.Error](err)
	return partly || fromKernel && failure.MayHaveWritten
}

// certain takes the doubt out of a failed call whose effect has since been seen.
func certain(err error) error {
	failure, fromKernel := errors.AsType[*upstream.Error](err)
	if !fromKernel || !failure.MayHaveWritten {
		return err
	}
	seen := *failure
	seen.MayHaveWritten = false
	return &seen
}

// adding gives err with a further sentence.
func adding(err error, format string, values ...any) *problem.Problem {
	failure := problem.From(err)
	failure.Detail += ". " + fmt.Sprintf(format, values...)
	return failure
}

// storageProblem leaves alone nil, and an error that is already fit for the caller.
func storageProblem(cause error) error {
	if _, explained := errors.AsType[*problem.Problem](cause); explained || cause == nil {
		return cause
	}
	return problem.New(problem.StorageUnavailable,
		"the undo store cannot be used, so nothing was changed; the owner must check the disk and the gateway's state folder").Because(cause)
}
