// The permissions' letters, and what people call them.

import { say } from "./language.js";

/** @type {import("./api.js").Letter[]} */
export const letters = ["R", "W", "D"];

/** @param {import("./api.js").Letter} letter */
export function letterName(letter) {
  return { R: say("Read", "读取"), W: say("Write", "写入"), D: say("Delete", "删除"), NONE: say("None", "禁止") }[letter];
}

/** @param {{id: string, name: string}} notebook */
export function notebookName(notebook) {
  return notebook.name || notebook.id;
}
