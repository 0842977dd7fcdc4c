package inert

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/88250/lute/html"
)

// These elements leave the HTML tokenizer in its plain state, unlike svg, math, textarea and their like,
// so a browser sees the same tags as this file does.
var inertElements = strings.Fields(`a abbr address article aside audio b bdi bdo big blockquote br caption center cite code col colgroup
	dd del details dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr i iframe img ins kbd li main mark meter nav
	ol p picture pre progress q rp rt ruby s samp section small source span strike strong sub summary sup
	table tbody td tfoot th thead time tr tt u ul var video wbr`)

var inertHTMLAttributes = strings.Fields(`align allow allowfullscreen alt autoplay border cellpadding cellspacing class color colspan
	contenteditable controls datetime dir face frameborder framespacing height id lang loading loop markdown max min muted name open
	referrerpolicy rel rowspan sandbox scope scrolling size span spellcheck start target title type valign value width`)

// A name such as "String" in List<String> is no element of HTML's, and a browser ignores it.
var activeElement = pattern(`[-:]|^(?:script|style|svg|math|template|textarea|title|xmp|plaintext|no(?:script|embed|frames)|` +
	`select|frameset|object|embed|applet|form|base|link|meta|webview)$`)

const htmlAdvice = "; use plain formatting tags, or put the HTML in a code block"

// html judges HTML source.
func (f *findings) html(source string) {
	var found findings
	for _, reading := range readings(source) {
		var inReading findings
		inReading.tags(reading)
		for _, hazard := range inReading {
			if hazard.Host == "" {
				// Any edit of HTML that can run makes it new.
				f.refuse(hazard.Reason, source)
				return
			}
		}
		if len(inReading) > len(found) || !sameHosts(inReading, found) {
			found = append(found, inReading...)
		}
	}
	*f = append(*f, found...)
}

func sameHosts(some, others []Hazard) bool {
	return slices.EqualFunc(some, others, func(one, other Hazard) bool { return one.Host == other.Host })
}

func (f *findings) tags(source string) {
	tokenizer := html.NewTokenizer(strings.NewReader(source))
	for inFrame := false; ; {
		kind := tokenizer.Next()
		raw := string(tokenizer.Raw())
		switch token := tokenizer.Token(); {
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken:
			f.element(token)
			inFrame = token.Data == "iframe"
		case kind == html.EndTagToken:
			inFrame = false
		// A comment, a frame's content and an unfinished tag are where parsers differ.
		case kind != html.TextToken || inFrame:
			if activeInElement().MatchString(raw) {
				f.refuse("HTML with an unfinished or hidden tag"+htmlAdvice, raw)
			}
		}
		if kind == html.ErrorToken {
			return
		}
	}
}

func (f *findings) element(tag html.Token) {
	if !slices.Contains(inertElements, tag.Data) && (len(tag.Attr) > 0 || activeElement().MatchString(tag.Data)) {
		f.refuse("the HTML element <"+shorten(tag.Data)+">, which could run"+htmlAdvice, "")
	}
	for _, attribute := range tag.Attr {
		switch name, value := attribute.Key, attribute.Val; {
		case name == "style":
			f.style(value)
		case name == "href" && tag.Data == "a":
			f.link(value)
		case isAddressAttribute(name):
			f.load(value)
			if file, _, _ := strings.Cut(value, "#"); tag.Data == "iframe" && hostOf(value) == "" && value != "" &&
				(!strings.HasPrefix(file, "assets/") || strings.Contains(file, "?") || !IsInertFile(file)) {
				f.refuse("a frame or widget that would run with SiYuan's own rights; link to the file instead", "")
			}
		case slices.Contains(inertHTMLAttributes, name):
			f.text(value)
		default:
			f.refuse("the HTML attribute "+shorten(name)+", which could run or load something"+htmlAdvice, "")
		}
	}
}

func isAddressAttribute(name string) bool {
	return name == "src" || name == "data-src" || name == "poster"
}

func shorten(name string) string { return strings.ToValidUTF8(name[:min(len(name), 40)], "") }

// withLinks gives HTML in which each element that loads an unwanted address is a link to it.
func withLinks(source []byte, unwanted func(address string) bool) []byte {
	var out bytes.Buffer
	tokenizer := html.NewTokenizer(bytes.NewReader(source))
	for replaced := ""; tokenizer.Next() != html.ErrorToken; {
		raw := bytes.Clone(tokenizer.Raw())
		tag := tokenizer.Token()
		if tag.Type == html.EndTagToken && tag.Data == replaced {
			replaced = ""
			continue
		}
		var addresses []string
		label, loadsItself := "", false
		for _, attribute := range tag.Attr {
			switch {
			case attribute.Key == "alt":
				label = attribute.Val
			case attribute.Key == "style":
				attribute.Val = withoutLoads(attribute.Val, func(address string) bool {
					if unwanted(address) {
						addresses = append(addresses, address)
					}
					return unwanted(address)
				})
			case isAddressAttribute(attribute.Key) && unwanted(attribute.Val):
				addresses, loadsItself = append(addresses, attribute.Val), true
			}
		}
		for _, address := range slices.Compact(addresses) {
			out.WriteString(`<a href="` + html.EscapeString(address) + `">` + html.EscapeString(cmp.Or(label, address)) + `</a>`)
		}
		switch {
		case loadsItself:
			replaced = tag.Data
		case len(addresses) > 0:
			out.WriteString(tag.String())
		default:
			out.Write(raw)
		}
	}
	return out.Bytes()
}
