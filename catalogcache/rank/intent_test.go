package rank

import (
	"slices"
	"testing"
)

// intentCases gives each intent needs that express it, the entry that they must find, and
// needs that only look alike.
var intentCases = map[string]struct {
	finds            string
	needs, lookAlike []string
}{
	"transcription":                  {"scribe", []string{"transcribe a meeting", "transcription", "會議轉寫"}, []string{"transcribe a screenshot"}},
	"speech into text":               {"scribe", []string{"turn my voice into written text", "把语音变文字"}, []string{"turn text into speech", "把文字转成语音", "edit text"}},
	"reading aloud":                  {"narrator", []string{"speak the replies", "用语音回复"}, []string{"dictate a reply", "copy the reply"}},
	"text in pictures":               {"lens", []string{"extract the text from a photo", "提取图片里的文字"}, []string{"put text on a photo"}},
	"making pictures":                {"painter", []string{"draw a picture", "生成一张照片"}, []string{"generate a QR image"}},
	"seeing pictures":                {"sight", []string{"understand photos", "理解图片"}, []string{"compress photos"}},
	"using the computer":             {"hands", []string{"control my computer", "操控电脑"}, []string{"control my computer from a phone"}},
	"searching the web":              {"seeker", []string{"search the web", "上网搜索"}, []string{"search my files"}},
	"word when done":                 {"herald", []string{"a sound when finished", "完成后告诉我"}, []string{"finish my essay"}},
	"size of text":                   {"serif", []string{"the text is too small", "文字太小"}, []string{"split a big text file"}},
	"cheap hours":                    {"owl", []string{"run at the cheap hours", "在便宜的时段跑"}, []string{"stock prices by the hour"}},
	"another model on failure":       {"spare", []string{"switch provider on errors", "报错就切换模型"}, []string{"switch provider"}},
	"getting back what was deleted":  {"phoenix", []string{"get my deleted stuff back", "删掉的想要回来"}, []string{"back up before deleting", "delete my stuff"}},
	"a model for each task":          {"signpost", []string{"a cheap model for easy work", "简单的用便宜些的模型"}, []string{"what a model costs"}},
	"a model for helpers":            {"foreman", []string{"another kind of model for the helpers"}, []string{"a helper for spelling"}},
	"money left":                     {"purse", []string{"what is left on my account", "账户还剩多少"}, []string{"move the menu to the left"}},
	"files that changed":             {"hunks", []string{"see the files it touched", "看看动过的文件"}, []string{"edit files", "show and edit files in a sidebar"}},
	"a picture behind":               {"mural", []string{"a photo behind everything", "后面放张照片"}, []string{"the reason behind an error"}},
	"a conversation as a picture":    {"scroll", []string{"share a chat as a picture", "把对话生成图片"}, []string{"paste a picture into the chat"}},
	"word to a phone":                {"herald", []string{"buzz my phone", "跑完了给手机来一下"}, []string{"approve remotely from a phone"}},
	"keeping secrets from the model": {"blackout", []string{"the model must not see passwords", "别把密码发给模型"}, []string{"see my passwords"}},
	"asking documents":               {"oracle", []string{"questions about my documents", "对着资料提问"}, []string{"bookmark a question"}},
	"a better prompt":                {"whetstone", []string{"make a rough prompt better", "把提示词写清楚"}, []string{"a better theme", "save a prompt"}},
	"sessions in touch":              {"courier", []string{"two chats that communicate", "两个对话传话"}, []string{"compare two chats"}},
	"vetting plugins":                {"customs", []string{"is this plugin trustworthy", "这插件可信吗"}, []string{"a security plugin for my code"}},
	"market data":                    {"ticker", []string{"market data", "市场数据"}, []string{"plugin market data", "marketing data", "data"}},
}

func TestEachIntentRanksAndHasNoFalsePositive(t *testing.T) {
	for i, rule := range intentRules {
		t.Run(rule.name, func(t *testing.T) {
			test, covered := intentCases[rule.name]
			if !covered {
				t.Fatal("this intent has no cases")
			}
			expresses := func(need string) bool {
				return slices.Contains(ParseNeed(need).reading.intents, &loadVocabulary().intents[i])
			}
			expectFirst(t, test.finds, test.needs...)
			if !slices.ContainsFunc(test.needs, expresses) {
				t.Error("no case uses the intent")
			}
			if at := slices.IndexFunc(test.lookAlike, expresses); at >= 0 {
				t.Errorf("%q is taken for it", test.lookAlike[at])
			}
		})
	}
}

func TestTranscriptionIsNeitherSynthesisNorOCR(t *testing.T) {
	for _, need := range []string{"transcribe audio", "speech to text", "把录音转成文字"} {
		if got := search(need); !slices.Equal(got, []string{"scribe"}) {
			t.Errorf("%q finds %v", need, got)
		}
	}
	expectFirst(t, "narrator", "text to speech", "turn text into speech", "把文字转成语音")
}

func TestMarketDataNeedsBothWordsAndPrefersFinance(t *testing.T) {
	for _, need := range []string{"market data", "市场数据"} {
		if got := search(need); !slices.Equal(got, []string{"ticker", "commodities"}) {
			t.Errorf("%q finds %v", need, got)
		}
	}
	expectFirst(t, "market-data-hub", "plugin marketplace")
}
