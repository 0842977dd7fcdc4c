package change_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

// fragile is Markdown from which SiYuan drops text when it is sent as it is.
var fragile = map[string]string{
	"code and marks": "`<img src=\"a.png\">` `<br>` `<http://a.example>` `[a](b 'c')` [`<b>`](http://a.example/?a=1&b=2 \"title\") " +
		`**List\<T>** and *a\<b>c* and ~~Map\<K, V>~~ **?a=1&copy=2**`,
	"mentions": "`((20200101120000-abcdefg \"x\"))` `<i>{: id=\"20200101120000-abcdefg\"}` " +
		"`<span data-type=\"block-ref\" data-id=\"20200101120000-abcdefg\">*x* &lt;</span>`",
}

// everywhere puts text in each kind of block that holds inlines.
func everywhere(text string) string {
	return fmt.Sprintf("%[1]s\n\n## %[1]s\n\n- %[1]s item\n\n> %[1]s\n\n|head|\n|---|\n|%[1]s|", text)
}

func TestCodeAndMarksReadBackAsTheyWereWritten(t *testing.T) {
	t.Parallel()
	for name, text := range fragile {
		t.Run(name, func(t *testing.T) { checkEveryTool(t, "`<b>x</b>` "+text) })
	}
}

func checkEveryTool(t *testing.T, text string) {
	w := servertest.NewWorld(t)
	content := everywhere(text)
	for tool, old := range map[string]string{"create_document": content, "append_to_document": "", "insert_block": "", "update_document": everywhere("old")} {
		id := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/" + tool, "content": old}).DocumentID
		arguments := args{"document_id": id, "content": content}
		switch tool {
		case "insert_block":
			call(t, w.Client, tool, with(arguments, "position", "end"))
		case "append_to_document", "update_document":
			call(t, w.Client, tool, arguments)
		}
		read := call(t, w.Client, "get_document_content", args{"document_id": id}).Content
		equal(t, tool, unpadded(read), content)
		for _, again := range []string{content, read} {
			writes := writesDuring(w, func() { call(t, w.Client, "update_document", args{"document_id": id, "content": again}) })
			equal(t, "writes of the same content after "+tool, len(writes), 0)
		}
		edited := call(t, w.Client, "update_block", args{"block_id": paragraph(t, w, id, "<b>x</b>"), "content": "Now " + text})
		equal(t, "an edit after "+tool, unpadded(body(w, id)), "Now "+content)
		undo(t, w.Client, edited).Want(http.StatusOK)
		equal(t, "its undo", unpadded(body(w, id)), content)
	}
}

// unpadded takes out the spaces with which SiYuan lines up a table.
func unpadded(markdown string) string {
	parts := strings.Split(markdown, "|")
	for i := range parts {
		parts[i] = strings.Trim(parts[i], " ")
	}
	return strings.Join(parts, "|")
}
