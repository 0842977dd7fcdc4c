// One audit record: its row, and the dialog with its details, diff and Undo button.

import { Problem, call } from "./api.js";
import { badge, button, element, failure, fill, loading, notice, openDialog } from "./dom.js";
import { formatNumber, formatTime, language, say } from "./language.js";
import { notebookName } from "./letters.js";

/** @import {AuditRecord, Operation, Outcome} from "./api.js" */
/** @import {Child, Tone} from "./dom.js" */

const diffLinesAtOnce = 2000;

/** @returns {Record<Outcome, {label: string, tone: Tone}>} */
export function outcomes() {
  return {
    ok: { label: say("Allowed", "允许"), tone: "good" },
    denied: { label: say("Denied", "拒绝"), tone: "bad" },
    error: { label: say("Failed", "失败"), tone: "warn" },
    pending: { label: say("Pending", "未完成"), tone: "warn" },
    dry_run: { label: say("Dry run", "试运行"), tone: "quiet" },
    replayed: { label: say("Replayed", "重放"), tone: "quiet" },
  };
}

/** @param {AuditRecord} record */
function outcomeBadge(record) {
  if (record.change) return badge("info", say("Changed", "已变更"));
  const { tone, label } = outcomes()[record.outcome] ?? { tone: "quiet", label: record.outcome };
  return badge(tone, label);
}

/** What a record is about: its notebooks with what they lacked, or the change. @param {AuditRecord} record @returns {Child[]} */
function concerns({ change, notebooks, code }) {
  if (change?.notebook) {
    const { before, after } = change.notebook;
    return [element("bdi", {}, notebookName(change.notebook)), element("span", { class: "muted" }, ` ${before.join("")} → ${after.join("")}`)];
  }
  if (change?.token) return [change.token.name];
  if (notebooks.length === 0) return [element("span", { class: "muted" }, code ?? "—")];
  return notebooks.flatMap((notebook, index) => [
    index > 0 && ", ", element("bdi", {}, notebookName(notebook)),
    notebook.missing && element("span", { class: "lacks" }, say(" lacks ", " 缺少 ") + notebook.missing.join("")),
  ]);
}

/** @param {AuditRecord} record */
export function recordRow(record) {
  return element("tr", { click: () => openRecord(record) },
    element("td", { class: "time" }, formatTime(record.time, true)),
    element("td", { class: "who" }, record.agent),
    element("td", { class: "what" }, element("button", { type: "button", "aria-haspopup": "dialog" },
      element("code", {}, record.operation), record.operation_id && badge("info", say("Diff", "差异")))),
    element("td", { class: "where" }, concerns(record)),
    element("td", { class: "outcome" }, outcomeBadge(record)));
}

/** @param {AuditRecord} record */
function openRecord(record) {
  const omitted = record.targets_omitted ? ` (+${formatNumber(record.targets_omitted)})` : "";
  /** @type {[string, Child | Child[]][]} */
  const facts = [
    [say("Outcome", "结果"), [outcomeBadge(record), record.code && ` ${record.status} ${record.code}`]],
    [say("Agent", "智能体"), [record.agent, element("span", { class: "muted" }, ` · ${record.surface}`)]],
    [say("Time", "时间"), [new Date(record.time).toLocaleString(language, { hourCycle: "h23" }),
      !record.change && element("span", { class: "muted" }, ` · ${formatNumber(Math.ceil(record.duration_ms))} ms`)]],
    [say("Concerns", "涉及"), concerns(record)],
    [say("Targets", "目标"), record.targets.length > 0 && element("span", { class: "id" }, record.targets.join(", ") + omitted)],
    [say("Request id", "请求 id"), element("span", { class: "id" }, record.request_id)],
    [say("Operation id", "操作 id"), record.operation_id && element("span", { class: "id" }, record.operation_id)],
  ];
  const write = element("div", { class: "stack" });
  openDialog(record.operation,
    element("dl", {}, facts.flatMap(([name, value]) => (value ? [element("dt", {}, name), element("dd", {}, value)] : []))),
    record.outcome === "pending" && notice("warn", say("This write was passed to SiYuan, and no result is on record.", "这次写入已交给思源，但还没有记录到结果。")),
    write);
  if (record.operation_id) showWrite(write, `operations/${encodeURIComponent(record.operation_id)}`);
}

/** @param {HTMLElement} place @param {string} path */
async function showWrite(place, path) {
  fill(place, loading());
  /** @type {Operation} */
  let operation;
  try {
    operation = await call("GET", path);
  } catch (error) {
    fill(place, error instanceof Problem && error.code === "not_found"
      ? notice("quiet", say("This write's diff is no longer kept, so it cannot be undone.", "这次写入的差异已不再保留，无法撤销。"))
      : failure(say("The diff could not be loaded.", "无法加载差异。"), error, () => showWrite(place, path)));
    return;
  }

  const undone = notice("good", say("This write has been undone.", "这次写入已撤销。"));
  const ending = element("div", { class: "stack" });
  const undo = button(say("Undo", "撤销"), () => {
    undo.disabled = true;
    call("POST", `${path}/undo`).then(() => fill(ending, undone), (error) => {
      undo.disabled = false;
      fill(ending, failure(say("The write was not undone.", "没有撤销成功。"), error), footer);
    });
  }, "primary");
  const footer = element("footer", {},
    element("span", { class: "muted small grow" }, say("Undo puts back only this write, and refuses if the target has changed since.", "撤销只还原这一次写入；如果目标之后又被改过，会拒绝撤销。")), undo);
  if (operation.undone) fill(ending, undone);
  else fill(ending, operation.undoable ? footer : notice("quiet", say("This write cannot be undone.", "这次写入无法撤销。"), operation.reason));
  fill(place, operation.document_path && element("bdi", { class: "name" }, operation.document_path),
    operation.diff ? diffView(operation.diff) : element("p", { class: "muted" }, say("No text changed.", "没有文字变化。")), ending);
}

/** @param {string} diff In the unified format. */
function diffView(diff) {
  const all = diff.replace(/\n$/, "").split("\n");
  const waiting = all[0].startsWith("--- ") && all[1]?.startsWith("+++ ") ? all.slice(2) : all;
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };
  const more = button(say("Show more", "显示更多"), showMore, "plain wide");
  function showMore() {
    more.before(...waiting.splice(0, diffLinesAtOnce).map((line) => element("div", { class: kinds[line[0]] }, line)));
    more.hidden = waiting.length === 0;
  }
  const view = element("div", { class: "diff", tabindex: "0", role: "group", "aria-label": say("Diff", "差异") }, more);
  showMore();
  return view;
}
