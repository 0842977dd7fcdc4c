// The tests of this package hold the sample to the real kernel: those that use
// kerneltest.Open pass unchanged on both.
package sample_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/kerneltest"
)

type args = kerneltest.Args

const unknownID = "20200101000000-aaaaaaa"

// fixture is a kernel with two notebooks.
type fixture struct {
	*kerneltest.Kernel
	t             *testing.T
	work, private string
}

func open(t *testing.T) fixture {
	k := kerneltest.Open(t)
	return fixture{k, t, k.CreateNotebook("Work"), k.CreateNotebook("Private")}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func contains(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s lacks %q:\n%s", what, part, text)
	}
}

func data[T any](f fixture, path string, arguments args) T {
	f.t.Helper()
	var out T
	f.Call(path, arguments, &out)
	return out
}

func markdown(text string, target args) args {
	target["dataType"], target["data"] = "markdown", text
	return target
}

// column selects one SQL expression from the index as it stands, sorted and without repeats.
func (f fixture) column(expression, from string, values ...any) []string {
	f.t.Helper()
	var rows []map[string]string
	f.Query("SELECT DISTINCT "+expression+" AS v FROM "+fmt.Sprintf(from, values...)+" ORDER BY 1 LIMIT 999", &rows)
	var column []string
	for _, row := range rows {
		column = append(column, row["v"])
	}
	return column
}

// notebookOf is empty for an id that does not resolve.
func (f fixture) notebookOf(id string) string {
	f.t.Helper()
	var location map[string]string
	if err := json.Unmarshal(f.Raw("/api/filetree/getPathByID", args{"id": id}).Data, &location); err != nil {
		f.t.Fatal(err)
	}
	return location["notebook"]
}

func (f fixture) hpath(id string) string {
	f.t.Helper()
	return data[string](f, "/api/filetree/getHPathByID", args{"id": id})
}

func (f fixture) attrs(id string) map[string]string {
	f.t.Helper()
	return data[map[string]string](f, "/api/attr/getBlockAttrs", args{"id": id})
}

// body is the Markdown of each child.
func (f fixture) body(id string) []string {
	f.t.Helper()
	var texts []string
	for _, child := range f.Children(id) {
		texts = append(texts, child.Markdown)
	}
	return texts
}

// paragraph makes a document and returns its first block.
func (f fixture) paragraph(notebook, path, text string) string {
	f.t.Helper()
	return f.Children(f.CreateDoc(notebook, path, text))[0].ID
}

func TestProbesAnswer(t *testing.T) {
	f := open(t)
	contains(t, "version", data[string](f, "/api/system/version", nil), "3.")
	equal(t, "progress", data[map[string]any](f, "/api/system/bootProgress", nil)["progress"], any(100.0))
	contains(t, "settings", string(f.Raw("/api/system/getConf", nil).Data), `"allowCreateDeeper":false`)
	contains(t, "template", data[string](f, "/api/template/renderSprig", args{"template": `{{now | date "year 2006"}}`}), "year 20")
	f.Call("/api/ui/reloadProtyle", args{"id": f.work}, nil)
	contains(t, "notice", string(f.Raw("/api/notification/pushMsg", args{"msg": "hello"}).Data), `"id"`)
	if now := time.UnixMilli(data[int64](f, "/api/system/currentTime", nil)); now.Year() < 2020 {
		t.Errorf("currentTime is %v, so not in milliseconds", now)
	}
}

func TestUnknownPathIsPlain404(t *testing.T) {
	f := open(t)
	for _, path := range []string{"/api/filetree/moveDoc", "/api/notebook/LsNotebooks", "/api//notebook/lsNotebooks"} {
		reply := f.Raw(path, nil)
		equal(t, path, fmt.Sprint(reply.Status, " ", string(reply.Body)), "404 404 page not found")
	}
}

func TestWrongTokenIs401(t *testing.T) {
	stranger := open(t).For(t)
	stranger.Token = "wrong"
	reply := stranger.Raw("/api/notebook/lsNotebooks", nil)
	equal(t, "status and code", []int{reply.Status, reply.Code}, []int{http.StatusUnauthorized, -1})
}

func TestLastDuplicateKeyWinsAndTrailingDataIsIgnored(t *testing.T) {
	f := open(t)
	body := fmt.Sprintf(`{"id":%q,"id":%q} trailing`, f.work, f.private)
	contains(t, "reply", string(f.Post("/api/filetree/getPathByID", "text/plain", strings.NewReader(body)).Data), f.private)
	equal(t, "code for an array", f.Post("/api/filetree/getPathByID", "", strings.NewReader("[]")).Code, -1)
}

func TestCodeZeroWhenNothingHappened(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "text")
	child := f.CreateDoc(f.work, "/a/b", "")
	for _, c := range []struct {
		path string
		args args
		data string
	}{
		{"/api/block/appendBlock", markdown("x", args{}), "null"},
		{"/api/block/getBlockKramdown", args{"id": 7}, "null"},
		{"/api/block/getBlockKramdown", args{"ID": doc}, "null"},
		{"/api/block/getBlockKramdown", args{"id": unknownID}, `"kramdown":""`},
		{"/api/block/getChildBlocks", args{"id": unknownID}, "[]"},
		{"/api/attr/getBlockAttrs", args{"id": unknownID}, "{}"},
		{"/api/export/exportMdContent", args{"id": unknownID}, `"content":""`},
		{"/api/block/insertBlock", markdown("x", args{"previousID": unknownID}), `"id":""`},
		{"/api/block/insertBlock", markdown("x", args{"previousID": doc}), `"action":"insert"`},
		{"/api/block/deleteBlock", args{"id": unknownID}, `"action":"delete"`},
		{"/api/block/deleteBlock", args{"id": doc}, `"action":"delete"`},
		{"/api/filetree/moveDocsByID", args{"fromIDs": []string{doc}, "toID": child}, "null"},
		{"/api/notebook/closeNotebook", args{"notebook": unknownID}, "null"},
		{"/api/notebook/removeNotebook", args{"notebook": unknownID}, "null"},
	} {
		reply, what := f.Raw(c.path, c.args), fmt.Sprint(c.path, c.args)
		equal(t, what, reply.Code, 0)
		contains(t, what, string(reply.Data), c.data)
	}
	f.Flush()
	equal(t, "body", f.body(doc), []string{"text"})
	equal(t, "path", f.hpath(child), "/a/b")
}

func TestRefusals(t *testing.T) {
	f := open(t)
	heading := f.paragraph(f.work, "/a", "# title")
	for _, c := range []struct {
		path string
		args args
		code int
		msg  string
	}{
		{"/api/filetree/getPathByID", args{"id": "malformed"}, -1, "invalid ID argument"},
		{"/api/filetree/getPathByID", args{"id": unknownID}, -1, ""},
		{"/api/filetree/createDocWithMd", args{"notebook": unknownID, "path": "/a", "markdown": ""}, -1, "Query notebook failed"},
		{"/api/filetree/createDailyNote", args{"notebook": unknownID}, 1, "notebook not found"},
		{"/api/filetree/removeDoc", args{"notebook": f.work, "path": "/a"}, -1, "block not found"},
		{"/api/filetree/removeDocByID", args{"id": f.work}, -1, "cannot be removed or moved"},
		{"/api/filetree/moveDocs", args{"fromPaths": []string{"/a"}, "toNotebook": f.private, "toPath": "/"}, -1, "not found"},
		{"/api/block/appendBlock", markdown("x", args{"parentID": heading}), -1, "is a leaf block"},
		{"/api/block/appendBlock", markdown("x", args{"parentID": unknownID}), -1, "parent block not found"},
		{"/api/block/updateBlock", markdown("x", args{"id": unknownID}), -1, "get block failed"},
		{"/api/attr/setBlockAttrs", args{"id": heading, "attrs": args{"a b": "c"}}, -1, "attribute name"},
		{"/api/query/sql", args{"stmt": "SELECT * FROM nope"}, 1, "no such table: nope"},
		{"/api/query/sql", args{"stmt": "SELECT 1; SELECT 2"}, -1, "not single"},
		{"/api/query/sql", args{"stmt": "DELETE FROM stat WHERE 0", "mode": "readonly"}, -1, "read-only"},
	} {
		reply, what := f.Raw(c.path, c.args), fmt.Sprint(c.path, c.args)
		equal(t, what, reply.Code, c.code)
		contains(t, what, reply.Msg, c.msg)
	}
}
