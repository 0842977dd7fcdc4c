package proxy

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// subtypeFilter selects kinds of headings and lists: {"h1": true} before SiYuan 3.8, and {"heading": {"h1": true}} since.
// It goes to the kernel in the form in which it came.
type subtypeFilter map[string]subtypeChoice

type subtypeChoice struct {
	wanted bool
	group  map[string]bool
}

func (c *subtypeChoice) UnmarshalJSONFrom(from *jsontext.Decoder) error {
	if from.PeekKind() == '{' {
		return json.UnmarshalDecode(from, &c.group)
	}
	return json.UnmarshalDecode(from, &c.wanted)
}

func (c subtypeChoice) MarshalJSONTo(to *jsontext.Encoder) error {
	if c.group != nil {
		return json.MarshalEncode(to, c.group)
	}
	return json.MarshalEncode(to, c.wanted)
}

// flat gives the earlier form, which does not tell lists from list items.
func (f subtypeFilter) flat() map[string]bool {
	wanted := map[string]bool{}
	for name, choice := range f {
		if choice.group == nil {
			wanted[name] = choice.wanted
		}
		for subtype, chosen := range choice.group {
			wanted[subtype] = wanted[subtype] || chosen
		}
	}
	return wanted
}
