// Two dialogs on one agent and one period: what it did, and undoing all that it wrote.

import { call } from "./api.js";
import { diffView } from "./diff.js";
import { badge, button, element, field, fill, form, loading, notice, openDialog } from "./dom.js";
import { formatNumber, formatTime, say } from "./language.js";
import { placeList, placeView } from "./names.js";
import { failure, sentenceFor } from "./problems.js";
import { actOn, readOperation, statusBadge } from "./write.js";

/** @import {Child} from "./dom.js" */
/** @import {Operation, Summary, Tally} from "./types.js" */
/** @typedef {{agent: string, since: string, until: string}} Period */

/** @param {string} name @param {string} moment */
function timeInput(name, moment) {
  const date = new Date(moment);
  const local = moment && new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return element("input", { name, type: "datetime-local", value: local, max: "9999-12-30T00:00", required: name === "since" });
}

/**
 * Opens a dialog whose content follows its fields. The period is today, unless one is given.
 * @param {string} title @param {Period} first @param {boolean} needsAgent
 * @param {(period: Period, fields: HTMLFieldSetElement) => Promise<Child[]>} load
 */
function openPeriodDialog(title, first, needsAgent, load) {
  const agent = element("input", {
    name: "who", value: first.agent, list: "agent-names", required: needsAgent, autocomplete: "off", spellcheck: "false",
    placeholder: needsAgent ? say("Name", "名称") : say("All", "全部"),
  });
  const lastDay = first.until ? new Date(Date.parse(first.until) - 1) : new Date();
  const since = timeInput("since", first.since || new Date(lastDay.setHours(0, 0, 0, 0)).toISOString());
  const until = timeInput("until", first.until);
  const fields = element("fieldset", { class: "fields period", change: show },
    field(say("Agent", "智能体"), agent), field(say("Since", "起始时间"), since), field(say("Until", "截止时间"), until));
  const results = element("div", { class: "stack" });
  let latest = 0;

  async function show() {
    const own = ++latest;
    if (![agent, since, until].every((input) => input.validity.valid)) {
      fill(results, element("p", { class: "muted" }, say("Choose an agent and a time.", "请选择智能体和时间。")));
      return;
    }
    fill(results, loading());
    /** @param {HTMLInputElement} input */
    const momentOf = ({ value }) => value && new Date(value).toISOString();
    const content = await load({ agent: agent.value.trim(), since: momentOf(since), until: momentOf(until) }, fields)
      .catch((error) => [failure(say("It could not be loaded.", "无法加载。"), error, show)]);
    if (own === latest) fill(results, content);
  }

  const dialog = openDialog(title, form(show, "", fields), results);
  show();
  return dialog;
}

/** @param {string} kind @param {string} title @param {Tally} tally */
function tallyView(kind, title, { total, places }) {
  const more = formatNumber(total - places.length);
  return element("section", { class: "stack tally", "data-tally": kind }, element("h2", {}, `${title} · ${formatNumber(total)}`),
    total > 0 && element("ul", { class: "rows card" },
      places.map((place) => element("li", {}, element("span", { class: "grow" }, placeView(place)),
        element("span", { class: "muted small" }, `${formatNumber(place.calls)} ×`))),
      total > places.length && element("li", { class: "muted" }, say(`and ${more} more`, `另有 ${more} 个`))));
}

/** @param {Period} first */
export function openSummary(first) {
  const dialog = openPeriodDialog(say("What was read, changed and denied", "读取、修改和被拒绝的文档"), first, false, async (period) => {
    /** @type {Summary} */
    const { calls, read, changed, denied, kernel_problem: untitled } = await call("GET", "audit/summary", { query: period });
    return [
      element("p", { class: "muted small" }, say(
        `Calls: ${formatNumber(calls)}. A search or a listing counts as a call, and names no document.`,
        `共 ${formatNumber(calls)} 次调用。搜索和列表计入调用次数，但不对应具体文档。`)),
      untitled && notice("warn",
        say("SiYuan did not give every title, so some documents show as ids.", "思源没有返回全部标题，部分文档只能显示 id。")),
      tallyView("changed", say("Changed", "修改"), changed), tallyView("denied", say("Denied", "被拒绝"), denied),
      tallyView("read", say("Read", "读取"), read),
      period.agent && changed.total > 0 && element("footer", {},
        button(say("Undo these writes…", "撤销这些写入…"), () => { dialog.close(); openUndoAll(period); })),
    ];
  });
}

/** @param {Operation} operation */
function previewRow(operation) {
  const { id, tool, time, places, obstacle } = operation;
  const mark = element("span", {}, obstacle && badge("warn", say("Cannot be undone", "无法撤销")));
  const note = element("div", { class: "small lacks" }, obstacle && sentenceFor(obstacle));
  const diff = element("div");
  const showDiff = () => readOperation(id).then((whole) => fill(diff, diffView(whole.diff)),
    (error) => fill(diff, failure(say("The diff could not be loaded.", "无法加载差异。"), error)));
  const row = element("li", { class: "result" },
    element("div", { class: "tags" }, element("code", {}, tool), element("span", { class: "muted small grow" }, formatTime(time, true)),
      mark),
    element("div", {}, placeList(places)), note,
    obstacle?.reason !== "not_kept"
      && element("details", { toggle: showDiff }, element("summary", { class: "small muted" }, say("Diff", "差异")), diff));

  /** Reports whether the write is now undone. */
  const undo = () => actOn(id, "undo").then(() => { fill(mark, statusBadge("undone")); fill(note); return true; },
    (error) => { fill(note, failure(say("Not undone.", "没有撤销。"), error)); return false; });
  return { operation, row, undo };
}

/** Undoes only the writes of the preview, newest first. @param {Period} first */
export function openUndoAll(first) {
  openPeriodDialog(say("Undo an agent's writes", "撤销一个智能体的写入"), first, true, async (period, fields) => {
    /** @type {{operations: Operation[]}} */
    const { operations } = await call("POST", "undo", { body: { ...period, dry_run: true }, patience: 600_000 });
    if (operations.length === 0) return [notice("quiet",
      say("No write of this agent and period is left to undo.", "该智能体在这段时间内没有可撤销的写入。"))];
    const rows = operations.map(previewRow);
    const undoable = rows.filter(({ operation }) => operation.undoable);
    const standing = operations.length;
    const progress = element("span", { class: "grow small", role: "status" },
      say("Nothing has been undone yet. The newest goes first.", "尚未撤销任何写入。会从最新的一次开始。"));
    const confirm = button(say(`Undo ${undoable.length} of ${standing}`, `撤销 ${standing} 次中的 ${undoable.length} 次`), async () => {
      confirm.disabled = fields.disabled = true;
      let done = 0;
      for (const { undo } of undoable) {
        if (await undo()) done++;
        fill(progress, element("b", {},
          say(`Undone: ${done}. Not undone: ${standing - done}.`, `已撤销 ${done} 次，未撤销 ${standing - done} 次。`)));
      }
      fields.disabled = false;
    }, "primary danger");
    confirm.disabled = undoable.length === 0;
    return [element("footer", {}, progress, confirm), element("ul", { class: "rows card" }, rows.map(({ row }) => row))];
  });
}
