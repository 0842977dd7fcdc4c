package undo

import (
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gatewayd/upstream/kramdown"
)

// incidentalAttrs change when nobody has edited the block itself.
var incidentalAttrs = []string{"updated", "fold", "heading-fold", "scroll"}

// Fingerprint changes with the blocks' ids, order, text and attributes.
// It leaves out what SiYuan rewrites by itself: time stamps, spacers, padding, entities and the anchors of dynamic refs.
func Fingerprint(blocks ...kramdown.Block) string {
	var all strings.Builder
	for block := range (kramdown.Document{Blocks: blocks}).All() {
		attrs := block.Attrs.Map()
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			if !slices.Contains(incidentalAttrs, name) && strings.Trim(attrs[name], "|") != "" {
				all.WriteString(name + "=" + attrs[name] + "\x00")
			}
		}
		all.WriteString(strconv.Itoa(len(block.Children)) + "\x00" + ownText(*block) + "\x00")
	}
	return Digest(all.String())
}

// DocumentFingerprint covers a document's title and attributes as well as its blocks.
func DocumentFingerprint(document kramdown.Document) string {
	return Fingerprint(kramdown.Block{Type: kramdown.TypeQuote, Attrs: document.Attrs, Children: document.Blocks})
}

var tableRule = regexp.MustCompile(` ?-{3,}`)

// ownText is a leaf's source, or a container's marker.
func ownText(block kramdown.Block) string {
	block.Attrs, block.Children = "", nil
	text := block.Kramdown()
	if block.Type == kramdown.TypeCode {
		return text
	}
	text = kramdown.Hide(text, kramdown.Textmark, func(kramdown.Ref) bool { return true })
	if block.Type == kramdown.TypeTable {
		text = tableRule.ReplaceAllString(text, "-")
	}
	return strings.TrimRight(html.UnescapeString(strings.ReplaceAll(text, "\u200b", "")), " ")
}

// wordings has a short hash of the letters and digits of each leaf with any. It outlasts SiYuan's respelling of markup.
func wordings(blocks ...kramdown.Block) (hashes []string) {
	for block := range (kramdown.Document{Blocks: blocks}).All() {
		if block.IsContainer() {
			continue
		}
		words := strings.FieldsFunc(block.Text(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) > 0 {
			hashes = append(hashes, Digest(strings.Join(words, ""))[:12])
		}
	}
	return hashes
}
