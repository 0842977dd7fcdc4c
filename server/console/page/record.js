// One audit record: its row, and the dialog with its details.

import { call } from "./api.js";
import { badge, element, fill, notice, openDialog } from "./dom.js";
import { formatNumber, formatTime, language, say } from "./language.js";
import { askNames, placeList, spell } from "./names.js";
import { sentenceFor } from "./problems.js";
import { repeat } from "./timing.js";
import { showWrite, statusBadge } from "./write.js";

/** @import {AuditRecord, Cause, Letter, Outcome, RecordPage} from "./types.js" */
/** @import {Child, Tone} from "./dom.js" */

/** @returns {Record<Outcome, {label: string, tone: Tone}>} */
export function outcomes() {
  return {
    ok: { label: say("Allowed", "允许"), tone: "good" },
    denied: { label: say("Denied", "拒绝"), tone: "bad" },
    error: { label: say("Failed", "失败"), tone: "warn" },
    pending: { label: say("Pending", "未完成"), tone: "warn" },
    dry_run: { label: say("Dry run", "试运行"), tone: "quiet" },
    replayed: { label: say("Replayed", "重放"), tone: "quiet" },
    held: { label: say("Held", "转审批"), tone: "info" },
    rejected: { label: say("Rejected", "已驳回"), tone: "quiet" },
    expired: { label: say("Expired", "已过期"), tone: "quiet" },
  };
}

/** @param {AuditRecord} record */
function outcomeBadge(record) {
  if (record.change) return badge("info", say("Changed", "已变更"));
  if (record.interrupted) return badge("warn", say("Unknown", "结果不明"));
  const { tone, label } = outcomes()[record.outcome] ?? { tone: "quiet", label: record.outcome };
  return badge(tone, label);
}

/** @param {Cause} cause */
function causeSentence({ kind, place = "", missing }) {
  const lacking = spell(missing);
  return {
    notebook_rule: say(`The rule on notebook ${place} lacks ${lacking}.`, `笔记本 ${place} 的规则缺少 ${lacking}。`),
    page_rule: say(`The rule on page ${place} lacks ${lacking}.`, `页面 ${place} 的规则缺少 ${lacking}。`),
    agent_grant: say(`The agent's grant on ${place} lacks ${lacking}.`, `该智能体在 ${place} 的授权缺少 ${lacking}。`),
    content_link: say("A link in the content leads to something that the agent may not read.", "内容中的链接指向该智能体无权读取的内容。"),
    unsafe_content: say("The content could run as code, or load from another host.", "内容可能作为代码运行，或从其他主机加载资源。"),
    not_offered: sentenceFor({ code: "not_offered" }),
    unknown_id: say("The id belongs to no open notebook.", "这个 id 不属于任何已打开的笔记本。"),
    locked: say("The document is locked in SiYuan.", "文档已在思源中锁定。"),
    would_reveal: say("It would let the agent read what it may not.", "这会让该智能体读到它无权读取的内容。"),
    held_nowhere: say(`The agent has ${lacking} nowhere.`, `该智能体在任何地方都没有 ${lacking}。`),
    unspecified: say(`The rule or the grant on ${place} lacks ${lacking}.`, `${place} 的规则或授权缺少 ${lacking}。`),
  }[kind] ?? kind;
}

/** Why a call was denied or failed, or what a change was. @param {AuditRecord} record */
function explanation({ causes, code, change, outcome }) {
  /** @param {Letter[]} permissions @param {Letter[]} [ask] */
  const setting = (permissions, ask) => permissions.join("") + (spell(ask) && ` (${askNames()[spell(ask)]})`);
  const noRule = say("no rule", "无规则");
  const rule = change?.notebook;
  if (rule) {
    const before = rule.added ? noRule : setting(rule.before, rule.ask_before);
    return `${before} → ${rule.removed ? noRule : setting(rule.after, rule.ask_after)}`;
  }
  if (outcome === "held") return "";
  return causes ? causes.map(causeSentence).join(say(" ", "")) : sentenceFor({ code });
}

/** @param {AuditRecord} record */
const concerns = ({ change, places }) => (change?.token ? [change.token.name] : placeList(places));

/** @param {AuditRecord} record */
function writeMark({ operation_id: id, write_status: status, outcome }) {
  if (!id || !status) return undefined;
  return status === "undone" || outcome === "held" ? statusBadge(status) : badge("info", say("Diff", "差异"));
}

/** @param {AuditRecord} record */
export function recordRow(record) {
  const why = explanation(record);
  return element("tr", { click: () => openRecord(record), class: record.write_status === "undone" && "undone" },
    element("td", { class: "time" }, formatTime(record.time, true)),
    element("td", { class: "who" }, record.agent),
    element("td", { class: "what" },
      element("button", { type: "button", "aria-haspopup": "dialog", "data-key": `${record.request_id} ${record.operation}` },
        element("code", {}, record.operation), writeMark(record))),
    element("td", { class: "where" }, element("div", {}, concerns(record)),
      why && element("div", { class: record.outcome === "denied" ? "small why lacks" : "small why muted" }, why)),
    element("td", { class: "outcome" }, outcomeBadge(record)));
}

/** @param {AuditRecord} record */
function details(record) {
  const omitted = record.targets_omitted ? ` (+${formatNumber(record.targets_omitted)})` : "";
  /** @param {string | undefined} text */
  const raw = (text) => text && element("span", { class: "id" }, text);
  /** @type {[string, Child | Child[]][]} */
  const facts = [
    [say("Outcome", "结果"), [outcomeBadge(record), " ", raw(record.code && `${record.status} ${record.code}`)]],
    [record.change ? say("Change", "变更") : say("Reason", "原因"), explanation(record)],
    [say("Concerns", "涉及"), concerns(record).length > 0 && concerns(record)],
    [say("Agent", "智能体"), [record.agent, element("span", { class: "muted" }, ` · ${record.surface}`)]],
    [say("Time", "时间"), [new Date(record.time).toLocaleString(language, { hourCycle: "h23" }),
      !record.change && element("span", { class: "muted" }, ` · ${formatNumber(Math.ceil(record.duration_ms))} ms`)]],
    [say("Targets", "目标"), raw(record.targets.join(", ") + omitted)],
    [say("Request id", "请求 id"), raw(record.request_id)],
    [say("Operation id", "操作 id"), raw(record.operation_id)],
  ];
  const write = element("div", { class: "stack" });
  if (record.operation_id) showWrite(write, record.operation_id);
  return [
    element("dl", {}, facts.flatMap(([name, value]) => (value ? [element("dt", {}, name), element("dd", {}, value)] : []))),
    record.outcome === "pending" && notice("warn", record.interrupted
      ? say("The gateway stopped during this write. Look at the document to see whether it was made.",
        "网关在这次写入过程中停止了。请查看文档，确认是否已经写入。")
      : say("This write was passed to SiYuan, and has not finished yet.", "这次写入已交给思源，还没有完成。")),
    write,
  ];
}

/** @param {AuditRecord} record */
function openRecord(record) {
  const body = element("div", { class: "stack" }, details(record));
  const dialog = openDialog(record.operation, body);
  if (record.outcome !== "pending" || record.interrupted) return;

  const waiting = new AbortController();
  const query = { request_id: record.request_id, operation: record.operation, limit: "1" };
  repeat(waiting.signal, 1000, async () => {
    /** @type {RecordPage | undefined} */
    const page = await call("GET", "audit", { query }).catch(() => undefined);
    const latest = page?.records[0];
    const ended = latest && (latest.outcome !== "pending" || latest.interrupted);
    if (ended) fill(body, details(latest));
    if (ended || !dialog.isConnected) waiting.abort();
  });
}
