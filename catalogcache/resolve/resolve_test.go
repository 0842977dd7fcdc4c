package resolve

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/catalogtest"
)

type object = catalogtest.Object

var noteTools = []OwnTool{
	{"list_notebooks", "List the notebooks and your permissions.", []string{"笔记本"}},
	{"unified_search", "Search notes by text or tag.", []string{"find", "搜索笔记"}},
	{"create_snapshot", "Take a snapshot of all notes.", []string{"backup", "快照"}},
}

func shelf() []object {
	return []object{
		catalogtest.With(catalogtest.Entry("dsh-issues", "Works with Jira tickets.", "处理 Jira 工单。"), "npm", "@example/issues"),
		catalogtest.Entry("dsh-rings", "A heatmap of usage.", "用量热力图。"),
		catalogtest.Entry("dsh-squares", "A heatmap of commits, with a square for each day of the year.", "提交热力图，一年中每天一个方格。"),
	}
}

func siteOf(t testing.TB, entries ...object) *catalogtest.Site {
	return catalogtest.NewSite(t, catalogtest.JSON(catalogtest.Root(entries...)))
}

func openResolver(t testing.TB, site *catalogtest.Site, config catalogcache.Config) *Resolver {
	t.Helper()
	config.Transport, config.Settings = site, cmp.Or(config.Settings, catalogcache.DefaultSettings())
	cache, err := catalogcache.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cache.Close)
	return New(cache, config.Settings)
}

func resolverOf(t testing.TB, entries ...object) *Resolver {
	return openResolver(t, siteOf(t, entries...), catalogcache.Config{})
}

func resolve(t testing.TB, resolver *Resolver, request Request, want Decision) Resolution {
	t.Helper()
	resolution, err := resolver.Resolve(t.Context(), request, noteTools)
	if err != nil || resolution.Decision != want {
		t.Fatalf("%.80q gives %q and %v, want %q", request.Task, resolution.Decision, err, want)
	}
	return resolution
}

func names(resolution Resolution) (names []string) {
	for _, candidate := range resolution.ForOwner().Candidates {
		names = append(names, candidate.Name)
	}
	return names
}

func TestCurrentCapabilityComesBeforeAPlugin(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	jira := []Capability{{Name: "bash", Description: "Run a command."}, {Name: "tracker", Description: "Create Jira issues."}}
	for _, test := range []struct {
		request Request
		want    ModelMatch
	}{
		{Request{Task: "搜索我的笔记"}, ModelMatch{Kind: KindGatewayTool, Name: "unified_search", Available: true}},
		{Request{Task: "jira tickets", Current: Current{Tools: jira}}, ModelMatch{Kind: KindTool, Index: new(1), Available: true}},
		{Request{Task: "jira tickets", Current: Current{Skills: jira}}, ModelMatch{Kind: KindSkill, Index: new(1), Available: true}},
		{Request{Task: "kubernetes", Current: Current{Plugins: []Plugin{{ModuleName: "dsh-k8s", Enabled: true}}}}, ModelMatch{Kind: KindPlugin, Index: new(0), Available: true}},
	} {
		if got := resolve(t, resolver, test.request, UseExisting).ForModel().Current.Matches; !reflect.DeepEqual(got[0], test.want) {
			t.Errorf("%q matches %+v, want %+v", test.request.Task, got, test.want)
		}
	}
	// One shared word does not make a tool fit.
	resolve(t, resolver, Request{Task: "search jira tickets", Current: Current{Tools: jira[:1]}}, ConsiderPlugin)
}

func TestToolFitsByItsNameButNotForAnotherAction(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	current := Current{Tools: []Capability{{"translate", "Between any two languages."}, {"getDocumentTree", "List the documents in a notebook."}}}
	for task, want := range map[string]Decision{
		"translate a contract":                UseExisting,
		"翻译成英文":                               UseExisting,
		"show the document tree":              UseExisting,
		"create a new document in a notebook": NoMatch,
		"translate Fortran into Haskell":      NoMatch,
	} {
		resolve(t, resolver, Request{Task: task, Current: current}, want)
	}
}

func TestEnabledPluginIsAMatchAndDisabledOneACandidate(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	for _, name := range []string{"@example/issues", "dsh-issues", "github:example/dsh-issues"} {
		request := Request{Task: "jira tickets", Current: Current{Plugins: []Plugin{{ModuleName: name, Enabled: true}}}}
		if view := resolve(t, resolver, request, UseExisting).ForModel(); len(view.Candidates) != 0 || view.Current.AvailableMatchCount != 1 {
			t.Errorf("%s enabled: %+v", name, view)
		}
		request.Current.Plugins[0].Enabled = false
		view := resolve(t, resolver, request, ConsiderPlugin).ForModel()
		if view.Candidates[0].Configured != "disabled" || view.Current.PossibleMatchCount != 1 || view.Current.AvailableMatchCount != 0 {
			t.Errorf("%s disabled: %+v", name, view)
		}
	}
}

func TestEnabledBestFitIsAMatchEvenIfItCoversLittle(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	request := Request{Task: "jira tickets in a calendar"}
	resolve(t, resolver, request, ConsiderPlugin)
	request.Current.Plugins = []Plugin{{ModuleName: "dsh-issues", Enabled: true}}
	resolve(t, resolver, request, UseExisting)
}

func TestLimitCutsCandidatesButNotTheDecision(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	request := Request{Task: "heatmap", Limit: 1}
	if got := names(resolve(t, resolver, request, ConsiderPlugin)); !slices.Equal(got, []string{"dsh-rings"}) {
		t.Fatalf("got %v", got)
	}
	request.Current.Plugins = []Plugin{{ModuleName: "dsh-squares", Enabled: true}}
	resolve(t, resolver, request, UseExisting)
}

func TestNoMatchNeedsAFreshCompleteCatalog(t *testing.T) {
	hopeless := Request{Task: "order a pizza"}
	resolve(t, resolverOf(t, append(shelf(), object{})...), hopeless, Unavailable)

	site := siteOf(t, shelf()...)
	synctest.Test(t, func(t *testing.T) {
		resolver := openResolver(t, site, catalogcache.Config{})
		resolve(t, resolver, hopeless, NoMatch)
		site.Fail()
		time.Sleep(time.Hour)
		resolve(t, resolver, hopeless, Unavailable)
		if view := resolve(t, resolver, Request{Task: "jira"}, ConsiderPlugin).ForOwner(); !view.Catalog.Stale || len(view.Warnings) != 2 {
			t.Errorf("got %+v and %q", view.Catalog, view.Warnings)
		}
		time.Sleep(24 * time.Hour)
		resolve(t, resolver, Request{Task: "jira"}, Unavailable)
		resolve(t, resolver, Request{Task: "search notes"}, UseExisting)

		site.Serve(catalogtest.JSON(catalogtest.Root(catalogtest.Entry("dsh-pizza", "Orders pizza.", "订披萨。"))))
		time.Sleep(time.Minute)
		resolve(t, resolver, hopeless, ConsiderPlugin)
	})
}

func TestStarsAndListOrderNeverChangeTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var want []string
	for round := range 10 {
		entries := shelf()
		for _, twin := range strings.Fields("ab cd ef gh ij kl mn op qr") {
			entries = append(entries, catalogtest.Entry(twin, "A heatmap.", "热力图。"))
		}
		random.Shuffle(len(entries), reflect.Swapper(entries))
		for _, entry := range entries {
			entry["stars"], entry["downloads"] = random.IntN(1e6), random.IntN(1e6)
		}
		got := names(resolve(t, resolverOf(t, entries...), Request{Task: "heatmap"}, ConsiderPlugin))
		if round == 0 {
			want = got
		}
		if len(got) != 8 || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestConcurrentCallersGetTheSameAnswer(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			resolution, err := resolver.Resolve(t.Context(), Request{Task: "用量热力图"}, noteTools)
			if got := names(resolution); err != nil || !slices.Equal(got, []string{"dsh-rings", "dsh-squares"}) {
				t.Errorf("got %v and %v", got, err)
			}
		})
	}
	callers.Wait()
}

func TestBadRequestNamesItsFieldAndFetchesNothing(t *testing.T) {
	site := siteOf(t)
	resolver := openResolver(t, site, catalogcache.Config{})
	for field, requests := range map[string][]Request{
		"task":                          {{}, {Task: " \u3000\u200b\n"}, {Task: "\xff"}, {Task: strings.Repeat("字", 2001)}},
		"locale":                        {{Task: "a", Locale: "fr"}},
		"limit":                         {{Task: "a", Limit: -1}, {Task: "a", Limit: 101}},
		"current.tools":                 {{Task: "a", Current: Current{Tools: make([]Capability, 1001)}}},
		"current.skills[0].name":        {{Task: "a", Current: Current{Skills: []Capability{{}}}}},
		"current.plugins[0].moduleName": {{Task: "a", Current: Current{Plugins: []Plugin{{Enabled: true}}}}},
	} {
		for _, request := range requests {
			_, err := resolver.Resolve(t.Context(), request, nil)
			if bad, ok := errors.AsType[*RequestError](err); !ok || bad.Field != field {
				t.Errorf("got %v, want a fault in %s", err, field)
			}
		}
	}
	if got := site.Requests(); len(got) > 0 {
		t.Errorf("the site saw %q", got)
	}
}

func TestCallerWhoLeftGetsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := resolverOf(t).Resolve(ctx, Request{Task: "jira"}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRankToolsTakesKeywordsAndNames(t *testing.T) {
	for query, want := range map[string]int{"searching": 1, "查找": 1, "備份": 2, "list_notebooks": 0, "take a snapshot of my notes": 2} {
		if got := RankTools(query, noteTools); len(got) == 0 || got[0] != want {
			t.Errorf("%q gives %v, want %d first", query, got, want)
		}
	}
	for _, query := range []string{"", "pizza"} {
		if got := RankTools(query, noteTools); len(got) > 0 {
			t.Errorf("%q gives %v", query, got)
		}
	}
}

func TestListPagesThroughEveryEntry(t *testing.T) {
	resolver := resolverOf(t, shelf()...)
	first, err := resolver.List(t.Context(), "", 2)
	if err != nil || len(first.Entries) != 2 {
		t.Fatalf("got %+v and %v", first, err)
	}
	last, err := resolver.List(t.Context(), first.NextCursor, 2)
	if err != nil || len(last.Entries) != 1 || last.NextCursor != "" || last.Entries[0].Evidence.RepositoryURL != catalogtest.Repository("dsh-squares") {
		t.Errorf("got %+v and %v", last, err)
	}
	for cursor, limit := range map[string]int{"nonsense": 1, "": MaxPageSize + 1} {
		if _, err := resolver.List(t.Context(), cursor, limit); !errors.As(err, new(*RequestError)) {
			t.Errorf("cursor %q with limit %d gives %v", cursor, limit, err)
		}
	}
}
