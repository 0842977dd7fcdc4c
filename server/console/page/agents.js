// The named agents: their rows, and the dialogs that add, change and revoke one.

import { call, confirmed } from "./api.js";
import { badge, button, element, empty, field, fill, form, notice, openDialog, options } from "./dom.js";
import { createGrantEditor } from "./grants.js";
import { formatNumber, formatTime, say } from "./language.js";
import { askNames, askSelect, letterName, lettersIn, spell } from "./names.js";
import { failure } from "./problems.js";
import { showToken } from "./token.js";

/** @import {Rules} from "./rules.js" */
/** @import {Agent, AgentList, Letter, NewToken} from "./types.js" */
/** @typedef {{grants: Record<string, Letter[] | null>, ask?: Letter[], expires?: string, rate_per_minute?: number}} Edits */

const dayMilliseconds = 24 * 60 * 60 * 1000;

const readAgents = () => call("GET", "agents").then((/** @type {AgentList} */ list) => list.agents);

/**
 * Names the agent by its id too, so that a dialog left open cannot touch a newer agent of the same name.
 * @param {string} method @param {Agent} agent @param {object} [body]
 */
const callOn = (method, { name, id }, body) => call(method, `agents/${encodeURIComponent(name)}`,
  { body, headers: { "If-Match": `"${id}"` } });

/** @param {Agent[]} agents @param {Rules} rules @param {() => void} changed */
export function agentRows(agents, rules, changed) {
  if (agents.length === 0) {
    return empty(say("No named agents", "还没有单独命名的智能体"), say(
      "Give each agent a token of its own, to tell them apart in the log and to stop one without the others.",
      "给每个智能体单独的令牌，就能在日志里区分它们，也能单独停用。"));
  }
  return element("ul", { class: "rows" }, agents.map((agent) => {
    const grants = Object.keys(agent.grants).sort((a, b) => rules.labelOf(a).localeCompare(rules.labelOf(b)))
      .map((id) => grantChip(id, agent.grants[id], rules));
    const change = button(say("Change", "修改"), () => changeAgent(agent, rules, changed), "plain", `change ${agent.name}`);
    const revoke = button(say("Revoke", "吊销"), () => revokeAgent(agent, changed), "plain danger", `revoke ${agent.name}`);
    change.ariaLabel = say(`Change ${agent.name}`, `修改 ${agent.name}`);
    revoke.ariaLabel = say(`Revoke ${agent.name}`, `吊销 ${agent.name}`);
    // With the id in its markup, a newer agent of the same name gets a row of its own.
    return element("li", { class: "agent", "data-id": agent.id },
      element("div", {}, element("div", { class: "name" }, agent.name), element("span", { class: "muted small" }, limits(agent))),
      element("div", { class: "tags" }, grants.length > 0 ? grants : element("span", { class: "muted" }, say("No grants", "没有任何授权"))),
      element("div", { class: "actions" }, change, revoke));
  }));
}

/** @param {Agent} agent */
function limits({ expires, ask, rate_per_minute: rate }) {
  if (expires && new Date(expires) <= new Date()) return badge("bad", say("Expired", "已过期"));
  return [
    expires ? say(`Expires ${formatTime(expires)}`, `${formatTime(expires)} 到期`) : say("No expiry", "永不过期"),
    rate && say(`${formatNumber(rate)} calls a minute`, `每分钟 ${formatNumber(rate)} 次`),
    spell(ask) && askNames()[spell(ask)],
  ].filter(Boolean).join(" · ");
}

/** Strikes out the letters that the rule there lacks. @param {string} id @param {Letter[]} granted @param {Rules} rules */
function grantChip(id, granted, rules) {
  const rule = rules.entryOf(id);
  return element("span", { class: "chip" }, element("bdi", {}, rules.labelOf(id)), granted.map((letter) =>
    letter === "NONE" || !rule || rule.permissions.includes(letter)
      ? element("b", { class: `is-${letter}`, title: letterName(letter) }, letter)
      : element("s", { title: say("No effect while the rule lacks it", "规则本身没有该权限，暂不生效") }, letter)));
}

/** @param {Agent} agent @param {() => void} changed */
function revokeAgent(agent, changed) {
  const outcome = element("div", { class: "stack" });
  // If another has taken the name, the owner must hear that a token of that name still works.
  const revoke = () => confirmed(callOn("DELETE", agent), async () => !(await readAgents()).some(({ name }) => name === agent.name))
    .then(() => dialog.close(), (error) => fill(outcome, failure(say("Nothing was revoked.", "没有吊销任何令牌。"), error)))
    .then(changed);
  const dialog = openDialog(say(`Revoke ${agent.name}?`, `吊销 ${agent.name}？`),
    element("p", {}, say("Its token stops working at once, for good, and its waiting writes are dropped. What it did stays in the log.",
      "它的令牌会立即永久失效，等待审批的写入也会作废。它的操作记录仍保留在日志中。")),
    element("footer", {}, button(say("Cancel", "取消"), () => dialog.close()), button(say("Revoke", "吊销"), revoke, "primary danger")),
    outcome);
}

/** The fields that adding and changing share. They give only what the owner touched. @param {Rules} rules @param {Agent} [agent] */
function createAgentFields(rules, agent) {
  const expiry = agent?.expires && formatTime(agent.expires);
  const days = element("select", { name: "days" }, expiry && element("option", { value: "keep" }, expiry), options([
    ["", say("Never", "永不")], ["1", say("In a day", "1 天后")], ["7", say("In 7 days", "7 天后")],
    ["30", say("In 30 days", "30 天后")], ["365", say("In a year", "1 年后")],
  ]));
  const rate = element("input", {
    name: "rate", type: "number", min: "1", max: "1000000", placeholder: say("No limit", "不限"),
    value: String(agent?.rate_per_minute ?? ""),
  });
  const ask = askSelect(agent?.ask, { name: "ask" });
  const grants = createGrantEditor(rules, agent?.grants ?? {});
  const firstDays = days.value;

  /** @returns {Edits} */
  const edits = () => ({
    grants: grants.edits(),
    ...(ask.value !== spell(agent?.ask) && { ask: lettersIn(ask.value) }),
    ...(rate.value !== rate.defaultValue && { rate_per_minute: Number(rate.value) }),
    ...(days.value !== firstDays && { expires: days.value && new Date(Date.now() + Number(days.value) * dayMilliseconds).toISOString() }),
  });
  const limitFields = element("div", { class: "fields" },
    field(say("Expires", "到期"), days), field(say("Calls a minute", "每分钟调用次数"), rate), field(say("Approval", "审批"), ask));
  return { parts: [limitFields, grants.view], edits };
}

/** @param {Agent} agent @param {Edits} edits */
function hasEdits(agent, { grants, ask, expires, rate_per_minute: rate }) {
  /** @param {string} [moment] */
  const minuteOf = (moment) => (moment ? Math.floor(Date.parse(moment) / 60_000) : 0);
  return Object.entries(grants).every(([id, granted]) => String(agent.grants[id] ?? null) === String(granted))
    && (ask === undefined || spell(ask) === spell(agent.ask))
    && (rate === undefined || rate === (agent.rate_per_minute ?? 0))
    && (expires === undefined || minuteOf(expires) === minuteOf(agent.expires));
}

/**
 * @param {string} title @param {string} action @param {HTMLElement[]} parts
 * @param {() => Promise<HTMLElement | undefined>} submit Gives a notice, or nothing when the dialog may close.
 */
function openForm(title, action, parts, submit) {
  const outcome = element("div", { class: "stack" });
  const confirm = element("button", { class: "button primary" }, action);
  async function submitted() {
    confirm.disabled = true;
    const refusal = await submit();
    confirm.disabled = false;
    fill(outcome, refusal);
    if (refusal) refusal.scrollIntoView({ block: "nearest" });
    else dialog.close();
  }
  const dialog = openDialog(title,
    form(submitted, "stack", parts, element("footer", {}, button(say("Cancel", "取消"), () => dialog.close()), confirm), outcome));
}

/** @param {Agent} agent @param {Rules} rules @param {() => void} changed */
function changeAgent(agent, rules, changed) {
  const fields = createAgentFields(rules, agent);
  const lead = element("p", { class: "muted small" },
    say("The token stays the same, so its client needs no new setup.", "令牌保持不变，客户端无需重新配置。"));
  openForm(say(`Change ${agent.name}`, `修改 ${agent.name}`), say("Save", "保存"), [lead, ...fields.parts], () => {
    const edits = fields.edits();
    return confirmed(callOn("PATCH", agent, edits),
      async () => (await readAgents()).some((now) => now.id === agent.id && hasEdits(now, edits)))
      .then(() => undefined, (error) => failure(say("The agent was not changed.", "智能体没有被修改。"), error))
      .finally(changed);
  });
}

/** @param {Rules} rules @param {() => void} changed */
export function addAgent(rules, changed) {
  const name = element("input", {
    name: "name", required: true, autofocus: true, autocomplete: "off", spellcheck: "false", placeholder: "research-bot",
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]{0,39}", "aria-describedby": "name-rule",
  });
  const nameRule = element("p", { class: "muted small", id: "name-rule" }, say(
    "Up to 40 of A–Z, a–z, 0–9, dot, hyphen and underscore, beginning with a letter or a digit.",
    "最多 40 个字符，可用英文字母、数字、点、连字符和下划线，以字母或数字开头。"));
  const fields = createAgentFields(rules);
  /** @type {Agent | undefined} An agent that this dialog made, and whose token never arrived. */
  let orphan;

  async function create() {
    const before = await readAgents();
    if (before.some(({ id }) => id === orphan?.id) && orphan) await callOn("DELETE", orphan);
    orphan = undefined;
    /** @type {NewToken | undefined} */
    const made = await confirmed(call("POST", "agents", { body: { name: name.value, ...fields.edits() } }), async () => {
      orphan = (await readAgents()).find((agent) => agent.name === name.value && !before.some(({ id }) => id === agent.id));
      return orphan !== undefined;
    });
    if (made) return void showToken(made);
    return notice("warn", say(`${name.value} was created, but the reply with its token was lost.`,
      `${name.value} 已创建，但带有令牌的回复丢失了。`),
      say("A token cannot be shown again. Press Create token to revoke it and make a new one.",
        "令牌无法再次显示。再点一次“创建令牌”，会吊销它并生成新的。"));
  }

  openForm(say("Add agent", "添加智能体"), say("Create token", "创建令牌"),
    [element("div", {}, field(say("Name", "名称"), name), nameRule), ...fields.parts],
    () => create().catch((error) => failure(say("The token was not created.", "令牌没有创建。"), error)).finally(changed));
}
