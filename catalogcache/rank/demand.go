package rank

import "slices"

// demand is what a need asks of a match: the weights of its units.
type demand struct {
	weights [maxUnits]float32
	count   int
	// telling is the set of units that are not vague.
	telling uint64
}

func (d *demand) add(unit int, c class, weight float32) {
	d.weights[unit], d.count = weight, unit+1
	if c != vague {
		d.telling |= 1 << unit
	}
}

func (c class) weight() float32 {
	switch c {
	case vague:
		return vagueWeight
	case everyday:
		return everydayWeight
	}
	return 1
}

func (c class) weightIfAbsent() float32 {
	switch c {
	case unlisted:
		return absentWeight
	case ordinary:
		return absentConceptWeight
	}
	return absentWordingWeight * c.weight()
}

// isWording tells how a need is put from what it is about.
func (u *unit) isWording() bool { return u.class >= everyday || u.explained }

// owed is the share of a word's weight that an entry is blamed for lacking. A paraphrase is
// full of wording that no entry repeats, while a missing subject means another topic.
func (u *unit) owed() float32 {
	if u.isWording() {
		return wordingDemand
	}
	return 1
}

// total is the weight that a full match covers. Each further unit counts for less, because
// no short description repeats every word of a long need.
func (d *demand) total() float32 {
	weights := d.weights
	slices.Sort(weights[:d.count])
	var total float32
	for _, weight := range weights[:d.count] {
		total = weight + total*demandDecay
	}
	return total
}

// metBy refuses a match on vague words alone, unless they are the whole need and reach the
// name, as in "plugin manager".
func (d *demand) metBy(units uint64, places Fields) bool {
	if d.telling != 0 {
		return units&d.telling != 0
	}
	return units == 1<<d.count-1 && places&inName != 0
}
