import { Problem, signIn } from "./api.js";
import { element, field, fill, form, notice, withCode } from "./dom.js";
import { say } from "./language.js";
import { sentenceFor } from "./problems.js";

/** @param {unknown} error @param {string} ifRefused */
export function signInFailure(error, ifRefused) {
  return error instanceof Problem && !["unauthorized", "permission_denied"].includes(error.code) ? sentenceFor(error) : ifRefused;
}

/** @param {HTMLElement} main @param {string | undefined} reason @param {(reason?: string) => void} redraw */
export async function showSignIn(main, reason, redraw) {
  const token = element("input", { type: "password", required: true, autocomplete: "off" });
  const submit = () => signIn(token.value.trim()).then(() => redraw(), (error) =>
    redraw(signInFailure(error, say("That is not the admin token.", "这不是管理员令牌。"))));
  // Only the demo tells its flags: the path of a real state folder is not for callers without a token.
  const demoCommand = await fetch("/console/command.txt", { signal: AbortSignal.timeout(1000) })
    .then((reply) => (reply.ok ? reply.text() : "")).catch(() => "");
  const command = demoCommand || "gatewayd";
  fill(main, element("section", { class: "card padded sign-in stack" },
    element("h1", {}, say("Sign in", "登录")),
    element("p", {}, say("Run this on the gateway's machine, and open the link that it prints:",
      "在运行网关的机器上执行下面的命令，再打开它输出的链接：")),
    element("pre", { class: "secret" }, `${command} console`),
    element("p", { class: "muted" }, withCode(say(
      `Or paste what \`${command} token --admin\` prints. The page does not keep it.`,
      `也可以粘贴 \`${command} token --admin\` 输出的令牌。页面不会保存它。`))),
    !demoCommand && element("p", { class: "muted" }, withCode(say(
      "If the gateway was started with `--state-dir` or `--listen`, give the command the same.",
      "如果网关启动时指定了 `--state-dir` 或 `--listen`，命令也要带上相同的参数。"))),
    form(submit, "inline", field(say("Admin token", "管理员令牌"), token),
      element("button", { class: "button primary" }, say("Sign in", "登录"))),
    reason && notice("bad", reason)));
  token.focus();
}
