package rank

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

// shelf is an invented catalog, with a look-alike for most entries.
var shelf = []Document{
	{Name: "scribe", English: "Speech-to-text: transcribes recordings.", Chinese: "语音识别：转写录音。"},
	{Name: "narrator", English: "Text-to-speech: narrates with a natural voice.", Chinese: "语音合成：用自然的人声朗读。"},
	{Name: "lens", English: "OCR: transcribes an image to plain text.", Chinese: "文字识别：把图片转写为文本。"},
	{Name: "ticker", English: "Market data for stocks and funds.", Chinese: "股票与基金的市场数据。"},
	{Name: "commodities", English: "Market data on grain.", Chinese: "谷物的市场数据。"},
	{Name: "market-data-hub", English: "A plugin marketplace with download data.", Chinese: "插件市场，附下载数据。"},
	{Name: "campaigns", English: "Marketing data for adverts.", Chinese: "广告的营销数据。"},
	{Name: "painter", English: "Text-to-image with a diffusion backend.", Chinese: "基于扩散的文生图。"},
	{Name: "sight", English: "Vision for blind backends.", Chinese: "为后端提供视觉。"},
	{Name: "hands", English: "Computer use through accessibility.", Chinese: "通过无障碍实现桌面自动化。"},
	{Name: "seeker", English: "Web search with citations.", Chinese: "带引文的联网搜索。"},
	{Name: "herald", English: "Notifications as toasts.", Chinese: "以弹窗发出通知。"},
	{Name: "serif", English: "Fonts for the interface.", Chinese: "界面字体。"},
	{Name: "owl", English: "Holds work for the off-peak tariff.", Chinese: "错峰执行。"},
	{Name: "spare", English: "Failover with a cooldown.", Chinese: "带冷却的故障转移。"},
	{Name: "issues", English: "Works with Jira.", Chinese: "对接 Jira。"},
	{Name: "prism", English: "Syntax highlighting for code.", Chinese: "代码语法高亮。"},
	{Name: "keeper", English: "Exports conversations as Markdown.", Chinese: "把会话导出为 Markdown。"},
	{Name: "pages", English: "Reads and writes Notion pages.", Chinese: "读写Notion页面。"},
	{Name: "rings", English: "A heatmap of usage.", Chinese: "用量热力图。"},
	{Name: "phoenix", English: "Recovery from the recycle bin.", Chinese: "从回收站恢复。"},
	{Name: "signpost", English: "Routing by tier.", Chinese: "按层级路由。"},
	{Name: "foreman", English: "Overrides for each subagent.", Chinese: "逐个覆盖子代理。"},
	{Name: "purse", English: "Balance at the foot of the window.", Chinese: "窗口底部的余额。"},
	{Name: "hunks", English: "A diff view for each turn.", Chinese: "每轮的变更。"},
	{Name: "mural", English: "Wallpapers.", Chinese: "壁纸。"},
	{Name: "scroll", English: "Renders a long image.", Chinese: "渲染长图。"},
	{Name: "blackout", English: "Redaction of tool results.", Chinese: "工具结果脱敏。"},
	{Name: "oracle", English: "A knowledge base.", Chinese: "知识库。"},
	{Name: "whetstone", English: "Optimizes a prompt.", Chinese: "优化提示词。"},
	{Name: "courier", English: "Agent-to-agent mailboxes.", Chinese: "彼此互联。"},
	{Name: "customs", English: "A pre-install gate.", Chinese: "安装前的关卡。"},
	{Name: "stones", English: "Gomoku on a wooden grid.", Chinese: "木纹五子棋。"},
	{Name: "leaflet", English: "Merges PDF forms.", Chinese: "合并 PDF 表单。"},
	{Name: "ledger", English: "Shows and manages a list of contracts.", Chinese: "显示并管理合同列表。"},
}

func search(need string) (names []string) {
	for _, hit := range NewIndex(shelf).Search(ParseNeed(need), 8) {
		names = append(names, shelf[hit.Document].Name)
	}
	return names
}

func expectFirst(t *testing.T, want string, needs ...string) {
	t.Helper()
	for _, need := range needs {
		if got := search(need); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %v, want %s first", need, got, want)
		}
	}
}

func expectNothing(t *testing.T, needs ...string) {
	t.Helper()
	for _, need := range needs {
		if got := search(need); len(got) > 0 {
			t.Errorf("%q finds %v, want nothing", need, got)
		}
	}
}

func units(need string) (texts []string) {
	for _, u := range ParseNeed(need).reading.units {
		texts = append(texts, u.text)
	}
	return texts
}

func TestFormsOfAWordAreOne(t *testing.T) {
	expectFirst(t, "keeper", "exported chats", "ＥＸＰＯＲＴ　Ｍａｒｋｄｏｗｎ", "導出對話", "Could you please find me a plugin that exports my chats?", "有没有能导出聊天记录的插件")
	expectFirst(t, "pages", "written Notion pages")
}

func TestPluralOfAnAbbreviationIsTheSameWord(t *testing.T) {
	expectFirst(t, "leaflet", "PDFs")
}

func TestAKindFindsItsMembersAfterItself(t *testing.T) {
	hits := NewIndex(append(slices.Clone(shelf), Document{Name: "games", English: "Games.", Chinese: "游戏。"})).Search(ParseNeed("games"), 8)
	if len(hits) != 2 || hits[0].Document != len(shelf) || shelf[hits[1].Document].Name != "stones" {
		t.Errorf("got %+v", hits)
	}
}

func TestLatinMatchesByTokenAlsoBesideHan(t *testing.T) {
	expectNothing(t, "tax", "light", "ion")
	expectFirst(t, "pages", "notion", "同步到Notion里")
}

func TestOneDecisiveWordIsEnoughAndTwoVagueOnesAreNot(t *testing.T) {
	expectFirst(t, "issues", "jira tickets")
	expectNothing(t, "show and manage", "显示和管理", "please help me", "?!", "")
}

func TestUnknownSubjectIsRefusedButUnknownWordingIsNot(t *testing.T) {
	expectNothing(t, "export Salesforce invoices", "导出医院挂号")
	expectFirst(t, "rings", "a neat, colourful heatmap to admire")
}

func TestAConceptCountsOnce(t *testing.T) {
	for _, need := range []string{"热力图", "heatmap 热力图 heatmaps", "queue queued", "send sent", "chat conversation session"} {
		if got := units(need); len(got) != 1 {
			t.Errorf("%q has the units %q", need, got)
		}
	}
	expectNothing(t, "chat conversation session about dentists and orthodontists")
}

func TestPhraseSpansADeterminer(t *testing.T) {
	if got := units("turn it off"); !slices.Equal(got, []string{"turn it off"}) {
		t.Errorf("got %q", got)
	}
}

func TestLongNeedKeepsItsTellingWords(t *testing.T) {
	var need strings.Builder
	for i := range 3 * maxUnits {
		need.WriteString(strconv.Itoa(i) + " ")
	}
	if got := units(need.String() + "jira"); len(got) != maxUnits || !slices.Contains(got, "jira") {
		t.Errorf("got %q", got)
	}
}

func TestHitNamesItsEvidence(t *testing.T) {
	hit := NewIndex(shelf).Search(ParseNeed("keeper: export chats"), 1)[0]
	if !slices.Equal(hit.Terms(), []string{"keeper", "export", "chats"}) || !slices.Equal(hit.Fields.Names(), []string{"name", "description"}) {
		t.Errorf("got %q in %q", hit.Terms(), hit.Fields.Names())
	}
}

func TestACapabilityDoesNotStandInForItsSibling(t *testing.T) {
	slack := NewProfile("send_message", "Sends a message to Slack.", nil)
	for need, want := range map[string]bool{"send a Slack message": true, "send a Discord message": false} {
		if got := ParseNeed(need).Match(slack).Strong; got != want {
			t.Errorf("%q: got %v, want %v", need, got, want)
		}
	}
}

func TestEqualDocumentsKeepTheirOrder(t *testing.T) {
	index := NewIndex(slices.Repeat(shelf[:1], 50))
	hits := index.Search(ParseNeed("scribe"), 50)
	if len(hits) != 50 || !slices.IsSortedFunc(hits, func(a, b Hit) int { return a.Document - b.Document }) {
		t.Errorf("got %+v", hits)
	}
}

// FuzzSearch checks that no need breaks a search, or leaves a trace for the next one.
func FuzzSearch(f *testing.F) {
	for _, need := range []string{"market data", "把錄音轉成文字", "c++ c# 429s é\u0301 \xff", "读写Notion页面"} {
		f.Add(need)
	}
	index := NewIndex(shelf)
	f.Fuzz(func(t *testing.T, text string) {
		first, second := index.Search(ParseNeed(text), 8), index.Search(ParseNeed(text), 8)
		if !slices.EqualFunc(first, second, func(a, b Hit) bool { return a.Document == b.Document && a.Score == b.Score }) {
			t.Errorf("%+v, then %+v", first, second)
		}
	})
}

func BenchmarkVocabulary(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		newVocabulary()
	}
}
