// The Activity view: filters over a chart and a live list of audit records.

import { call } from "./api.js";
import { createChart } from "./chart.js";
import { button, element, field, fill, heading, noticeArea, options, refill, remember } from "./dom.js";
import { createFeed } from "./feed.js";
import { say } from "./language.js";
import { outcomes } from "./record.js";
import { openSummary, openUndoAll } from "./summary.js";

/** @import {AgentList, RuleList} from "./types.js" */

/** A box that takes any name, since the log outlives agents, and suggests those that it has been told of. @param {string} name */
function nameFilter(name) {
  /** @type {Set<string>} */
  const known = new Set();
  const suggestions = element("datalist", { id: `${name}-names` });
  const input = element("input", {
    name, type: "search", list: suggestions.id, placeholder: say("All", "全部"), autocomplete: "off", spellcheck: "false",
    // Half a name would search the whole log for nothing.
    input: () => { if (input.value === "" || known.has(input.value)) input.dispatchEvent(new Event("change")); },
  });
  /** @param {string[]} names */
  function suggest(names) {
    names.forEach((each) => known.add(each));
    refill(suggestions, [...known].sort().map((value) => element("option", { value })));
  }
  return { input, suggestions, suggest };
}

/** The first moment of a local day. @param {HTMLInputElement} day @param {number} daysLater */
function midnight(day, daysLater) {
  const moment = new Date(`${day.value}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return Number.isNaN(moment.getTime()) ? "" : moment.toISOString();
}

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showActivity(main, signal) {
  const agent = nameFilter("agent");
  const operation = nameFilter("operation");
  const all = () => element("option", { value: "" }, say("All", "全部"));
  // The chosen notebook is there before the list comes, and stays if it is gone from that.
  const chosenNotebook = sessionStorage.getItem("field notebook");
  const notebook = element("select", { name: "notebook" }, all(), chosenNotebook ? options([[chosenNotebook, chosenNotebook]]) : []);
  const outcome = element("select", { name: "outcome" }, all(),
    options(Object.entries(outcomes()).map(([value, { label }]) => [value, label])));
  const [from, to] = ["from", "to"].map((name) => element("input", { name, type: "date", min: "2000-01-01", max: "9999-12-30" }));
  const chart = createChart(signal);
  const feed = createFeed(signal, (records) => {
    agent.suggest(records.map((record) => record.agent));
    operation.suggest(records.map((record) => record.operation));
  }, chart.markStale);

  const period = () => ({ agent: agent.input.value.trim(), since: midnight(from, 0), until: midnight(to, 1) });
  let applied = "";
  function apply() {
    const filter = { ...period(), notebook: notebook.value, operation: operation.input.value.trim(), outcome: outcome.value };
    if (JSON.stringify(filter) === applied) return;
    applied = JSON.stringify(filter);
    feed.show(filter);
    chart.show(filter);
  }
  for (const control of [agent.input, notebook, operation.input, outcome, from, to]) {
    remember(control);
    control.addEventListener("change", apply);
  }

  fill(main,
    heading("h1", say("Activity", "活动"),
      say("Every call and every change of permissions. Open a write to see its diff or undo it.",
        "每一次调用和权限变更。打开一条写入记录，可以查看差异或撤销。"),
      element("div", { class: "actions" },
        button(say("Summary", "汇总"), () => openSummary(period()), "", "summary"),
        button(say("Undo writes…", "批量撤销…"), () => openUndoAll(period()), "", "undo-all"), feed.liveSwitch)),
    element("div", { class: "fields filters", role: "search" },
      field(say("Agent", "智能体"), agent.input), field(say("Notebook", "笔记本"), notebook),
      field(say("Operation", "操作"), operation.input), field(say("Outcome", "结果"), outcome),
      field(say("From", "起始日期"), from), field(say("To", "截止日期"), to), agent.suggestions, operation.suggestions),
    chart.card, feed.card, noticeArea(feed.problems));
  apply();

  // These only fill the filters' choices. If they fail, so does the feed, which says why.
  call("GET", "notebooks", { signal }).then((/** @type {RuleList} */ list) => {
    const labels = new Map([[notebook.value, notebook.value]]);
    for (const { id, label } of list.notebooks) labels.set(id, label);
    labels.delete("");
    fill(notebook, all(), options([...labels], notebook.value));
  }, () => {});
  call("GET", "agents", { signal }).then((/** @type {AgentList} */ list) => agent.suggest(list.agents.map((each) => each.name)), () => {});
}
