// The parts that all views are built from. Strings only ever become text nodes.

import { say } from "./language.js";

/** @typedef {Node | string | false | undefined} Child */

/** Spells out the characters by which a text could hide or reorder its own words. @param {string} text */
function visible(text) {
  return text.replace(/[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {Element} parent @param {(Child | Child[])[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().flatMap((child) => (child ? [typeof child === "string" ? visible(child) : child] : [])));
}

/**
 * Makes an element. A function is the listener for the event that its key names, and false leaves an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined | ((event: Event) => void)>} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== false && value !== undefined) made.setAttribute(name, value === true ? "" : value);
  }
  fill(made, ...children);
  return made;
}

/**
 * Fills parent anew only if it would look different, and gives the focus back to the control that has the same data-key.
 * @param {Element} parent @param {(Child | Child[])[]} children
 */
export function refill(parent, ...children) {
  const next = element("div", {}, ...children);
  if (next.innerHTML === parent.innerHTML) return;
  const key = document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...next.childNodes);
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** Shows the `quoted` parts of one of the gateway's own sentences as code. @param {string} sentence */
export function withCode(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** @param {string} label @param {() => void} click @param {string} [kind] @param {string} [key] For refill. */
export function button(label, click, kind = "", key = undefined) {
  return element("button", { type: "button", class: `button ${kind}`, "data-key": key, click: () => click() }, label);
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return element("label", { class: "field" }, element("span", {}, label), control);
}

/** @param {[value: string, label: string][]} choices @param {string} [chosen] */
export function options(choices, chosen) {
  return choices.map(([value, label]) => element("option", { value, selected: value === chosen }, label));
}

/** @param {() => void} submitted @param {string} kind @param {(Child | Child[])[]} children */
export function form(submitted, kind, ...children) {
  return element("form", { class: kind, submit: (event) => { event.preventDefault(); submitted(); } }, ...children);
}

/** Makes a control start with the value that it last had in this tab. @param {HTMLInputElement | HTMLSelectElement} control */
export function remember(control) {
  control.value = sessionStorage.getItem(`field ${control.name}`) ?? control.value;
  for (const kind of ["input", "change"]) control.addEventListener(kind,
    () => sessionStorage.setItem(`field ${control.name}`, control.value));
}

/** @typedef {"good" | "warn" | "bad" | "info" | "quiet"} Tone */

/** @param {Tone} tone @param {string} text */
export function badge(tone, text) {
  return element("span", { class: `badge ${tone}` }, text);
}

/** @param {Tone} tone @param {string} title @param {Child | Child[]} [detail] @param {Child} [action] */
export function notice(tone, title, detail, action) {
  return element("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" },
    element("div", {}, element("strong", {}, title), detail && element("p", {}, detail)), action);
}

/** @param {string} title @param {string} hint @param {Child} [action] */
export function empty(title, hint, action) {
  return element("div", { class: "empty" }, element("strong", {}, title), element("p", {}, withCode(hint)), action);
}

/** A view's last child. It sticks to the window's bottom, so that a notice never moves a control. @param {Child[]} children */
export function noticeArea(...children) {
  return element("div", { class: "stack notices" }, children);
}

export function loading() {
  return element("div", { class: "loading", role: "status", "aria-label": say("Loading", "正在加载") }, element("i"), element("i"),
    element("i"));
}

/** @param {"h1" | "h2"} level @param {string} title @param {string} lead @param {Child} [action] */
export function heading(level, title, lead, action) {
  return element("div", { class: "heading" }, element(level, {}, title), element("p", {}, withCode(lead)), action);
}

/** Opens a modal dialog, which Escape closes. @param {string} title @param {(Child | Child[])[]} children */
export function openDialog(title, ...children) {
  const dialog = element("dialog", { "aria-label": title, close: () => dialog.remove() });
  const close = element("button",
    { type: "button", class: "button plain", "aria-label": say("Close", "关闭"), click: () => dialog.close() }, "✕");
  fill(dialog, element("header", {}, element("h2", {}, title), close), element("div", { class: "stack" }, ...children));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
