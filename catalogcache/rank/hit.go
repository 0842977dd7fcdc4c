package rank

// Hit is a document or a profile that answers a need.
type Hit struct {
	// Document is the place in the list given to NewIndex.
	Document int
	// Score orders the hits of one need.
	Score float32
	// Strong says that the hit covers so much of the need that it may well do the job.
	Strong bool
	Fields Fields

	reading *reading
	units   uint64
}

// Terms lists the need's own words that the hit answers, in normalised form.
func (h Hit) Terms() []string {
	terms := []string{}
	for i := 0; h.units>>i != 0; i++ {
		if h.units>>i&1 != 0 && h.reading.units[i].text != "" {
			terms = append(terms, h.reading.units[i].text)
		}
	}
	return terms
}

// Fields is the set of places in a document where a term occurs: the name, the labels, and
// the stretches of each description. Neighbouring stretches have neighbouring bits.
type Fields uint64

const (
	inName    Fields = 1 << 0
	inLabels  Fields = 1 << 2
	inEnglish Fields = 1 << 4
	inChinese Fields = 1 << 35
	// stretches is how many bits a description has, with a gap after the last.
	stretches            = 29
	inDescription Fields = ^(inName | inLabels)
)

// near reports whether two sets have places side by side.
func (f Fields) near(other Fields) bool { return f&^inLabels&(other|other<<1|other>>1) != 0 }

// Names lists the fields, out of "name", "description" and "category".
func (f Fields) Names() []string {
	names := make([]string, 0, 3)
	if f&inName != 0 {
		names = append(names, "name")
	}
	if f&inDescription != 0 {
		names = append(names, "description")
	}
	if f&inLabels != 0 {
		names = append(names, "category")
	}
	return names
}
