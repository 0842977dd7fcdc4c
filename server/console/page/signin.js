import { Problem, signIn } from "./api.js";
import { element, field, fill, form, notice, withCode } from "./dom.js";
import { say } from "./language.js";

/** The gateway's own sentence for a wrong secret is written for agents. @param {unknown} error @param {string} ifRefused */
export function signInFailure(error, ifRefused) {
  return error instanceof Problem && !["unauthorized", "permission_denied"].includes(error.code) ? error.message : ifRefused;
}

/** @param {HTMLElement} main @param {string | undefined} reason @param {(reason?: string) => void} redraw */
export function showSignIn(main, reason, redraw) {
  const token = element("input", { type: "password", required: true, autocomplete: "off" });
  const submit = () => signIn(token.value.trim()).then(() => redraw(), (error) =>
    redraw(signInFailure(error, say("That is not the admin token.", "这不是管理员令牌。"))));
  fill(main, element("section", { class: "card padded sign-in stack" },
    element("h1", {}, say("Sign in", "登录")),
    reason && notice("bad", reason),
    element("p", {}, say("Run this on the gateway's machine, and open the link that it prints:", "在运行网关的机器上执行下面的命令，再打开它输出的链接：")),
    element("pre", { class: "secret" }, "gatewayd console"),
    element("p", { class: "muted" }, withCode(say("Or paste what `gatewayd token --admin` prints. The page does not keep it.", "也可以粘贴 `gatewayd token --admin` 输出的令牌。页面不会保存它。"))),
    form(submit, "inline", field(say("Admin token", "管理员令牌"), token), element("button", { class: "button primary" }, say("Sign in", "登录")))));
  token.focus();
}
