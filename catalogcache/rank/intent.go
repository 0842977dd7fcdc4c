package rank

import (
	"slices"
	"strings"
)

// intentRule names what several words mean together, and keeps look-alikes out.
// Each string lists alternatives: a word stands for its whole concept, "=word" for itself alone.
type intentRule struct {
	name string
	// when must all be in the need, and unless must not.
	when   []string
	unless string
	// adds is a concept that the need is then taken to name.
	adds string
	// requires must all be in a match.
	requires []string
	// rejects must not be in a match, unless adds is.
	rejects string
}

var intentRules = []intentRule{
	// Pictures are "transcribed" too, and speech synthesis has both speech and text.
	{name: "transcription", when: []string{"transcribe"}, unless: "image ocr pdf screenshot", adds: "audio", requires: []string{"transcribe", "audio"}},
	{name: "speech into text", when: []string{"audio =speak =talk =说话", "text =transcript =type =打字"}, unless: "tts =read", adds: "transcribe", requires: []string{"transcribe", "audio"}},
	{name: "reading aloud", when: []string{"audio =speak", "reply read"}, unless: "transcribe", adds: "tts"},
	{name: "text in pictures", when: []string{"image screenshot", "text transcribe =word", "extract detect read transcribe copy get =recognize"}, adds: "ocr"},
	{name: "making pictures", when: []string{"image", "draw =generate =create =生成"}, unless: "diagram chart qr session", adds: "image_generation"},
	{name: "seeing pictures", when: []string{"image screenshot", "=see =understand =describe =look =recognize =看懂 =看得懂 =理解 =识别"}, unless: "text", adds: "vision"},
	{name: "using the computer", when: []string{"computer desktop mouse", "control click"}, unless: "phone remote", adds: "computer_use"},
	{name: "searching the web", when: []string{"search find", "internet =web"}, adds: "web_search"},
	{name: "word when done", when: []string{"complete", "=tell =know =告诉 =叫 sound notify"}, adds: "notify"},
	{name: "size of text", when: []string{"text =letter =word =字", "size =small =big =large =tiny =太小 =太大"}, unless: "image file compress", adds: "font"},
	{name: "cheap hours", when: []string{"cheap price =rate", "=hour =night =time =半夜 =晚上 =时段"}, unless: "stock limit", adds: "off_peak"},
	{name: "another model on failure", when: []string{"provider =model =模型", "switch", "bug rate_limit timeout"}, adds: "failover"},
	{name: "getting back what was deleted", when: []string{"delete archive =lost =丢了", "=back =回来"}, unless: "backup", adds: "restore"},
	{name: "a model for each task", when: []string{"=model =模型", "cheap cost =strong =smart =聪明", "=easy =simple =hard =difficult =简单 =难 =复杂"}, adds: "route"},
	{name: "a model for helpers", when: []string{"=model =模型", "=helper =worker =小弟 =下属"}, unless: "vision", adds: "subagent"},
	{name: "money left", when: []string{"account cost =钱 =money", "=left =remaining =剩 =还剩 =还有"}, adds: "balance"},
	{name: "files that changed", when: []string{"file code", "edit change =touch =动过 =动了", "show review list"}, unless: "file_tree sidebar", adds: "diff_view"},
	{name: "a picture behind", when: []string{"image video", "=behind =后面 =背后"}, adds: "wallpaper"},
	{name: "a conversation as a picture", when: []string{"session", "image screenshot", "share export convert create"}, unless: "draw", adds: "long_image"},
	{name: "word to a phone", when: []string{"phone", "complete approve =buzz =vibrate =震动"}, unless: "android ios remote", adds: "notify"},
	{name: "keeping secrets from the model", when: []string{"secret api_key password =env", "hide leak =see =send =看到 =发给", "=model =ai =llm =agent =模型"}, adds: "redact"},
	{name: "asking documents", when: []string{"document note =pdf =资料", "question =问 =问答"}, unless: "approve", adds: "knowledge"},
	{name: "a better prompt", when: []string{"prompt =instruction =request", "rewrite =better =clear =clearer =rough =vague =detailed =清楚"}, unless: "system_prompt", adds: "optimize"},
	{name: "sessions in touch", when: []string{"session =agent", "=talk =communicate =message =通信 =传话 =消息", "=two =互相 =两个 =之间"}, adds: "inter_agent"},
	{name: "vetting plugins", when: []string{"=plugin =插件", "security malicious trust"}, unless: "code login", adds: "pre_install"},
	{
		name: "market data", when: []string{"=market =市场", "=data =数据"}, unless: "marketplace =plugin =插件", adds: "finance stock quotes trading",
		requires: []string{"=market =市场 =行情", "=data =数据"}, rejects: "marketplace =plugin =插件",
	},
}

// intent is a rule with its words turned into terms.
type intent struct {
	when, requires        [][]string
	unless, adds, rejects []string
}

func (v *vocabulary) compileIntents() []intent {
	intents := make([]intent, len(intentRules))
	for i, rule := range intentRules {
		intents[i] = intent{unless: v.terms(rule.unless), adds: v.terms(rule.adds), rejects: v.terms(rule.rejects)}
		for _, words := range rule.when {
			intents[i].when = append(intents[i].when, v.terms(words))
		}
		for _, words := range rule.requires {
			intents[i].requires = append(intents[i].requires, v.terms(words))
		}
	}
	return intents
}

func (v *vocabulary) terms(words string) []string {
	var terms []string
	for text := range strings.FieldsSeq(words) {
		text, exact := strings.CutPrefix(text, "=")
		w := v.add(text)
		if exact || len(w.concepts) == 0 {
			terms = append(terms, w.term)
		} else {
			terms = append(terms, w.concepts[0].term)
		}
	}
	return terms
}

// applyIntents judges every intent by the need's own words, before any has added to them.
func (r *reading) applyIntents(intents []intent) {
	for i := range intents {
		in := &intents[i]
		if !slices.ContainsFunc(in.when, func(terms []string) bool { return !r.mentions(terms) }) && !r.mentions(in.unless) {
			r.intents = append(r.intents, in)
		}
	}
	for _, in := range r.intents {
		for i := range r.units {
			u := &r.units[i]
			u.explained = u.explained || slices.ContainsFunc(in.when, u.means) && !u.means(in.adds)
		}
		added := unit{class: ordinary}
		for _, term := range in.adds {
			added.senses = append(added.senses, sense{term, synonym})
		}
		r.add(added)
	}
}

// admits reports whether a text, known by the terms that it has, meets the need's intents.
func (r *reading) admits(has func(term string) bool) bool {
	for _, in := range r.intents {
		for _, terms := range in.requires {
			if !slices.ContainsFunc(terms, has) {
				return false
			}
		}
		if slices.ContainsFunc(in.rejects, has) && !slices.ContainsFunc(in.adds, has) {
			return false
		}
	}
	return true
}
