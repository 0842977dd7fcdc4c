package kerneltest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// userGuides are the ids of the notebooks that SiYuan ships.
var userGuides = []string{
	"20210808180117-6v0mkxr", "20210808180117-czj9bvb",
	"20211226090932-5lcq56f", "20240530133126-axarxgx",
}

// holders maps a lock file to the test of this process that holds it.
var holders sync.Map

// takeTurn waits for the real kernel, checks that it is a scratch one, and
// arranges for it to be left as it was found.
func (k *Kernel) takeTurn() {
	k.t.Helper()
	// The token tells apart kernels that share an address in separate network namespaces.
	sum := sha256.Sum256([]byte(k.URL + " " + k.Token))
	base := filepath.Join(os.TempDir(), fmt.Sprintf("gatewayd-kerneltest-%x", sum[:8]))

	if holder, ok := holders.Load(base); ok && strings.HasPrefix(k.t.Name()+"/", holder.(string)+"/") {
		k.t.Fatalf("%s already holds the real kernel; share that one with Kernel.For", holder)
	}
	lock := flock.New(base + ".lock")
	k.must(lock.Lock())
	holders.Store(base, k.t.Name())
	k.t.Cleanup(func() {
		holders.Delete(base)
		k.must(lock.Unlock())
	})

	k.ledger = &ledger{path: base + ".notebooks"}
	leftovers, err := k.ledger.read()
	k.must(err)
	for _, notebook := range k.ownNotebooks() {
		if !slices.Contains(leftovers, notebook.ID) {
			k.t.Fatalf("the kernel at %s has a notebook that no test made (%s, %q). "+
				"The tests delete notebooks and roll back snapshots: give them an empty workspace",
				k.URL, notebook.ID, notebook.Name)
		}
	}
	k.removeOwnNotebooks()
	k.t.Cleanup(k.removeOwnNotebooks)
}

// ownNotebooks lists everything but the user guides.
func (k *Kernel) ownNotebooks() []Notebook {
	k.t.Helper()
	return slices.DeleteFunc(k.Notebooks(), func(n Notebook) bool { return slices.Contains(userGuides, n.ID) })
}

func (k *Kernel) removeOwnNotebooks() {
	k.t.Helper()
	// After an edit the kernel indexes a document's own tags with no notebook, and would leave them behind for the next test.
	var tagged []Block
	k.Flush()
	k.Query("SELECT DISTINCT root_id AS id FROM spans WHERE box = '' LIMIT 999", &tagged)
	for _, document := range tagged {
		k.Raw("/api/attr/setBlockAttrs", Args{"id": document.ID, "attrs": Args{"tags": ""}})
	}
	k.Flush()
	// A rollback still under way can bring a notebook back, and the index drops rows late.
	k.Eventually("the test's notebooks are gone", func() bool {
		notebooks := k.ownNotebooks()
		for _, notebook := range notebooks {
			k.Raw("/api/notebook/removeNotebook", Args{"notebook": notebook.ID})
		}
		k.Flush()
		var rows []struct{}
		k.Query("SELECT id FROM blocks WHERE box NOT IN ('"+strings.Join(userGuides, "','")+"') LIMIT 1", &rows)
		return len(notebooks) == 0 && len(rows) == 0
	})
	k.must(k.ledger.clear())
}

// ledger remembers the notebooks that tests made, so that those of a test
// that was killed are not taken for someone's notes.
type ledger struct{ path string }

func (l *ledger) read() ([]string, error) {
	text, err := os.ReadFile(l.path)
	if os.IsNotExist(err) {
		return nil, nil
	}
	return strings.Fields(string(text)), err
}

func (l *ledger) add(id string) error {
	file, err := os.OpenFile(l.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintln(file, id)
	return err
}

func (l *ledger) clear() error { return os.WriteFile(l.path, nil, 0o600) }
