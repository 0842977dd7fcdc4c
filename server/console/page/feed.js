// The live list of audit records. It polls, so it keeps no request open while the gateway drains.
// Whenever the log has grown it reads all its rows again, so that a write that has finished or was undone says so.

import { call } from "./api.js";
import { button, element, empty, fill, loading, refill } from "./dom.js";
import { say } from "./language.js";
import { failure } from "./problems.js";
import { recordRow } from "./record.js";
import { pointerInUse, repeat } from "./timing.js";

/** @import {AuditRecord, RecordPage} from "./types.js" */

const pageSize = 100;
const mostRows = 10_000;
const pollMilliseconds = 1000;

/** @param {AbortSignal} viewSignal @param {(records: AuditRecord[]) => void} seen @param {() => void} logGrew */
export function createFeed(viewSignal, seen, logGrew) {
  const card = element("section", { class: "card", id: "feed" });
  const problems = element("div", { class: "stack" });
  const liveSwitch = button("", () => (pausedAt ? show(filter) : pause()), "live");

  /** @type {Record<string, string>} */
  let filter = {};
  /** Ends the requests and the polling for the filter that shows. */
  let current = new AbortController();
  /** @type {RecordPage | undefined} */
  let page;
  let limit = pageSize;
  /** While paused, the moment after the newest record that shows. */
  let pausedAt = "";
  let latestLoad = 0;

  function drawSwitch() {
    const offline = problems.hasChildNodes();
    liveSwitch.ariaPressed = String(!pausedAt && !offline);
    if (offline) fill(liveSwitch, say("Offline", "已断开"));
    else fill(liveSwitch, pausedAt ? say("Paused", "已暂停") : say("Live", "实时"));
  }

  function pause() {
    pausedAt ||= new Date((page?.records[0] ? Date.parse(page.records[0].time) : Date.now()) + 1).toISOString();
    drawSwitch();
  }

  async function showOlder() {
    const shown = page?.records.length ?? 0;
    // New records would push away what the owner is reading.
    pause();
    limit = Math.min(shown + pageSize, mostRows);
    await attempt(load);
    card.querySelectorAll("tbody button").item(shown)?.closest("button")?.focus();
  }

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const own = ++latestLoad;
    const until = [filter.until, pausedAt].filter(Boolean).sort()[0] ?? "";
    /** @type {RecordPage} */
    const fresh = await call("GET", "audit", { query: { ...filter, until, limit: String(limit) }, signal });
    if (own !== latestLoad) return;
    page = fresh;
    // The log has a write where it finished, and the list keeps it where it began.
    page.records.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
    seen(page.records);
    refill(card, page.records.length > 0 ? table(page) : nothing());
  }

  /** @param {RecordPage} shown */
  function table({ records, next_cursor: more }) {
    const titles = [say("Time", "时间"), say("Agent", "智能体"), say("Operation", "操作"), say("Concerns", "涉及"), say("Outcome", "结果")];
    return [
      element("table", { class: "records" },
        element("thead", {}, element("tr", {}, titles.map((title) => element("th", { scope: "col" }, title)))),
        element("tbody", {}, records.map(recordRow))),
      more && (limit < mostRows
        ? button(say("Show older", "显示更早的记录"), showOlder, "plain wide", "older")
        : element("p", { class: "padded muted" },
          say("For older records, choose an earlier date.", "要查看更早的记录，请选择更早的日期。"))),
    ];
  }

  function nothing() {
    return Object.values(filter).some(Boolean)
      ? empty(say("No records match", "没有符合条件的记录"),
        say("Names must match exactly. Try fewer filters.", "名称需要完全一致。试试减少筛选条件。"))
      : empty(say("Nothing has happened yet", "还没有任何活动"),
        say("Calls appear here the moment an agent makes them.", "智能体一发起调用，就会显示在这里。"));
  }

  /** @param {AbortSignal} signal */
  async function poll(signal) {
    if (!page) return load(signal);
    /** @type {RecordPage} */
    const newer = await call("GET", "audit", { query: { after: page.newer_cursor, limit: "1" }, signal, patience: 5000 });
    if (newer.records.length > 0) logGrew();
    // Titles that SiYuan did not give are asked for again.
    else if (!page.kernel_problem) return undefined;
    return pointerInUse() && card.matches(":hover") ? undefined : load(signal);
  }

  /** @param {(signal: AbortSignal) => Promise<void>} step */
  async function attempt(step) {
    const signal = AbortSignal.any([current.signal, viewSignal]);
    try {
      await step(signal);
      fill(problems);
    } catch (error) {
      if (signal.aborted) return;
      refill(problems, failure(say("The log could not be read. Trying again…", "无法读取日志，正在重试…"), error));
      if (!page) fill(card);
    }
    drawSwitch();
  }

  /** @param {Record<string, string>} wanted */
  function show(wanted) {
    current.abort();
    current = new AbortController();
    [filter, page, limit, pausedAt] = [wanted, undefined, pageSize, ""];
    drawSwitch();
    fill(card, loading());
    repeat(AbortSignal.any([current.signal, viewSignal]), pollMilliseconds, () => attempt(poll));
  }

  return { card, problems, liveSwitch, show };
}
