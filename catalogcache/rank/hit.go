package rank

// Hit is a document or a profile that answers a need.
type Hit struct {
	// Document is the place in the list given to NewIndex.
	Document int
	// Score orders the hits of one need.
	Score float32
	// Strong says that the hit covers so much of the need that it may well do the job.
	Strong bool
	// Whole says that a profile has every subject of the need, itself or as a synonym.
	Whole  bool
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

// Fields is the set of places in a document where a term occurs.
type Fields uint8

const (
	inName Fields = 1 << iota
	inLabels
	inDescription
)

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
