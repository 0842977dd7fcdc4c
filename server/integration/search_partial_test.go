package integration

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/server/servertest"
)

func wantFirst(t *testing.T, w *servertest.World, content, match, first string) hits {
	t.Helper()
	found := find(w.Client, "unified_search", args{"content": content})
	if found.Match != match || len(found.Results) == 0 || found.Results[0].Content != first {
		t.Errorf("%q matched %s and found %q, want %s and first %q", content, found.Match, found.contents(), match, first)
	}
	return found
}

func TestAQuestionFindsItsParagraph(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		w.Owner.CreateDoc(w.Work, "/Minutes", strings.Join([]string{
			"The release went out.", "A release is planned.", "Mobile release notes are ready.", "We postpone mobile releases until review.",
			"Anna wrote two studies.", "The syntax changed.", "因为审核没有通过，移动端发布推迟到下个月。", "桌面端已经发布。", "猫睡在阳台", "預算會議改在週五",
		}, "\n\n"))
		w.Owner.Flush()
		for question, want := range map[string]string{
			"why was the mobile release postponed?": "We postpone mobile releases until review.",
			"who writes a study":                    "Anna wrote two studies.",
			"移动端为什么推迟发布":                            "因为审核没有通过，移动端发布推迟到下个月。",
			"我的猫在哪里？":                               "猫睡在阳台",
			"什麼時候開預算會議":                             "預算會議改在週五",
		} {
			wantFirst(t, w, question, "partial", want)
			wantContents(t, w, args{"content": question, "exact": true})
		}
		wantContents(t, w, args{"content": "mobile release"}, "Mobile release notes are ready.", "We postpone mobile releases until review.")
		wantFirst(t, w, "mobile release", "all", "Mobile release notes are ready.")
		wantContents(t, w, args{"content": "what is the tax?"})
		wantContents(t, w, args{"filename": "meeting minutes"}, "Minutes")
	})
}

func TestTheTitleAndTheHeadingAboveCount(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Apollo", "## PCI\n\n- nested\n  - The audit is in May.\n\n## Hiring\n\nThe audit is in June.")
	w.Owner.CreateDoc(w.Work, "/Gemini", "## PCI\n\nThe audit is in July.\n\n## Other\n\nThe audit is in August.")
	w.Owner.Flush()
	found := wantFirst(t, w, "Apollo PCI audit", "partial", "The audit is in May.").contents()
	if found[len(found)-1] != "The audit is in August." {
		t.Errorf("found %q", found)
	}
}

func TestHiddenTextNeitherMatchesNorMakesAWordCommon(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Animals", "an okapi\n\na tapir\n\nanother tapir")
	w.Owner.Flush()
	before := wantFirst(t, w, "okapi tapir", "partial", "an okapi").contents()

	lender := w.Owner.Children(w.Owner.CreateDoc(w.Private, "/Zoo", strings.Repeat("okapi quagga\n\n", 30)))[0].ID
	w.Owner.CreateDoc(w.Work, "/Borrows", strings.Repeat("a tapir (("+lender+" 'okapi quagga'))\n\n", 130))
	w.Owner.CreateDoc(w.Work, "/Under", "## (("+lender+" 'okapi quagga'))\n\nbelow")
	w.Owner.Flush()
	if after := find(w.Client, "unified_search", args{"content": "okapi tapir"}).contents(); !slices.Equal(before, after) {
		t.Errorf("hidden text changed the hits from %q to %q", before, after)
	}
	wantContents(t, w, args{"content": "okapi", "limit": 2}, "an okapi")
	wantContents(t, w, args{"content": "quagga"})
	wantContents(t, w, args{"content": "where is the quagga?"})
}

func TestRarityCountsBlocksWithLinksToo(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Links", "an okapi `a`\n\n"+strings.Repeat("tapir and tapir `b`\n\n", 20))
	w.Owner.Flush()
	wantFirst(t, w, "okapi tapir", "partial", "an okapi a")
}

func TestSearchFindsLabelsTasksAndReadableAnchors(t *testing.T) {
	w := servertest.NewWorld(t)
	document := w.Owner.CreateDoc(w.Work, "/Plan", "named text\n\n- [ ] Send contract\n\n> quoted")
	blocks := w.Owner.Children(document)
	w.Owner.CreateDoc(w.Work, "/Links", "see (("+document+" 'Plan'))")
	for id, attributes := range map[string]args{document: {"alias": "Moonshot"}, blocks[0].ID: {"name": "keystone"}, blocks[2].ID: {"memo": "ask Priya"}} {
		w.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": attributes}, nil)
	}
	w.Owner.Flush()
	for content, want := range map[string]string{"moonshot": document, "KEYSTONE": blocks[0].ID, "priya": blocks[2].ID, "who is Priya?": blocks[2].ID} {
		if found := find(w.Client, "unified_search", args{"content": content}).Results; len(found) != 1 || found[0].ID != want || found[0].Labels == "" {
			t.Errorf("%q found %+v, want %s", content, found, want)
		}
	}
	wantContents(t, w, args{"filename": "moonshot"}, "Plan")
	wantContents(t, w, args{"content": "plan"}, "Plan", "see Plan")

	task := w.Owner.Children(blocks[1].ID)[0].ID
	for content, want := range map[string]string{"contract": task, "did we send the contracts?": task, "quoted": ""} {
		if found := find(w.Client, "unified_search", args{"content": content}).Results; len(found) != 1 || found[0].TaskID != want {
			t.Errorf("%q found %+v, want the task %q", content, found, want)
		}
	}
}

func TestSearchByDateAndWhatAnEmptyResultSays(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Dated", "fresh okapi")
	w.Owner.Flush()
	day := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	hours := func(hours time.Duration) string {
		return time.Now().Add(hours * time.Hour).In(time.FixedZone("", -11*3600)).Format(time.RFC3339)
	}
	for _, content := range []string{"okapi", "where are okapis?"} {
		wantContents(t, w, args{"content": content, "updated_after": day(-2), "updated_before": day(2)}, "fresh okapi")
		wantContents(t, w, args{"content": content, "updated_after": hours(-1), "updated_before": hours(1)}, "fresh okapi")
		wantContents(t, w, args{"content": content, "updated_after": hours(1)})
		wantContents(t, w, args{"content": content, "updated_before": day(-2)})
	}
	wantContents(t, w, args{"updated_after": day(-2)}, "Dated")
	w.Tool("unified_search", args{"content": "okapi", "updated_after": "last week"}).Want(http.StatusBadRequest, "updated_after", "2026-01-31")
	w.Tool("unified_search", args{"content": "okapi", "updated_after": day(0), "updated_before": day(0)}).Want(http.StatusBadRequest, "later than")
	w.Tool("unified_search", args{"content": "okapi", "tag": "zoo", "exact": true}).Want(http.StatusOK, `"results":[]`, "without exact", "list_all_tags")
}

func TestACommonWordPagesThroughEveryMatchOnce(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Log", strings.Repeat("the okapi "+strings.Repeat("吃树叶", 100)+"\n\n", 150))
	w.Owner.CreateDoc(w.Work, "/Okapis", "okapis")
	w.Owner.Flush()
	for _, limit := range []int{40, 1000} {
		var ids []string
		for page := (hits{NextCursor: "0"}); page.NextCursor != ""; {
			reply, cursor := w.Tool("unified_search", args{"content": "okapi", "limit": limit, "cursor": page.NextCursor}), page.NextCursor
			if page = (hits{}); len(reply.Body) > 33_000 {
				t.Errorf("the page at %s has %d bytes", cursor, len(reply.Body))
			}
			reply.Into(&page)
			for _, hit := range page.Results {
				ids = append(ids, hit.ID)
			}
		}
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(ids)))); len(ids) != 152 || distinct != 152 {
			t.Errorf("pages of %d hold %d hits, %d of them distinct; want 152", limit, len(ids), distinct)
		}
	}
}

func TestSearchObeysSearchignore(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Current", "okapi now")
	w.Owner.CreateDoc(w.Work, "/Archive", "okapi then")
	w.Owner.Flush()
	ignore := func(lines string) {
		w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("/data/.siyuan/searchignore")) {
				io.WriteString(reply, lines)
				return
			}
			kernel.ServeHTTP(reply, r)
		})
	}
	wantContents(t, w, args{"content": "okapi"}, "okapi now", "okapi then")

	ignore("hpath NOT LIKE '/Archive%' -- old\r\n\r\ntype != 'c' OR content = ''\n")
	wantContents(t, w, args{"content": "okapi"}, "okapi now")
	wantContents(t, w, args{"content": "where are okapis?"}, "okapi now")
	wantContents(t, w, args{"filename": "archive"})
	w.Post("/api/search/fullTextSearchBlock", args{"query": "okapi"}).Want(http.StatusOK, `"matchedBlockCount":1`).Lacks("then")

	ignore(marker + " = 1")
	w.Tool("unified_search", args{"content": "okapi"}).Want(http.StatusBadGateway, "searchignore").Lacks(marker)
	ignore("")
	wantContents(t, w, args{"content": "okapi"}, "okapi now", "okapi then")
}

func TestTheAPIGivesPartialMatchesOnlyWhenAsked(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Minutes", "We postpone the launch.\n\nLunch is ready.")
	w.Owner.CreateDoc(w.Private, "/Hidden", "launch postponed "+marker)
	w.Owner.Flush()
	const path, question = "/api/search/fullTextSearchBlock", "why was the launch postponed?"
	w.Post(path, args{"query": question}).Want(http.StatusOK, `"blocks":[]`).Lacks("partial")
	w.Post(path, args{"query": question, "partial": true}).Want(http.StatusOK, "We postpone", `"matchedBlockCount":1`, `"partial":true`).Lacks(marker)
	w.Post(path, args{"query": "lunch", "partial": true}).Want(http.StatusOK, "<mark>Lunch</mark>").Lacks("partial")
}

func TestSearchIgnoresTheOwnersCaseSetting(t *testing.T) {
	w := servertest.NewWorld(t)
	if !w.Owner.Real {
		t.Skip("only a real kernel has the setting")
	}
	w.Owner.CreateDoc(w.Work, "/QUAGGA Facts", "The OKAPI Eats #Zoo#\n\nan okapi sleeps")
	w.Owner.Flush()
	var settings struct {
		Conf struct {
			Search map[string]any `json:"search"`
		} `json:"conf"`
	}
	w.Owner.Call("/api/system/getConf", args{}, &settings)
	heedCase := func(on bool) {
		settings.Conf.Search["caseSensitive"] = on
		w.Owner.Call("/api/setting/setSearch", settings.Conf.Search, nil)
		w.Owner.Eventually("the full-text index is rebuilt", func() bool {
			reply := w.Owner.Raw("/api/query/sql", args{"stmt": `SELECT count(*) AS n FROM blocks_fts WHERE blocks_fts MATCH 'content:okapi' AND box = '` + w.Work + "'"})
			return bytes.Contains(reply.Body, fmt.Appendf(nil, `"n":%d`, map[bool]int{true: 1, false: 2}[on]))
		})
	}
	heedCase(true)
	defer heedCase(false)
	// The setting reaches only some of the kernel's connections.
	for range 12 {
		for want, arguments := range map[int][]args{
			2: {{"content": "oKapi"}, {"content": "where are Okapis?"}},
			1: {{"filename": "quagga"}, {"tag": "zoo"}, {"content": "eats okapi"}},
		} {
			for _, asked := range arguments {
				if found := find(w.Client, "unified_search", asked); len(found.Results) != want {
					t.Fatalf("%v found %q, want %d hits", asked, found.contents(), want)
				}
			}
		}
		w.Post("/api/search/fullTextSearchBlock", args{"query": "Okapi"}).Want(http.StatusOK, `"matchedBlockCount":2`)
	}
}
