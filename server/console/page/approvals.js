// The Approvals view: the writes that wait for the owner, and their count for the navigation.

import { call, hasCode } from "./api.js";
import { diffView } from "./diff.js";
import { button, element, empty, field, fill, form, heading, loading, noticeArea, openDialog, refill } from "./dom.js";
import { formatTime, say } from "./language.js";
import { placeList } from "./names.js";
import { failure } from "./problems.js";
import { repeat } from "./timing.js";
import { actOn, readOperation, statusBadge } from "./write.js";

/** @import {Operation, WriteStatus} from "./types.js" */
/** @typedef {ReturnType<typeof createCard>} Card */

const pollMilliseconds = 2000;
let waiting = 0;
let countChanged = () => {};

export const waitingCount = () => waiting;

/** @param {AbortSignal} signal @returns {Promise<Operation[]>} Oldest first. */
async function readWaiting(signal) {
  const { operations: approvals } = await call("GET", "approvals", { signal });
  waiting = approvals.length;
  countChanged();
  return approvals;
}

/** @param {AbortSignal} signal @param {() => void} changed */
export function watchWaiting(signal, changed) {
  countChanged = changed;
  repeat(signal, pollMilliseconds, () => readWaiting(signal).catch(() => {}));
}

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showApprovals(main, signal) {
  /** @type {Map<string, Card>} A card stays when it is decided, so that the next never slides under the pointer. */
  const cards = new Map();
  const list = element("div", { class: "stack", id: "approvals" }, element("div", { class: "card" }, loading()));
  const problems = element("div", { class: "stack" });
  const undecided = () => [...cards.values()].filter((card) => !card.tick.disabled);
  const ticked = () => undecided().filter((card) => card.tick.checked);
  const tickAll = element("input", { type: "checkbox", name: "all", change: () => {
    for (const card of undecided()) card.tick.checked = tickAll.checked;
    drawBar();
  } });
  const reject = button("", () => askReason(ticked()), "danger", "reject-ticked");
  const approve = button("", () => decide(ticked(), "approve"), "primary", "approve-ticked");
  const bar = element("div", { class: "card bulk", hidden: true }, element("label", { class: "grow" }, tickAll, say("All", "全选")), reject,
    approve);

  function drawBar() {
    const count = ticked().length;
    bar.hidden = cards.size === 0;
    tickAll.checked = count > 0 && count === undecided().length;
    reject.disabled = approve.disabled = count === 0;
    fill(reject, say(`Reject ${count}`, `驳回 ${count} 项`));
    fill(approve, say(`Approve ${count}`, `批准 ${count} 项`));
  }

  /** Goes oldest first, as the agents asked. @param {Card[]} chosen @param {"approve" | "reject"} action @param {object} [body] */
  async function decide(chosen, action, body) {
    chosen.forEach((card) => card.setBusy());
    for (const card of chosen) await card.decide(action, body);
    await refresh();
  }

  /** @param {Card[]} chosen */
  function askReason(chosen) {
    const reason = element("input", { name: "reason", maxlength: "500", autofocus: true, autocomplete: "off" });
    const submit = () => { dialog.close(); decide(chosen, "reject", { reason: reason.value }); };
    const dialog = openDialog(chosen.length === 1 ? say("Reject this write?", "驳回这次写入？")
      : say(`Reject ${chosen.length} writes?`, `驳回 ${chosen.length} 次写入？`),
      form(submit, "stack", field(say("A reason for the agent (optional)", "告诉智能体的理由（可不填）"), reason),
        element("footer", {}, button(say("Cancel", "取消"), () => dialog.close()),
          element("button", { class: "button primary danger" }, say("Reject", "驳回")))));
  }

  async function refresh() {
    try {
      const approvals = await readWaiting(signal);
      fill(problems);
      if (cards.size === 0) {
        refill(list, approvals.length === 0 && element("div", { class: "card" }, empty(say("Nothing is waiting", "没有等待审批的写入"),
          say("To have writes wait here, choose Ask on a rule or an agent under Permissions.",
            "在“权限”页给规则或智能体选择“需审批”，写入就会在这里等待。"))));
      }
      for (const operation of approvals) {
        if (cards.has(operation.id)) continue;
        const card = createCard(operation, drawBar, () => decide([card], "approve"), () => askReason([card]));
        cards.set(operation.id, card);
        list.append(card.view);
      }
      const stillWaiting = new Set(approvals.map(({ id }) => id));
      for (const [id, card] of cards) await card.update(stillWaiting.has(id));
    } catch (error) {
      refill(problems, failure(say("The waiting writes could not be loaded.", "无法加载等待审批的写入。"), error));
      if (cards.size === 0) fill(list);
    }
  }

  fill(main,
    heading("h1", say("Approvals", "审批"), say(
      "A waiting write has not happened yet. Approving applies exactly what you see, or fails if the page or the rules have changed.",
      "等待中的写入还没有执行。批准后会严格按所示内容执行；如果页面或规则已经变化，则会失败。")),
    bar, list, noticeArea(problems));
  repeat(signal, pollMilliseconds, refresh);
}

/** @param {Operation} listed @param {() => void} changed @param {() => void} approved @param {() => void} rejected */
function createCard({ id, agent, tool, time, expires, final }, changed, approved, rejected) {
  const tick = element("input", { type: "checkbox", "data-key": `${id} tick`, change: changed });
  const where = element("div", { class: "name" });
  const diff = element("div", {}, loading());
  const reject = button(say("Reject…", "驳回…"), rejected, "danger", `${id} reject`);
  const approve = button(say("Approve", "批准"), approved, "primary", `${id} approve`);
  const state = element("span", { class: "grow muted small", role: "status" },
    expires && say(`Expires ${formatTime(expires)}`, `${formatTime(expires)} 过期`));
  const outcome = element("div", { class: "stack" });
  const view = element("section", { class: "card padded stack approval" },
    element("label", { class: "tags" }, tick, element("span", { class: "name" }, agent), element("code", {}, tool),
      element("span", { class: "muted small" }, formatTime(time, true))),
    where, diff, final && element("p", { class: "lacks small" }, say("Once applied, this cannot be undone.", "一旦执行，将无法撤销。")),
    element("footer", {}, state, reject, approve), outcome);

  /** @type {"loading" | "waiting" | "busy" | "over"} Nothing can be approved before its diff shows. */
  let stage = "loading";
  /** @param {typeof stage} next */
  function enter(next) {
    stage = next;
    tick.disabled = reject.disabled = approve.disabled = stage !== "waiting";
    view.ariaBusy = String(stage === "busy");
    changed();
  }

  /** @param {WriteStatus} status */
  function end(status) {
    tick.checked = false;
    fill(state, statusBadge(status));
    enter("over");
  }

  /** Loads the diff, and later learns what became of a write that was decided elsewhere. @param {boolean} stillWaiting */
  async function update(stillWaiting) {
    if (stage !== "loading" && (stage !== "waiting" || stillWaiting)) return;
    const operation = await readOperation(id).catch((error) => { if (!hasCode(error, "not_found")) throw error; });
    if (operation && stage === "loading") {
      fill(where, placeList(operation.places));
      fill(diff, diffView(operation.diff));
      enter("waiting");
    }
    if (!operation) end("expired");
    else if (operation.status !== "pending_approval") end(operation.status);
  }

  /** @param {"approve" | "reject"} action @param {object} [body] */
  async function decide(action, body) {
    try {
      await actOn(id, action, body);
      fill(outcome);
      end(action === "approve" ? "done" : "rejected");
    } catch (error) {
      fill(outcome, failure(action === "approve" ? say("The write was not applied.", "写入没有执行。")
        : say("The write was not rejected.", "没有驳回成功。"), error));
      enter("waiting");
    }
  }

  enter("loading");
  return { view, tick, update, decide, setBusy: () => enter("busy") };
}
