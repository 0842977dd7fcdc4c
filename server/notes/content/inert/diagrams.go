package inert

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// PlantUMLHost is the server to which SiYuan sends a PlantUML block's text, unless the owner has chosen another.
const PlantUMLHost = "www.plantuml.com"

const maxDiagramBytes = 100_000

const codeAdvice = "; leave that out, or give the block another language so that it shows as code"

// code judges a code block. The window draws some languages, and shows the rest as text.
func (f *findings) code(language, source string) {
	var found findings
	all := readings(language)
	language, _, _ = strings.Cut(strings.TrimSpace(all[len(all)-1]), " ")
	if strings.ContainsAny(language, `<"`) {
		found.refuse("a code block whose language is not a plain name", "")
	}
	switch language = strings.ToLower(language); language {
	case "echarts":
		found.chart(source)
	case "abc":
		for line := range strings.Lines(source) {
			if all := readings(line); strings.HasPrefix(strings.TrimSpace(all[len(all)-1]), "%%params") {
				found.chart(strings.TrimPrefix(strings.TrimSpace(line), "%%params"))
			}
		}
		found.diagram(language, source)
	case "plantuml":
		found = append(found, Hazard{
			Reason: "a PlantUML diagram, whose text SiYuan's window would send to " + PlantUMLHost, Source: source, Host: PlantUMLHost,
		})
		found.diagram(language, source)
	case "mermaid", "graphviz", "flowchart", "mindmap", "infographic":
		found.diagram(language, source)
	}
	for _, hazard := range found {
		if hazard.Host == "" {
			// Any edit of a block that can run makes it new.
			f.refuse(hazard.Reason, language+"\n"+source)
			return
		}
	}
	*f = append(*f, found...)
}

// chart judges text that the window evaluates as JavaScript, of which JSON is the harmless part.
func (f *findings) chart(source string) {
	if strings.TrimSpace(source) == "" {
		return
	}
	var option any
	for _, reading := range readings(source) {
		if json.Unmarshal([]byte(reading), &option) != nil {
			f.refuse("a chart or %%params line that is not plain JSON, which SiYuan's window would run as JavaScript; "+
				"quote every key and string, and use no functions or comments", "")
			return
		}
		f.chartOption("", option)
		option = nil
	}
}

var (
	// Tooltips are HTML, and a formatter can put a tag together from several strings.
	chartTag      = pattern(`<(?:[^\s\d=]|$)`)
	plainChartTag = pattern(`(?i)</?(?:br|b|i|u|em|strong|sub|sup|hr) ?/?>`)
	imageOption   = pattern(`image|texture|environment|url|src`)
	styleOption   = pattern(`css|colou?r$|^font|shadow|border|padding`)
)

func (f *findings) chartOption(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if name == "__proto__" || name == "constructor" || name == "prototype" {
				f.refuse("a chart with the key "+name+codeAdvice, "")
			}
			f.chartOption(strings.ToLower(name), member)
		}
	case []any:
		for _, item := range value {
			f.chartOption(key, item)
		}
	case string:
		f.text(value)
		if chartTag().MatchString(plainChartTag().ReplaceAllString(value, "")) {
			f.refuse("a chart with HTML in a string; write a space after <", "")
		}
		switch address, isImage := strings.CutPrefix(value, "image://"); {
		case isImage || imageOption().MatchString(key):
			f.load(address)
		case strings.HasSuffix(key, "link"):
			f.link(value)
		case styleOption().MatchString(key):
			f.style(value)
		}
	}
}

var (
	// Diagram languages embed JSON, YAML and CSS, each with escapes of its own.
	diagramEscape = pattern(`\\(?:x|u|U)?0*([2-7][0-9a-fA-F]) ?|\\\r?\n\s*|\\|"(?:\s|/\*(?s:.*?)\*/|(?://|#).*\n)*\+(?:\s|/\*(?s:.*?)\*/|(?://|#).*\n)*"`)
	mermaidEntity = pattern(`#(\d+;)|#([a-zA-Z]+;)`)

	diagramRuns = pattern(`(?im)(?:java|vb)script:\S|["'\s]on[a-z]{4,}\s*=\s*["']|@import|image-set\(|__proto__|securitylevel|dompurifyconfig|` +
		`\bclick\s+\S+\s+call\s|^\s*(?:graph|flowchart)\b(?s:.*)^\s*click\s+\S+\s+\w+\s*(?:$|"[^h])|` +
		`^\s*callback\s+\S+\s+"|\\(?:href|includegraphics|html[a-z]+)\b`)
	// The address follows each of these. Whatever does not look like one is refused as one.
	diagramLoad = pattern(`(?i)(?:\burl\(|!\[[^\]]*\]\(|[{,\n]\s*["']?img["']?\s*:|"icon"\s*:|\b(?:image|shapefile|stylesheet)"?\s*=)` +
		`\s*["']?([^\s"')]*)`)
	diagramLink = pattern(`(?i)(?:(?:href|url)"?\s*=|:>)\s*["']?([^\s"'\[\]]*)`)
)

// diagram judges the source of a drawn block. Labels, and the messages of syntax errors, reach the window as HTML.
func (f *findings) diagram(language, source string) {
	if len(source) > maxDiagramBytes {
		f.refuse("a "+language+" block of more than 100 KB, which is too large to check; split it", "")
		return
	}
	spellings := readings(mermaidEntity().ReplaceAllStringFunc(source, func(entity string) string {
		if entity[1] <= '9' {
			return "&" + entity
		}
		return "&" + entity[1:]
	}))
	decoded := diagramEscape().ReplaceAllStringFunc(spellings[len(spellings)-1], func(escape string) string {
		if code, err := strconv.ParseUint(diagramEscape().FindStringSubmatch(escape)[1], 16, 7); err == nil {
			return string(rune(code))
		}
		return ""
	})
	for _, spelling := range append(append(spellings, source), readings(decoded)...) {
		if activeInElement().MatchString(spelling) || diagramRuns().MatchString(spelling) {
			f.refuse("a "+language+" block with a script, a callback or HTML attributes in it"+codeAdvice, "")
			return
		}
	}
	for _, match := range diagramLoad().FindAllStringSubmatch(decoded, -1) {
		if address := match[1]; webAddress().MatchString(address) || strings.HasPrefix(address, "assets/") {
			f.load(address)
		} else if !strings.HasPrefix(address, "#") {
			f.refuse("a "+language+" block that loads a file from an address that is neither an asset nor http(s)"+codeAdvice, "")
		}
	}
	if language == "graphviz" || language == "flowchart" {
		for _, match := range diagramLink().FindAllStringSubmatch(decoded, -1) {
			if !linkScheme().MatchString(match[1]) {
				f.refuse("a "+language+" block with a link that is not http(s)"+codeAdvice, "")
			}
		}
	}
}

var (
	// The window lets a formula make links, images and attributes.
	formulaRuns = pattern(`\\(?:href|url|includegraphics|html[A-Z][a-z]+)(?:[^a-zA-Z]|$)`)
	// It also shows a formula's error as HTML, and these commands can spell a tag in one.
	formulaMacro = pattern(`\\(?:[gex]?def|(?:future)?let|(?:new|renew|provide)command|expandafter|noexpand|TextOrMath)(?:[^a-zA-Z]|$)|\\@|(?:^|[^\\])%`)
	formulaChar  = pattern(`\\@?char(?:[^a-zA-Z]|$)`)
)

func (f *findings) formula(source string) {
	for _, reading := range readings(source) {
		mayMakeTag := strings.Contains(reading, "<") && strings.Contains(reading, ">")
		if formulaRuns().MatchString(reading) || formulaChar().MatchString(reading) && strings.Contains(reading, `\begin`) ||
			mayMakeTag && (activeInElement().MatchString(reading) || formulaMacro().MatchString(reading)) {
			f.refuse(`a formula that could make a link, an image or HTML; leave out \href, \url, \includegraphics and \html…, and write < and > as \lt and \gt`, source)
			return
		}
	}
}
