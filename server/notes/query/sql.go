package query

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Row is a row of a caller's SELECT, whose columns only the caller knows.
type Row = map[string]jsontext.Value

// Selection is the result of a caller's SELECT.
type Selection struct {
	sqlscope.Result
	Columns []string
}

// Select runs a caller's own SELECT as if what it cannot read did not exist.
func (r *Reader) Select(ctx context.Context, statement string, limits sqlscope.Limits) (Selection, error) {
	scope := r.scope
	var err error
	if scope.Unrestricted, err = r.grant.ReadsEverything(ctx); err != nil {
		return Selection{}, err
	}
	if lookup, ok := sqlscope.AsLookup(statement); ok {
		if selection, answered, err := r.lookUp(ctx, lookup, limits); answered || err != nil {
			return selection, err
		}
	}
	var fresh errgroup.Group
	fresh.Go(func() error { return r.awaitMoves(ctx) })
	confined, err := r.confiner.Confine(statement, scope, limits)
	if err = cmp.Or(explainRefusal(err), fresh.Wait()); err != nil {
		return Selection{}, err
	}
	if !scope.Unrestricted {
		if err := r.proveScope(ctx); err != nil {
			return Selection{}, err
		}
	}
	result, err := confined.Run(func(text string) ([]Row, error) {
		return upstream.QueryFor[Row](ctx, r.kernel, r.access.Agent.ID, text)
	})
	return Selection{result, confined.Columns}, explainRefusal(err)
}

func (r *Reader) lookUp(ctx context.Context, lookup sqlscope.Lookup, limits sqlscope.Limits) (_ Selection, answered bool, _ error) {
	if err := r.awaitMoves(ctx); err != nil {
		return Selection{}, false, err
	}
	rows, err := upstream.QueryFor[Row](ctx, r.kernel, r.access.Agent.ID, lookup.SQL)
	reads := func(notebook, path string) bool {
		return r.grant.Reads(upstream.Location{Notebook: notebook, Path: path})
	}
	result, answered := lookup.Result(rows, reads, limits)
	return Selection{result, lookup.Columns}, answered, err
}

func explainRefusal(err error) error {
	refusal, ok := errors.AsType[*sqlscope.Refusal](err)
	switch {
	case !ok && upstream.Failed(err, upstream.Refused) && strings.Contains(err.Error(), "nested too deep"):
		return problem.Invalid("The statement reads the text of blocks too many times over to compile. Split it into several.")
	case !ok:
		return err
	case refusal.Reason == sqlscope.NotSelect || refusal.Reason == sqlscope.OutOfScope || refusal.Reason == sqlscope.BadFunction:
		return problem.New(problem.NotOffered, "%s", refusal.Message)
	}
	return problem.Invalid("%s", refusal.Message)
}

// SelfTest proves on the live kernel that scoped SQL runs as it was written.
func SelfTest(ctx context.Context, kernel *upstream.Client) error {
	return sqlscope.SelfTest(ctx, func(ctx context.Context, statement string) ([]Row, error) {
		return upstream.Query[Row](ctx, kernel, statement)
	})
}

// ForgetSelfTest makes the next restricted SELECT prove the scope again, for a kernel that may have been upgraded.
func (x *Index) ForgetSelfTest() { x.provenAt.Store(nil) }

func (x *Index) proveScope(ctx context.Context) error {
	address := x.kernel.Address()
	if proven := x.provenAt.Load(); proven != nil && *proven == address {
		return nil
	}
	err := SelfTest(ctx, x.kernel)
	if err == nil {
		x.provenAt.Store(&address)
		return nil
	}
	if _, kernelFailed := errors.AsType[*upstream.Error](err); (kernelFailed && !upstream.Failed(err, upstream.Refused)) || ctx.Err() != nil {
		return err
	}
	return problem.New(problem.NotOffered,
		"SQL is refused, because this SiYuan failed the self-test that keeps it within what you may read; use unified_search, and tell the owner").Because(err)
}
