package console

import (
	"errors"

	"gatewayd/audit/policy"
	"gatewayd/server/problem"
)

// saveRefusals has the more specific errors first. The page words a refusal by its reason.
var saveRefusals = []struct {
	cause  error
	code   problem.Code
	reason string
}{
	{policy.ErrConflict, problem.VersionChanged, "entry_changed"},
	{policy.ErrReadOnly, problem.Conflict, "config_read_only"},
	{policy.ErrNameTaken, problem.Conflict, "name_taken"},
	{policy.ErrReservedName, problem.InvalidArguments, "name_reserved"},
	{policy.ErrExpiryPassed, problem.InvalidArguments, "expiry_past"},
	{policy.ErrInvalidAgent, problem.InvalidArguments, ""},
	{policy.ErrInvalidRule, problem.InvalidArguments, ""},
	{policy.ErrNoSuchAgent, problem.NotFound, ""},
}

// explain passes on why a change was not saved. Unlike an agent, the owner may see paths and causes.
func explain(err error) error {
	if _, explained := errors.AsType[*problem.Problem](err); explained {
		return err
	}
	for _, refusal := range saveRefusals {
		if errors.Is(err, refusal.cause) {
			return problem.New(refusal.code, "%s", err).WithReason(refusal.reason)
		}
	}
	if _, broken := errors.AsType[*policy.Error](err); broken {
		return problem.New(problem.Conflict, "%s", err).WithReason("config_broken")
	}
	return problem.New(problem.StorageUnavailable, "%s", err)
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
