// The Status view: what `gatewayd doctor` reports, for the running gateway.

import { call } from "./api.js";
import { badge, button, element, failure, fill, heading, loading, notice, withCode } from "./dom.js";
import { language, say } from "./language.js";

/** @import {Finding, Report} from "./api.js" */

/** @param {HTMLElement} main @param {AbortSignal} signal */
export function showStatus(main, signal) {
  const results = element("div", { class: "stack", id: "findings" });

  async function check() {
    fill(results, element("div", { class: "card" }, loading()));
    try {
      /** @type {Report} */
      const { version, findings } = await call("GET", "status", { query: { locale: language }, signal });
      fill(results, verdict(findings), element("ul", { class: "rows card" }, findings.map(findingRow)), element("p", { class: "muted small" }, `gatewayd ${version}`));
    } catch (error) {
      fill(results, failure(say("The checks could not be run.", "无法完成检查。"), error, check));
    }
  }

  fill(main,
    heading("h1", say("Status", "状态"), say("The checks of `gatewayd doctor`, made by the running gateway.", "由运行中的网关执行的 `gatewayd doctor` 检查。"), button(say("Check again", "重新检查"), check)),
    results);
  check();
}

/** @param {Finding[]} findings */
function verdict(findings) {
  if (findings.some(({ level }) => level === "failure")) return notice("bad", say("The set-up needs mending.", "有问题需要修复。"));
  if (findings.some(({ level }) => level === "warning")) return notice("warn", say("The gateway works, with warnings.", "网关可以工作，但有警告。"));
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
    detail && element("p", { class: "id" }, detail),
    fix && element("p", { class: "fix" }, element("b", {}, say("Fix: ", "解决办法：")), withCode(fix))));
}
