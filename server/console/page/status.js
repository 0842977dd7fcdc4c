// The Status view: what `gatewayd doctor` reports, for the running gateway.

import { call } from "./api.js";
import { badge, button, element, fill, heading, loading, notice, refill, withCode } from "./dom.js";
import { formatTime, language, say } from "./language.js";
import { failure, technical } from "./problems.js";
import { repeat } from "./timing.js";

/** @import {Finding, Report} from "./types.js" */

const refreshMilliseconds = 5000;

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showStatus(main, signal) {
  const results = element("div", { class: "stack", id: "findings" }, element("div", { class: "card" }, loading()));
  const checked = element("p", { class: "muted small", id: "checked" }, "\u00a0");

  async function check() {
    results.ariaBusy = "true";
    try {
      /** @type {Report} */
      const { version, findings } = await call("GET", "status", { query: { locale: language }, signal });
      const now = formatTime(new Date().toISOString(), true);
      fill(checked, say(`Checked ${now}`, `检查于 ${now}`), ` · gatewayd ${version}`);
      refill(results, verdict(findings), element("ul", { class: "rows card" }, findings.map(findingRow)));
    } catch (error) {
      refill(results, failure(say("The checks could not be run.", "无法完成检查。"), error));
    }
    results.ariaBusy = "false";
  }

  fill(main,
    heading("h1", say("Status", "状态"),
      say("The checks of `gatewayd doctor`, made by the running gateway every few seconds.",
        "由运行中的网关每隔几秒执行的 `gatewayd doctor` 检查。"),
      button(say("Check again", "重新检查"), check)),
    checked, results);
  repeat(signal, refreshMilliseconds, check);
}

/** Names the first failure, since the findings come in the order in which to mend them. @param {Finding[]} findings */
function verdict(findings) {
  const failed = findings.find(({ level }) => level === "failure");
  if (failed) return notice("bad", say("The set-up needs mending.", "有问题需要修复。"), failed.summary);
  if (findings.some(({ level }) => level === "warning")) return notice("warn",
    say("No check failed, but there are warnings.", "没有检查失败，但有警告。"));
  return notice("good", say("Everything is in order.", "一切正常。"));
}

/** @param {Finding} finding */
function findingRow({ check, level, summary, detail, fix }) {
  const mark = {
    ok: badge("good", say("OK", "正常")), warning: badge("warn", say("Warning", "警告")),
    failure: badge("bad", say("Failed", "失败")), skipped: badge("quiet", say("Skipped", "跳过")),
  }[level];
  return element("li", { class: "finding", "data-check": check }, mark, element("div", {},
    element("p", { class: fix && "name" }, summary),
    detail && technical(detail),
    fix && element("p", { class: "fix" }, element("b", {}, say("Fix: ", "解决办法：")), withCode(fix))));
}
