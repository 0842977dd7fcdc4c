// The part of an agent's dialog in which its grants are ticked, on notebooks and on pages.

import { element, refill } from "./dom.js";
import { say } from "./language.js";
import { letterName, letters, lettersAndNone } from "./names.js";
import { createTree } from "./tree.js";

/** @import {Letter} from "./types.js" */

/** @param {import("./rules.js").Rules} rules @param {Record<string, Letter[]>} granted */
export function createGrantEditor(rules, granted) {
  /** @type {Record<string, Letter[] | null>} Null takes a grant away. */
  const edits = {};
  const card = element("div", { class: "card grants" });
  const tree = createTree(draw);
  const notebooks = rules.list().notebooks.filter(({ id, gone }) => !gone || id in granted);
  const grantedPages = Object.keys(granted).filter((id) => !notebooks.some((notebook) => notebook.id === id));

  /** @param {string} id @param {string} name @param {Letter[]} [allowed] What the rule there has, if that is known. */
  function ticks(id, name, allowed = letters) {
    const held = (id in edits ? edits[id] : granted[id]) ?? [];
    /** @param {Letter} letter */
    function turn(letter) {
      /** @type {Letter[]} */
      const wanted = letter === "NONE"
        ? (held.includes(letter) ? [] : [letter])
        : letters.filter((other) => held.includes(other) !== (other === letter));
      edits[id] = wanted.length > 0 ? wanted : null;
      if (edits[id] === null && !(id in granted)) delete edits[id];
      draw();
    }
    return [
      element("bdi", { class: held.length > 0 ? "name grow" : "grow" }, name),
      element("div", { class: "ticks", role: "group", "aria-label": name }, lettersAndNone.map((letter) => element("label", {},
        element("input", {
          type: "checkbox", name: id, value: letter, "data-key": `${id} tick ${letter}`, checked: held.includes(letter),
          change: () => turn(letter),
        }),
        letter === "NONE" || allowed.includes(letter) ? letterName(letter) : element("s", {}, letterName(letter))))),
    ];
  }

  function draw() {
    refill(card,
      tree.view(notebooks, ({ id, label, permissions }) => ticks(id, label, permissions),
        ({ id, name, rule }) => ticks(id, name, rule.permissions)),
      grantedPages.length > 0 && element("ul", { class: "rows" },
        grantedPages.map((id) => element("li", {}, ticks(id, rules.labelOf(id))))));
  }

  draw();
  const view = element("div", { class: "stack" }, card, element("p", { class: "muted small" }, say(
    "A notebook with nothing ticked is closed to this agent, but for the pages that you tick in it. "
      + "A page with nothing ticked follows the one above. None closes all below it. "
      + "A struck-out permission has no effect until the rule there has it.",
    "未勾选的笔记本对该智能体不可见，其中单独勾选的页面除外。未勾选的页面沿用上一级。"
      + "“禁止”会关闭其下的所有页面。带删除线的权限要等该处的规则允许后才会生效。")));
  return { view, edits: () => ({ ...edits }) };
}
