package content

import (
	"regexp"
	"strings"
	"sync"

	"github.com/88250/lute/ast"

	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// truncationMarker matches what MCP clients put in place of the part of a result that they leave out.
var truncationMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + strings.Join(truncationMarkers, "|")) })

var truncationMarkers = []string{
	// …8454 tokens truncated… (Codex), ... [120 lines truncated] ... (Claude Code), ... [9,000 characters omitted] ... (Gemini CLI)
	`(?:…|\.\.\.|\[)\s*[\[(]?\d[\d,]* (?:more )?(?:tokens|chars|characters|bytes|lines) (?:truncated|omitted)`,
	// [... omitted 12 of 300 lines ...] and [... output truncated to fit 10240 bytes ...] (older Codex)
	`\[(?:…|\.\.\.)\s*(?:omitted \d+ of \d+ lines|truncated \d+|output truncated)`,
	// [OUTPUT TRUNCATED - exceeded 25000 token limit] (Claude Code), ... [CONTENT TRUNCATED] ... (Gemini CLI)
	`\[(?:output|content|response|result) truncated`,
	`(?:…|\.\.\.)\s*[\[(](?:output )?truncated\b`,
	`truncated output \(original token count`,
	`tool output was too large and has been truncated`,
}

func markersIn(root *ast.Node) (markers []string) {
	for block := range document.Blocks(root) {
		if document.IsContainer(block) || !mentionsTruncation(block) {
			continue
		}
		markers = append(markers, truncationMarker().FindAllString(document.Text(block)+document.Source(block), -1)...)
	}
	return markers
}

// mentionsTruncation spares nearly all text the regular expression.
func mentionsTruncation(block *ast.Node) bool {
	for node := range document.Nodes(block) {
		text := string(node.Tokens) + node.TextMarkTextContent
		if strings.Contains(text, "runcated") || strings.Contains(text, "RUNCATED") || strings.Contains(text, "omitted") {
			return true
		}
	}
	return false
}

// refuseTruncation refuses a rewrite that brings in a client's marker: the caller has then not seen all that it replaces.
// An addition loses nothing, and may quote one.
func refuseTruncation(before, after *ast.Node) error {
	markers := markersIn(after)
	if len(markers) == 0 {
		return nil
	}
	held := counted[string]{}
	for _, marker := range markersIn(before) {
		held[marker]++
	}
	for _, marker := range markers {
		if !held.take(marker) && replacesText(before, after) {
			return problem.New(problem.Conflict, "the content has %q, which a client puts where it has cut a result short, so writing it would drop "+
				"the text that was cut; read again with a smaller max_chars, or change only what you mean to with replace_text", marker)
		}
	}
	return nil
}

func replacesText(before, after *ast.Node) bool {
	written := document.ByID(after)
	for block := range document.Blocks(before) {
		if !document.IsContainer(block) && !document.IsEmpty(block) &&
			(written[block.ID] == nil || document.Fingerprint(written[block.ID]) != document.Fingerprint(block)) {
			return true
		}
	}
	return false
}
