// One write: its diff, its status and the button that undoes it.

import { call, confirmed, hasCode } from "./api.js";
import { diffView } from "./diff.js";
import { badge, button, element, fill, loading, notice } from "./dom.js";
import { say } from "./language.js";
import { failure, sentenceFor } from "./problems.js";

/** @import {Operation, WriteStatus} from "./types.js" */

/** @param {string} id @returns {Promise<Operation>} */
export function readOperation(id) {
  return call("GET", `operations/${encodeURIComponent(id)}`);
}

/** @param {string} id @param {"undo" | "approve" | "reject"} action @param {object} [body] */
export function actOn(id, action, body) {
  const wanted = { undo: "undone", approve: "done", reject: "rejected" }[action];
  return confirmed(call("POST", `operations/${encodeURIComponent(id)}/${action}`, { body }),
    async () => (await readOperation(id)).status === wanted);
}

/** @param {WriteStatus} status */
export function statusBadge(status) {
  return {
    pending_approval: badge("warn", say("Waiting", "待审批")), done: badge("good", say("Applied", "已执行")),
    started: badge("warn", say("Unconfirmed", "未确认")),
    rejected: badge("quiet", say("Rejected", "已驳回")), expired: badge("quiet", say("Expired", "已过期")),
    failed: badge("bad", say("Failed", "失败")), undone: badge("quiet", say("Undone", "已撤销")),
  }[status];
}

/** @param {HTMLElement} place @param {string} id */
export async function showWrite(place, id) {
  fill(place, loading());
  try {
    const operation = await readOperation(id);
    fill(place, diffView(operation.diff), ending(operation));
  } catch (error) {
    fill(place, hasCode(error, "not_found")
      ? notice("quiet", say("This write's diff is no longer kept, so it cannot be undone.", "这次写入的差异已不再保留，无法撤销。"))
      : failure(say("The diff could not be loaded.", "无法加载差异。"), error, () => showWrite(place, id)));
  }
}

/** @param {Operation} operation */
function ending({ id, status, undoable, obstacle }) {
  const undone = notice("good", say("This write has been undone.", "这次写入已撤销。"));
  if (status === "undone") return undone;
  if (status === "pending_approval") {
    return notice("info", say("This write waits for your answer.", "这次写入正在等待你的审批。"), undefined,
      element("a", { href: "#approvals" }, say("Approvals", "审批")));
  }
  if (["rejected", "expired", "failed"].includes(status)) {
    return notice("quiet", say("This write was never applied.", "这次写入没有执行。"), undefined, statusBadge(status));
  }
  if (!undoable) return notice("quiet", say("This write cannot be undone.", "这次写入无法撤销。"), obstacle && sentenceFor(obstacle));

  const outcome = element("div", { class: "stack" });
  const undo = button(say("Undo", "撤销"), () => {
    undo.disabled = true;
    actOn(id, "undo").then(() => fill(whole, undone), (error) => {
      undo.disabled = false;
      fill(outcome, failure(say("The write was not undone.", "没有撤销成功。"), error));
      outcome.scrollIntoView({ block: "nearest" });
    });
  }, "primary");
  const whole = element("div", { class: "stack" }, element("footer", {}, element("span", { class: "muted small grow" }, say(
    "Undo puts back only this write, and refuses if what it touched has changed since.",
    "撤销只还原这一次写入；如果它涉及的内容之后又被改过，会拒绝撤销。")), undo), outcome);
  return whole;
}
