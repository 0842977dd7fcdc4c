// The rules as the page last read them, and the controls that change one.

import { call, confirmed } from "./api.js";
import { button, element, fill } from "./dom.js";
import { say } from "./language.js";
import { askSelect, letterName, letters, lettersAndNone, lettersIn, spell } from "./names.js";
import { failure } from "./problems.js";

/** @import {Letter, RuleList, Setting} from "./types.js" */
/**
 * @typedef {object} Subject What a row of controls acts on.
 * @property {"notebooks" | "documents"} kind
 * @property {string} id
 * @property {string} label
 * @property {Setting} shown Its own setting, or the one that it inherits.
 * @property {boolean} removable
 * @property {boolean} [inherited]
 * @property {boolean} [locked]
 */

/** @param {Setting | undefined} a @param {Setting | undefined} b */
function same(a, b) {
  return a && b ? spell(a.permissions) === spell(b.permissions) && spell(a.ask) === spell(b.ask) : a === b;
}

/** @param {AbortSignal} signal @param {() => void} changed Is called after each save, whatever came of it. */
export function createRules(signal, changed) {
  /** @type {RuleList} */
  let list = { notebooks: [], documents: [], places: [], slips: [] };
  const refusal = element("div", { class: "stack" });
  const toast = element("div", { class: "toast", role: "status" });
  /** Clicks are saved in turn, each on top of the last. */
  let saving = Promise.resolve();
  let finishedSaves = 0;
  let failedSaves = 0;

  /** @param {string} id */
  const entryOf = (id) => [...list.notebooks, ...list.documents].find((entry) => entry.id === id);

  async function read() {
    const finishedBefore = finishedSaves;
    /** @type {RuleList} */
    const fresh = await call("GET", "notebooks", { signal });
    if (finishedSaves === finishedBefore) list = fresh;
  }

  /** @param {Subject} subject @param {(held: Setting) => Setting | undefined} edit Gives nothing to remove the entry. */
  function queue(subject, edit) {
    const failedBefore = failedSaves;
    saving = saving.then(async () => {
      // A click that was made before a refusal showed rests on what is no longer true.
      if (failedSaves === failedBefore) await save(subject, edit(entryOf(subject.id) ?? subject.shown));
      changed();
    });
  }

  /** @param {Subject} subject @param {Setting | undefined} wanted */
  async function save({ kind, id, label, shown }, wanted) {
    const seen = entryOf(id);
    const expected = seen ? { permissions: seen.permissions, ask: seen.ask } : { absent: true };
    // A page's first rule must not give the default token what the rule above keeps from it.
    const body = { ...wanted, ...(wanted && !seen && { named_only: shown.named_only }), expected };
    const request = call(wanted ? "PUT" : "DELETE", `${kind}/${id}/permissions`, { body, patience: 15_000 });
    try {
      const slipped = () => list.slips.some((slip) => slip.rule.id === id);
      list = await confirmed(request, () => read().then(() => same(entryOf(id), wanted) && !slipped())) ?? list;
      fill(refusal);
      fill(toast, element("span", {}, say("Saved", "已保存")));
    } catch (error) {
      failedSaves++;
      fill(toast);
      fill(refusal, failure(say(`Not saved: ${label}`, `未保存：${label}`), error));
    }
    finishedSaves++;
  }

  /** Every state takes the same room, so that no click moves a row. @param {Subject} subject */
  function controls(subject) {
    const { id, label, shown, inherited } = subject;
    const disabled = subject.locked || Boolean(list.config_problem);
    /** @param {Letter} letter @param {boolean} wanted */
    const turn = (letter, wanted) => queue(subject, ({ permissions, ask }) => ({
      permissions: letter === "NONE" ? [] : letters.filter((other) => (other === letter ? wanted : permissions.includes(other))),
      ask: lettersIn(spell(ask)),
    }));
    const ask = askSelect(shown.ask, {
      "data-key": `${id} ask`, "aria-label": say(`Approval on ${label}`, `${label} 的审批`), disabled, class: spell(shown.ask) && "asking",
      change: () => {
        const wanted = lettersIn(ask.value);
        // Like a switch, it shows only what is saved.
        ask.value = spell(shown.ask);
        queue(subject, ({ permissions }) => ({ permissions, ask: wanted }));
      },
    });
    const remove = button(say("Remove", "移除"), () => queue(subject, () => undefined), "plain remove", `${id} remove`);
    remove.ariaLabel = say(`Remove the rule on ${label}`, `移除 ${label} 的规则`);
    remove.disabled = !subject.removable || Boolean(list.config_problem);
    return element("div", { class: "controls" },
      element("div", { class: inherited ? "switches inherited" : "switches", role: "group", "aria-label": label },
        lettersAndNone.map((letter) => {
        const held = shown.permissions.includes(letter);
        return element("button", {
          type: "button", class: `switch is-${letter}`, "data-key": `${id} ${letter}`, "aria-pressed": String(held),
          disabled, click: () => turn(letter, !held),
        }, letter !== "NONE" && element("b", { "aria-hidden": "true" }, letter), letterName(letter));
      })), ask, remove);
  }

  /** Names what a rule or a grant names. @param {string} id */
  function labelOf(id) {
    return list.notebooks.find((notebook) => notebook.id === id)?.label
      ?? list.places.find((place) => place.id === id)?.path ?? (entryOf(id)?.name || id);
  }

  /** @param {Subject} subject */
  const keep = (subject) => queue(subject, ({ permissions, ask }) => ({ permissions, ask: lettersIn(spell(ask)) }));

  return { list: () => list, entryOf, labelOf, read, keep, controls, refusal, toast };
}

/** @typedef {ReturnType<typeof createRules>} Rules */
