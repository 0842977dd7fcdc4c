package main

import (
	"math/rand/v2"
	"strings"
)

const vocabularySize = 60_000

var (
	syllables = strings.Fields("ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo yu zan tor mel sin dra ble cor pli stu ven")
	hanzi     = []rune("笔记文档搜索标签计划会议项目数据备份快照密钥阅读写作旅行健康财务学习工作生活想法问题方法结果时间")
)

// word gives the word of a rank in frequency. Every fifth is Chinese.
func word(rank int) string {
	var spelled strings.Builder
	for n := rank + len(syllables)*len(syllables); n > 0; {
		if rank%5 == 4 {
			spelled.WriteRune(hanzi[n%len(hanzi)])
			n /= len(hanzi)
		} else {
			spelled.WriteString(syllables[n%len(syllables)])
			n /= len(syllables)
		}
	}
	return spelled.String()
}

// prose draws words by Zipf's law, as real text does.
type prose struct {
	*rand.Rand
	ranks *rand.Zipf
}

func newProse(seed uint64) prose {
	random := rand.New(rand.NewPCG(seed, 0))
	return prose{random, rand.NewZipf(random, 1.15, 3, vocabularySize)}
}

func (p prose) words(least, most int) string {
	words := make([]string, least+p.IntN(most-least+1))
	for i := range words {
		words[i] = word(int(p.ranks.Uint64()))
	}
	return strings.Join(words, " ")
}

const tagCount = 300

func tagLabel(number int) string { return word(number%20) + "/" + word(100+number) }
