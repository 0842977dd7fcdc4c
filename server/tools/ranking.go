package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gatewayd/upstream"
)

// spareRows stand in for hits that turn out to hold borrowed text.
const spareRows = 4

// ranking gathers hits, pool after pool. After an error it does nothing more.
type ranking struct {
	*Table
	ctx    context.Context
	search search
	count  int

	// rows are in their final order. Those that are waiting join the next pool.
	rows, waiting []hitRow
	// sawBlocks says that a selection has given a row other than a document's.
	sawBlocks bool
	err       error
}

// rank adds the best rows of the selections, as one pool.
func (r *ranking) rank(selections ...selection) {
	pool := r.query(selections, r.count+spareRows, false)
	leading := pool[:min(len(pool), r.count+spareRows)]
	r.sawBlocks = r.sawBlocks || slices.ContainsFunc(pool, func(row hitRow) bool { return row.Type != "d" })
	if slices.ContainsFunc(leading[:min(len(leading), r.count)], hitRow.isDoubtful) {
		more := len(leading) == r.count+spareRows
		if pool = r.withoutBorrowed(leading); more && len(pool) < r.count {
			pool = r.query(selections, r.count, true)
		}
	}
	r.rows, r.waiting = withoutRepeats(append(r.rows, pool[:min(len(pool), r.count)]...)), nil
}

// query runs the selections side by side, and orders their rows and the waiting ones.
func (r *ranking) query(selections []selection, count int, exact bool) []hitRow {
	if r.err != nil {
		return nil
	}
	parts := make([][]hitRow, len(selections))
	var group errgroup.Group
	for i, from := range selections {
		group.Go(func() (err error) {
			parts[i], err = upstream.Query[hitRow](r.ctx, r.kernel, r.search.best(from, count, exact))
			return err
		})
	}
	r.err = group.Wait()
	pool := slices.Concat(append(parts, r.waiting)...)
	slices.SortFunc(pool, func(a, b hitRow) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.Updated, a.Updated), strings.Compare(a.ID, b.ID))
	})
	return withoutRepeats(pool)
}

func (r *ranking) withoutBorrowed(rows []hitRow) []hitRow {
	var doubtful []string
	for _, row := range rows {
		if row.isDoubtful() {
			doubtful = append(doubtful, row.ID)
		}
	}
	clean, err := r.notes.Unborrowed(r.ctx, r.search.scope, doubtful)
	r.err = cmp.Or(r.err, err)
	return slices.DeleteFunc(rows, func(row hitRow) bool { return row.isDoubtful() && !clean[row.ID] })
}

func (row hitRow) isDoubtful() bool { return row.Doubtful != 0 }

func withoutRepeats(rows []hitRow) []hitRow {
	seen := map[string]bool{}
	return slices.DeleteFunc(rows, func(row hitRow) bool {
		repeated := seen[row.ID]
		seen[row.ID] = true
		return repeated
	})
}
