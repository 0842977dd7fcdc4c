package trail

import (
	"context"
	"slices"
	"time"
)

const followInterval = 200 * time.Millisecond

// Newer gives the matching records written after filter.Cursor, oldest first; with no cursor, only the cursor for now.
// A write that is pending on one page comes again on a later one: replace it by RequestID and Operation.
func Newer(ctx context.Context, dir string, filter Filter) (Page, error) {
	limit, err := filter.limit()
	if err != nil {
		return Page{}, err
	}
	all, err := openSegments(dir)
	if err != nil {
		return Page{}, err
	}
	defer all.close()
	at := all.tip()
	if filter.Cursor != "" {
		if at, err = parseCursor(filter.Cursor); err != nil {
			return Page{}, err
		}
	}
	first := all.find(at)
	if first < 0 {
		// The cursor's file is gone. Those that were closed before it have been seen.
		first = slices.IndexFunc(all, func(s *segment) bool { return s.info.ModTime().UnixNano() >= at.time })
		if first < 0 {
			return Page{Records: []Record{}, Newer: at.String()}, nil
		}
		at.offset = 0
	}

	records := []Record{}
	shownPending := map[uint64][]int{}
	matches := filter.matcher()
	var e entry
	visit := func(line []byte, end int64) bool {
		at.offset = end
		if !e.locate(line) {
			return true
		}
		if e.isAfterPending() {
			if shown := shownPending[e.callHash()]; len(shown) > 0 {
				records[shown[0]].Version, shownPending[e.callHash()] = 0, shown[1:]
			}
		}
		if matches(&e) {
			if record, ok := e.decode(); ok {
				if e.isPending() {
					shownPending[e.callHash()] = append(shownPending[e.callHash()], len(records))
				}
				records = append(records, record)
			}
		}
		return len(records) < limit
	}
	for i := first; i < len(all) && len(records) < limit; i++ {
		if i != first {
			at.offset = 0
		}
		at.fileID, at.time = all[i].fileID, all[i].info.ModTime().UnixNano()
		if err := all[i].forward(ctx, at.offset, visit); err != nil {
			return Page{}, err
		}
	}
	superseded := func(r Record) bool { return r.Version == 0 }
	return Page{Records: slices.DeleteFunc(records, superseded), Newer: at.String()}, nil
}

// Follow calls emit with the records that Newer would give, a page at a time, across rotation, until emit fails or ctx ends.
// The end of ctx is no error. Limit is ignored.
func Follow(ctx context.Context, dir string, filter Filter, emit func(...Record) error) error {
	filter.Limit = MaxLimit
	for {
		page, err := Newer(ctx, dir, filter)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if err := emit(page.Records...); err != nil {
			return err
		}
		filter.Cursor = page.Newer
		// Merging can halve a full page. After a full one, more is waiting.
		if len(page.Records) < MaxLimit/2 {
			select {
			case <-ctx.Done():
			case <-time.After(followInterval):
			}
		}
	}
}
