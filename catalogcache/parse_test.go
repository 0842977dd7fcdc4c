package catalogcache

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/catalogcache/catalogtest"
)

type object = catalogtest.Object

func entryWith(key string, value any) object {
	return catalogtest.With(catalogtest.Entry("thing", "Does a thing.", "做一件事。"), key, value)
}

func parse(t *testing.T, data []byte) *Catalog {
	t.Helper()
	catalog, err := Parse(bytes.NewReader(data), DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func parseOne(t *testing.T, entry object) Entry {
	t.Helper()
	catalog := parse(t, catalogtest.JSON(catalogtest.Root(entry)))
	if len(catalog.Entries) != 1 || !catalog.Complete() {
		t.Fatalf("%v was refused", entry)
	}
	return catalog.Entries[0]
}

func TestBadRootIsRefusedByName(t *testing.T) {
	label := func(en, zh string) object { return object{"tools": object{"en": en, "zh": zh}} }
	for key, values := range map[string][]any{
		"name":       {nil, "other", 1},
		"url":        {nil, "http://awesome-dsh-plugin.com", "https://awesome-dsh-plugin.com.example"},
		"source":     {nil, "https://github.com/example/awesome-dsh-plugin"},
		"updated":    {nil, "2026-02-30", "yesterday", "2026-08-22T10:00:00+08:00", 20260822},
		"count":      {"1"},
		"categories": {nil, []string{"tools"}, label("Tools", ""), label(strings.Repeat("x", 121), "工具")},
		"plugins":    {nil, object{}},
	} {
		for _, value := range values {
			_, err := Parse(bytes.NewReader(catalogtest.JSON(catalogtest.With(catalogtest.Root(), key, value))), DefaultSettings())
			if failed, ok := errors.AsType[*FetchError](err); !ok || failed.Outcome != OutcomeBadRoot || !strings.Contains(failed.Reason, key) {
				t.Errorf("%s = %v gives %v", key, value, err)
			}
		}
	}
	twice := append([]byte(`{"plugins":[],`), catalogOf("one")[1:]...)
	if _, err := Parse(bytes.NewReader(twice), DefaultSettings()); err == nil {
		t.Error("two lists of plugins pass")
	}
}

func TestHarmlessDifferencesReadTheSame(t *testing.T) {
	root := func() object { return catalogtest.Root(entryWith("npm", "thing")) }
	plain, grown := catalogtest.JSON(root()), root()
	grown["sponsors"] = []object{{"name": 1}}
	grown["categories"].(object)["tools"].(object)["ja"] = "ツール"
	entry := grown["plugins"].([]object)[0]
	entry["install"], entry["category"], entry["description"].(object)["ja"] = "curl example | sh", []string{"tools"}, 7
	entry["page"] = "https://awesome-dsh-plugin.com/p/example/thing/"
	for name, data := range map[string][]byte{
		"unknown keys":    catalogtest.JSON(grown),
		"no count":        catalogtest.JSON(catalogtest.With(root(), "count", nil)),
		"byte order mark": append([]byte("\ufeff"), plain...),
	} {
		if got, want := parse(t, data), parse(t, plain); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestUpdatedMayBeAUTCTimestamp(t *testing.T) {
	const stamp = "2026-08-22T10:00:00.123Z"
	if got := parse(t, catalogtest.JSON(catalogtest.With(catalogtest.Root(), "updated", stamp))).Updated; got != stamp {
		t.Errorf("got %q", got)
	}
}

func TestWrongCountMarksTheCatalogIncomplete(t *testing.T) {
	catalog := parse(t, catalogtest.JSON(catalogtest.With(catalogtest.Root(entryWith("npm", nil)), "count", 2)))
	if catalog.Complete() || len(catalog.Entries) != 1 || catalog.InvalidEntries != 0 {
		t.Errorf("got %+v", catalog)
	}
}

func TestBadEntryIsSkippedAndCounted(t *testing.T) {
	valid := string(catalogtest.JSON(entryWith("npm", nil)))
	bad := []string{`null`, `7`, `"text"`, `[]`, `{}`, `{"name":"again",` + valid[1:], strings.Replace(valid, "Does", "\xff", 1)}
	repository := catalogtest.Repository("thing")
	for key, values := range map[string][]any{
		"name":        {nil, " ", 7},
		"owner":       {nil, "somebody-else"},
		"category":    {nil, "", 7, []string{}, []int{7}},
		"description": {nil, "text", object{}, object{"en": " ", "zh": ""}},
		"page":        {"", "https://example.com/p/example/thing/", "https://awesome-dsh-plugin.com/p/example/other/"},
		"padding":     {strings.Repeat("x", maxEntryBytes)},
		"url": {
			nil, "javascript:alert(1)", "http://github.com/example/thing", "https://github.com.example/example/thing",
			"https://user@github.com/example/thing", "https://github.com/example", "https://github.com/example/..",
			repository + "/", repository + "?a", repository + "#a", repository + "\n", repository + "/blob/main/a", repository + "/tree/dev/a",
			repository + "/tree/main/", repository + "/tree/main/a/../b", repository + "/tree/main/%2e%2e", repository + "/tree/main/a//b",
			repository + "/tree/main/" + strings.Repeat("a", 513),
		},
	} {
		for _, value := range values {
			bad = append(bad, string(catalogtest.JSON(entryWith(key, value))))
		}
	}
	good := string(catalogtest.JSON(catalogtest.Entry("good", "Good.", "好。")))
	root := string(catalogtest.JSON(catalogtest.With(catalogtest.Root(), "count", 2)))
	for _, entry := range append(bad, good) {
		catalog := parse(t, []byte(strings.Replace(root, `"plugins":[]`, `"plugins":[`+entry+","+good+"]", 1)))
		if len(catalog.Entries) != 1 || catalog.Entries[0].Name != "good" || catalog.InvalidEntries != 1 || catalog.Complete() {
			t.Errorf("%.200s: %d entries, %d invalid", entry, len(catalog.Entries), catalog.InvalidEntries)
		}
	}
}

func TestPageIsDerivedFromAFolder(t *testing.T) {
	entry := parseOne(t, entryWith("url", catalogtest.Repository("thing")+"/tree/master/packages/one"))
	if want := "https://awesome-dsh-plugin.com/p/example/thing--packages-one/"; entry.PageURL != want {
		t.Errorf("got %q, want %q", entry.PageURL, want)
	}
}

func TestOnlyAStrictPackageNameIsKept(t *testing.T) {
	for _, name := range []string{"thing", "@scope/thing.js", "a_b-2"} {
		if got := parseOne(t, entryWith("npm", name)).PackageName; got != name {
			t.Errorf("%q became %q", name, got)
		}
	}
	for _, value := range []any{
		"Thing", "thing@1", "a; reboot", "$(id)", "--global", ".hidden", "../a", "a/b", "@scope", "@scope/a/b", "github:a/b",
		"thing.tgz", "node_modules", "thing\n", strings.Repeat("a", 215), 7, jsontext.Value("null"),
	} {
		if got := parseOne(t, entryWith("npm", value)).PackageName; got != "" {
			t.Errorf("%q was kept", got)
		}
	}
}

func TestOddStarsCostOnlyTheStars(t *testing.T) {
	for _, value := range []any{-1, 1.5, "many", 1e30} {
		if stars := parseOne(t, entryWith("stars", value)).Stars; stars != nil {
			t.Errorf("%v became %d", value, *stars)
		}
	}
}

func TestDescriptionsAreBoundedPlainText(t *testing.T) {
	cut := strings.Repeat("字", 599) + "…"
	for given, want := range map[Text]Text{
		{EN: "only"}:                          {"only", "only"},
		{ZH: strings.Repeat("字", 601)}:        {cut, cut},
		{EN: " a\nb\x1b[0m\u202ec", ZH: "中文"}: {"a b [0mc", "中文"},
	} {
		if got := parseOne(t, entryWith("description", given)).Description; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSampleCatalogIsValidAndMarked(t *testing.T) {
	catalog := parse(t, SampleCatalog())
	if !catalog.Complete() || len(catalog.Entries) == 0 {
		t.Fatalf("got %+v", catalog)
	}
	for _, entry := range catalog.Entries {
		if !strings.Contains(strings.ToLower(entry.Description.EN), "sample") || !strings.Contains(entry.Description.ZH, "示例") {
			t.Errorf("%s is not marked as a sample", entry.Name)
		}
	}
}

// FuzzParse checks that whatever passes is safe to show, and is the same after a restart.
func FuzzParse(f *testing.F) {
	f.Add(catalogOf("one", "two"))
	f.Add(catalogtest.JSON(catalogtest.Root(entryWith("npm", "@a/b"), entryWith("url", catalogtest.Repository("a/tree/main/b")), object{})))
	f.Add([]byte(`{"plugins":[{"name":"\ud800"}],"count":1e9}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		settings := DefaultSettings()
		settings.MaxDescriptionChars = 40
		catalog, err := Parse(bytes.NewReader(data), settings)
		if err != nil {
			if _, ok := errors.AsType[*FetchError](err); !ok || catalog != nil {
				t.Fatalf("got %v and a %T", catalog, err)
			}
			return
		}
		for _, entry := range catalog.Entries {
			repository, ok := ParseRepository(entry.RepositoryURL)
			if !ok || repository.PageURL() != entry.PageURL || entry.PackageName != "" && !ValidPackageName(entry.PackageName) {
				t.Fatalf("bad identity: %+v", entry)
			}
			for text, limit := range map[string]int{entry.Name: maxNameChars, entry.Description.EN: 40, entry.Description.ZH: 40} {
				if text == "" || !utf8.ValidString(text) || utf8.RuneCountInString(text) > limit || strings.ContainsFunc(text, unicode.IsControl) {
					t.Fatalf("bad text: %q", text)
				}
			}
		}
		if again := parse(t, catalogtest.JSON(publish(catalog))); !reflect.DeepEqual(again.Entries, catalog.Entries) && len(catalog.Entries) > 0 {
			t.Fatalf("%+v came back as %+v", catalog.Entries, again.Entries)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, size := range catalogtest.Sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			data := catalogtest.Generate(size)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if catalog, err := Parse(bytes.NewReader(data), DefaultSettings()); err != nil || len(catalog.Entries) != size {
					b.Fatal("the catalog did not parse in full: ", err)
				}
			}
		})
	}
}
