// The Permissions view: the tree of notebooks and pages with their rules, the page rules as a list, and the agents.

import { addAgent, agentRows } from "./agents.js";
import { call } from "./api.js";
import { badge, button, element, empty, fill, heading, loading, notice, noticeArea, openDialog, refill, withCode } from "./dom.js";
import { formatTime, say } from "./language.js";
import { askNames, letterName, letters, placeView, spell } from "./names.js";
import { failure, sentenceFor, technical } from "./problems.js";
import { createRules } from "./rules.js";
import { pointerInUse, repeat } from "./timing.js";
import { createTree } from "./tree.js";

/** @import {Child} from "./dom.js" */
/** @import {Rules} from "./rules.js" */
/** @import {AgentList, Notebook, PageRule, Setting, Slip, Standing, TreeDocument} from "./types.js" */

const refreshMilliseconds = 3000;

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showPermissions(main, signal) {
  const rules = createRules(signal, () => { draw(); tree.refresh().then(draw); });
  const tree = createTree(draw);
  const connection = element("div", { class: "stack" });
  const warnings = element("div", { class: "stack" });
  const notebookCard = element("section", { class: "card", id: "notebooks" }, loading());
  const pageCard = element("section", { class: "card", id: "page-rules" });
  const agentCard = element("section", { class: "card", id: "agents" });
  const add = button(say("Add agent", "添加智能体"), () => addAgent(rules, refresh), "primary");
  add.disabled = true;
  fill(main,
    heading("h1", say("Notebooks and pages", "笔记本和页面"), say(
      "The most that any agent may do. Delete also covers moving out and rolling back. Open a notebook to set a rule on a page. "
        + "A new notebook starts with Read. Changes are saved at once.",
      "任何智能体最多能做的事。“删除”也包括移出和回滚。展开笔记本可以给页面单独设置规则。新笔记本默认可读。修改会立即保存。")),
    notebookCard,
    heading("h2", say("Page rules", "页面规则"), say(
      "Each covers its page and all below it, and follows it when it moves. The nearest rule wins, but nothing opens below None.",
      "规则作用于该页面及其所有子页面，并随页面移动。以最近的规则为准，但“禁止”之下的页面不能再开放。")),
    pageCard,
    heading("h2", say("Agents", "智能体"), say(
      "Each has its own token, good only for its grants. The default token, from `gatewayd token`, has all that the rules allow.",
      "每个智能体有自己的令牌，只在授权范围内有效。默认令牌（`gatewayd token`）拥有规则允许的全部权限。"), add),
    agentCard, rules.toast, noticeArea(rules.refusal, connection, warnings));

  /** @type {AgentList} */
  let agents = { agents: [] };
  // Rows keep their order, and a removed entry keeps its row, for as long as the view shows.
  /** @type {Map<string, Notebook>} */
  const notebooks = new Map();
  /** @type {Map<string, PageRule>} */
  const pageRules = new Map();

  function draw() {
    const list = rules.list();
    const mayGrow = notebooks.size === 0 || !pointerInUse();
    for (const notebook of list.notebooks) if (mayGrow || notebooks.has(notebook.id)) notebooks.set(notebook.id, notebook);
    for (const rule of list.documents) pageRules.set(rule.id, rule);
    add.disabled = false;
    refill(warnings,
      list.config_problem && notice("bad", say(
        "The config file is broken. The last good rules stay in force, and cannot be changed here until it is mended.",
        "配置文件有误。上一份正确的规则仍在生效，修好文件之前无法在此修改。"), technical(list.config_problem)),
      agents.problem && notice("bad", say("The token files need mending.", "令牌文件需要修复。"), technical(agents.problem)),
      list.slips.map((slip) => slipNotice(slip, rules)),
      list.kernel_problem && notice("warn",
        say("SiYuan did not list its notebooks. You can still change the rules.", "思源没有列出笔记本，但仍然可以修改规则。"),
        withCode(sentenceFor({ reason: list.kernel_reason }))));
    refill(notebookCard, notebooks.size > 0
      ? tree.view([...notebooks.values()], (notebook) => notebookRow(notebook, rules), (page, path) => pageRow(page, path, rules))
      : empty(say("No notebooks yet", "还没有笔记本"),
        say("They appear here as soon as SiYuan lists them.", "思源列出笔记本后，它们会出现在这里。")));
    refill(pageCard, element("ul", { class: "rows" }, pageRules.size > 0
      ? [...pageRules.values()].map((rule) => pageRuleRow(rule, rules))
      : element("li", { class: "muted" }, say("None yet. Pick a page in the tree above.", "还没有。请在上面的文档树中选择页面。"))));
    refill(agentCard, agentRows(agents.agents, rules, refresh));
  }

  async function refresh() {
    try {
      [agents] = await Promise.all([call("GET", "agents", { signal }), rules.read()]);
      fill(connection);
      draw();
      if (!pointerInUse()) await tree.refresh().then(draw);
    } catch (error) {
      refill(connection, failure(say("The permissions could not be loaded.", "无法加载权限。"), error));
      if (add.disabled) fill(notebookCard);
    }
  }

  repeat(signal, refreshMilliseconds, refresh);
}

/** @param {Child[]} title @param {string} note */
function about(title, note) {
  return element("div", { class: "grow about" }, element("div", { class: "line" }, title),
    element("div", { class: "line muted small" }, note));
}

/** @param {Setting | undefined} setting */
function namedOnlyBadge(setting) {
  const withheld = spell(setting?.named_only);
  return withheld && badge("info", say(`${withheld} for named agents only`, `${withheld} 仅限命名智能体`));
}

const goneBadge = () => badge("warn", say("Not in SiYuan", "思源中不存在"));
const removedBadge = () => badge("quiet", say("Removed", "已移除"));

/** @param {Notebook} notebook @param {Rules} rules */
function notebookRow(notebook, rules) {
  const { id, name, label, closed, gone } = notebook;
  const removed = !rules.entryOf(id);
  return [
    about([element("bdi", { class: "name" }, name || id), closed && badge("quiet", say("Closed", "已关闭")),
      removed ? removedBadge() : gone && goneBadge(), namedOnlyBadge(notebook)], id),
    rules.controls({ kind: "notebooks", id, label, shown: notebook, removable: gone && !removed, locked: removed }),
    accessButton(id, label, notebook.access, rules),
  ];
}

/** @param {TreeDocument} page @param {string} path @param {Rules} rules */
function pageRow({ id, name, rule, access }, path, rules) {
  const own = rules.entryOf(id);
  const decider = rules.labelOf(rule.id);
  const hiddenAbove = rule.id !== id && !spell(rule.permissions);
  const follows = own ? say("Its own rule", "单独的规则") : say(`Follows ${decider}`, `沿用 ${decider}`);
  return [
    about([element("bdi", { class: own && "name" }, name), namedOnlyBadge(own)],
      hiddenAbove ? say(`Hidden with ${decider}`, `随 ${decider} 一起隐藏`) : follows),
    rules.controls({ kind: "documents", id, label: path, shown: own ?? rule, removable: Boolean(own), inherited: !own,
      locked: hiddenAbove && !own }),
    accessButton(id, path, access, rules),
  ];
}

/** @param {PageRule} rule @param {Rules} rules */
function pageRuleRow(rule, rules) {
  const { id, gone } = rule;
  const place = rules.list().places.find((known) => known.id === id);
  const removed = !rules.entryOf(id);
  const label = place?.path ?? (rule.name || id);
  return element("li", { class: "node" },
    about([place && !removed ? placeView(place) : element("bdi", {}, label), removed ? removedBadge() : gone && goneBadge(),
      namedOnlyBadge(rule)],
      gone ? say("Kept, in case the page comes back", "规则会保留，以备页面恢复") : id),
    rules.controls({ kind: "documents", id, label, shown: rule, removable: !removed, locked: removed }));
}

/** All three letters are always there, so that a change moves nothing. @param {Standing} standing */
function standingChip({ agent, permissions, ask = [] }) {
  return element("span", { class: "chip" }, element("bdi", {}, agent), letters.map((letter) => (permissions.includes(letter)
    ? element("b", { class: ask.includes(letter) ? `is-${letter} asks` : `is-${letter}`, title: letterName(letter) }, letter)
    : element("b", { class: "absent", "aria-hidden": "true" }, "–"))));
}

/**
 * What each agent really has at a place; a click tells why.
 * @param {string} id @param {string} label @param {Standing[]} access @param {Rules} rules
 */
function accessButton(id, label, access, rules) {
  /** @param {Standing} standing */
  function reasons({ agent, ask, rule_id: rule, grant_id: grant, expired }) {
    return [
      expired && say("Its token has expired", "令牌已过期"),
      say(`The rule on ${rules.labelOf(rule)}`, `${rules.labelOf(rule)} 的规则`),
      agent === "default" && grant && say("It keeps some letters for named agents", "其中部分权限仅限命名智能体"),
      agent !== "default" && (grant ? say(`Its grant on ${rules.labelOf(grant)}`, `它在 ${rules.labelOf(grant)} 的授权`)
        : say("No grant covers it", "没有涵盖此处的授权")),
      spell(ask) && askNames()[spell(ask)],
    ].filter(Boolean).join(" · ");
  }
  const explain = () => openDialog(say(`Who may do what in ${label}`, `谁能在 ${label} 做什么`),
    element("ul", { class: "rows card" }, access.map((standing) =>
      element("li", {}, standingChip(standing), element("span", { class: "grow small" }, reasons(standing))))));
  return element("button", {
    type: "button", class: "access", "data-key": `${id} access`, "aria-haspopup": "dialog", click: explain,
    title: access.map((standing) => `${standing.agent}: ${reasons(standing)}`).join("\n"),
  }, access.map(standingChip), element("span", { class: "why" }, say("Why?", "原因")));
}

/** Saving the rule as it stands ends the notice. @param {Slip} slip @param {Rules} rules */
function slipNotice({ kind, rule, time }, rules) {
  const [label, when] = [rules.labelOf(rule.id), formatTime(time)];
  const title = {
    older_file: say(`An older copy of config.json was saved. It would have widened ${label}, so that was held back.`,
      `config.json 被保存成了较旧的版本。它会放宽 ${label} 的权限，因此这一点没有生效。`),
    entry_lost: say(`The entry for ${label} went missing from config.json, so its rule was kept.`,
      `config.json 中 ${label} 的条目不见了，它的规则仍然保留。`),
    mistyped_id: say(`config.json has an entry with nearly the id of ${label}, so that notebook was hidden.`,
      `config.json 中有一个条目的 id 与 ${label} 只差一点，因此该笔记本已被隐藏。`),
  }[kind];
  const keep = () => rules.keep({ kind: rule.document ? "documents" : "notebooks", id: rule.id, label, shown: rule, removable: false });
  return notice("warn", title,
    `${when} · ${say("If you meant to widen it, set its permissions above.", "如果确实要放宽，请在上面设置它的权限。")}`,
    button(say("Keep it so", "保持现状"), keep, "", `${rule.id} keep`));
}
