package policy

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
)

const (
	diaryID     = "20260101120000-abcdef"
	workID      = "20260202120000-work123"
	freshID     = "20260303120000-fresh12"
	kernelToken = "s3cr3tkerneltoken"
	sample      = `{
  "apiUrl": "http://127.0.0.1:6806",
  "token": "` + kernelToken + `",
  "notebooks": [
    { "id": "` + diaryID + `", "name": "个人笔记", "permissions": ["R", "W"] },
    { "id": "` + workID + `", "name": "Work", "permissions": ["NONE"] }
  ]
}
`
)

var (
	diary       = audit.Notebook{ID: diaryID, Name: "个人笔记"}
	work        = audit.Notebook{ID: workID, Name: "Work"}
	fresh       = audit.Notebook{ID: freshID, Name: "Fresh"}
	sampleRules = []audit.Rule{{ID: diary.ID, Name: diary.Name, Permissions: audit.Read | audit.Write}, {ID: work.ID, Name: work.Name}}
)

// edited gives the sample with each old text replaced by the new one after it.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

var savedForms = map[string]string{
	"clean":           sample,
	"byte order mark": byteOrderMark + sample,
	"CRLF":            edited("\n", "\r\n"),
	"one line":        edited("\n", ""),
	"comments":        "// mine\n" + edited(`["R", "W"] },`, "[/* yes */ \"R\", // and\n\"W\"] }, // private", `["NONE"] }`, `["NONE"] } // secret`) + "// end",
	"trailing commas": edited(`["NONE"] }`, `["NONE",], },`, "  ]\n", "  ],\n"),
	"one word":        edited(`["R", "W"]`, `"rw"`, `["NONE"]`, `"none"`),
	"empty list":      edited(`["NONE"]`, `[]`),
	"rewritten stamp": edited(`"token"`, `"revision": 4.0, "token"`),
	"padded token":    edited(kernelToken, " "+kernelToken+`\n`),
	"foreign keys":    edited(`"token"`, `"theme": {"a": [1]}, "apiKey": 1, "notebookId": "x", "$schema": "", "token"`, `"name"`, `"icon": "x", "note": "", "task": "x", "name"`),
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	for name, text := range savedForms {
		got, err := parse("config.json", []byte(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Token != kernelToken || got.APIURL != DefaultAPIURL || !slices.Equal(got.Rules.List(), sampleRules) {
			t.Errorf("%s: read as %q, %q, %v", name, got.APIURL, got.Token, got.Rules.List())
		}
	}
}

func TestSlipsNameTheirLineAndNeverTheToken(t *testing.T) {
	for _, test := range []struct {
		text string
		line int
		want string
	}{
		{"", 0, "empty"},
		{byteOrderMark + " \r\n", 0, "empty"},
		{"// nothing\n", 2, "ends too early"},
		{"null", 1, "one object"},
		{sample + "{}", 9, "not valid JSON"},
		{"\xff\xfe{\x00}\x00", 1, "UTF-8"},
		{strings.Repeat("[", maxFileBytes), 1, "brackets"},
		{edited("个人笔记", "\xb8\xf6\xc8\xcb"), 5, "UTF-8"},
		{edited(`"个人笔记",`, `"个人笔记"`), 5, "column 53"},
		{edited(`"`+kernelToken+`"`, kernelToken), 3, "not valid JSON"},
		{edited(`"`+kernelToken+`"`, `“`+kernelToken+`”`), 3, "straight double quotes"},
		{edited(kernelToken, kernelToken+`\x`), 3, "not valid JSON"},
		{edited(`"`+kernelToken+`"`, `["`+kernelToken+`"]`), 3, "must be text"},
		{edited("NONE", kernelToken), 6, "unknown permission"},
		{edited(`"notebooks"`, `"Notebooks"`), 4, `write "notebooks"`},
		{edited(`"notebooks"`, `"notebook"`), 4, `write "notebooks"`},
		{edited(`"notebooks"`, `"notebooks "`), 4, `write "notebooks"`},
		{edited(`"notebooks"`, `"books"`), 6, "has no effect"},
		{edited(`"apiUrl"`, `"api_url"`), 2, `write "apiUrl"`},
		{edited(`"token"`, `"tokne"`), 3, `write "token"`},
		{edited(`"token"`, `"gatewayd": {}, "token"`), 3, `write "gateway"`},
		{edited(`"token"`, `"gateway": [], "token"`), 3, "must be an object"},
		{edited(`"id"`, `"ID"`), 5, `write "id"`},
		{edited(`["NONE"]`, `["R"], "permisions": ["NONE"]`), 6, `write "permissions"`},
		{edited(`["NONE"]`, `["NONE"], "permissions": ["R"]`), 6, "appears twice"},
		{edited("  ]\n", "  ],\n\"notebook\\u0073\": []"), 8, "appears twice"},
		{edited(`, "permissions": ["NONE"]`, ""), 6, `no "permissions"`},
		{edited(`["NONE"]`, "null"), 6, "must be a list"},
		{edited(`["NONE"]`, `["NONE", "R"]`), 6, "NONE cannot"},
		{edited(workID, workID+" "), 6, `needs an "id"`},
		{edited(workID, strings.ToUpper(workID)), 6, `needs an "id"`},
		{edited(workID, workID[1:]), 6, `needs an "id"`},
		{edited(workID, "Work"), 6, `needs an "id"`},
		{edited(workID, diaryID), 6, "already listed on line 5"},
		{edited(`["NONE"]`, `["R", "W"], "aks": ["W"]`), 6, `write "ask"`},
		{edited(`["NONE"]`, `["R", "W"], "ask": ["R"]`), 6, `"ask" must be`},
		{edited(`["NONE"]`, `["R", "W"], "ask": true`), 6, `"ask" must be`},
		{edited(`"token"`, `"ask": ["D"], "token"`), 3, "has no effect"},
		{edited(`"token"`, `"document": [], "token"`), 3, `write "documents"`},
		{edited(`"token"`, `"pages": [{"id": "`+freshID+`", "permissions": []}], "token"`), 3, "has no effect"},
		{edited(`"token"`, `"documents": [{"id": "`+freshID+`"}], "token"`), 3, `document ` + freshID + ` has no "permissions"`},
		{edited(`"token"`, `"documents": [{"id": "`+workID+`", "permissions": "R"}], "token"`), 3, "already listed"},
		{edited(`"token"`, `"revision": "x", "token"`), 3, "a number that gatewayd keeps"},
		{`{"notebooks": null}`, 1, "must be a list"},
		{`{"notebooks": ["` + workID + `"]}`, 1, "a notebook must be"},
	} {
		_, err := parse("config.json", []byte(test.text))
		var got *Error
		if !errors.As(err, &got) || got.Line != test.line || !strings.Contains(got.Problem, test.want) || strings.Contains(got.Error(), kernelToken) {
			t.Errorf("%.300s\ngave %v; want %q on line %d", test.text, err, test.want, test.line)
		}
	}
}

func TestNoHalfWrittenFileIsValid(t *testing.T) {
	for name, text := range savedForms {
		for length := range strings.LastIndexByte(text, '}') + 1 {
			if _, err := parse("config.json", []byte(text[:length])); err == nil {
				t.Fatalf("%s: the first %d bytes are valid", name, length)
			}
		}
	}
}

func TestValidateGetsStandardJSONAndLines(t *testing.T) {
	text := edited("  ]\n", "  ],\n  \"gateway\": { // limits\n    \"a\": 1,\n    \"b\": [2,],\n  }\n")
	_, err := parse("config.json", []byte(text), func(s *Snapshot) error {
		if string(s.Gateway) != `{"a":1,"b":[2]}` {
			t.Errorf("Gateway = %s", s.Gateway)
		}
		return s.GatewayError("/b/0/absent", errors.New("bad "+kernelToken))
	})
	if want := "config.json: line 10: bad [token]"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestEditsKeepTheOwnersLayout(t *testing.T) {
	const entry = `{ "id": "` + freshID + `", "name": "Fresh", "permissions": ["R"] }`
	rules := []audit.Rule{{ID: diaryID, Name: `"Mine"`, Permissions: audit.Destructive}, {ID: fresh.ID, Name: fresh.Name, Permissions: audit.Read}}
	plain := edited(`"个人笔记"`, `"\"Mine\""`, `["R", "W"]`, `["D"]`, `["NONE"] }`, "[\"NONE\"] },\n    "+entry)
	for name, want := range map[string]string{
		"clean":           plain,
		"byte order mark": byteOrderMark + plain,
		"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
		"trailing commas": strings.NewReplacer(`["NONE"] }`, `["NONE",], }`, entry, entry+",", "  ]\n", "  ],\n").Replace(plain),
		"comments":        "// mine\n" + strings.NewReplacer(`["D"] },`, "/* yes */  // and\n[\"D\"] }, // private", `["NONE"] },`, `["NONE"] }, // secret`).Replace(plain) + "// end",
	} {
		if got := string(must(parse("config.json", []byte(savedForms[name]))).withRules(rules)); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

// FuzzConfig holds that a file is refused with an *Error, or else can be edited with no other effect.
func FuzzConfig(f *testing.F) {
	for _, text := range savedForms {
		f.Add([]byte(text), "a \"name\"\n*/")
	}
	f.Add([]byte("{ // none\n}"), "")
	f.Add([]byte(`{"gateway":{"a":1,},"notebooks":[{"id":"`+workID+"\",\"permissions\":[] // why\n}]}"), "x")
	f.Fuzz(func(t *testing.T, text []byte, name string) {
		before, err := parse("config.json", text)
		if err != nil {
			if _, ours := err.(*Error); !ours {
				t.Fatalf("error of type %T", err)
			}
			return
		}
		if !before.Gateway.IsValid() {
			t.Fatalf("Gateway = %q", before.Gateway)
		}
		if same := before.withRules(nil); before.tree.Find("/notebooks") != nil && !bytes.Equal(same, text) {
			t.Fatalf("no edit gave %q", same)
		}
		name = string([]rune(name))
		want := slices.Clone(before.Rules.List())
		if _, listed := before.Rules.Find(freshID); !listed {
			want = append(want, audit.Rule{ID: fresh.ID, Name: fresh.Name})
		}
		for i := range want {
			want[i].Name, want[i].Permissions = name, want[i].Permissions^audit.Write
		}
		after, err := parse("config.json", before.withRules(want))
		if err != nil {
			t.Fatalf("%v in %q", err, before.withRules(want))
		}
		if !slices.Equal(after.Rules.List(), want) || after.Token != before.Token || after.APIURL != before.APIURL || !bytes.Equal(after.Gateway, before.Gateway) {
			t.Fatalf("the edit gave %q", after.text)
		}
	})
}

// withRules gives the text with these rules changed or added.
func (s *Snapshot) withRules(rules []audit.Rule) []byte {
	next := version{accepted: accepted{Rules: s.written.All(), Revision: s.revision}}
	for _, rule := range rules {
		next.Rules = withRule(next.Rules, rule)
	}
	return s.edited(next)
}
