package document

import (
	"regexp"
	"slices"
	"strings"

	"github.com/88250/lute/editor"
)

// These are Unicode noncharacters, which are set aside for a program's own use.
const (
	// guard keeps lute from taking what follows it for markup. It is removed after parsing, also from code.
	guard = "\uFDD0"
	// maskedCaret stands for the character that lute takes for the editor's cursor.
	maskedCaret = "\uFDD1"
)

// Fences with these languages are not code, but blocks whose content their usual spelling could not hold.
const (
	rawMath = "{=math}"
	rawHTML = "{=html}"
)

const frontMatterNotice = "The YAML front matter was stored as a yaml code block, because SiYuan documents have none. " +
	"To set a document's tags or other attributes, use set_attributes."

var (
	mask   = strings.NewReplacer(guard, "\uFFFD", maskedCaret, "\uFFFD", editor.Caret, maskedCaret)
	unmask = strings.NewReplacer(guard, "", maskedCaret, editor.Caret)

	frontMatterStart = regexp.MustCompile(`^(?:#.*\n)*["']?[\pL\pN_$-][^\n:]*:(?:\s|$)`)
	fenceStart       = regexp.MustCompile("^(?:(```+)[^`~]*|(~~~+)[^~]*)$")
	embedLine        = regexp.MustCompile(`(?i)^\{\{\s*(?:(?:select|with)\b.*\bfrom\b|//!js).*\}\}$`)
	superBlockStart  = regexp.MustCompile(`(?i)^\{\{\{\s*(?:row|col)?$`)
	attrLine         = regexp.MustCompile(`^\{:(?:\s+[\w-]+="[^"]*")+\s*\}`)
	// notCheckBox matches the start of a link such as [x](…), which lute would take for a task.
	notCheckBox = regexp.MustCompile(`^\[[ xX]\]\S`)
)

// prepareLines respells the lines that lute's block parser would take for something that the writer did not mean.
// Formulas and front matter become fences, and text that only looks like the start of a block gets a guard.
func prepareLines(markdown string) (prepared string, notices []string) {
	lines := strings.Split(mask.Replace(markdown), "\n")
	out := make([]string, 0, len(lines))
	if end := frontMatterEnd(lines); end > 0 {
		out, lines, notices = appendFence(out, "", "yaml", lines[1:end]), lines[end+1:], []string{frontMatterNotice}
	}
	unclosed := map[string]int{} // for each closing marker, the line before which a search found none
	superBlocks := 0
	for i := 0; i < len(lines); i++ {
		prefix, rest, _ := cutContainers(lines[i])
		text := strings.TrimRight(rest, " \t")
		switch {
		case text == "":
		case (text[0] == '`' || text[0] == '~') && fenceStart.MatchString(text):
			end := guardFence(lines, i, prefix, text)
			out, i = append(out, lines[i:end]...), end
			if i == len(lines) {
				continue
			}
		case strings.HasPrefix(text, "<div") && !strings.HasSuffix(text, "</div>"):
			for ; i+1 < len(lines) && strings.TrimSpace(inside(lines[i+1], prefix)) != ""; i++ {
				out = append(out, lines[i])
			}
		case strings.HasPrefix(text, "$$") || strings.HasPrefix(text, `\[`):
			if formula, end := cutFormula(lines, i, prefix, text, unclosed); end >= 0 {
				out, i = appendFence(out, prefix, rawMath, formula), end
				continue
			}
			lines[i] = prefix + guard + rest
		case text[0] == '{' && superBlockStart.MatchString(text):
			superBlocks++
		case text == "}}}" && superBlocks > 0:
			superBlocks--
		case text[0] == '{' && attrLine.MatchString(text):
			// An item that has only its id would take the next line of attributes for its text.
			box := rest[len(attrLine.FindString(rest)):]
			if notCheckBox.MatchString(box) || strings.HasPrefix(box, "{") || box == "" && strings.Trim(prefix, "> \t") != "" {
				lines[i] = lines[i][:len(lines[i])-len(box)] + guard + box
			}
		case text[0] == '{' && !embedLine.MatchString(text), text[0] == '}', text[0] == '[' && notCheckBox.MatchString(text):
			lines[i] = prefix + guard + rest
		}
		out = append(out, lines[i])
	}
	return strings.Join(out, "\n") + "\n", notices
}

// frontMatterEnd gives the line that closes YAML front matter, or 0.
func frontMatterEnd(lines []string) int {
	isRule := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	if !isRule(lines[0]) {
		return 0
	}
	end := 1 + slices.IndexFunc(lines[1:], func(line string) bool { return isRule(line) || line == "..." })
	if end == 0 || !frontMatterStart.MatchString(strings.Join(lines[1:end], "\n")) {
		return 0
	}
	return end
}

// continuation is what the later lines of a block start with, if its first line starts with prefix.
func continuation(prefix string) string {
	return strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, prefix)
}

// inside takes from a line as much as it has of the continuation of prefix.
func inside(line, prefix string) string {
	for i := 0; i < len(prefix) && line != ""; i++ {
		if line[0] == prefix[i] && (line[0] == '>' || line[0] == '\t') || line[0] == ' ' && prefix[i] != '>' {
			line = line[1:]
		}
	}
	return line
}

// guardFence finds the line that closes a fence, and keeps the code before it from closing a super block or losing blank lines' spaces.
func guardFence(lines []string, start int, prefix, opening string) (end int) {
	fence := opening[:len(opening)-len(strings.TrimLeft(opening, opening[:1]))]
	for end = start + 1; end < len(lines); end++ {
		code := inside(lines[end], prefix)
		text := strings.TrimSpace(code)
		if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" && !strings.HasPrefix(code, "    ") {
			break
		}
		if text == "}}}" || text == "" && code != "" {
			lines[end] += guard
		}
	}
	return end
}

// cutFormula reads a formula between $$ and $$, or \[ and \], that starts a line and ends one. Without one, end is -1.
func cutFormula(lines []string, start int, prefix, text string, unclosed map[string]int) (formula []string, end int) {
	closing := "$$"
	if text[0] == '\\' {
		closing = `\]`
	}
	first := text[2:]
	if only, closed := strings.CutSuffix(first, closing); closed {
		// \[1\] is how Markdown escapes brackets.
		if strings.Contains(only+closing[:1], closing) || strings.TrimSpace(only) == "" || closing != "$$" && !looksLikeMath(only) && only[0] != ' ' {
			return nil, -1
		}
		return []string{only}, start
	}
	if strings.Contains(first, closing) || start < unclosed[closing] || closing != "$$" && first != "" && first[0] != ' ' && first[0] != '\\' {
		return nil, -1
	}
	if first != "" {
		formula = []string{first}
	}
	for end = start + 1; end < len(lines); end++ {
		line := inside(lines[end], prefix)
		if last, closed := strings.CutSuffix(strings.TrimRight(line, " \t"), closing); closed {
			return append(formula, last), end
		}
		if first != "" && strings.TrimSpace(line) == "" {
			break
		}
		formula = append(formula, line)
	}
	unclosed[closing] = end
	return nil, -1
}

func looksLikeMath(text string) bool { return strings.ContainsAny(text, `\^_=+<>{*`) }

func appendFence(out []string, prefix, language string, content []string) []string {
	fence, indent := fenceFor(strings.Join(content, "\n"), 3), continuation(prefix)
	out = append(out, prefix+fence+language)
	for _, line := range content {
		out = append(out, indent+line+guard)
	}
	return append(out, indent+fence)
}

// fenceFor gives a run of backticks that is longer than any in text.
func fenceFor(text string, least int) string {
	for run, i := 0, 0; i < len(text); i++ {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
