package proxy_test

import (
	"net/http"
	"testing"

	"gatewayd/server/servertest"
)

func TestArgumentsOfSiYuan38AreAdmitted(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/Plan", "# word first\n\n## word second")
	w.Owner.Flush()
	type args = servertest.Args
	for _, subtypes := range []args{{"h2": true}, {"heading": args{"h1": false, "h2": true}, "list": args{}}} {
		w.Post("/api/search/fullTextSearchBlock", args{"query": "word", "types": args{"heading": true}, "subTypes": subtypes, "searchHPath": false}).
			Want(http.StatusOK, "second").Lacks("first")
	}
	w.Post("/api/block/getBlockKramdown", args{"id": id, "ids": []string{id}}).Want(http.StatusOK, "first")
	w.Post("/api/export/exportMdContent", args{"id": id, "headingNumber": false, "preserveTaskMarkers": true}).Want(http.StatusOK, "first")
	w.Post("/api/filetree/createDocWithMd", args{"notebook": w.Work, "path": "/New", "markdown": "x", "sortTargetID": id, "sortPosition": "after"}).Want(http.StatusOK)
	w.Post("/api/filetree/createDocWithMd", args{"notebook": w.Work, "path": "/Other", "markdown": "x", "docCreateTemplatePath": "a.md"}).Want(http.StatusBadRequest, "unknown argument")
}
