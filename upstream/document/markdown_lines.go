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

const (
	frontMatterNotice = "The YAML front matter was stored as a yaml code block, because SiYuan documents have none. " +
		"To set a document's tags or other attributes, use set_attributes."
	fenceNotice = "SiYuan keeps only a code block's language, so the further words on the line that opens one were not stored."
)

var (
	mask   = strings.NewReplacer(guard, "\uFFFD", maskedCaret, "\uFFFD", editor.Caret, maskedCaret)
	unmask = strings.NewReplacer(guard, "", maskedCaret, editor.Caret)

	frontMatterStart = regexp.MustCompile(`^(?:#.*\n)*["']?[^\s#>*:{][^\n:]*:(?:\s|$)`)
	fenceStart       = regexp.MustCompile("^(?:(```+)[^`~]*|(~~~+)[^~]*)$")
	embedLine        = regexp.MustCompile(`(?i)^\{\{\s*(?:(?:select|with)\b.*\bfrom\b|//!js).*\}\}$`)
	superBlockStart  = regexp.MustCompile(`(?i)^\{\{\{\s*(?:row|col)?$`)
	attrLine         = regexp.MustCompile(`^\{:(?:\s+[\w-]+="[^"]*")+\s*\}`)
	writtenID        = regexp.MustCompile(`^\{:[^}]*\sid="([^"]*)"`)
	// notCheckBox matches the start of a link such as [x](…), which lute would take for a task.
	notCheckBox = regexp.MustCompile(`^\[[ xX]\]\S`)
)

// prepareLines respells the lines that lute's block parser would take for something that the writer did not mean.
// Formulas and front matter become fences, and text that only looks like the start of a block gets a guard.
func prepareLines(markdown string) (prepared string, notices []string) {
	p := preparer{lines: strings.Split(mask.Replace(markdown), "\n"), unclosed: map[string]int{}}
	next := 0
	if end := frontMatterEnd(p.lines); end > 0 {
		p.addFence("", "", "yaml", p.lines[1:end])
		next, p.notices = end+1, []string{frontMatterNotice}
	}
	for next < len(p.lines) {
		next = p.add(next)
	}
	return strings.Join(p.out, "\n") + "\n", p.notices
}

type preparer struct {
	lines, out, notices []string
	// unclosed has for each marker that closes a formula the line before which a search found none.
	unclosed    map[string]int
	superBlocks int
}

// add deals with line i and any that belong to it, and gives the next line.
func (p *preparer) add(i int) int {
	prefix, rest, _ := cutContainers(p.lines[i])
	if id := writtenID.FindStringSubmatchIndex(rest); id != nil && !IsID(rest[id[2]:id[3]]) { // lute would panic
		rest = rest[:id[2]] + NewParagraph().ID + rest[id[3]:]
		p.lines[i] = prefix + rest
	}
	itemAttrs := ""
	if strings.HasPrefix(rest, "{") && strings.Trim(prefix, "> \t") != "" {
		itemAttrs = attrLine.FindString(rest)
		rest = rest[len(itemAttrs):]
	}
	text, isText := strings.TrimRight(rest, " \t"), false
	switch {
	case text == "":
		isText = itemAttrs != "" // or the item would take the next line of attributes for its text
	case (text[0] == '`' || text[0] == '~') && fenceStart.MatchString(text):
		return p.addCode(i, prefix, text)
	case strings.HasPrefix(text, "<div") && !strings.HasSuffix(text, "</div>"):
		for ; i+1 < len(p.lines) && continuesHTML(p.lines[i+1], prefix); i++ {
			p.out = append(p.out, p.lines[i])
		}
	case strings.HasPrefix(text, "$$") || strings.HasPrefix(text, `\[`):
		if formula, end := p.cutFormula(i, prefix, text); end >= 0 {
			p.addFence(prefix, itemAttrs, rawMath, formula)
			return end + 1
		}
		isText = true
	case text[0] == '{' && superBlockStart.MatchString(text):
		p.superBlocks++
	case text == "}}}" && p.superBlocks > 0:
		p.superBlocks--
	case text[0] == '{':
		isText = !embedLine.MatchString(text) && (attrLine.FindString(text) != text || itemAttrs != "")
	case text[0] == '#':
		p.lines[i] = prefix + itemAttrs + strings.Replace(rest, "{:", guard+"{:", 1) // in an item, lute would take these for the item's
	default:
		isText = text[0] == '}' || text[0] == '[' && notCheckBox.MatchString(text)
	}
	if isText {
		p.lines[i] = prefix + itemAttrs + guard + rest
	}
	p.out = append(p.out, p.lines[i])
	return i + 1
}

func continuesHTML(line, prefix string) bool {
	text := strings.TrimSpace(inside(line, prefix))
	return text != "" && !leaves(line, prefix) && !strings.HasPrefix(text, "{: id=")
}

// leaves reports whether a line lies outside the quotes and items that prefix opens.
func leaves(line, prefix string) bool {
	return strings.TrimSpace(prefix) != "" && strings.TrimSpace(inside(line, prefix)) != "" && !strings.ContainsRune(line[:min(len(line), len(prefix))], '\t') &&
		len(line)-len(inside(line, prefix)) < len(strings.TrimRight(prefix, " "))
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

// addCode adds a fenced block. It keeps the code from closing a super block, from being read as attributes,
// and from losing the spaces of blank lines.
func (p *preparer) addCode(start int, prefix, opening string) (next int) {
	info := strings.TrimLeft(opening, opening[:1])
	fence := opening[:len(opening)-len(info)]
	if strings.Contains(strings.Trim(info, " \t"), " ") && !slices.Contains(p.notices, fenceNotice) {
		p.notices = append(p.notices, fenceNotice)
	}
	p.out = append(p.out, p.lines[start])
	for next = start + 1; next < len(p.lines) && !leaves(p.lines[next], prefix); next++ {
		line := p.lines[next]
		code := inside(line, prefix)
		text := strings.Trim(code, " \t")
		if text == "}}}" || text == "" && code != "" {
			line += guard
		} else if strings.HasPrefix(text, "{:") {
			line = strings.Replace(line, "{:", guard+"{:", 1)
		}
		p.out = append(p.out, line)
		if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" && !strings.HasPrefix(code, "    ") {
			return next + 1
		}
	}
	return next
}

// cutFormula reads a formula between $$ and $$, or \[ and \], that starts a line and ends one. Without one, end is -1.
func (p *preparer) cutFormula(start int, prefix, text string) (formula []string, end int) {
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
	if strings.Contains(first, closing) || start < p.unclosed[closing] || closing != "$$" && first != "" && first[0] != ' ' && first[0] != '\\' {
		return nil, -1
	}
	if first != "" {
		formula = []string{first}
	}
	for end = start + 1; end < len(p.lines); end++ {
		line := inside(p.lines[end], prefix)
		if last, closed := strings.CutSuffix(strings.TrimRight(line, " \t"), closing); closed {
			return append(formula, last), end
		}
		if first != "" && strings.TrimSpace(line) == "" {
			break
		}
		formula = append(formula, line)
	}
	p.unclosed[closing] = end
	return nil, -1
}

func looksLikeMath(text string) bool { return strings.ContainsAny(text, `\^_=+<>{*`) }

func (p *preparer) addFence(prefix, itemAttrs, language string, content []string) {
	fence, indent := fenceFor(strings.Join(content, "\n"), 3), continuation(prefix)
	p.out = append(p.out, prefix+itemAttrs+fence+language)
	for _, line := range content {
		p.out = append(p.out, indent+line+guard)
	}
	p.out = append(p.out, indent+fence)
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
