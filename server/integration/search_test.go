package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/server/tools"
)

type hits struct {
	Match      string      `json:"match"`
	Results    []tools.Hit `json:"results"`
	NextCursor string      `json:"next_cursor"`
}

func find(client servertest.Client, tool string, arguments args) (found hits) {
	client.Tool(tool, arguments).Into(&found)
	return found
}

func (h hits) contents() (contents []string) {
	for _, hit := range h.Results {
		contents = append(contents, hit.Content)
	}
	return contents
}

func wantContents(t *testing.T, w *servertest.World, arguments args, want ...string) {
	t.Helper()
	got := find(w.Client, "unified_search", arguments).contents()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("searching %v found %q, want %q", arguments, got, want)
	}
}

func TestSearchIsLiteral(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		w.Owner.CreateDoc(w.Work, "/Literals", strings.Join([]string{
			"50% done", "500 done", "a_b here", "axb here", `it's "x" now`, "its x now", `back\slash`, "backslash",
			"wow! yes", "R&D <b costs", "ÉCOLE [1]*", "ecole 1", "`<div> & co`",
		}, "\n\n"))
		w.Owner.Flush()
		for query, want := range map[string]string{
			"50%": "50% done", "a_b": "a_b here", `it's "x"`: `it's "x" now`, `back\slash`: `back\slash`,
			"wow!": "wow! yes", "r&d": "R&D <b costs", "<b": "R&D <b costs", "école": "ÉCOLE [1]*", "[1]*": "ÉCOLE [1]*", "<div>": "<div> & co",
		} {
			wantContents(t, w, args{"content": query}, want)
		}
		for _, nothing := range []string{"' OR 1=1 --", "amp", "%%", "x\x00y"} {
			wantContents(t, w, args{"content": nothing})
		}
	})
}

func TestSearchWantsAllWordsInAnyOrder(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		w.Owner.CreateDoc(w.Work, "/Backup guide", "The key protects each Snapshot\n\nsnapshot only\n\n先设置密钥再创建快照\n\n只有快照")
		w.Owner.CreateDoc(w.Reference, "/Other", "snapshot key elsewhere")
		w.Owner.Flush()
		wantContents(t, w, args{"content": "快照　密钥"}, "先设置密钥再创建快照")
		wantContents(t, w, args{"content": "snapshot key"}, "The key protects each Snapshot", "snapshot key elsewhere")
		wantContents(t, w, args{"content": "snapshot key", "filename": "guide backup"}, "The key protects each Snapshot")
		wantContents(t, w, args{"content": "snapshot key", "notebook_id": w.Reference}, "snapshot key elsewhere")
		wantContents(t, w, args{"filename": "backup"}, "Backup guide")
		wantContents(t, w, args{"content": "backup", "types": []string{"p"}})
		w.Tool("unified_search", args{"content": " "}).Want(http.StatusBadRequest, "at least one")
	})
}

func TestSearchGivesOneHitInANestedListAndShowsTheWord(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		w.Owner.CreateDoc(w.Work, "/List", "- outer\n  - inner "+strings.Repeat("filler ", 200)+"needle "+strings.Repeat("tail ", 200))
		w.Owner.Flush()
		found := find(w.Client, "unified_search", args{"content": "needle"}).Results
		if len(found) != 1 || !strings.Contains(found[0].Content, "needle") || len(found[0].Content) > 400 || found[0].Name != "List" {
			t.Errorf("found %+v", found)
		}
	})
}

func TestSearchPutsTheBestHitsFirstAndPagesThroughAll(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Tax", "# Tax rules\n\nthe tax is due")
	w.Owner.CreateDoc(w.Work, "/Later", strings.Repeat("a note on syntax\n\n", 900))
	w.Owner.Flush()
	if got := find(w.Client, "unified_search", args{"content": "tax", "limit": 3}).contents(); !slices.Equal(got, []string{"Tax", "Tax rules", "the tax is due"}) {
		t.Errorf("the first hits are %q", got)
	}
	seen := map[string]int{}
	for page := (hits{NextCursor: "0"}); page.NextCursor != ""; {
		page = find(w.Client, "unified_search", args{"content": "tax", "limit": 170, "cursor": page.NextCursor})
		for _, hit := range page.Results {
			if seen[hit.ID]++; seen[hit.ID] > 1 {
				t.Fatalf("%s came twice", hit.ID)
			}
		}
	}
	if len(seen) != 903 {
		t.Errorf("the pages hold %d hits, want 903", len(seen))
	}
}

func TestWorkspaceReadsLeaveOutPrivateBeforeTheLimit(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		target := w.Owner.CreateDoc(w.Work, "/Target", "common words #shared#")
		w.Owner.CreateDoc(w.Reference, "/Second", "common (("+target+` "link"))`)
		for i := range 4 {
			w.Owner.CreateDoc(w.Private, fmt.Sprint("/", marker, i), "common "+marker+" #shared# #"+marker+"# (("+target+` "link"))`)
		}
		w.Owner.Flush()

		wantContents(t, w, args{"content": marker})
		wantContents(t, w, args{"filename": marker})
		wantContents(t, w, args{"tag": marker})
		for tool, test := range map[string]struct {
			arguments args
			want      int
		}{
			"unified_search":                 {args{"content": "common", "limit": 2}, 2},
			"get_recently_updated_documents": {args{"limit": 2}, 2},
			"get_backlinks":                  {args{"document_id": target}, 1},
		} {
			w.Tool(tool, test.arguments).Lacks(marker, w.Private, "next_cursor")
			if got := find(w.Client, tool, test.arguments).Results; len(got) != test.want {
				t.Errorf("%s gave %+v, want %d hits", tool, got, test.want)
			}
		}
		w.Tool("list_all_tags", nil).Want(http.StatusOK, `{"tags":[{"label":"shared","document_count":1}]}`)
		w.Tool("get_document_tree", nil).Want(http.StatusOK, "Target", "Second").Lacks(marker)
		w.Tool("query_sql", args{"stmt": "SELECT count(*) AS n FROM blocks WHERE content LIKE '%common%'"}).Want(http.StatusOK, `"n":2`)

		narrow := w.Agent("narrow", audit.Grants{w.Reference: audit.Full, w.Private: audit.Full})
		if got := find(narrow, "unified_search", args{"content": "common"}).Results; len(got) != 1 || got[0].NotebookID != w.Reference {
			t.Errorf("a named agent found %+v", got)
		}
	})
}

func TestTagsAreAllListedAndCountedByDocument(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		var many strings.Builder
		for i := range 600 {
			fmt.Fprintf(&many, "#many/t%d# ", i)
		}
		w.Owner.CreateDoc(w.Work, "/Many", many.String())
		w.Owner.CreateDoc(w.Work, "/Twice", "one #twice#\n\ntwo #twice# #R&D#\n\nthree #twice/child#\n\nfour #twicely#")
		w.Owner.Flush()
		var first, second struct {
			Tags       []struct{} `json:"tags"`
			NextCursor string     `json:"next_cursor"`
		}
		w.Tool("list_all_tags", args{"prefix": "many/"}).Into(&first)
		w.Tool("list_all_tags", args{"prefix": "many/", "cursor": first.NextCursor}).Into(&second)
		if len(first.Tags)+len(second.Tags) != 600 || second.NextCursor != "" {
			t.Errorf("listed %d and %d tags, want 600", len(first.Tags), len(second.Tags))
		}
		w.Tool("list_all_tags", args{"depth": 1}).Want(http.StatusOK, `{"label":"twice","document_count":1}`, `{"label":"many","document_count":1}`).Lacks("amp")
		for tag, want := range map[string]int{"#twice#": 3, "R&D": 1, "twi": 0} {
			if got := find(w.Client, "unified_search", args{"tag": tag}).contents(); len(got) != want {
				t.Errorf("tag %s found %q, want %d hits", tag, got, want)
			}
		}
		if got := find(w.Client, "unified_search", args{"tag": "twice", "content": "one"}).contents(); len(got) != 1 {
			t.Errorf("tag and content found %q", got)
		}
	})
}
