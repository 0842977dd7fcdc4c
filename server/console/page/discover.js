// The Discover view: what could meet a need, among the gateway's tools and in the plugin catalog.

import { send } from "./api.js";
import { badge, button, element, empty, fill, form, heading, loading, notice, remember } from "./dom.js";
import { formatNumber, formatTime, language, say } from "./language.js";
import { failure } from "./problems.js";
import { readResolution } from "./resolution.js";

/** @import {Candidate, Catalog, Match, Resolution} from "./resolution.js" */

/** A catalog file whose own date is older than this is marked as old. */
const recentMilliseconds = 30 * 24 * 60 * 60 * 1000;

/** @param {HTMLElement} main @param {AbortSignal} viewSignal */
export function showDiscover(main, viewSignal) {
  const need = element("input", {
    name: "need", type: "search", required: true, pattern: ".*\\S.*", autocomplete: "off", class: "grow",
    "aria-label": say("What do you need?", "你需要什么？"),
    placeholder: say("What do you need?", "你需要什么？"),
  });
  remember(need);
  /** @param {string} example */
  function tryExample(example) {
    need.value = example;
    need.dispatchEvent(new Event("input"));
    need.focus();
    search();
  }
  const examples = [say("transcribe a meeting", "把会议录音转成文字"), say("search my notes", "搜索笔记"),
    say("text from a screenshot", "识别截图里的文字")];
  const results = element("div", { class: "stack", id: "results", "aria-live": "polite" }, element("div", { class: "card" }, empty(
    say("Describe a task, in English or Chinese", "用中文或英文描述一件事"),
    say("The first search downloads the public catalog. What you type stays on this machine.",
      "第一次搜索会下载公开的插件目录。你输入的内容不会离开本机。"),
    element("div", { class: "tags" }, examples.map((example) => button(example, () => tryExample(example)))))));
  let latest = new AbortController();

  async function search() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([latest.signal, viewSignal]);
    fill(results, element("div", { class: "card" }, loading()));
    try {
      const resolution = await readResolution(await send("POST", "capabilities/resolve",
        { body: { task: need.value, locale: language }, signal }));
      if (!signal.aborted) fill(results, answer(resolution));
    } catch (error) {
      if (!signal.aborted) fill(results, failure(say("The search failed.", "搜索失败。"), error, search));
    }
  }

  fill(main,
    heading("h1", say("Discover", "发现"),
      say("See whether a tool that you have, or a community plugin, could do a task. Nothing is installed or run.",
      "看看现有工具或社区插件能否完成一件事。不会安装或运行任何东西。")),
    form(search, "inline need", need, element("button", { class: "button primary" }, say("Search", "搜索"))),
    results);
  if (need.value) search();
}

/** @param {Resolution} resolution */
function answer({ decision, current, candidates, catalog, warnings }) {
  const verdict = {
    "use-existing": notice("good", say("Something that you already have may do it.", "现有的工具可能就能做到。")),
    "consider-plugin": notice("info", say("These community plugins are worth a look.", "这些社区插件值得一看。"),
      say("Their authors describe them, and nobody has vetted them. Review a repository before you use it.",
        "介绍由作者自己提供，未经审核。使用前请先查看代码仓库。")),
    "no-match": notice("quiet", say("Nothing fits.", "没有合适的结果。"),
      say("Try other words, or name the product or format.", "换个说法试试，或写出具体的产品、格式名称。")),
    "unavailable": notice("warn", say("There is no telling.", "暂时无法判断。"),
      say("Nothing matched, but the catalog is missing, stale or partial.", "没有匹配结果，但插件目录不可用、已过期或不完整。")),
  }[decision];
  return [
    verdict,
    current.matches.length > 0 && element("h2", {}, say("You already have", "现有的能力")),
    current.matches.length > 0 && element("ul", { class: "rows card", id: "matches" }, current.matches.map(matchRow)),
    element("div", { class: "tags", id: "catalog" }, element("h2", {}, say("Plugin catalog", "插件目录")), catalogState(catalog)),
    warnings.length > 0 && element("details", { class: "muted small", open: catalog.state !== "fresh" },
      element("summary", {}, say("About this copy", "关于这份目录")), warnings.map((warning) => element("p", {}, warning))),
    candidates.length > 0 && element("ol", { class: "rows card", id: "candidates" }, candidates.map(candidateRow)),
    candidates.length === 0 && decision === "use-existing" && catalog.entryCount > 0
      && element("p", { class: "muted" }, say("No plugin in this copy matches.", "这份目录中没有匹配的插件。")),
  ];
}

/** @param {Catalog} catalog */
function catalogState({ state, source, complete, entryCount, invalidEntryCount, ageSeconds, updated }) {
  if (state !== "fresh" && state !== "stale") return [badge("bad", say("Unavailable", "不可用"))];
  const loaded = formatTime(new Date(Date.now() - ageSeconds * 1000).toISOString());
  const facts = [
    say(`Entries: ${formatNumber(entryCount)}`, `${formatNumber(entryCount)} 个条目`),
    invalidEntryCount > 0 && say(`skipped as invalid: ${formatNumber(invalidEntryCount)}`,
      `跳过 ${formatNumber(invalidEntryCount)} 个无效条目`),
    updated ? say(`dated ${updated}`, `目录日期 ${updated}`) : say("undated", "未注明日期"),
    source === "remote" && say(`fetched ${loaded}`, `获取于 ${loaded}`),
  ];
  // A file is "fresh" whenever it was just read, however old its content.
  return [
    source === "file" && badge("quiet", say("Local file", "本地文件")),
    source === "file" && updated && Date.now() - Date.parse(updated) > recentMilliseconds && badge("warn", say("Old", "较旧")),
    source === "remote" && state === "fresh" && badge("good", say("Fresh", "最新")),
    state === "stale" && badge("warn", say("Stale", "已过期")),
    !complete && badge("warn", say("Partial", "不完整")),
    element("span", { class: "muted small" }, facts.filter(Boolean).join(" · ")),
  ];
}

/** @param {string[]} terms @param {string[]} facts */
function evidenceLine(terms, facts) {
  return element("div", { class: "tags muted small" }, terms.length > 0 && say("Matches", "匹配"),
    terms.map((term) => element("mark", {}, term)), facts.join(" · "));
}

/** @param {Match} match */
function matchRow({ kind, name, available, description, matchedTerms }) {
  const kindName = { "gateway-tool": say("Gateway tool", "网关工具"), tool: say("Tool", "工具"), skill: say("Skill", "技能"),
    plugin: say("Configured plugin", "已配置的插件") }[kind];
  return element("li", { class: "result" },
    element("div", { class: "tags" }, element("bdi", { class: "name" }, name), badge("quiet", kindName),
      !available && badge("warn", say("Disabled", "已停用"))),
    element("p", { dir: "auto" }, description), evidenceLine(matchedTerms, []));
}

/** Its links were checked with the rest of the reply. @param {Candidate} candidate */
function candidateRow({ name, owner, description, categories, matchedTerms, evidence, installSpec, configured }) {
  const fieldNames = { name: say("name", "名称"), description: say("description", "介绍"), category: say("category", "分类") };
  const fields = (evidence.matchedFields ?? []).map((matched) => fieldNames[matched]).join(say(", ", "、"));
  const facts = [
    fields && say(`in its ${fields}`, `见于${fields}`),
    evidence.stars === undefined ? "" : `★ ${formatNumber(evidence.stars)}`,
    evidence.downloads === undefined ? ""
      : say(`${formatNumber(evidence.downloads)} downloads`, `${formatNumber(evidence.downloads)} 次下载`),
  ];
  /** @param {string} href @param {string} label */
  const link = (href, label) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, label);
  return element("li", { class: "result" },
    element("div", { class: "tags" }, element("bdi", { class: "name" }, name), element("span", { class: "muted" }, owner),
      categories.map((category) => badge("quiet", category)),
      configured && badge("warn", say("Configured, but disabled", "已配置但未启用"))),
    element("p", { dir: "auto" }, description),
    evidenceLine(matchedTerms, facts.filter(Boolean)),
    element("div", { class: "links small" },
      link(evidence.repositoryUrl, evidence.repositoryUrl.replace("https://", "")),
      link(evidence.catalogPageUrl, say("Catalog page", "目录页面")),
      installSpec && element("span", { class: "muted" }, say("Package ", "软件包 "), element("code", {}, installSpec.packageName))));
}
