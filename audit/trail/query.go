package trail

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

const (
	// MaxLimit is the most records on one Page.
	MaxLimit     = 10_000
	defaultLimit = 100
	maxBuckets   = 10_000
	// fileClockSlack allows for file systems whose times are coarse.
	fileClockSlack = time.Minute
)

// Page is a run of records.
type Page struct {
	Records []Record `json:"records"`
	// Older is the cursor for Query's next page. It is empty when there is none.
	Older string `json:"next_cursor,omitzero"`
	// Newer is the cursor from which Newer and Follow go on.
	Newer string `json:"newer_cursor"`
}

// Bucket counts the calls of one stretch of time.
type Bucket struct {
	Start   time.Time `json:"start"`
	Allowed int       `json:"allowed"`
	Denied  int       `json:"denied"`
	Failed  int       `json:"failed"`
	Held    int       `json:"held"`
}

func badQuery(format string, values ...any) error {
	return fmt.Errorf("%w: %s", ErrBadQuery, fmt.Sprintf(format, values...))
}

func (f Filter) limit() (int, error) {
	if f.Limit < 0 || f.Limit > MaxLimit {
		return 0, badQuery("the limit must be from 1 to %d", MaxLimit)
	}
	return cmp.Or(f.Limit, defaultLimit), nil
}

// Query gives the matching records, last written first. A finished write appears once, as its final record.
// It needs no open Log, and skips torn lines.
func Query(ctx context.Context, dir string, filter Filter) (Page, error) {
	limit, err := filter.limit()
	if err != nil {
		return Page{}, err
	}
	page := Page{Records: []Record{}}
	err = scanBack(ctx, dir, filter, func(e *entry) bool {
		if len(page.Records) == limit {
			return false
		}
		if record, ok := e.decode(); ok {
			page.Records = append(page.Records, record)
		}
		return true
	}, &page)
	return page, err
}

// Each visits every matching record in Query's order. Limit is ignored.
func Each(ctx context.Context, dir string, filter Filter, visit func(Record)) error {
	return scanBack(ctx, dir, filter, func(e *entry) bool {
		if record, ok := e.decode(); ok {
			visit(record)
		}
		return true
	}, nil)
}

// Counts gives the calls of each Class in each stretch of the given width, oldest first, from filter.Since
// to filter.Until or now. Changes of permissions and tokens are not calls. Limit and Cursor are ignored.
func Counts(ctx context.Context, dir string, filter Filter, width time.Duration) ([]Bucket, error) {
	if filter.Until.IsZero() {
		filter.Until = time.Now()
	}
	span := filter.Until.Sub(filter.Since)
	if filter.Since.IsZero() || span <= 0 || width <= 0 || (span-1)/width >= maxBuckets {
		return nil, badQuery("counts need a start before their end, and at most %d buckets", maxBuckets)
	}
	buckets := make([]Bucket, (span-1)/width+1)
	for i := range buckets {
		buckets[i].Start = filter.Since.Add(time.Duration(i) * width)
	}
	filter.Cursor = ""
	err := scanBack(ctx, dir, filter, func(e *entry) bool {
		bucket := &buckets[min(int(e.time.Sub(filter.Since)/width), len(buckets)-1)]
		if string(e.agent) == changeAgent && e.isChange() {
			return true
		}
		switch Outcome(e.outcome).Class() {
		case ClassAllowed:
			bucket.Allowed++
		case ClassDenied:
			bucket.Denied++
		case ClassFailed:
			bucket.Failed++
		case ClassHeld:
			bucket.Held++
		}
		return true
	}, nil)
	return buckets, err
}

// scanBack offers accept each matching entry, last first, until it declines one. It sets the cursors of page, if any.
func scanBack(ctx context.Context, dir string, filter Filter, accept func(*entry) bool, page *Page) error {
	all, err := openSegments(dir)
	if err != nil {
		return err
	}
	defer all.close()
	if page == nil {
		page = new(Page)
	}
	at, first := all.tip(), len(all)-1
	page.Newer = at.String()
	if filter.Cursor != "" {
		if at, err = parseCursor(filter.Cursor); err != nil {
			return err
		}
		first = all.find(at)
	}

	matches := filter.matcher()
	var e entry
	visit := func(line []byte, start int64) bool {
		// A pending record is hidden by its final one, whether or not that matched.
		if e.locate(line) && !(e.isPending() && takeOne(at.ended, e.callHash())) {
			if matches(&e) && !accept(&e) {
				page.Older = at.String()
				return false
			}
			if e.isAfterPending() {
				at.ended[e.callHash()]++
			}
		}
		at.offset = start
		return true
	}
	for i := first; i >= 0 && page.Older == ""; i-- {
		s := all[i]
		// Lines are not strictly in order of time, but none is later than its file.
		if s.info.ModTime().Add(fileClockSlack).Before(filter.Since) {
			continue
		}
		if i != first {
			at.fileID, at.offset = s.fileID, s.end
		}
		if err := s.backward(ctx, at.offset, visit); err != nil {
			return err
		}
	}
	return nil
}
