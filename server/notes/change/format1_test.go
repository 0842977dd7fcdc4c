package change_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/server/servertest"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// released is what the first release's binary did on a real kernel. Beside calls.json are its undo records, and the notebook as it left it.
type released struct {
	Notebook string `json:"notebook"`
	// Body is what each document held before its call.
	Body  string `json:"body"`
	Calls []struct {
		Name      string `json:"name"`
		Tool      string `json:"tool"`
		Arguments args   `json:"arguments"`
		Result    result `json:"result"`
	} `json:"calls"`
}

// upgraded puts those files under a gateway of today. Only the records' notebook id and time are changed.
func upgraded(t *testing.T) (*world, released) {
	w, files := servertest.NewWorld(t), os.DirFS("testdata/format1")
	must := func(err error) {
		t.Helper()
		equal(t, "error", err, nil)
	}
	var fixture released
	text, err := fs.ReadFile(files, "calls.json")
	must(err)
	must(json.Unmarshal(text, &fixture))
	address, err := upstream.ParseAddress(w.Owner.URL)
	must(err)
	kernel := upstream.New(upstream.Config{Target: upstream.Target{Address: address, Token: w.Owner.Token, ReadTimeout: time.Minute, WriteTimeout: time.Minute}})
	defer kernel.Close()

	w.Stop()
	must(os.MkdirAll(filepath.Join(w.StateDir, "undo"), 0o700))
	var places []upstream.Location
	for _, pattern := range []string{"*.sy", "*/*.sy", "*/*/*.sy", "*/*/*/*.sy"} {
		names, _ := fs.Glob(files, "notebook/"+pattern)
		for _, name := range names {
			text, _ := fs.ReadFile(files, name)
			places = append(places, upstream.Location{Notebook: w.Work, Path: strings.TrimPrefix(name, "notebook")})
			must(kernel.PutDocumentFile(t.Context(), places[len(places)-1], text))
		}
	}
	must(kernel.IndexDocuments(t.Context(), places))
	names, _ := fs.Glob(files, "undo/*")
	for _, name := range names {
		text, _ := fs.ReadFile(files, name)
		record := regexp.MustCompile(`"time":"[^"]*"`).ReplaceAllString(string(text), fmt.Sprintf(`"time":%q`, time.Now().Format(time.RFC3339)))
		must(os.WriteFile(filepath.Join(w.StateDir, name), []byte(strings.ReplaceAll(record, fixture.Notebook, w.Work)), 0o600))
	}
	w.Restart()
	return w, fixture
}

func TestTheFirstReleasesRecordsAreReplayedAndUndone(t *testing.T) {
	w, fixture := upgraded(t)
	original := body(w, idsAt(w, w.Work, "/target")[0])
	for _, c := range fixture.Calls {
		// The digest of the other calls covers the id of the notebook that they were made in.
		if c.Arguments["notebook_id"] == nil {
			writes := writesDuring(w, func() {
				equal(t, "the retry of "+c.Name, call(t, w.Client, c.Tool, c.Arguments).OperationID, c.Result.OperationID)
			})
			equal(t, "writes", len(writes), 0)
		}
		w.Admin().Get("/admin/v1/operations/"+c.Result.OperationID).Want(http.StatusOK, c.Tool, "@@")
		reply := undo(t, w.Client, c.Result)
		switch c.Name {
		case "delete", "undo", "undone":
			reply.Want(http.StatusConflict, "cannot be undone")
			continue
		case "create":
			equal(t, "what is left of "+string(reply.Body), len(idsAt(w, w.Work, "/new")), 0)
		case "daily":
			equal(t, "what is left of "+string(reply.Body), body(w, c.Result.DocumentID), "")
		default:
			reply.Want(http.StatusOK)
			equal(t, "the body after undoing "+c.Name, body(w, idsAt(w, w.Work, "/"+c.Name)[0]), original)
		}
		equal(t, "status", statusOf(t, w.Client, c.Result.OperationID), "undone")
	}
	equal(t, "an attribute", document.Children(stored(w, idsAt(w, w.Work, "/block")[0]))[1].IALAttr("custom-kind"), "lead")
}

func TestTheFirstReleasesRecordsStillSeeALaterEdit(t *testing.T) {
	w, fixture := upgraded(t)
	for _, c := range fixture.Calls {
		switch {
		case c.Name == "create" || c.Name == "update":
			ownerAppends(w, c.Result.DocumentID, "the owner's")
		case len(c.Result.BlockIDs) > 0 && c.Name != "undone":
			setAttributes(w, c.Result.BlockIDs[0], args{"memo": "the owner's"})
		default:
			continue
		}
		undo(t, w.Client, c.Result).Want(http.StatusConflict, "changed")
	}
}
