package proxy_test

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

const formType = "multipart/form-data; boundary=edge"

// form takes pairs of a name and a value. A name with a dot is a file's.
func form(pairs ...string) *bytes.Buffer {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	writer.SetBoundary("edge")
	for i := 0; i < len(pairs); i += 2 {
		if strings.Contains(pairs[i], ".") {
			file, _ := writer.CreateFormFile("file[]", pairs[i])
			io.WriteString(file, pairs[i+1])
		} else {
			writer.WriteField(pairs[i], pairs[i+1])
		}
	}
	writer.Close()
	return &body
}

func (w *world) upload(body io.Reader) servertest.Reply {
	w.t.Helper()
	return w.Send(http.MethodPost, "/api/asset/upload", body, "Content-Type", formType)
}

func (w *world) uploaded(pairs ...string) map[string]string {
	w.t.Helper()
	var result struct {
		Stored map[string]string `json:"succMap"`
	}
	w.upload(form(pairs...)).Data(&result)
	return result.Stored
}

func (w *world) asset(path string) string {
	return string(w.Owner.Raw("/api/file/getFile", args{"path": "/data/" + path}).Body)
}

func TestAnUploadOverwritesNothing(t *testing.T) {
	w := newWorld(t)
	stored := w.uploaded("照片.txt", "first", "b.txt", "second", "assetsDirPath", "/assets/sub/")
	first := stored["照片.txt"]
	if !strings.HasPrefix(first, "assets/sub/照片-") || w.asset(stored["b.txt"]) != "second" {
		t.Fatalf("stored %v", stored)
	}
	name := strings.TrimPrefix(first, "assets/sub/")
	for _, attempt := range []string{name, strings.Replace(name, ".txt", strings.Repeat("~", 200)+".txt", 1)} {
		if again := w.uploaded("assetsDirPath", "assets/sub", attempt, "replaced")[attempt]; w.asset(again) != "replaced" || w.asset(first) != "first" {
			t.Errorf("%s went to %s, and the first file now reads %q", attempt, again, w.asset(first))
		}
	}
}

func TestABadUploadStoresNothing(t *testing.T) {
	w := newWorld(t)
	listing := func() string { return string(w.Owner.Raw("/api/file/readDir", args{"path": "/data/assets"}).Body) }
	w.uploaded("seed.txt", "x")
	before := listing()
	for _, folder := range []string{"/" + w.Private + "/", "/assets/../" + w.Private, `assets\..\x`, "/assetsX", ""} {
		w.upload(form("assetsDirPath", folder, "a.txt", "x")).Want(http.StatusForbidden, "assets folder")
		w.upload(form("a.txt", "x", "assetsDirPath", folder)).Want(http.StatusForbidden, "assets folder")
	}
	w.upload(form("id", w.referenceDoc, "a.txt", "x")).Want(http.StatusForbidden, w.Reference)
	w.upload(form("a.txt", "x", "path", "y")).Want(http.StatusBadRequest, `unknown argument \"path\"`)
	w.upload(form("a.html", "x")).Want(http.StatusForbidden, "could run")
	w.upload(form("a.txt", "x", "b.html", "x")).Want(http.StatusForbidden, "could run")
	w.upload(form("assetsDirPath", "/assets/")).Want(http.StatusBadRequest, "file[]")
	w.upload(io.LimitReader(form("a.txt", "x", "b.txt", strings.Repeat("y", 1000)), 800)).Want(http.StatusBadRequest, "whole")
	w.api("asset/upload", nil).Want(http.StatusBadRequest, "multipart")
	w.Allow(w.Work, audit.Read)
	w.upload(form("a.txt", "x")).Want(http.StatusForbidden, "requires W")
	if after := listing(); after != before {
		t.Errorf("the assets went from %s to %s", before, after)
	}
}

func TestAnUploadsKeyDoesNotAnswerForAnotherFile(t *testing.T) {
	w := newWorld(t)
	send := func(name string) servertest.Reply {
		return w.Send(http.MethodPost, "/api/asset/upload", form(name, "x"), "Content-Type", formType, "Idempotency-Key", "once")
	}
	first := send("one.txt").Want(http.StatusOK, "assets/one-")
	send("one.txt").Want(http.StatusOK, string(first.Body))
	send("two.txt").Want(http.StatusConflict, "other arguments")
}

func TestAHeldUploadIsStoredOnApproval(t *testing.T) {
	w := newWorld(t)
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Write})
	name := "held" + w.workDoc
	stored := func() bool {
		return strings.Contains(string(w.Owner.Raw("/api/file/readDir", args{"path": "/data/assets"}).Body), name)
	}
	held := w.upload(form(name+".txt", "x")).Want(http.StatusAccepted, "pending_approval")
	if stored() {
		t.Fatal("the file was stored unasked")
	}
	if w.approve(held.Header.Get("X-Operation-Id")); !stored() {
		t.Error("the file was not stored")
	}
	w.Tool("list_operations", args{"operation_id": held.Header.Get("X-Operation-Id")}).Want(http.StatusOK, `"`+name+`.txt":"assets/`+name)
}

func TestOnlyFilesOfAReadableNotebookAreOffered(t *testing.T) {
	w := newWorld(t)
	for _, path := range []string{"/conf/conf.json", "/temp/siyuan.db", "/data", "/data/assets/a.png", "/data/" + w.Work + "/../../conf/conf.json",
		"/data/" + w.Work + `/..\` + w.Private, "/data/" + w.Work + "/.. /x", "/data/" + w.Work + storagePath(w.workDoc) + "::$DATA"} {
		w.refused(http.StatusForbidden, "file/getFile", args{"path": path}, "/data/<notebook id>/")
		w.refused(http.StatusForbidden, "file/readDir", args{"path": path})
	}
	w.refused(http.StatusForbidden, "file/getFile", args{"path": "/data/" + w.Work + "/" + w.workDoc + ".SY"}, "borrowed")
	w.api("file/getFile", args{"path": "data/" + w.Work + storagePath(w.workDoc)}).Want(http.StatusOK, "plain words", "hidden by gatewayd").Lacks(secret)
}

type zeros struct{}

func (zeros) Read(into []byte) (int, error) {
	clear(into)
	return len(into), nil
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLargeFilesPassThroughWithoutBeingHeld(t *testing.T) {
	const size = 32 << 20
	// Both kernels and the Tap hold a file in memory, which would count here too.
	kernel := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/file/getFile":
			io.CopyN(out, zeros{}, size)
		case "/api/asset/upload":
			parts, _ := r.MultipartReader()
			file, _ := parts.NextPart()
			length, _ := io.Copy(io.Discard, file)
			fmt.Fprintf(out, `{"code":0,"data":{"succMap":{%q:"%d bytes"}}}`, file.FileName(), length)
		default:
			fmt.Fprintf(out, `{"code":0,"data":{"notebooks":[{"id":%q,"name":"Work"}]}}`, unknownID)
		}
	}))
	t.Cleanup(kernel.Close)
	w := &world{t: t, World: &servertest.World{Gateway: servertest.Start(t, servertest.Options{KernelURL: kernel.URL}), Work: unknownID}}
	w.Allow(w.Work, audit.Full)
	head, tail, _ := strings.Cut(form("big.zip", "CONTENT").String(), "CONTENT")
	if used := allocatedBy(func() {
		w.upload(io.MultiReader(strings.NewReader(head), io.LimitReader(zeros{}, size), strings.NewReader(tail))).Want(http.StatusOK, fmt.Sprintf(`"big.zip":"%d bytes"`, size))
	}); used > size/4 {
		t.Errorf("an upload of %d bytes allocated %d", size, used)
	}
	if used := allocatedBy(func() {
		request, _ := http.NewRequest(http.MethodPost, w.URL+"/api/file/getFile", strings.NewReader(`{"path": "/data/`+w.Work+`/assets/big.bin"}`))
		request.Header.Set("Authorization", "Token "+w.Token)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if length, err := io.Copy(io.Discard, response.Body); length != size || err != nil {
			t.Errorf("got %d bytes: %v", length, err)
		}
	}); used > size/4 {
		t.Errorf("a download of %d bytes allocated %d", size, used)
	}
}
