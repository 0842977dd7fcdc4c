// Calls to the /admin API. The session is kept in sessionStorage, which, unlike a cookie, is bound to this port.

import { pause } from "./timing.js";

/**
 * @typedef {{body?: object, query?: Record<string, string>, headers?: Record<string, string>, signal?: AbortSignal,
 *   patience?: number}} CallOptions Patience is in milliseconds.
 */

/** A refusal, with its stable code. The code "unreachable" means that no reply came. */
export class Problem extends Error {
  /** @param {import("./types.js").Refusal} refusal */
  constructor({ code, reason, detail }) {
    super(detail);
    this.code = code;
    this.reason = reason;
  }
}

/** @param {unknown} error @param {string} code */
export function hasCode(error, code) {
  return error instanceof Problem && error.code === code;
}

/** @returns {never} */
function noReply() {
  throw new Problem({ code: "unreachable", detail: "" });
}

export function signedIn() {
  return sessionStorage.getItem("session") !== null;
}

/** @param {string} secret A sign-in code, or the admin token. */
export async function signIn(secret) {
  // No token has other characters, and a header could not carry them.
  if (!/^[!-~]+$/.test(secret)) throw new Problem({ code: "unauthorized", detail: "" });
  /** @type {{token: string}} */
  const session = await call("POST", "session", { headers: { Authorization: `Bearer ${secret}` } });
  sessionStorage.setItem("session", session.token);
}

/**
 * Forgets the session at once, then tells the gateway until it confirms that the session has ended.
 * @param {() => void} unconfirmed Is called if the first try fails.
 */
export async function signOut(unconfirmed) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("session")}` };
  sessionStorage.clear();
  const end = () => send("DELETE", "session", { headers, patience: 3000 }).then(() => true, (error) => hasCode(error, "unauthorized"));
  if (await end() || await end()) return;
  unconfirmed();
  do await pause(2000); while (!await end());
}

/**
 * Gives a success as it came, and throws a Problem for anything else.
 * @param {string} method @param {string} path @param {CallOptions} [options]
 */
export async function send(method, path, { body, query = {}, headers, signal, patience } = {}) {
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
  const timeout = AbortSignal.timeout(patience ?? 60_000);
  const response = await fetch(`/admin/v1/${path}?${parameters}`, {
    method, signal: signal ? AbortSignal.any([signal, timeout]) : timeout, credentials: "omit", body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem("session")}`, "Content-Type": "application/json", ...headers },
  }).catch(noReply);
  if (response.ok) return response;

  if (response.status === 401 && !headers?.Authorization && signedIn()) {
    sessionStorage.removeItem("session");
    dispatchEvent(new Event("sessionend"));
  }
  // An error page of something in between says nothing about what the gateway did.
  const refusal = await response.json().catch(noReply);
  throw refusal?.code ? new Problem(refusal) : noReply();
}

/** @template Reply @param {string} method @param {string} path @param {CallOptions} [options] @returns {Promise<Reply>} */
export async function call(method, path, options) {
  return (await send(method, path, options)).json().catch(noReply);
}

/**
 * Waits for a request that changes something, and believes a failure only after reading the state back: the reply may
 * have been lost, or the browser may have sent the request twice. It throws "unconfirmed" if there is no telling.
 * @template Reply
 * @param {Promise<Reply>} request
 * @param {() => Promise<boolean>} happened
 * @returns {Promise<Reply | undefined>} Nothing if the change was made and its reply was lost.
 */
export async function confirmed(request, happened) {
  try {
    return await request;
  } catch (error) {
    const lost = hasCode(error, "unreachable");
    /** @type {boolean | undefined} */
    let made;
    // Without a reply, the gateway may still be at work.
    for (const wait of lost ? [0, 400, 800, 1200] : [0]) {
      await pause(wait);
      made = await happened().catch(() => undefined);
      if (made) return undefined;
    }
    throw lost ? new Problem({ code: made === false ? "not_received" : "unconfirmed", detail: "" }) : error;
  }
}
