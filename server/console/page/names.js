// How permissions, notebooks and documents are named on the page.

import { badge, element, options } from "./dom.js";
import { say } from "./language.js";

/** @import {Letter, Place} from "./types.js" */

/** @type {Letter[]} */
export const letters = ["R", "W", "D"];

/** @type {Letter[]} */
export const lettersAndNone = [...letters, "NONE"];

/** @param {Letter} letter */
export function letterName(letter) {
  return { R: say("Read", "读取"), W: say("Write", "写入"), D: say("Delete", "删除"), NONE: say("None", "禁止") }[letter];
}

/** Gives such as "RW", and nothing for NONE. @param {Letter[]} [permissions] */
export function spell(permissions = []) {
  return letters.filter((letter) => permissions.includes(letter)).join("");
}

/** The reverse of spell. @param {string} text */
export function lettersIn(text) {
  return letters.filter((letter) => text.includes(letter));
}

/** @returns {Record<string, string>} */
export function askNames() {
  return {
    "": say("Never ask", "无需审批"), D: say("Ask to delete", "删除需审批"),
    W: say("Ask to write", "写入需审批"), WD: say("Ask for both", "写删均需审批"),
  };
}

/** @param {Letter[] | undefined} ask @param {Parameters<typeof element>[1]} attributes */
export function askSelect(ask, attributes) {
  return element("select", attributes, options(Object.entries(askNames()), spell(ask)));
}

/** A document's title opens it in SiYuan. @param {Place} place */
export function placeView({ title, path, link, deleted }) {
  const above = path.slice(0, path.length - title.length);
  return element("span", { class: "place" }, above && element("bdi", { class: "muted" }, above),
    link?.startsWith("siyuan://blocks/")
      ? element("a", { href: link, title: say("Open in SiYuan", "在思源中打开"), click: (event) => event.stopPropagation() },
        element("bdi", {}, title))
      : element("bdi", {}, title),
    deleted && " ", deleted && badge("quiet", say("Deleted", "已删除")));
}

/** @param {Place[]} places */
export function placeList(places) {
  return places.flatMap((place, index) => [index > 0 && say(", ", "、"), placeView(place)]);
}
