package write

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

const (
	// maxShipmentBytes bounds the block HTML with which the kernel answers one call.
	maxShipmentBytes = 8 << 20
	htmlPerLine      = 400
)

// shipAll hands the appends to the kernel in as few calls as their size allows.
func (w *Writer) shipAll(ctx context.Context, jobs []*addition) {
	from, size := 0, 0
	for i, job := range jobs {
		weight := len(job.Markdown) + htmlPerLine*strings.Count(job.Markdown, "\n")
		if size += weight; i > from && size > maxShipmentBytes {
			w.ship(ctx, jobs[from:i])
			from, size = i, weight
		}
	}
	w.ship(ctx, jobs[from:])
}

// ship makes one kernel call of the jobs.
func (w *Writer) ship(ctx context.Context, jobs []*addition) {
	parcels := pack(jobs)
	additions := make([]upstream.Addition, len(parcels))
	for i, parcel := range parcels {
		if additions[i] = parcel[0].Addition; len(parcel) > 1 {
			additions[i].Markdown = join(parcel)
		}
	}
	added, err := w.kernel.Append(ctx, additions)
	// One bad append makes the kernel refuse all. The others must neither fail for it nor hear its reason.
	if len(jobs) > 1 && upstream.Failed(err, upstream.Refused) {
		for i := range jobs {
			w.ship(ctx, jobs[i:i+1])
		}
		return
	}
	for i, parcel := range parcels {
		for _, job := range parcel {
			if job.err = err; len(parcel) == 1 {
				job.added = added[i]
			}
		}
	}
}

// reachesFurther finds Markdown that could affect the text after it, or that SiYuan might split into other blocks than we do.
var reachesFurther = regexp.MustCompile("[<{|\t\r]|\\]:|\\[\\^|```|~~~|\\$\\$|(?m:^ *(?:>|[-=*_ ]+$)|^    )")

// pack puts neighbouring appends to one document together where that is safe,
// since the kernel loads and saves the document once for each item of a batch.
func pack(jobs []*addition) (parcels [][]*addition) {
	open := false
	for i, job := range jobs {
		joinable := len(jobs) > 1 && !reachesFurther.MatchString(job.Markdown)
		if open && joinable && job.DocumentID == jobs[i-1].DocumentID {
			parcels[len(parcels)-1] = append(parcels[len(parcels)-1], job)
		} else {
			parcels = append(parcels, []*addition{job})
		}
		open = joinable
	}
	return parcels
}

// join gives each top-level block an id, which both ends it and tells whose it is.
func join(parcel []*addition) string {
	var joined kramdown.Document
	for _, job := range parcel {
		job.added = upstream.Added{}
		for _, block := range kramdown.ParseMarkdown(job.Markdown).Blocks {
			block.ID = kramdown.NewID(time.Now())
			block.Attrs = block.Attrs.With("id", block.ID)
			job.added.FirstID, job.added.IDs = cmp.Or(job.added.FirstID, block.ID), append(job.added.IDs, block.ID)
			joined.Blocks = append(joined.Blocks, block)
		}
	}
	return joined.Kramdown()
}
