// The Activity view: filters over a chart and a live list of audit records.

import { call } from "./api.js";
import { createChart } from "./chart.js";
import { element, field, fill, heading, options } from "./dom.js";
import { createFeed } from "./feed.js";
import { say } from "./language.js";
import { notebookName } from "./letters.js";
import { outcomes } from "./record.js";

/** @import {AgentList, NotebookList} from "./api.js" */

/** A box that takes any name, since the log outlives agents, and suggests those that it has been told of. @param {string} name @param {() => void} changed */
function nameFilter(name, changed) {
  /** @type {Set<string>} */
  const known = new Set();
  const suggestions = element("datalist", { id: `${name}-names` });
  const input = element("input", {
    name, type: "search", list: suggestions.id, placeholder: say("All", "全部"), autocomplete: "off", spellcheck: "false", change: changed,
    // Half a name would search the whole log for nothing.
    input: () => { if (input.value === "" || known.has(input.value)) changed(); },
  });
  /** @param {string[]} names */
  function suggest(names) {
    const before = known.size;
    names.forEach((each) => known.add(each));
    if (known.size > before) fill(suggestions, [...known].sort().map((value) => element("option", { value })));
  }
  return { input, suggestions, suggest };
}

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showActivity(main, signal) {
  const agent = nameFilter("agent", apply);
  const operation = nameFilter("operation", apply);
  const notebook = element("select", { name: "notebook", change: apply }, options([["", say("All", "全部")]]));
  const outcome = element("select", { name: "outcome", change: apply },
    options([["", say("All", "全部")]]), Object.entries(outcomes()).map(([value, { label }]) => element("option", { value }, label)));
  const chart = createChart(signal);
  const feed = createFeed(signal, (records, arrived) => {
    agent.suggest(records.map((record) => record.agent));
    operation.suggest(records.map((record) => record.operation));
    if (arrived) chart.markStale();
  });

  let applied = "";
  function apply() {
    const filter = { agent: agent.input.value.trim(), notebook: notebook.value, operation: operation.input.value.trim(), outcome: outcome.value };
    if (JSON.stringify(filter) === applied) return;
    applied = JSON.stringify(filter);
    feed.show(filter);
    chart.show(filter);
  }

  fill(main,
    heading("h1", say("Activity", "活动"), say("Every call and every change of permissions. Open a write to see its diff or undo it.", "每一次调用和权限变更。打开一条写入记录，可以查看差异或撤销。"), feed.liveSwitch),
    element("div", { class: "fields filters", role: "search" },
      field(say("Agent", "智能体"), agent.input), field(say("Notebook", "笔记本"), notebook),
      field(say("Operation", "操作"), operation.input), field(say("Outcome", "结果"), outcome), agent.suggestions, operation.suggestions),
    chart.card, feed.problems, feed.card);
  apply();

  // These only fill the filters' choices. If they fail, so does the feed, which says why.
  call("GET", "notebooks", { signal }).then((/** @type {NotebookList} */ list) =>
    notebook.append(...options(list.notebooks.map((each) => [each.id, notebookName(each)]))), () => {});
  call("GET", "agents", { signal }).then((/** @type {AgentList} */ list) => agent.suggest(list.agents.map((each) => each.name)), () => {});
}
