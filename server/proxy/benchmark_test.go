package proxy_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

// BenchmarkPlainCall is one checked and audited call, from the router to a kernel that gives a fixed 1 KB.
// Its figures include that kernel's HTTP server.
func BenchmarkPlainCall(b *testing.B) {
	const notebook = "20260101120000-abc1234"
	fixed := []byte(`{"code":0,"msg":"","data":{"notebooks":[],"text":"` + strings.Repeat("x", 970) + `"}}`)
	kernel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Write(fixed) }))
	defer kernel.Close()
	gateway := servertest.Start(b, servertest.Options{KernelURL: kernel.URL, Config: `{"notebooks": [{"id": "` + notebook + `", "permissions": ["R"]}]}`})
	router, arguments, body := gateway.Server.Routes().(http.Handler), []byte(`{"notebook":"`+notebook+`"}`), bytes.NewReader(nil)
	request := httptest.NewRequest(http.MethodPost, gateway.URL+"/api/notebook/getNotebookConf", nil)
	request.Header.Set("Authorization", "Token "+gateway.Token)
	request.Body, request.ContentLength = io.NopCloser(body), int64(len(arguments))
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(arguments)
		reply := &httptest.ResponseRecorder{}
		if router.ServeHTTP(reply, request); reply.Code != http.StatusOK {
			b.Fatalf("status %d", reply.Code)
		}
	}
}

// BenchmarkWrites times each kind of write in a document of 10 and of 5,000 paragraphs.
func BenchmarkWrites(b *testing.B) {
	for _, size := range []int{10, 5000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			w := servertest.NewWorld(b)
			id := w.Owner.CreateDoc(w.Work, "/Timed", "# Top\n\n#tag0#\n\n"+strings.Repeat("Some words that fill one paragraph.\n\n", size))
			var rows []struct {
				ID string `json:"id"`
			}
			w.Owner.Flush()
			w.Owner.Query("SELECT id FROM blocks WHERE root_id = '"+id+"' AND (type = 'h' OR content LIKE 'Some%') ORDER BY type LIMIT 2", &rows)
			heading, block, round := rows[0].ID, rows[1].ID, 0
			text := func() string { return "text " + strconv.Itoa(round) }
			for _, job := range []struct {
				name string
				call func() (string, args)
			}{
				{"append", func() (string, args) { return "/api/block/appendBlock", markdown(text(), args{"parentID": id}) }},
				{"update", func() (string, args) { return "/api/block/updateBlock", markdown(text(), args{"id": block}) }},
				{"attributes", func() (string, args) { return "/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"memo": text()}} }},
				{"rename", func() (string, args) { return "/api/filetree/renameDocByID", args{"id": id, "title": text()} }},
				{"fold", func() (string, args) {
					return "/api/block/" + []string{"fold", "unfold"}[round%2] + "Block", args{"id": heading}
				}},
			} {
				for name, post := range map[string]func(string, args){
					"kernel":  func(path string, arguments args) { w.Owner.Call(path, arguments, nil) },
					"gateway": func(path string, arguments args) { w.Post(path, arguments).Data(nil) },
				} {
					b.Run(job.name+"/"+name, func(b *testing.B) {
						for w.Owner.Flush(); b.Loop(); round++ {
							post(job.call())
						}
					})
				}
			}
		})
	}
}

// BenchmarkRetagging renames a tag that 1 and 100 documents carry.
func BenchmarkRetagging(b *testing.B) {
	for _, documents := range []int{1, 100} {
		b.Run(strconv.Itoa(documents), func(b *testing.B) {
			w := servertest.NewWorld(b)
			for i := range documents {
				w.Owner.CreateDoc(w.Work, "/"+strconv.Itoa(i), "a #tag0# b")
			}
			w.Owner.Flush()
			for round := 0; b.Loop(); round++ {
				w.Tool("batch_replace_tag", args{"old_tag": "tag" + strconv.Itoa(round), "new_tag": "tag" + strconv.Itoa(round+1), "notebook_id": w.Work}).
					Want(http.StatusOK, `"changed_documents":`+strconv.Itoa(documents))
			}
		})
	}
}
