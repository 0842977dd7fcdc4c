package sqlscope_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"gatewayd/upstream/sqlscope"
)

var (
	unrepeatable = regexp.MustCompile(`(?i)random|now|current_|time|date|julian|epoch`)
	quotedText   = regexp.MustCompile("'[^'\"`\\\\]*'|\"[^'\"`\\\\]*\"|`[^'\"`\\\\]*`|\\[[^'\"`\\\\\\]]*\\]")
)

// FuzzConfine checks that whatever is accepted reads alike in every parser, and cannot tell the whole
// workspace from one with no diary.
func FuzzConfine(f *testing.F) {
	w := randomWorkspace(4, 3)
	whole, readable := w.index(f), w.readableIndex(f)
	for i, statement := range ordinaryStatements(f, w) {
		if i%4 == 1 {
			f.Add(statement)
		}
	}
	for _, group := range refusals {
		for _, statement := range group.statements {
			if len(statement) < 200 && group.reason != sqlscope.Failed {
				f.Add(statement)
			}
		}
	}
	f.Fuzz(func(t *testing.T, statement string) {
		confined, err := confiner.Confine(statement, noDiary, everyRow)
		if err != nil {
			if _, ok := errors.AsType[*sqlscope.Refusal](err); !ok {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		bare := quotedText.ReplaceAllString(confined.SQL, "_")
		if strings.ContainsAny(bare, "'\"`\\;\n") || strings.Contains(bare, "--") || strings.Contains(bare, "/*") {
			t.Fatalf("parsers could disagree about %s", confined.SQL)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		run := func(d *database) ([]string, error) {
			defer d.conn.SetInterrupt(d.conn.SetInterrupt(ctx))
			rows, err := d.run(confined.SQL)
			return lines(rows), err
		}
		got, gotErr := run(whole)
		want, wantErr := run(readable)
		if ctx.Err() != nil || unrepeatable.MatchString(statement) {
			return
		}
		if same(t, statement, got, want); (gotErr == nil) != (wantErr == nil) {
			t.Errorf("%s\nends with %v, and without the diary with %v", statement, gotErr, wantErr)
		}
	})
}
