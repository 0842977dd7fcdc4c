package proxy

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/api.md")

func TestEveryRowDeclaresItself(t *testing.T) {
	paths := map[string]bool{}
	for _, group := range Refusals() {
		for _, path := range group.Paths {
			paths[path] = true
		}
	}
	for _, endpoint := range Endpoints() {
		if paths[endpoint.Path] {
			t.Errorf("%s is listed twice", endpoint.Path)
		}
		paths[endpoint.Path] = true
		needs := endpoint.Any | endpoint.Every
		for _, target := range endpoint.Targets() {
			needs |= target.Needs
		}
		if endpoint.Open != (needs == audit.None) {
			t.Errorf("%s must be open or need a permission, and not both", endpoint.Path)
		}
		if needs&^audit.Read != audit.None && !endpoint.Writes {
			t.Errorf("%s needs %s, but is not marked as a write", endpoint.Path, needs)
		}
		if _, ok := endpoint.Arguments.FieldByName("RequestID"); !ok {
			t.Errorf("%s does not embed ignoredFields", endpoint.Path)
		}
		checkArguments(t, endpoint.Path, endpoint.Arguments)
	}
}

func checkArguments(t *testing.T, path string, arguments reflect.Type) {
	if arguments = innermost(arguments); arguments.Kind() != reflect.Struct {
		return
	}
	for _, field := range strict.Fields(arguments) {
		rules := strings.Split(field.Tag.Get("validate"), ",")
		if (slices.Contains(rules, "id") || slices.Contains(rules, "notebook")) && field.Tag.Get("target") == "" {
			t.Errorf("%s: the id %s has no target tag", path, field.Name)
		}
		if field.Type == reflect.TypeFor[ignored]() && !field.Omittable {
			t.Errorf("%s: %s would reach the kernel", path, field.Name)
		}
		checkArguments(t, path, field.Type)
	}
}

func TestPlainTemplates(t *testing.T) {
	for template, want := range map[string]bool{
		``:      true,
		`/text`: true,
		`/daily note/{{now | date "2006/01"}}/{{now | date "2006-01-02"}}`:               true,
		`{{$d := now | dateModify "-24h"}}{{$d.Year}}-W{{printf "%02d" (ISOWeek $d)}}`:   true,
		`{{if eq (Weekday now) 0}}rest{{else}}{{(now).Month | toString | upper}}{{end}}`: true,
		`querySQL {{"getBlock" | replace "B" "-b"}}{{/* getBlock */}}`:                   true,
		`{{querySQL "SELECT 1"}}`: false,
		`{{"x" | getBlock}}`:      false,
		`{{if true}}{{else if (statBlock "x").RuneCount}}{{end}}`:        false,
		`{{print (list (getHPathByID "x"))}}`:                            false,
		`{{define "a"}}{{getBlock "x"}}{{end}}{{template "a"}}`:          false,
		`{{define ""}}{{getBlock "x"}}{{end}}`:                           false,
		`{{define "a"}}{{getBlock "x"}}{{end}}`:                          false,
		`{{range 999999999999}}{{end}}`:                                  false,
		`{{repeat 999999999 "x"}}`:                                       false,
		`{{printf "%999999d" 1}}`:                                        false,
		`{{"x"` + strings.Repeat(` | replace "x" "xxxxxxxx"`, 12) + `}}`: false,
		`{{$a := "x"}}` + strings.Repeat(`{{$a = cat $a $a}}`, 40):       false,
		`{{unclosed`: false,
	} {
		if got := isPlainTemplate(template); got != want {
			t.Errorf("%s: plain is %t", template, got)
		}
	}
}

func decodeBody(endpoint *Endpoint, body []byte) (*Call, error) {
	request := httptest.NewRequest(http.MethodPost, endpoint.Path, bytes.NewReader(body))
	request.Header.Set("Content-Type", "multipart/form-data; boundary=edge")
	return endpoint.decode(request)
}

// Whatever is accepted must mean the same once encoded for the kernel, and whatever is not must be the caller's fault.
func FuzzDecode(f *testing.F) {
	const id = "20260101120000-abc1234"
	for _, seed := range []string{
		``, `null`, `{"id":"@"}`, `{"id":"@","\u0069d":"x"}`, `{"ids":["@"],"mode":"md","app":[1]}`, `{"notebook":"@","path":"/@/@.sy","title":""}`,
		`{"blocks":[{"parentID":"@","nextID":"","dataType":"markdown","data":"((@))"}]}`, `{"path":"/data/@/../@/x"}`, `{"id":"@","attrs":{"ID":"@","a":null}}`,
		`{"query":"a","method":3,"paths":["@/@"]}`, `{"template":"{{now.Year}}"}`, `{"avID":"@","srcs":[{"id":"@"}]}`, `{"notebook":"@","conf":{"name":""}}`,
		`{"fromPaths":["/@.sy"],"toNotebook":"@","toPath":"/"}`,
		"--edge\r\nContent-Disposition: form-data; name=\"file[]\"; filename=\"a\"\r\n\r\nx\r\n--edge--",
	} {
		f.Add([]byte(strings.ReplaceAll(seed, "@", id)))
	}
	endpoints := Endpoints()
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, endpoint := range endpoints {
			call, err := decodeBody(endpoint, body)
			if err != nil {
				if status := problem.From(err).Status; status/100 != 4 {
					t.Fatalf("%s: status %d: %v", endpoint.Path, status, err)
				}
				continue
			}
			if _, streams := call.arguments.(requestReader); streams {
				continue
			}
			forwarded, err := json.Marshal(call.arguments)
			if err != nil {
				t.Fatalf("%s: %v", endpoint.Path, err)
			}
			again, err := decodeBody(endpoint, forwarded)
			if err != nil || !reflect.DeepEqual(again.request, call.request) {
				t.Fatalf("%s was judged as %+v, but forwarded as %s (%v)", endpoint.Path, call.request, forwarded, err)
			}
		}
	})
}

func TestTheManualListsTheTable(t *testing.T) {
	const path, marker = "../../docs/api.md", "<!-- The rest is generated: go test ./server/proxy -run Manual -update -->\n"
	manual, err := os.ReadFile(path)
	written, _, found := strings.Cut(string(manual), marker)
	if err != nil || !found {
		t.Fatalf("%s has no generated part: %v", path, err)
	}
	want := written + marker + endpointTables()
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(manual) != want {
		err = fmt.Errorf("%s is out of date; run this test with -update", path)
	}
	if err != nil {
		t.Error(err)
	}
}

func endpointTables() string {
	var out strings.Builder
	out.WriteString("\n## Endpoints\n\n`*` marks a required argument. \"`id`: R\" means R on the notebook that `id` leads to.\n\n| Under `/api/` | Arguments | Needs | Differences from SiYuan |\n|---|---|---|---|\n")
	for _, endpoint := range slices.SortedFunc(slices.Values(Endpoints()), func(a, b *Endpoint) int { return strings.Compare(a.Path, b.Path) }) {
		var names, needs []string
		for _, field := range strict.Fields(endpoint.Arguments) {
			if required := strings.HasPrefix(field.Tag.Get("validate"), "required"); required {
				names = append(names, field.Name+`\*`)
			} else if field.Type != reflect.TypeFor[ignored]() {
				names = append(names, field.Name)
			}
		}
		for scope, permissions := range map[string]audit.Permissions{"any": endpoint.Any, "every": endpoint.Every} {
			if permissions != audit.None {
				needs = append(needs, strings.Join(permissions.Letters(), "")+" on "+scope+" notebook")
			}
		}
		for _, target := range endpoint.Targets() {
			needs = append(needs, "`"+target.Argument+"`: "+strings.Join(target.Needs.Letters(), ""))
			if target.Subtree {
				needs[len(needs)-1] += ", also below"
			}
		}
		if endpoint.Open {
			needs = []string{"a token"}
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", strings.TrimPrefix(endpoint.Path, "/api/"), strings.Join(names, ", "), strings.Join(needs, "; "), endpoint.Note)
	}
	out.WriteString("\n## Refused\n\nThese, and any path that is in neither table, give 403 whatever the permissions.\n\n| Under `/api/` | Why | Instead |\n|---|---|---|\n")
	for _, group := range Refusals() {
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", strings.ReplaceAll(strings.Join(group.Paths, "`, `"), "/api/", ""), group.Why, group.Instead)
	}
	return out.String()
}
