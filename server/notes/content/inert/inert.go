// Package inert finds what SiYuan's window would run, or load from another host, when it shows a note.
// It is pure, and judges by allow-lists: what it does not know is a hazard.
package inert

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Hazard is one thing in a note that is more than text.
type Hazard struct {
	// Reason completes "the content has …", and says what to write instead.
	Reason string
	// Source is the text at fault. It tells a new hazard from one that the owner put there.
	Source string
	// Host is set if the only fault is that the window loads Source from that host.
	Host string
}

// pattern compiles on first use, so that a daemon that only reads does not hold it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// findings collects the hazards of one piece of a note.
type findings []Hazard

func (f *findings) refuse(reason, source string) {
	*f = append(*f, Hazard{Reason: reason, Source: source})
}

// invisible is what SiYuan removes on the way to the window, so that it could split a keyword: its caret and zero-width spaces.
var invisible = strings.NewReplacer("\u2038", "", "\u200b", "", "\u200d", "", "\ufeff", "", "\x00", "", "<wbr>", "")

// maxUnescapes is more than the kernel and the window together apply to any text.
const maxUnescapes = 8

// readings gives text as it is and after each round of HTML unescaping, since the number of rounds differs from renderer to renderer.
func readings(text string) []string {
	all := []string{text}
	for range maxUnescapes {
		next := invisible.Replace(text)
		if next == text {
			next = html.UnescapeString(text)
		}
		if next == text {
			return all
		}
		text, all = next, append(all, next)
	}
	// Each of the owner's edits may take off another layer, so what lies deeper counts as the worst.
	return append(all, "<script>")
}

const (
	activeAttribute = `(?:on[a-z]{3,}|style|[a-z]*src[a-z]*|(?:xlink:)?href|data(?:-[\w-]+)?|background|poster|content|(?:form)?action|attributename|aria-label)\s*=`
	activeTag       = `<(?:script|style)[\s/>]|<[a-z](?:[^>]|"[^"]*"|'[^']*')*[\s/"']` + activeAttribute
)

var (
	activeInElement = pattern(`(?is)` + activeTag)
	// Inside an attribute, a double quote does what a tag's start does in an element.
	activeAnywhere = pattern(`(?is)` + activeTag + `|"(?:.*[\s/"'])?` + activeAttribute)
)

// Text judges a plain value, such as a title or a memo. The window puts some of these into HTML unescaped.
func Text(value string) []Hazard {
	var found findings
	found.text(value)
	return found
}

func (f *findings) text(value string) {
	if strings.ContainsAny(value, `<"&`) && slices.ContainsFunc(readings(value), activeAnywhere().MatchString) {
		f.refuse("text that SiYuan's window would read as HTML which runs or loads something; leave out the tag or the attribute", value)
	}
}

var (
	schemePattern = pattern(`^[^/?#]*:`)
	linkScheme    = pattern(`(?i)^(?:https?://|//|mailto:|tel:|siyuan://blocks/)`)
	webAddress    = pattern(`(?i)^(?:https?:)?//`)
	rasterData    = pattern(`^data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]*$`)
	dotSegment    = pattern(`(?i)(?:^|/|%2f|%5c)(?:\.|%2e){2}`)
)

// isPlainPath reports whether address names a file on the kernel's origin. With a query it could be
// /api/network/proxy, which serves any host's content from that origin.
func isPlainPath(address string) bool {
	if schemePattern().MatchString(address) || strings.HasPrefix(address, "//") ||
		strings.ContainsFunc(address, func(r rune) bool { return r < ' ' || r == '\\' }) {
		return false
	}
	if strings.HasPrefix(address, "assets/") {
		return !dotSegment().MatchString(address)
	}
	return !strings.Contains(address, "?")
}

// Link judges an address that the window opens on a click.
func Link(address string) []Hazard {
	var found findings
	found.link(address)
	return found
}

func (f *findings) link(address string) {
	f.text(address)
	for _, reading := range readings(address) {
		if reading = strings.TrimSpace(reading); !linkScheme().MatchString(reading) && !isPlainPath(reading) {
			f.refuse("a link that could start a program; links may use http, https, mailto, tel, siyuan://blocks/ or assets/", address)
			return
		}
	}
}

// Load judges an address that the window fetches without a click.
func Load(address string) []Hazard {
	var found findings
	found.load(address)
	return found
}

func (f *findings) load(address string) {
	if rasterData().MatchString(address) {
		return
	}
	f.text(address)
	host := ""
	for i, reading := range readings(address) {
		reading = strings.TrimSpace(reading)
		named := hostOf(reading)
		if (named == "" && !isPlainPath(reading)) || (i > 0 && named != host) {
			f.refuse("an image or other file at an address that is neither an asset nor http(s); upload the file and use its assets/ path", address)
			return
		}
		host = named
	}
	if host != "" {
		*f = append(*f, Hazard{Reason: "an image, frame or other file that SiYuan's window would load from " + host, Source: address, Host: host})
	}
}

var plainHost = pattern(`^[\p{L}\p{N}_.:-]+$`)

// hostOf gives the host of a web address, or nothing if a browser might read another one.
func hostOf(address string) string {
	if !webAddress().MatchString(address) {
		return ""
	}
	authority := webAddress().ReplaceAllString(address, "")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	parsed, err := url.Parse("//" + authority)
	if err != nil || parsed.User != nil || !plainHost().MatchString(parsed.Hostname()) {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

// IsHost reports whether name can be a Hazard's Host.
func IsHost(name string) bool { return name != "" && hostOf("//"+name) == strings.ToLower(name) }
