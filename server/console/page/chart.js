// The chart of calls over time.

import { call } from "./api.js";
import { element, fill, loading, options, remember } from "./dom.js";
import { formatNumber, formatTime, say } from "./language.js";
import { repeat } from "./timing.js";

/** @import {Bucket} from "./types.js" */

const spans = () => [
  { label: say("Last 5 minutes", "最近 5 分钟"), bars: 60, barSeconds: 5 },
  { label: say("Last hour", "最近 1 小时"), bars: 60, barSeconds: 60 },
  { label: say("Last 24 hours", "最近 24 小时"), bars: 48, barSeconds: 1800 },
  { label: say("Last 7 days", "最近 7 天"), bars: 56, barSeconds: 10800 },
];
const barsBetweenDates = 48;
const weekMilliseconds = 7 * 24 * 60 * 60 * 1000;

/** @returns {{kind: "allowed" | "denied" | "failed" | "held", label: string}[]} */
const kinds = () => [
  { kind: "allowed", label: say("allowed", "次允许") }, { kind: "denied", label: say("denied", "次拒绝") },
  { kind: "failed", label: say("failed", "次失败") }, { kind: "held", label: say("held", "次转审批") },
];

/** @param {AbortSignal} viewSignal */
export function createChart(viewSignal) {
  const span = element("select", { name: "span", "aria-label": say("The chart's span", "图表时间范围"), change: () => show(filter) },
    options(spans().map(({ label }, index) => [String(index), label]), "1"));
  remember(span);
  const totals = element("div", { class: "totals" });
  const plot = element("div", { class: "plot" });
  const card = element("section", { class: "card padded chart" }, element("header", {}, totals, span), plot);

  /** @type {Record<string, string>} */
  let filter = {};
  let current = new AbortController();
  /** What the chart shows, or nothing once the log has grown. */
  let counted = "";

  /** The filter's dates win over the span. In milliseconds. */
  function range() {
    if (filter.since || filter.until) {
      const until = filter.until ? Date.parse(filter.until) : new Date().setHours(24, 0, 0, 0);
      const since = filter.since ? Date.parse(filter.since) : until - weekMilliseconds;
      return { since, until, width: Math.ceil((until - since) / barsBetweenDates / 1000) * 1000 };
    }
    const { bars, barSeconds } = spans()[Number(span.value)];
    const width = barSeconds * 1000;
    const until = (Math.floor(Date.now() / width) + 1) * width;
    return { since: until - bars * width, until, width };
  }

  /** @param {AbortSignal} signal */
  async function count(signal) {
    const { since, until, width } = range();
    if (counted === `${since} ${until}`) return;
    counted = `${since} ${until}`;
    const query = { ...filter, since: new Date(since).toISOString(), until: new Date(until).toISOString(),
      bucket_seconds: String(width / 1000) };
    try {
      draw(since < until ? (await call("GET", "audit/counts", { query, signal })).buckets : [], query.until);
    } catch {
      if (signal.aborted) return;
      counted = "";
      fill(plot, element("p", { class: "muted" }, say("The calls could not be counted. Trying again…", "无法统计调用次数，正在重试…")));
    }
  }

  /** @param {Bucket[]} buckets @param {string} end */
  function draw(buckets, end) {
    const peak = Math.max(0, ...buckets.map((bucket) => kinds().reduce((sum, { kind }) => sum + bucket[kind], 0)));
    fill(totals, kinds().map(({ kind, label }) =>
      element("span", { class: kind }, element("b", {}, formatNumber(buckets.reduce((sum, bucket) => sum + bucket[kind], 0))), label)));
    if (peak === 0) {
      fill(plot, element("p", { class: "muted" }, say("No calls in this span.", "这段时间内没有调用。")));
      return;
    }
    /** @param {Bucket} bucket */
    function bar(bucket) {
      const present = kinds().filter(({ kind }) => bucket[kind] > 0);
      return element("div", { title: [formatTime(bucket.start, true),
        ...present.map(({ kind, label }) => `${bucket[kind]} ${label}`)].join(" · ") },
        present.reverse().map(({ kind }) => {
          const part = element("i", { class: kind });
          part.style.height = `${(100 * bucket[kind]) / peak}%`;
          return part;
        }));
    }
    fill(plot,
      element("span", { class: "axis" }, formatNumber(peak)),
      element("div", { class: "bars", role: "img", "aria-label": say("Calls over time", "调用次数随时间的变化") }, buckets.map(bar)),
      element("div", { class: "axis" }, [buckets[0].start, end].map((moment) => element("span", {}, formatTime(moment)))));
  }

  /** @param {Record<string, string>} wanted */
  function show(wanted) {
    current.abort();
    current = new AbortController();
    const signal = AbortSignal.any([current.signal, viewSignal]);
    filter = wanted;
    counted = "";
    span.disabled = Boolean(filter.since || filter.until);
    draw([], "");
    fill(plot, loading());
    repeat(signal, 500, () => count(signal));
  }

  return { card, show, markStale: () => { counted = ""; } };
}
