// The chart of allowed and denied calls over time.

import { call } from "./api.js";
import { element, fill, loading, options, repeat } from "./dom.js";
import { formatNumber, formatTime, say } from "./language.js";

/** @import {Bucket} from "./api.js" */

const spans = () => [
  { label: say("Last 5 minutes", "最近 5 分钟"), bars: 60, barSeconds: 5 },
  { label: say("Last hour", "最近 1 小时"), bars: 60, barSeconds: 60 },
  { label: say("Last 24 hours", "最近 24 小时"), bars: 48, barSeconds: 1800 },
  { label: say("Last 7 days", "最近 7 天"), bars: 56, barSeconds: 10800 },
];

/** Counting reads the log, so the chart rests this many times as long as its last count took. */
const restFactor = 20;
const longestRestMilliseconds = 60_000;

/** @param {AbortSignal} viewSignal */
export function createChart(viewSignal) {
  const span = element("select", { name: "span", "aria-label": say("The chart's span", "图表时间范围"), change: () => show(filter) },
    options(spans().map(({ label }, index) => [String(index), label])));
  span.value = sessionStorage.getItem("span") ?? "1";
  const totals = element("div", { class: "totals" });
  const plot = element("div", { class: "plot" });
  const card = element("section", { class: "card padded chart" }, element("header", {}, totals, span), plot);

  /** @type {Record<string, string>} */
  let filter = {};
  let current = new AbortController();
  let stale = false;
  let restUntil = 0;
  let nextBarAt = 0;
  viewSignal.addEventListener("abort", () => current.abort());

  /** @param {AbortSignal} signal */
  async function count(signal) {
    const { bars, barSeconds } = spans()[Number(span.value)];
    const started = Date.now();
    const width = barSeconds * 1000;
    nextBarAt = (Math.floor(started / width) + 1) * width;
    stale = false;
    const query = { ...filter, since: new Date(nextBarAt - bars * width).toISOString(), until: new Date(nextBarAt).toISOString(), bucket_seconds: String(barSeconds) };
    try {
      /** @type {{buckets: Bucket[]}} */
      const { buckets } = await call("GET", "audit/counts", { query, signal });
      draw(buckets, barSeconds < 60);
    } catch {
      if (signal.aborted) return;
      stale = true;
      fill(totals);
      fill(plot, element("p", { class: "muted" }, say("The calls could not be counted. Trying again…", "无法统计调用次数，正在重试…")));
    }
    restUntil = Date.now() + Math.min(restFactor * (Date.now() - started), longestRestMilliseconds);
  }

  /** @param {Bucket[]} buckets @param {boolean} withSeconds */
  function draw(buckets, withSeconds) {
    /** @param {"allowed" | "denied"} kind */
    const total = (kind) => buckets.reduce((sum, bucket) => sum + bucket[kind], 0);
    const peak = Math.max(...buckets.map((bucket) => bucket.allowed + bucket.denied));
    fill(totals,
      element("span", { class: "allowed" }, element("b", {}, formatNumber(total("allowed"))), say("allowed", "次允许")),
      element("span", { class: "denied" }, element("b", {}, formatNumber(total("denied"))), say("denied", "次拒绝")));
    if (peak === 0) {
      fill(plot, element("p", { class: "muted" }, say("No calls in this span.", "这段时间内没有调用。")));
      return;
    }
    /** @param {"allowed" | "denied"} kind @param {Bucket} bucket */
    const segment = (kind, bucket) => {
      const part = element("i", { class: kind });
      part.style.height = `${(100 * bucket[kind]) / peak}%`;
      return bucket[kind] > 0 && part;
    };
    /** @param {Bucket} bucket */
    const startOf = (bucket) => formatTime(bucket.start, withSeconds);
    fill(plot,
      element("span", { class: "axis" }, formatNumber(peak)),
      element("div", { class: "bars", role: "img", "aria-label": say("Allowed and denied calls over time", "允许和拒绝的调用随时间的变化") }, buckets.map((bucket) =>
        element("div", { title: `${startOf(bucket)} · ${say(`${bucket.allowed} allowed, ${bucket.denied} denied`, `允许 ${bucket.allowed} 次，拒绝 ${bucket.denied} 次`)}` },
          segment("denied", bucket), segment("allowed", bucket)))),
      element("div", { class: "axis" }, [startOf(buckets[0]), startOf(buckets[buckets.length / 2]), say("now", "现在")].map((label) => element("span", {}, label))));
  }

  /** @param {Record<string, string>} wanted */
  async function show(wanted) {
    current.abort();
    current = new AbortController();
    const { signal } = current;
    filter = wanted;
    sessionStorage.setItem("span", span.value);
    fill(totals);
    fill(plot, loading());
    await count(signal);
    repeat(signal, 500, async () => {
      if ((stale || Date.now() >= nextBarAt) && Date.now() >= restUntil) await count(signal);
    });
  }

  return { card, show, markStale: () => { stale = true; } };
}
