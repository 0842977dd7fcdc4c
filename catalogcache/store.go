package catalogcache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"
)

const (
	storeName    = "catalog.json"
	storeVersion = 1
)

// stored is the last good copy. Its catalog keeps the published shape, so that loading it
// passes the same checks as a fetch.
type stored[C any] struct {
	FormatVersion  int       `json:"formatVersion"`
	FetchedAt      time.Time `json:"fetchedAt"`
	InvalidEntries int       `json:"invalidEntries"`
	CountMismatch  bool      `json:"countMismatch"`
	Catalog        C         `json:"catalog"`
}

type publishedCatalog struct {
	publishedRoot
	Plugins []Entry `json:"plugins"`
}

func publish(catalog *Catalog) publishedCatalog {
	root := publishedRoot{Name: siteName, URL: siteURL, Source: siteSource, Updated: catalog.Updated, Categories: catalog.Categories}
	return publishedCatalog{root, catalog.Entries}
}

func saveCopy(dir string, catalog *Catalog, fetchedAt time.Time) error {
	data, err := json.Marshal(stored[publishedCatalog]{
		FormatVersion:  storeVersion,
		FetchedAt:      fetchedAt.UTC(),
		InvalidEntries: catalog.InvalidEntries,
		CountMismatch:  catalog.CountMismatch,
		Catalog:        publish(catalog),
	})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(dir, storeName), bytes.NewReader(data))
}

// loadCopy returns no catalog and no error when none was ever saved.
func loadCopy(dir string, settings Settings) (*Catalog, time.Time, error) {
	data, err := os.ReadFile(filepath.Join(dir, storeName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, time.Time{}, nil
	}
	if err != nil {
		return nil, time.Time{}, err
	}
	var saved stored[jsontext.Value]
	if json.Unmarshal(data, &saved) != nil || saved.InvalidEntries < 0 {
		return nil, time.Time{}, errors.New("the file is damaged")
	}
	if saved.FormatVersion != storeVersion {
		return nil, time.Time{}, fmt.Errorf("its format version is %d, and this release reads %d", saved.FormatVersion, storeVersion)
	}
	// Derived fields can make our copy longer than the reply that met the limit.
	settings.MaxBytes = len(saved.Catalog)
	catalog, err := Parse(bytes.NewReader(saved.Catalog), settings)
	if err != nil {
		return nil, time.Time{}, err
	}
	catalog.InvalidEntries += saved.InvalidEntries
	catalog.CountMismatch = saved.CountMismatch
	return catalog, saved.FetchedAt, nil
}
