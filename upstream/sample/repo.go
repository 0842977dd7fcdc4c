package sample

import (
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	snapshotsPerPage = 32
	noRepoKey        = "Please initialize the data repo key first in [Settings - Account & Sync - Data repo key]"
)

// contents is what a snapshot keeps. Its fields, and those below them, are
// exported only so that it can be copied through JSON.
type contents struct {
	Notebooks []*notebook // oldest first
	Docs      []*document // oldest first
	Assets    map[string][]byte
	Databases map[string]jsontext.Value
}

type snapshot struct {
	ID       string   `json:"id"`
	Memo     string   `json:"memo"`
	Created  int64    `json:"created"`
	HCreated string   `json:"hCreated"`
	Files    []string `json:"files"`
	Count    int      `json:"count"`
	Size     int      `json:"size"`
	HSize    string   `json:"hSize"`

	contents []byte
}

type repoArgs struct {
	Memo string `json:"memo"`
	Page int    `json:"page"`
	ID   string `json:"id"`
}

// takeSnapshot adds nothing, and drops the memo, when nothing has changed.
func (w *Workspace) takeSnapshot(memo string) error {
	saved, err := json.Marshal(w.contents, lenient)
	if err != nil || len(w.snapshots) > 0 && bytes.Equal(saved, w.snapshots[len(w.snapshots)-1].contents) {
		return err
	}
	now := time.Now()
	w.snapshots = append(w.snapshots, &snapshot{
		ID: fmt.Sprintf("%x", sha1.Sum([]byte(rand.Text()))), Memo: memo,
		Created: now.UnixMilli(), HCreated: now.Format(time.DateTime),
		Count: len(w.Docs) + len(w.Assets), Size: len(saved), HSize: fmt.Sprintf("%.2f kB", float64(len(saved))/1000),
		contents: saved,
	})
	return nil
}

// initRepoKey starts the repository afresh.
func (w *Workspace) initRepoKey() (any, error) {
	w.repoKey, w.snapshots = rand.Text(), nil
	return struct {
		Key string `json:"key"`
	}{w.repoKey}, w.takeSnapshot("[Init] Init local data repo")
}

func (w *Workspace) createSnapshot(args repoArgs) (any, error) {
	memo := strings.TrimSpace(args.Memo)
	switch {
	case w.repoKey == "":
		return nil, refuse("Failed to create data snapshot: %s", noRepoKey)
	case memo == "":
		return nil, refuse("Failed to create data snapshot: the memo is empty")
	}
	return nil, w.takeSnapshot(memo)
}

func (w *Workspace) getRepoSnapshots(args repoArgs) (any, error) {
	if w.repoKey == "" {
		return nil, refuse(noRepoKey)
	}
	newestFirst := slices.Clone(w.snapshots)
	slices.Reverse(newestFirst)
	pages := slices.Collect(slices.Chunk(newestFirst, snapshotsPerPage))
	page := []*snapshot{}
	if args.Page >= 1 && args.Page <= len(pages) {
		page = pages[args.Page-1]
	}
	return struct {
		Snapshots  []*snapshot `json:"snapshots"`
		PageCount  int         `json:"pageCount"`
		TotalCount int         `json:"totalCount"`
	}{page, len(pages), len(newestFirst)}, nil
}

// checkoutRepo answers code 0 with no key and for an unknown id too.
func (w *Workspace) checkoutRepo(args repoArgs) (any, error) {
	if w.repoKey == "" {
		return nil, nil
	}
	if err := w.takeSnapshot("Backup before checkout"); err != nil {
		return nil, err
	}
	wanted := first(w.snapshots, func(s *snapshot) bool { return s.ID == args.ID })
	if wanted == nil {
		return nil, nil
	}
	var restored contents
	if err := json.Unmarshal(wanted.contents, &restored, lenient); err != nil {
		return nil, err
	}
	w.dropDocs(slices.Clone(w.Docs))
	w.contents = restored
	for _, doc := range w.openDocs() {
		w.save(doc)
	}
	return nil, nil
}
