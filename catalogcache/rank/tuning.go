package rank

const (
hintInDoc float32 = 0
nameLengthPenalty float32 = 0.3
finalShare float32 = 0.25
categoryBonus float32 = 0.15
untranslatedBonus float32 = 0.3
	characterWeight      float32 = 0.3
	absentEverydayWeight float32 = 0.9
	everydayWeight       float32 = 0.9
	lengthCredit         float32 = 0.2
	nameWeight           float32 = 3
	labelWeight          float32 = 0.7
	partWeight           float32 = 0.6
	leadBonus            float32 = 1
	leadWords            float32 = 5
	lengthPenalty        float32 = 0.4
	saturation           float32 = 3
	rarestShare          float64 = 2000
	wordsPerStretch      int     = 2
	topicTerms           int     = 24
	leastAssociation     float32 = 0.3
	associatesPerTerm    int     = 3
	synonymCloseness     float32 = 0.9
	hintCloseness        float32 = 0.8
	partCloseness        float32 = 0.4
	associateCloseness   float32 = 0.7
	vagueWeight          float32 = 0.35
	unlistedWeight       float32 = 1
	absentWeight         float32 = 1.2
	ownRarityShare       float32 = 0.3
	salienceExponent     float32 = 0.7
	demandDecay          float32 = 0.85
	phraseBonus          float32 = 0.2
	coverageBonus        float32 = 0.2
	leastCoverage        float32 = 0.25
	leastTopScore        float32 = 0.45
	leastShareOfTop      float32 = 0.2
	shortlistLength      int     = 32
	consensusLeaders     int     = 6
	consensusBonus       float32 = 1.2
	selfVoteDiscount     float32 = 0.7
	strongEntryCoverage  float32 = 0.55
	strongCoverage       float32 = 0.7
	nameLikeWeight       float32 = 1.8
)
