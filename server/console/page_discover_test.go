package console_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"gatewayd/catalogcache"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

func TestPageShowsTheCatalogAsText(t *testing.T) {
	t.Parallel()
	planted := strings.Trim(string(problem.JSON(hostile)), `"`)
	sampleDate := regexp.MustCompile(`"updated": ".*?"`).FindString(string(catalogcache.SampleCatalog()))
	b := signIn(t, startWithCatalog(t,
		"Transcribes audio", planted+" Transcribes audio", `"name": "sample-transcriber"`, `"name": "`+planted+`"`, `"Voice"`, `"`+planted+`"`,
		sampleDate, `"updated": "2020-01-02"`, "https://github.com/example/sample-ocr", "javascript:alert(1)"), "discover")

	b.enter("[name=need]", "transcribe audio")
	for _, part := range []string{".name", "p", ".badge"} {
		b.see("#candidates "+part, hostile)
	}
	b.see("#catalog", "Local file", "Old", "dated 2020-01-02", "Partial", "skipped as invalid: 1")
	b.wantOnlyText()
	links := evaluate[string](b, `[...document.querySelectorAll("#candidates li:first-child a[rel~=noreferrer]")].join(" ")`)
	if links != "https://github.com/example/sample-transcriber https://awesome-dsh-plugin.com/p/example/sample-transcriber/" {
		t.Errorf("the links are %s", links)
	}

	b.enter("[name=need]", "search my notes")
	b.see("#matches:has(~ #catalog)", "unified_search")
	b.enter("[name=need]", "zzyzx")
	b.see("#results", "no telling")

	b.click(key("status"))
	b.click(key("discover"))
	b.see("#results", "no telling")
	b.click(key("language"))
	b.see("#results", "本地文件", "暂时无法判断")
	b.waitFor(`document.querySelector("[name=need]").value === "zzyzx" && !/[a-z]{3}/.test(document.querySelector("#results").textContent)`)
}

// flakySite stands in for the catalog's site.
type flakySite struct{ up atomic.Bool }

func (s *flakySite) RoundTrip(*http.Request) (*http.Response, error) {
	if !s.up.Load() {
		return nil, errors.New("the site is down")
	}
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	reply.Write(catalogcache.SampleCatalog())
	return reply.Result(), nil
}

func TestPageShowsTheCatalogsState(t *testing.T) {
	t.Parallel()
	kernel, site := kerneltest.OpenSample(t), new(flakySite)
	b := signIn(t, servertest.Start(t, servertest.Options{
		KernelURL: kernel.URL, KernelToken: kernel.Token, CatalogTransport: site,
		Config: `{"notebooks": [], "gateway": {"catalog": {"freshSeconds": 1, "retrySeconds": 1}}}`,
	}), "discover")
	b.enter("[name=need]", "transcribe audio")
	b.see("#results", "Unavailable", "only current capabilities were checked")

	for _, state := range []string{"Fresh", "Stale"} {
		site.up.Store(state == "Fresh")
		kernel.Eventually("the catalog to be "+state, func() bool {
			b.click(".need button")
			b.count("#catalog", 1)
			return strings.Contains(b.text("#catalog"), state)
		})
		b.see("#candidates", "sample-transcriber")
	}
}

func TestPageRefusesAResolutionThatFailsAnyCheck(t *testing.T) {
	t.Parallel()
	g := startWithCatalog(t)
	genuine := string(g.Admin().Post("/admin/v1/capabilities/resolve", args{"task": "transcribe audio"}).Want(http.StatusOK).Body)
	b := signIn(t, g, "discover")
	const (
		repository = "https://github.com/example/sample-transcriber"
		page       = "https://awesome-dsh-plugin.com/p/example/sample-transcriber"
	)
	links := func(repository, page string) string {
		return `Object.assign(first.evidence, {repositoryUrl: "` + repository + `", catalogPageUrl: "` + page + `/"})`
	}
	for tampering, wanted := range map[string]bool{
		``: true,
		links(repository+"/tree/main/a/b", page+"--a-b"):    true,
		links(repository+"/tree/main/../b", page+"--..-b"):  false,
		links(repository+"/tree/dev/a", page+"--a"):         false,
		links(repository+`\n`, page):                        false,
		links(repository, page+"-other"):                    false,
		links("javascript:alert(1)//"+repository, page):     false,
		links("https://github.com.example/example/x", page): false,
		`first.owner = "another"`:                           false,
		`first.installSpec.packageName = "a; rm -r ."`:      false,
		`first.description = "x".repeat(4001)`:              false,
		`first.name = {}`:                                   false,
		`first.evidence.stars = -1`:                         false,
		`reply.candidates = Array(101).fill(first)`:         false,
		`reply.candidates.push(null)`:                       false,
		`reply.padding = "x".repeat(512 * 1024)`:            false,
		`reply.schemaVersion = 2`:                           false,
		`reply.decision = "install"`:                        false,
		`delete reply.catalog`:                              false,
	} {
		accepted := evaluate[bool](b, `import("/console/resolution.js").then(({readResolution}) => {
			const reply = JSON.parse(%s), first = reply.candidates[0];
			`+tampering+`;
			return readResolution(new Response(JSON.stringify(reply))).then(() => true, () => false);
		})`, genuine)
		if accepted != wanted {
			t.Errorf("after %q the reply is accepted: %v", tampering, accepted)
		}
	}
}
