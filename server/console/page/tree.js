// The tree of notebooks and documents, loaded a level at a time.

import { call } from "./api.js";
import { element } from "./dom.js";
import { say } from "./language.js";
import { sentenceFor } from "./problems.js";

/** @import {Child} from "./dom.js" */
/** @import {Notebook, TreeDocument} from "./types.js" */

/** @param {() => void} redraw */
export function createTree(redraw) {
  /** @type {Map<string, TreeDocument[] | string>} The children of each open node, or why they are missing. */
  const open = new Map();
  let latestRefresh = 0;

  /** @param {string} parent @returns {Promise<TreeDocument[] | string>} */
  const childrenOf = (parent) => call("GET", "documents", { query: { parent } }).then((reply) => reply.documents, sentenceFor);

  /** @param {string} id */
  async function toggle(id) {
    if (!open.delete(id)) open.set(id, await childrenOf(id));
    redraw();
  }

  /** Keeps the rows of a level that cannot be read just now. */
  async function refresh() {
    const own = ++latestRefresh;
    await Promise.all([...open.keys()].map(async (id) => {
      const children = await childrenOf(id);
      if (own === latestRefresh && open.has(id) && typeof children !== "string") open.set(id, children);
    }));
  }

  /** @param {string} id @param {string} name @param {boolean} hasChildren @param {number} depth @param {Child[]} content */
  function row(id, name, hasChildren, depth, content) {
    return element("li", { class: `node depth-${Math.min(depth, 6)}` },
      element("button", {
        type: "button", class: "twist", "data-key": `${id} open`, "aria-expanded": String(open.has(id)), disabled: !hasChildren,
        "aria-label": say(`Pages in ${name}`, `${name} 中的页面`), click: () => toggle(id),
      }), content);
  }

  /**
   * @param {Notebook[]} notebooks
   * @param {(notebook: Notebook) => Child[]} notebookContent
   * @param {(page: TreeDocument, path: string) => Child[]} pageContent
   */
  function view(notebooks, notebookContent, pageContent) {
    /** @param {string} id @param {string} path @param {number} depth @returns {Child[]} */
    function below(id, path, depth) {
      const children = open.get(id);
      if (children === undefined) return [];
      if (typeof children === "string" || children.length === 0) {
        return [element("li", { class: "muted small" }, typeof children === "string" ? children : say("No pages", "没有页面"))];
      }
      return children.flatMap((page) => [
        row(page.id, page.name, page.children > 0, depth, pageContent(page, `${path}/${page.name}`)),
        ...below(page.id, `${path}/${page.name}`, depth + 1),
      ]);
    }
    return element("ul", { class: "rows tree" }, notebooks.flatMap((notebook) => [
      row(notebook.id, notebook.label, !notebook.closed && !notebook.gone, 0, notebookContent(notebook)),
      ...below(notebook.id, notebook.label, 1),
    ]));
  }

  return { view, refresh };
}
