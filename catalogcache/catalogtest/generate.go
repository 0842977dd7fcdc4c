package catalogtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Sizes are the benchmarks' numbers of entries: the catalog of August 2026, and ten times that.
var Sizes = []int{1884, 18840}

// commonWords are English and Chinese pairs, the most frequent first.
var commonWords = strings.Fields(`
	plugin:插件 tool:工具 session:会话 agent:智能体 web:网页 model:模型 settings:设置 panel:面板 file:文件 local:本地
	automatic:自动 search:搜索 message:消息 task:任务 sidebar:侧边栏 manage:管理 workspace:工作区 image:图片 skill:技能
	memory:记忆 status:状态 command:命令 usage:用量 context:上下文 install:安装 code:代码 browser:浏览器 preview:预览
	notification:通知 approval:审批 theme:主题 cost:费用 export:导出 prompt:提示词 history:历史 desktop:桌面 review:审查
	remote:远程 data:数据 terminal:终端 report:报告 sync:同步 voice:语音 video:视频 backup:备份 schedule:定时 proxy:代理
	security:安全 phone:手机 archive:归档 chart:图表 database:数据库 translate:翻译 email:邮件 calendar:日历 stock:股票`)

// Generate returns a catalog of n entries. As in the real one, a description has about 30
// words in each language, word frequencies follow Zipf's law, and new words keep coming.
func Generate(n int) []byte {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	zipf := rand.NewZipf(random, 1.15, 8, uint64(4*n))
	entries := make([]Object, n)
	for i := range entries {
		var english, chinese []string
		for range 15 + random.IntN(30) {
			en, zh := word(zipf.Uint64())
			english, chinese = append(english, en), append(chinese, zh)
		}
		name := fmt.Sprintf("dsh-%s-%d", english[0], i)
		entries[i] = Entry(name, strings.Join(english, " "), strings.Join(chinese, ""))
		entries[i]["npm"], entries[i]["stars"] = name, random.IntN(500)
	}
	return JSON(Root(entries...))
}

// word invents the words that are past the end of commonWords.
func word(rank uint64) (english, chinese string) {
	if rank < uint64(len(commonWords)) {
		english, chinese, _ = strings.Cut(commonWords[rank], ":")
		return english, chinese
	}
	for rest := rank; rest > 0; rest /= 60 {
		english += string([]byte{"bdfgklmnprtv"[rest%12], "aeiou"[rest/12%5]})
	}
	return english, string([]rune{0x5000 + rune(rank%997), 0x6000 + rune(rank%991)})
}
