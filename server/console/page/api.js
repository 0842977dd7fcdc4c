// The /admin API and its types. The session is kept in sessionStorage, which, unlike a cookie, is bound to this port.

import { say } from "./language.js";

/**
 * @typedef {"R" | "W" | "D" | "NONE"} Letter
 * @typedef {{id: string, name: string, permissions: Letter[], closed: boolean, gone: boolean}} Notebook
 * @typedef {{notebooks: Notebook[], version: string, config_problem?: string, kernel_problem?: string}} NotebookList
 * @typedef {{name: string, grants: Record<string, Letter[]>, expires?: string, rate_per_minute?: number}} Agent
 * @typedef {{agents: Agent[], problem?: string}} AgentList
 * @typedef {"ok" | "denied" | "error" | "pending" | "dry_run" | "replayed"} Outcome
 * @typedef {{id: string, name: string, required: Letter[], missing?: Letter[]}} Verdict
 * @typedef {{notebook?: {id: string, name: string, before: Letter[], after: Letter[]}, token?: Agent}} Change
 * @typedef {{time: string, request_id: string, agent: string, surface: string, operation: string, outcome: Outcome,
 *   targets: string[], targets_omitted?: number, notebooks: Verdict[], missing?: Letter[], status?: number, code?: string,
 *   operation_id?: string, change?: Change, duration_ms: number}} AuditRecord
 * @typedef {{records: AuditRecord[], next_cursor?: string, newer_cursor: string}} RecordPage
 * @typedef {{start: string, allowed: number, denied: number}} Bucket
 * @typedef {{diff: string, document_path?: string, undoable: boolean, reason?: string, undone: boolean}} Operation
 * @typedef {{check: string, level: "ok" | "warning" | "failure" | "skipped", summary: string, detail?: string, fix?: string}} Finding
 * @typedef {{version: string, findings: Finding[]}} Report
 * @typedef {{body?: object, query?: Record<string, string>, headers?: Record<string, string>, signal?: AbortSignal}} CallOptions
 */

/** A refusal, with its stable code. */
export class Problem extends Error {
  /** @param {string} code @param {string} detail */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

export function signedIn() {
  return sessionStorage.getItem("session") !== null;
}

/** @param {string} secret A sign-in code, or the admin token. */
export async function signIn(secret) {
  // No token has other characters, and a header could not carry them.
  if (!/^[!-~]+$/.test(secret)) throw new Problem("unauthorized", "not a token");
  /** @type {{token: string}} */
  const session = await call("POST", "session", { headers: { Authorization: `Bearer ${secret}` } });
  sessionStorage.setItem("session", session.token);
}

/** Forgets the session even if the gateway cannot be told. */
export async function signOut() {
  await send("DELETE", "session").catch(() => {});
  sessionStorage.removeItem("session");
}

/** Gives a success as it came, and throws a Problem for anything else. @param {string} method @param {string} path @param {CallOptions} [options] */
export async function send(method, path, { body, query = {}, headers, signal } = {}) {
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
  const response = await fetch(`/admin/v1/${path}?${parameters}`, {
    method, signal, credentials: "omit", body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem("session")}`, "Content-Type": "application/json", ...headers },
  }).catch(() => {
    throw new Problem("unreachable", say("The gateway does not answer. Is gatewayd running?", "网关没有应答。gatewayd 还在运行吗？"));
  });
  if (response.ok) return response;

  if (response.status === 401 && !headers?.Authorization && signedIn()) {
    sessionStorage.removeItem("session");
    dispatchEvent(new Event("sessionend"));
  }
  const refusal = await response.json().catch(() => ({}));
  throw new Problem(refusal.code ?? "bad_reply", refusal.detail ?? `HTTP ${response.status}`);
}

/** @template Reply @param {string} method @param {string} path @param {CallOptions} [options] @returns {Promise<Reply>} */
export async function call(method, path, options) {
  return (await send(method, path, options)).json();
}
