// The named agents: their grants, and the dialogs that add and revoke one.

import { call } from "./api.js";
import { badge, button, element, empty, failure, field, fill, form, notice, openDialog, options } from "./dom.js";
import { formatNumber, formatTime, say } from "./language.js";
import { letterName, letters, notebookName } from "./letters.js";

/** @import {Agent, Letter, Notebook} from "./api.js" */

const dayMilliseconds = 24 * 60 * 60 * 1000;

/** @param {Agent[]} agents @param {Notebook[]} notebooks @param {() => void} changed */
export function agentRows(agents, notebooks, changed) {
  if (agents.length === 0) {
    return empty(say("No named agents", "还没有单独命名的智能体"),
      say("Give each agent a token of its own, to tell them apart in the log and to stop one without the others.", "给每个智能体单独的令牌，就能在日志里区分它们，也能单独停用。"));
  }
  return element("ul", { class: "rows" }, agents.map((agent) => {
    const ids = new Set([...notebooks.map(({ id }) => id), ...Object.keys(agent.grants).sort()]);
    const grants = [...ids].filter((id) => id in agent.grants).map((id) => grantChip(id, agent.grants[id], notebooks));
    const revoke = button(say("Revoke", "吊销"), () => revokeAgent(agent, changed), "plain danger");
    revoke.dataset.key = `revoke ${agent.name}`;
    revoke.ariaLabel = say(`Revoke ${agent.name}`, `吊销 ${agent.name}`);
    return element("li", { class: "agent" },
      element("div", {}, element("div", { class: "name" }, agent.name), element("span", { class: "muted small" }, limits(agent))),
      element("div", { class: "tags" }, grants.length > 0 ? grants : element("span", { class: "muted" }, say("No notebooks", "没有任何笔记本"))),
      revoke);
  }));
}

/** @param {Agent} agent */
function limits({ expires, rate_per_minute: rate }) {
  if (expires && new Date(expires) <= new Date()) return badge("bad", say("Expired", "已过期"));
  return [
    expires ? say(`Expires ${formatTime(expires)}`, `${formatTime(expires)} 到期`) : say("No expiry", "永不过期"),
    ...(rate ? [say(`${formatNumber(rate)} calls a minute`, `每分钟 ${formatNumber(rate)} 次`)] : []),
  ].join(" · ");
}

/** Strikes out the letters that the notebook itself lacks. @param {string} id @param {Letter[]} granted @param {Notebook[]} notebooks */
function grantChip(id, granted, notebooks) {
  const notebook = notebooks.find((candidate) => candidate.id === id);
  return element("span", { class: "chip" }, element("bdi", {}, notebook ? notebookName(notebook) : id), granted.map((letter) =>
    letter === "NONE" || !notebook || notebook.permissions.includes(letter)
      ? element("b", { class: `is-${letter}`, title: letterName(letter) }, letter)
      : element("s", { title: noEffect() }, letter)));
}

function noEffect() {
  return say("No effect while the notebook itself lacks it", "笔记本本身没有该权限，暂不生效");
}

/** @param {Agent} agent @param {() => void} changed */
function revokeAgent({ name }, changed) {
  const outcome = element("div", { class: "stack" });
  const revoke = () => call("DELETE", `agents/${encodeURIComponent(name)}`).then(
    () => { dialog.close(); changed(); },
    (error) => fill(outcome, failure(say("The token was not revoked.", "令牌没有被吊销。"), error)));
  const dialog = openDialog(say(`Revoke ${name}?`, `吊销 ${name}？`),
    element("p", {}, say("Its token stops working at once, for good. What it did stays in the log.", "它的令牌会立即永久失效。它的操作记录仍保留在日志中。")),
    outcome,
    element("footer", {}, button(say("Cancel", "取消"), () => dialog.close()), button(say("Revoke", "吊销"), revoke, "primary danger")));
}

/** @param {Notebook[]} notebooks @param {() => void} changed */
export function addAgent(notebooks, changed) {
  const name = element("input", {
    name: "name", required: true, autofocus: true, autocomplete: "off", spellcheck: "false", placeholder: "research-bot", pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]{0,39}",
    title: say("Up to 40 letters, digits, dots, hyphens and underscores", "最多 40 个英文字母、数字、点、连字符或下划线"),
  });
  const days = element("select", { name: "days" }, options([
    ["", say("Never", "永不")], ["1", say("In a day", "1 天后")], ["7", say("In 7 days", "7 天后")], ["30", say("In 30 days", "30 天后")], ["365", say("In a year", "1 年后")],
  ]));
  const rate = element("input", { name: "rate", type: "number", min: "1", max: "1000000", placeholder: say("No limit", "不限") });
  const outcome = element("div", { class: "stack" });
  const create = element("button", { class: "button primary" }, say("Create token", "创建令牌"));
  const offered = notebooks.filter((notebook) => !notebook.gone);

  async function submit() {
    const ticked = new FormData(details);
    create.disabled = true;
    try {
      /** @type {{name: string, token: string}} */
      const made = await call("POST", "agents", { body: {
        name: name.value,
        grants: Object.fromEntries(offered.filter(({ id }) => ticked.has(id)).map(({ id }) => [id, ticked.getAll(id)])),
        expires: days.value ? new Date(Date.now() + Number(days.value) * dayMilliseconds).toISOString() : undefined,
        rate_per_minute: Number(rate.value),
      } });
      dialog.close();
      showToken(made.name, made.token);
      changed();
    } catch (error) {
      fill(outcome, failure(say("The token was not created.", "令牌没有创建。"), error));
      create.disabled = false;
    }
  }

  const details = form(submit, "stack",
    element("div", { class: "fields" }, field(say("Name", "名称"), name), field(say("Expires", "到期"), days), field(say("Calls a minute", "每分钟调用次数"), rate)),
    element("ul", { class: "rows card" }, offered.map(grantRow)),
    element("p", { class: "muted small" }, say("A notebook with nothing ticked is closed to this agent. A struck-out permission has no effect until the notebook itself has it.",
      "未勾选的笔记本对该智能体不可见。带删除线的权限要等笔记本本身拥有后才会生效。")),
    outcome,
    element("footer", {}, button(say("Cancel", "取消"), () => dialog.close()), create));
  const dialog = openDialog(say("Add agent", "添加智能体"), details);
}

/** @param {Notebook} notebook */
function grantRow(notebook) {
  return element("li", {},
    element("bdi", { class: "name grow", title: notebook.id }, notebookName(notebook)),
    element("div", { class: "ticks", role: "group", "aria-label": notebookName(notebook) }, letters.map((letter) =>
      element("label", {}, element("input", { type: "checkbox", name: notebook.id, value: letter }),
        notebook.permissions.includes(letter) ? letterName(letter) : element("s", { title: noEffect() }, letterName(letter))))));
}

/** @param {string} name @param {string} token */
function showToken(name, token) {
  const secret = element("pre", { class: "secret" }, token);
  const copy = button(say("Copy", "复制"), async () => {
    // Where the browser withholds the clipboard, the selection is there for Ctrl-C.
    getSelection()?.selectAllChildren(secret);
    await navigator.clipboard?.writeText(token).then(() => fill(copy, say("Copied", "已复制")), () => {});
  }, "primary");
  const dialog = openDialog(say(`The token for ${name}`, `${name} 的令牌`),
    notice("warn", say("Copy it now. It cannot be shown again.", "请现在复制，之后无法再次查看。")), secret,
    element("footer", {}, button(say("Done", "完成"), () => dialog.close()), copy));
  copy.focus();
}
