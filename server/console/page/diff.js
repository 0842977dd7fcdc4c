// Shows a unified diff, with the changed words marked within their lines.

import { button, element } from "./dom.js";
import { formatNumber, say } from "./language.js";

const linesAtFirst = 200;
/** Past this many pairs of words, all between the first and the last difference is marked. */
const mostComparisons = 1_000_000;

/** Chinese has no spaces, so each of its characters counts as a word. @param {string} text */
const wordsOf = (text) => text.match(/(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+|[^]/gu) ?? [];

/**
 * Tells, for each word of either side, whether it lies outside their longest common subsequence.
 * @param {string[]} a @param {string[]} b
 */
function changedWords(a, b) {
  const [changedA, changedB] = [a.map(() => true), b.map(() => true)];
  /** @param {number} i @param {number} j */
  const keep = (i, j) => { changedA[i] = changedB[j] = false; };
  let [start, endA, endB] = [0, a.length, b.length];
  for (; start < endA && start < endB && a[start] === b[start]; start++) keep(start, start);
  while (start < endA && start < endB && a[endA - 1] === b[endB - 1]) keep(--endA, --endB);

  const [rows, columns] = [endA - start, endB - start];
  if (rows * columns > mostComparisons) return [changedA, changedB];
  const common = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      common[i][j] = a[start + i] === b[start + j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < rows && j < columns;) {
    if (a[start + i] === b[start + j]) keep(start + i++, start + j++);
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return [changedA, changedB];
}

/** @param {"-" | "+"} sign @param {string[]} words @param {boolean[]} changed */
function markedLines(sign, words, changed) {
  /** @type {{text: string, marked: boolean}[][]} */
  const lines = [[]];
  words.forEach((word, index) => {
    const line = lines[lines.length - 1];
    const last = line.at(-1);
    if (word === "\n") lines.push([]);
    else if (last?.marked === changed[index]) last.text += word;
    else line.push({ text: word, marked: changed[index] });
  });
  return lines.map((parts) => element("div", { class: sign === "-" ? "removed" : "added" }, sign,
    parts.map(({ text, marked }) => (marked ? element(sign === "-" ? "del" : "ins", {}, text) : text))));
}

/**
 * Lines are compared one with one if both sides have as many, and otherwise all with all.
 * @param {string[]} removed @param {string[]} added
 */
function replacement(removed, added) {
  const pairs = removed.length === added.length ? removed.map((line, index) => [line, added[index]])
    : [[removed.join("\n"), added.join("\n")]];
  const shown = pairs.map((pair) => {
    const [before, after] = pair.map(wordsOf);
    const [changedBefore, changedAfter] = changedWords(before, after);
    return { before: markedLines("-", before, changedBefore), after: markedLines("+", after, changedAfter) };
  });
  return [...shown.flatMap(({ before }) => before), ...shown.flatMap(({ after }) => after)];
}

/** @param {string[]} lines */
function render(lines) {
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };
  /** @param {number} from @param {string} sign */
  const endOfRun = (from, sign) => { while (lines[from]?.[0] === sign) from++; return from; };
  const shown = document.createDocumentFragment();
  for (let at = 0; at < lines.length;) {
    const middle = endOfRun(at, "-");
    const end = Math.max(endOfRun(middle, "+"), at + 1);
    const run = lines.slice(at, end);
    const texts = run.map((line) => line.slice(1));
    const rows = at < middle && middle < end
      ? replacement(texts.slice(0, middle - at), texts.slice(middle - at))
      : run.map((line) => element("div", { class: kinds[line[0]] }, line));
    rows.forEach((row) => shown.append(row));
    at = end;
  }
  return shown;
}

/** @param {string} [diff] */
export function diffView(diff) {
  if (!diff) return element("p", { class: "muted" }, say("No text changed.", "没有文字变化。"));
  const all = diff.replace(/\n$/, "").split("\n");
  const lines = all[0].startsWith("--- ") && all[1]?.startsWith("+++ ") ? all.slice(2) : all;
  const view = element("div", { class: "diff", tabindex: "0", role: "group", "aria-label": say("Diff", "差异") },
    render(lines.slice(0, linesAtFirst)));
  if (lines.length <= linesAtFirst) return view;
  const count = formatNumber(lines.length);
  view.append(button(say(`Show all ${count} lines`, `显示全部 ${count} 行`), () => {
    view.replaceChildren(render(lines));
    view.focus({ preventScroll: true });
  }, "plain wide"));
  return view;
}
