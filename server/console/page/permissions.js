// The Permissions view: notebooks against R, W, D and NONE, above the agents.

import { addAgent, agentRows } from "./agents.js";
import { Problem, call } from "./api.js";
import { badge, button, element, empty, failure, fill, heading, loading, notice, refill, repeat } from "./dom.js";
import { say } from "./language.js";
import { letterName, letters, notebookName } from "./letters.js";

/** @import {AgentList, Letter, Notebook, NotebookList} from "./api.js" */

const refreshMilliseconds = 3000;

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showPermissions(main, signal) {
  const connection = element("div", { class: "stack" });
  const warnings = element("div", { class: "stack" });
  const saveFailure = element("div", { class: "stack" });
  const notebookCard = element("section", { class: "card", id: "notebooks" }, loading());
  const agentCard = element("section", { class: "card", id: "agents" }, loading());
  const saved = element("div", { class: "toast", role: "status" });
  const add = button(say("Add agent", "添加智能体"), () => addAgent(list.notebooks, refresh), "primary");
  add.disabled = true;
  fill(main,
    heading("h1", say("Notebooks", "笔记本"), say(
      "The most that any agent may do. Delete also covers moving out and rolling back. A new notebook starts with Read. Changes are saved at once.",
      "任何智能体最多能做的事。“删除”也包括移出和回滚。新笔记本默认可读。修改会立即保存。")),
    connection, warnings, saveFailure, notebookCard,
    heading("h2", say("Agents", "智能体"), say(
      "Each has its own token, good only for its grants. The default token, from `gatewayd token`, has all of the above.",
      "每个智能体有自己的令牌，只在授权范围内有效。默认令牌（`gatewayd token`）拥有上面的全部权限。"), add),
    agentCard, saved);

  /** @type {NotebookList} */
  let list = { notebooks: [], version: "" };
  /** @type {AgentList} */
  let agents = { agents: [] };
  /** Clicks are saved in turn, each on top of the last. */
  let saving = Promise.resolve();
  let finishedSaves = 0;
  let failedSaves = 0;

  function draw() {
    add.disabled = false;
    refill(warnings,
      list.config_problem && notice("bad", say("The config file is broken. These last good rules stay in force, and cannot be changed here until it is mended.",
        "配置文件有误。下面是仍在生效的上一份规则，修好文件之前无法在此修改。"), list.config_problem),
      agents.problem && notice("bad", say("The token files need mending.", "令牌文件需要修复。"), agents.problem),
      list.kernel_problem && notice("warn", say("SiYuan did not list its notebooks, so these come from the config alone.", "思源没有列出笔记本，下面的内容仅来自配置。"), list.kernel_problem));
    refill(notebookCard, list.notebooks.length > 0
      ? element("ul", { class: "rows" }, list.notebooks.map(notebookRow))
      : empty(say("No notebooks yet", "还没有笔记本"), say("They appear here as soon as SiYuan lists them.", "思源列出笔记本后，它们会出现在这里。")));
    refill(agentCard, agentRows(agents.agents, list.notebooks, refresh));
  }

  /** @param {Notebook} notebook */
  function notebookRow(notebook) {
    return element("li", {},
      element("div", { class: "grow" },
        element("div", { class: "tags" }, element("bdi", { class: "name" }, notebookName(notebook)),
          notebook.closed && badge("quiet", say("Closed", "已关闭")), notebook.gone && badge("warn", say("Not in SiYuan", "思源中不存在"))),
        element("span", { class: "id" }, notebook.id)),
      element("div", { class: "switches", role: "group", "aria-label": notebookName(notebook) }, [...letters, /** @type {Letter} */ ("NONE")].map((letter) => {
        const held = notebook.permissions.includes(letter);
        return element("button", {
          type: "button", class: `switch is-${letter}`, "data-key": `${notebook.id} ${letter}`, "aria-pressed": String(held),
          disabled: Boolean(list.config_problem), click: () => queueSave(notebook.id, letter, !held),
        }, letter !== "NONE" && element("b", { "aria-hidden": "true" }, letter), letterName(letter));
      })));
  }

  /** @param {string} id @param {Letter} letter @param {boolean} wanted */
  function queueSave(id, letter, wanted) {
    const failedBefore = failedSaves;
    saving = saving.then(async () => {
      // A click that was made before a refusal showed rests on what is no longer true.
      if (failedSaves !== failedBefore) return;
      const held = list.notebooks.find((notebook) => notebook.id === id)?.permissions ?? [];
      const permissions = letter === "NONE" ? [] : letters.filter((other) => (other === letter ? wanted : held.includes(other)));
      notebookCard.ariaBusy = "true";
      await save(id, permissions);
      notebookCard.ariaBusy = "false";
    });
  }

  /** @param {string} id @param {Letter[]} permissions */
  async function save(id, permissions) {
    try {
      list = await call("PUT", `notebooks/${id}/permissions`, { body: { permissions }, headers: { "If-Match": `"${list.version}"` } });
      finishedSaves++;
      fill(saveFailure);
      fill(saved, element("span", {}, say("Saved", "已保存")));
      draw();
    } catch (error) {
      fill(saveFailure, error instanceof Problem && error.code === "version_changed"
        ? notice("bad", say("Not saved: the config was changed elsewhere meanwhile.", "未保存：配置刚刚在别处被修改了。"),
          say("Check the permissions below, then make your change again.", "请核对下面的权限，再重新修改。"))
        : failure(say("The change was not saved.", "修改没有保存。"), error));
      saveFailure.scrollIntoView({ block: "nearest" });
      await refresh();
      failedSaves++;
    }
  }

  async function refresh() {
    const finishedBefore = finishedSaves;
    try {
      /** @type {[NotebookList, AgentList]} */
      const fresh = await Promise.all([call("GET", "notebooks", { signal }), call("GET", "agents", { signal })]);
      if (finishedSaves === finishedBefore) [list, agents] = fresh;
      fill(connection);
      draw();
    } catch (error) {
      if (!connection.hasChildNodes()) fill(connection, failure(say("The permissions could not be loaded.", "无法加载权限。"), error, refresh));
      if (list.version === "") [notebookCard, agentCard].forEach((card) => fill(card));
    }
  }

  refresh();
  repeat(signal, refreshMilliseconds, refresh);
}
