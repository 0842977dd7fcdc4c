// Reads the resolver's reply, which carries strangers' text. All of it is checked before any of it is shown.

import { say } from "./language.js";

/**
 * @typedef {{kind: "gateway-tool" | "tool" | "skill" | "plugin", name?: string, available: boolean, description: string, matchedTerms: string[]}} Match
 * @typedef {{repositoryUrl: string, catalogPageUrl: string, matchedFields?: ("name" | "description" | "category")[], stars?: number, downloads?: number}} Evidence
 * @typedef {{name: string, owner: string, description: string, categories: string[], matchedTerms: string[], evidence: Evidence,
 *   installSpec?: {kind: "npm", packageName: string}, configured?: "disabled"}} Candidate
 * @typedef {{state: "idle" | "fresh" | "stale" | "unavailable", source: "remote" | "file", complete: boolean, entryCount: number,
 *   invalidEntryCount: number, ageSeconds: number, updated?: string}} Catalog
 * @typedef {{decision: "use-existing" | "consider-plugin" | "no-match" | "unavailable", current: {matches: Match[]},
 *   candidates: Candidate[], catalog: Catalog, warnings: string[]}} Resolution
 * @typedef {(value: unknown) => boolean} Check
 */

const mostBytes = 512 * 1024;

/** @param {number} most @returns {Check} */
const text = (most) => (value) => typeof value === "string" && [...value].length <= most;
/** @param {unknown[]} allowed @returns {Check} */
const oneOf = (...allowed) => (value) => allowed.includes(value);
/** @param {number} most @param {Check} item @returns {Check} */
const list = (most, item) => (value) => Array.isArray(value) && value.length <= most && value.every((each) => item(each));
/** @param {Check} check @returns {Check} */
const optional = (check) => (value) => value === undefined || check(value);
/** @param {Record<string, Check>} members @returns {Check} */
const shape = (members) => (value) =>
  typeof value === "object" && value !== null && Object.entries(members).every(([name, check]) => check(Reflect.get(value, name)));
/** @type {Check} */
const count = (value) => Number.isInteger(value) && Number(value) >= 0;
const flag = oneOf(true, false);

// The bounds are the greatest that the gateway's settings allow.
const name = text(214);
const description = text(4000);
const matchedTerms = list(64, text(64));

/** @type {Check} */
const packageName = (value) => name(value) && /^(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]*$/.test(String(value));

/**
 * Whether the links lead to the owner's repository on GitHub, and to the catalog page that follows from it.
 * @param {Candidate} candidate
 */
function hasSoundIdentity({ owner, evidence }) {
  const parts = /^https:\/\/github\.com\/([A-Za-z0-9][\w-]{0,38})\/([\w.-]{1,100})(?:\/tree\/(?:main|master)\/([\w./-]{1,512}))?$/.exec(evidence.repositoryUrl);
  if (!parts) return false;
  const [, account, repository, path] = parts;
  const folders = path?.split("/") ?? [];
  const page = `https://awesome-dsh-plugin.com/p/${account}/${repository}${path ? `--${folders.join("-")}` : ""}/`;
  return account === owner && evidence.catalogPageUrl === page &&
    [repository, ...folders].every((segment) => !["", ".", ".."].includes(segment));
}

const candidateShape = shape({
  name, owner: text(39), description, categories: list(1000, text(120)), matchedTerms,
  configured: optional(oneOf("disabled")), installSpec: optional(shape({ kind: oneOf("npm"), packageName })),
  evidence: shape({
    repositoryUrl: text(1000), catalogPageUrl: text(1000), stars: optional(count), downloads: optional(count),
    matchedFields: optional(list(3, oneOf("name", "description", "category"))),
  }),
});

const isResolution = shape({
  schemaVersion: oneOf(1),
  decision: oneOf("use-existing", "consider-plugin", "no-match", "unavailable"),
  current: shape({ matches: list(100, shape({ kind: oneOf("gateway-tool", "tool", "skill", "plugin"), name: optional(name), available: flag,
    description, matchedTerms })) }),
  candidates: list(100, (value) => candidateShape(value) && hasSoundIdentity(/** @type {Candidate} */ (value))),
  catalog: shape({
    state: oneOf("idle", "fresh", "stale", "unavailable"), source: oneOf("remote", "file"), complete: flag,
    entryCount: count, invalidEntryCount: count, ageSeconds: count, updated: optional(text(40)),
  }),
  warnings: list(16, text(500)),
});

/** @param {Response} response @returns {Promise<Resolution>} */
export async function readResolution(response) {
  const body = await response.blob();
  const reply = body.size <= mostBytes && await body.text().then(JSON.parse).catch(() => false);
  if (!isResolution(reply)) throw new Error(say("The reply failed the page's checks, so none of it is shown.",
    "回复没有通过页面的校验，因此不予显示。"));
  return reply;
}
