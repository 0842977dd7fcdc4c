package rank

// How much a use of a term counts in a document, as in BM25F.
const (
	nameWeight  float32 = 3
	labelWeight float32 = 0.7
	// partWeight is for a word inside a listed phrase.
	partWeight float32 = 0.6
	// leadWords is the position at which a description's opening bonus has halved.
	leadWords     float32 = 5
	lengthPenalty float32 = 0.4
	saturation    float32 = 4
	// rarestShare makes a term in one of this many documents as rare as any.
	rarestShare = 2000
)

// How nearly a sense stands for the need's own word.
const (
	synonymCloseness float32 = 0.9
	hintCloseness    float32 = 0.8
	relatedCloseness float32 = 0.55
	// furtherSenseShare is how much a second word for the same unit adds to its strength.
	furtherSenseShare float32 = 0.4
	partCloseness     float32 = 0.4
)

// How much a unit of a need weighs, before its rarity.
const (
	everydayWeight float32 = 0.75
	vagueWeight    float32 = 0.55
	// explainedWeight is for a word that an intent has turned into a concept.
	explainedWeight float32 = 0.7
	restatedWeight  float32 = 1.4
	// These are for words that no document has: an unlisted one, a concept, and mere wording.
	absentWeight        float32 = 1.1
	absentConceptWeight float32 = 0.6
	absentWordingWeight float32 = 0.3
	// nameLikeWeight is for an unlisted word where there is no catalog to tell its rarity.
	nameLikeWeight float32 = 1.8
	// idleWeight is, in the same case, for a vague word that names no action or thing: "take".
	idleWeight float32 = 0.3
	// typicalSalience is the salience that leaves a weight as it is.
	typicalSalience  float32 = 0.55
	salienceExponent float32 = 0.7
)

// What a match must cover. Coverages and scores are shares of the need's demand.
const (
	// wordingDemand is the share of an everyday or vague word's weight that an entry owes.
	wordingDemand float32 = 0.3
	demandDecay   float32 = 0.85
	coverageBonus float32 = 0.1
	leastCoverage float32 = 0.2
	// leastTopScore is where the ranker abstains, unless the best entry has strongEntryCoverage.
	// lengthCredit eases it for a weighty need.
	leastTopScore float32 = 0.37
	lengthCredit  float32 = 0.35
	// chosenWordsBonus is the most, as a share of the top score, that the very words of rephrasings add.
	chosenWordsBonus float32 = 0.5
	// leastShareOfTop cuts the tail of the list.
	leastShareOfTop float32 = 0.2
	// An entry is strong if it covers strongEntryCoverage, or scores strongShareOfTop of the best.
	strongEntryCoverage float32 = 0.7
	strongShareOfTop    float32 = 0.5
	// A capability needs less coverage if the need has every word of its name.
	strongProfileCoverage float32 = 0.8
	namedProfileCoverage  float32 = 0.45
)

// How the leading hits vote on the rest.
const (
	shortlistLength  = 32
	consensusLeaders = 6
	signatureTerms   = 32
	// likenessBonus is a share of the top score, categoryBonus of the hit's own.
	likenessBonus float32 = 2
	categoryBonus float32 = 0.4
	// greatestLikeness is a cosine. It keeps a leader's vote for itself in bounds.
	greatestLikeness float32 = 0.3
)
