package proxy

import (
	"gatewayd/server/problem"
	"gatewayd/upstream/sqlscope"
)

type statement struct {
	Text string `json:"stmt" validate:"required"`
	// The kernel is always asked in its read-only mode.
	Mode ignored `json:"mode,omitzero"`
	ignoredFields
}

func querySQL(x *exchange, query *statement) error {
	selection, err := x.notes.Index.For(x.grant).Select(x.ctx, query.Text, sqlscope.Limits{})
	if err != nil {
		return err
	}
	// SiYuan's envelope has no place to say that rows are missing.
	if selection.Cut == sqlscope.CutByMaxRows || selection.Cut == sqlscope.CutByMaxBytes {
		return problem.New(problem.TooLarge, "the result is too large after %d rows; read it in parts with LIMIT, OFFSET or substr()", len(selection.Rows))
	}
	return x.answer(selection.Rows)
}
