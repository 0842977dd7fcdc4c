package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gatewayd/upstream/document"
)

const (
	parallelLookups = 4
	indexingRetries = 4
	indexingPause   = 100 * time.Millisecond
)

// Location is where a block lives.
type Location struct {
	Notebook string `json:"notebook"`
	// Path is the storage path of the block's document: /<id>/<id>.sy.
	Path string `json:"path"`
}

// DocumentID is the id of the document at l.
func (l Location) DocumentID() string { return strings.TrimSuffix(path.Base(l.Path), ".sy") }

// IDArgument is the body of the many calls that take just an id.
type IDArgument struct {
	ID string `json:"id"`
}

// Locate finds the notebooks of blocks, and leaves out the ids that the kernel does not know.
// One SQL query covers all ids. That index trails by seconds, so those that a call acts on are also
// asked of getPathByID, whose answer wins. Ids that are only mentioned go there when the index is unsure.
func (c *Client) Locate(ctx context.Context, actedOn, mentioned []string) (map[string]Location, error) {
	var indexed map[string]Location
	var indexErr error
	var lookup sync.WaitGroup
	lookup.Go(func() { indexed, indexErr = c.indexedLocations(ctx, slices.Concat(actedOn, mentioned)) })
	found, err := c.Confirm(ctx, actedOn)
	lookup.Wait()
	if err = cmp.Or(err, indexErr); err != nil {
		return nil, err
	}

	var unsure []string
	for _, id := range mentioned {
		if slices.Contains(actedOn, id) {
			continue
		}
		if location := indexed[id]; location.Notebook != "" {
			found[id] = location
		} else {
			unsure = append(unsure, id)
		}
	}
	late, err := c.Confirm(ctx, unsure)
	for id, location := range late {
		found[id] = location
	}
	return found, err
}

// indexedLocations gives the zero Location for an id whose rows disagree.
func (c *Client) indexedLocations(ctx context.Context, ids []string) (map[string]Location, error) {
	rows, err := Read[[]struct {
		ID   string `json:"id"`
		Box  string `json:"box"`
		Path string `json:"path"`
	}](ctx, c, sqlPath, readOnly(fmt.Sprintf("SELECT id, box, path FROM blocks WHERE id IN (%s) LIMIT %d", IDList(ids), 4*len(ids))))
	locations := make(map[string]Location, len(rows))
	for _, row := range rows {
		location := Location{row.Box, row.Path}
		if earlier, repeated := locations[row.ID]; repeated && earlier != location {
			location = Location{}
		}
		locations[row.ID] = location
	}
	return locations, err
}

// IDList writes the well-formed ids as the inside of a SQL IN (…).
func IDList(ids []string) string {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !document.IsID(id) })
	return "'" + strings.Join(ids, "','") + "'"
}

// Confirm asks where each block is now, and leaves out the ids that the kernel does not know.
func (c *Client) Confirm(ctx context.Context, ids []string) (map[string]Location, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	found := make(map[string]Location, len(ids))
	var foundLock sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLookups)
	for _, id := range ids {
		group.Go(func() error {
			location, err := c.pathByID(ctx, id)
			if location.Notebook != "" {
				foundLock.Lock()
				defer foundLock.Unlock()
				found[id] = location
			}
			return err
		})
	}
	return found, group.Wait()
}

func (c *Client) pathByID(ctx context.Context, id string) (Location, error) {
	for attempt := 0; document.IsID(id); attempt++ {
		location, err := Read[Location](ctx, c, "/api/filetree/getPathByID", IDArgument{id})
		refusal, _ := errors.AsType[*Error](err)
		if refusal == nil || refusal.Failure != Refused {
			return location, err
		}
		if refusal.Detail != "indexing" || attempt == indexingRetries {
			break
		}
		time.Sleep(indexingPause)
	}
	return Location{}, nil
}
