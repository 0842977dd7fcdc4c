package undo

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gatewayd/upstream/kramdown"
)

// incidentalAttrs change when nobody has edited the block itself.
var incidentalAttrs = []string{"updated", "fold", "heading-fold", "scroll"}

// Fingerprint changes with the blocks' ids, order, text and attributes.
// It leaves out what SiYuan rewrites by itself: time stamps, spacers and the anchors of dynamic refs.
func Fingerprint(blocks ...kramdown.Block) string {
	var all strings.Builder
	for block := range (kramdown.Document{Blocks: blocks}).All() {
		attrs := block.Attrs.Map()
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			if !slices.Contains(incidentalAttrs, name) {
				all.WriteString(name + "=" + attrs[name] + "\x00")
			}
		}
		text := kramdown.Hide(ownText(*block), kramdown.Textmark, func(kramdown.Ref) bool { return true })
		all.WriteString(strconv.Itoa(len(block.Children)) + "\x00" + strings.ReplaceAll(text, "\u200b", "") + "\x00")
	}
	return Digest(all.String())
}

// DocumentFingerprint covers a document's title and attributes as well as its blocks.
func DocumentFingerprint(document kramdown.Document) string {
	return Fingerprint(kramdown.Block{Type: kramdown.TypeQuote, Attrs: document.Attrs, Children: document.Blocks})
}

// ownText is a leaf's source, or a container's marker.
func ownText(block kramdown.Block) string {
	block.Attrs, block.Children = "", nil
	return block.Kramdown()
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
