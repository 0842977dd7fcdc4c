package sqlscope

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// SelfTest proves on a live kernel what confinement relies on. If it fails, restricted callers must be
// refused SQL. query sends one statement in read-only mode and returns its rows, nil for null.
func SelfTest(ctx context.Context, query func(ctx context.Context, stmt string) ([]map[string]jsontext.Value, error)) error {
	statement, err := Scope{}.Wrap("SELECT count( * ) FROM blocks", FewRows)
	if err != nil {
		return err
	}
	rows, err := query(ctx, statement)
	if err != nil {
		return fmt.Errorf("SQL self-test: %w", err)
	}
	if len(rows) != 1 || string(rows[0]["count( * )"]) != "0" {
		return errors.New("SQL self-test: the kernel does not run statements as written")
	}
	return nil
}
