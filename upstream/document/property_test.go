package document

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/88250/lute/ast"
)

var Seeds = flag.Int("seeds", 300, "how many generated documents the property tests try")

// Exact spells out all that is stored of a document's body, but for update times, spacers and how text is cut into nodes.
func Exact(root *ast.Node) string {
	var out strings.Builder
	for n := range Nodes(root) {
		switch {
		case n == root || n.Type == ast.NodeKramdownSpanIAL:
		case n.Type == ast.NodeText:
			out.Write(n.Tokens)
		case n.Type == ast.NodeLinkText || n.Type == ast.NodeLinkTitle:
			out.WriteString(unescapeAttr(string(n.Tokens)))
		default:
			// These are left over from parsing, or are spelt in several ways.
			alone := cloneAlone(n)
			if alone.RemoveIALAttr("updated"); n.ID == "" {
				alone.RemoveIALAttr("id")
			}
			if strings.Trim(n.IALAttr("colgroup"), "|") == "" {
				alone.RemoveIALAttr("colgroup")
			}
			if n.Type == ast.NodeTextMark || n.Type == ast.NodeBackslash || strings.HasPrefix(n.Type.String(), "NodeTable") {
				alone.Tokens, alone.TableAligns, alone.TextMarkTextContent = nil, nil, unescapeAttr(n.TextMarkTextContent)
			}
			out.WriteString("\n" + string(Store(alone)) + "\n")
		}
	}
	return strings.ReplaceAll(out.String(), zeroWidth, "")
}

// Differences shows the lines in which two texts differ.
func Differences(got, want string) (lines string) {
	a, b := strings.Split(got, "\n"), strings.Split(want, "\n")
	for _, h := range compare(a, b) {
		if !h.same {
			lines += "got  " + strings.Join(a[h.oldFrom:h.oldTo], "⏎") + "\nwant " + strings.Join(b[h.newFrom:h.newTo], "⏎") + "\n"
		}
	}
	return lines
}

var GeneratedWord = regexp.MustCompile(`w\d+w`)

func TestChangingOneWordChangesNothingElse(t *testing.T) {
	for seed := range *Seeds {
		stored := Generate(t, seed)
		read := Markdown(seed%2 == 0, stored)
		if got := Exact(Align(stored, stored, mustParse(t, read))); got != Exact(stored) {
			t.Errorf("seed %d: an unchanged read changes the document\n%s\n%s", seed, read, Differences(got, Exact(stored)))
		}
		words := GeneratedWord.FindAllString(read, -1)
		for i := seed % 3; i < len(words); i += 1 + len(words)/3 {
			wanted := Align(stored, stored, mustParse(t, strings.Replace(read, words[i], "quokka", 1)))
			edits, err := Edits(stored, wanted)
			if err != nil || len(edits) != 1 || edits[0].Action != ActionUpdate {
				t.Errorf("seed %d: changing %s takes %d edits, %v\n%s\n%s", seed, words[i], len(edits), err, read, Diff(stored, wanted))
				continue
			}
			sent, _ := LoadDOM(edits[0].Data)
			block, old := sent.FirstChild, Find(stored, edits[0].ID)
			if got, want := Exact(New(block)), strings.Replace(Exact(New(Clone(old))), words[i], "quokka", 1); got != want {
				t.Errorf("seed %d: changing %s changes more\n%s\n%s", seed, words[i], Markdown(false, old), Differences(got, want))
			}
		}
	}
}

func TestAReadWrittenElsewhereReadsTheSame(t *testing.T) {
	for seed := range *Seeds {
		stored := Generate(t, seed)
		read := Markdown(false, stored)
		copied := mustParse(t, read)
		if again := Markdown(false, copied); again != read {
			t.Errorf("seed %d:\n%s\n%s", seed, read, Differences(again, read))
		}
		if got, want := strings.Fields(Text(copied)), strings.Fields(Text(stored)); strings.Join(got, " ") != strings.Join(want, " ") {
			t.Errorf("seed %d: the text changes\n%s\n%s", seed, read, Differences(Text(copied), Text(stored)))
		}
	}
}

func TestATreeSurvivesStoreAndLoad(t *testing.T) {
	for seed := range 50 {
		stored := Generate(t, seed)
		loaded, err := Load(Store(stored))
		if err != nil || Exact(loaded) != Exact(stored) || Fingerprint(loaded) != Fingerprint(stored) {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// jumble is Markdown as nobody would write it.
func (a *author) jumble() string {
	var text strings.Builder
	for range 1 + a.IntN(14) {
		text.WriteString(a.pick(a.pick(awkward...), a.pick(awkward...), " "+a.word()+" ", a.word(),
			a.pick("\n", "\n\n", "\n- ", "\n  ", "\n> ", "\n1. ", "\n# ", "\n- [ ] ", "\n|a|b|\n|-|-|\n|", "\n{{{\n", "\n> [!TIP] ")))
	}
	return text.String()
}

func TestNoWordOfAnyMarkdownIsLost(t *testing.T) {
	for seed := range 3 * *Seeds {
		a := newAuthor(seed)
		markdown := a.jumble()
		parsed, err := ParseMarkdown(t.Context(), markdown)
		if err != nil {
			t.Errorf("%q: %v", markdown, err)
			continue
		}
		read := Markdown(false, parsed.Root)
		for _, word := range GeneratedWord.FindAllString(markdown, -1) {
			if !strings.Contains(read, word) && len(parsed.Notices) == 0 {
				t.Errorf("%q loses %s: %q", markdown, word, read)
			}
		}
		checkAlign(t, markdown, a.jumble())
	}
}
