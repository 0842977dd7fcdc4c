// The live list of audit records. It polls, so it keeps no request open while the gateway drains.

import { call } from "./api.js";
import { button, element, empty, failure, fill, loading, repeat } from "./dom.js";
import { say } from "./language.js";
import { recordRow } from "./record.js";

/** @import {AuditRecord, RecordPage} from "./api.js" */

const pageSize = 100;
const mostLiveRows = 1000;
const pollMilliseconds = 1000;

/**
 * @param {AbortSignal} viewSignal
 * @param {(records: AuditRecord[], arrived: boolean) => void} seen Hears of all records, and whether they are new.
 */
export function createFeed(viewSignal, seen) {
  const rows = element("tbody");
  const table = element("table", { class: "records" }, element("thead", {}, element("tr", {},
    [say("Time", "时间"), say("Agent", "智能体"), say("Operation", "操作"), say("Concerns", "涉及"), say("Outcome", "结果")]
      .map((title) => element("th", { scope: "col" }, title)))), rows);
  const older = button(say("Show older", "显示更早的记录"), showOlder, "plain wide");
  const card = element("section", { class: "card", id: "feed" });
  const problems = element("div", { class: "stack" });
  const liveSwitch = button("", () => { setLive(!live); if (live) show(filter); }, "live");

  /** @type {Record<string, string>} */
  let filter = {};
  /** Ends the requests and the polling for the filter that shows. */
  let current = new AbortController();
  /** @type {Map<string, HTMLElement>} The rows of writes under way, until their final record comes. */
  const pending = new Map();
  let olderCursor = "";
  let newerCursor = "";
  let live = true;
  viewSignal.addEventListener("abort", () => current.abort());

  /** @param {boolean} wanted */
  function setLive(wanted) {
    live = wanted;
    liveSwitch.ariaPressed = String(live);
    fill(liveSwitch, live ? say("Live", "实时") : say("Paused", "已暂停"));
  }

  /** @param {AuditRecord} record */
  const callOf = (record) => `${record.request_id} ${record.operation}`;

  /** @param {AuditRecord} record */
  function rowFor(record) {
    const row = recordRow(record);
    if (record.outcome === "pending") pending.set(callOf(record), row);
    return row;
  }

  function arrange() {
    older.hidden = olderCursor === "";
    if (rows.childElementCount > 0) {
      if (!table.isConnected) fill(card, table, older);
    } else if (Object.values(filter).some(Boolean)) {
      fill(card, empty(say("No records match", "没有符合条件的记录"), say("Names must match exactly. Try fewer filters.", "名称需要完全一致。试试减少筛选条件。")));
    } else {
      fill(card, empty(say("Nothing has happened yet", "还没有任何活动"), say("Calls appear here the moment an agent makes them.", "智能体一发起调用，就会显示在这里。")));
    }
  }

  /** Gives nothing after a failure, which it shows. @param {Record<string, string>} query @param {() => void} [retry] */
  async function read(query, retry) {
    const { signal } = current;
    try {
      /** @type {RecordPage} */
      const page = await call("GET", "audit", { query: { ...filter, limit: String(pageSize), ...query }, signal });
      if (signal.aborted) return undefined;
      fill(problems);
      return page;
    } catch (error) {
      if (!signal.aborted && !problems.hasChildNodes()) fill(problems, failure(say("The log could not be read.", "无法读取日志。"), error, retry));
      return undefined;
    }
  }

  /** @param {RecordPage} page */
  function appendPage(page) {
    rows.append(...page.records.map(rowFor));
    olderCursor = page.next_cursor ?? "";
    arrange();
    seen(page.records, false);
  }

  async function showLatest() {
    const page = await read({}, () => show(filter));
    if (!page) return false;
    pending.clear();
    fill(rows);
    newerCursor = page.newer_cursor;
    appendPage(page);
    return true;
  }

  async function showOlder() {
    // New records would push away what the owner is reading.
    setLive(false);
    if (older.ariaBusy === "true") return;
    older.ariaBusy = "true";
    const page = await read({ cursor: olderCursor });
    older.ariaBusy = "false";
    if (page) appendPage(page);
  }

  async function poll() {
    // A write leaves the pending ones by a record with another outcome.
    const page = live && await read({ after: newerCursor, limit: String(2 * pageSize), ...(filter.outcome === "pending" && { outcome: "" }) });
    if (!page || !live) return;
    if (page.records.length > 0) seen(page.records, true);
    if (page.records.length >= pageSize || rows.childElementCount > mostLiveRows) {
      await showLatest();
      return;
    }
    newerCursor = page.newer_cursor;
    for (const record of page.records) {
      pending.get(callOf(record))?.remove();
      pending.delete(callOf(record));
      if (!filter.outcome || record.outcome === filter.outcome) rows.prepend(rowFor(record));
    }
    if (page.records.length > 0) arrange();
  }

  /** @param {Record<string, string>} wanted */
  async function show(wanted) {
    current.abort();
    current = new AbortController();
    const { signal } = current;
    filter = wanted;
    fill(problems);
    fill(card, loading());
    if (await showLatest()) repeat(signal, pollMilliseconds, poll);
    else if (!signal.aborted) fill(card);
  }

  setLive(true);
  return { card, problems, liveSwitch, show };
}
