package kramdown

import (
	"html"
	"strings"
)

// maxRestored is the most bytes of anchors that one text gets back.
const maxRestored = 4 << 20

// anchorQueues holds stored dynamic anchors by target id, in reading order. Only those of orphans differ much.
type anchorQueues map[string][]string

func queueAnchors(text string, format Format) anchorQueues {
	queues := anchorQueues{}
	for ref := range printedRefs(text, format) {
		if ref.Dynamic && ref.closed && ref.to > ref.from && ref.Anchor != Placeholder {
			queues[ref.ID] = append(queues[ref.ID], text[ref.from:ref.to])
		}
	}
	return queues
}

// next takes the anchor for a ref to id. The last one serves for any further refs.
func (q anchorQueues) next(id string) string {
	queue := q[id]
	if len(queue) == 0 {
		return ""
	}
	if len(queue) > 1 {
		q[id] = queue[1:]
	}
	return plainMarkText(queue[0])
}

// restore replaces each Placeholder with its anchor where the ref is certain to stay a ref, and drops it elsewhere.
func (q anchorQueues) restore(s *survey, format Format) string {
	if !strings.Contains(s.text, Placeholder) {
		return s.text
	}
	if format == Textmark {
		format = Markdown
	}
	var out splicer
	// Each ref could take a long anchor, so that a short text would grow without bound.
	budget := maxRestored
	for ref := range printedRefs(s.text, format) {
		if !ref.closed || strings.Trim(ref.Anchor, " "+zeroWidth) != Placeholder {
			continue
		}
		anchor := ""
		if budget > 0 {
			anchor = escapeAnchor(q.next(ref.ID))
		}
		if budget -= len(anchor); !s.live[ref.start] || ref.start >= s.liveUntil {
			anchor = ""
		}
		switch {
		case ref.span && (anchor == "" || !ref.Dynamic):
			out.replace(ref.from, ref.to, html.EscapeString(ref.ID))
		case ref.span:
			out.replace(ref.from, ref.to, anchor)
		case ref.ID == "":
			out.replace(ref.start, ref.end, "") // Markdown cannot spell an orphan
		case anchor == "":
			out.replace(ref.start, ref.end, "(("+ref.ID+"))")
		default:
			out.replace(ref.start, ref.end, refMarkdown(ref.ID, anchor, true)) // a static one would be readable
		}
	}
	return out.apply(s.text)
}

// anchorEscaper leaves nothing in an anchor that could end it, its cell or its block, or close something opened before it.
var anchorEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "|", "&#124;", "`", "&#96;", "$", "&#36;", "]", "&#93;", `\`, "&#92;", "\n", " ", "\r", " ")

// escapeAnchor spells a hidden anchor so that no part of it can fall out of its ref, even a bold one.
func escapeAnchor(anchor string) string {
	var joined splicer
	for i := range occurrences(anchor, "<") {
		if mayNameTag(anchor[i+1:]) {
			joined.replace(i, i+1, "<"+joiner)
		}
	}
	return anchorEscaper.Replace(joined.apply(anchor))
}
