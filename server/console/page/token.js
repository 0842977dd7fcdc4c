// The dialog that shows a new token, once, with the configuration for each client.

import { button, element, field, fill, notice, openDialog, options, withCode } from "./dom.js";
import { say } from "./language.js";

/** @param {HTMLElement} source @param {string} label @param {string} kind */
function copyButton(source, label, kind) {
  const copy = button(label, async () => {
    // Where the browser withholds the clipboard, the selection is there for Ctrl-C.
    getSelection()?.selectAllChildren(source);
    await navigator.clipboard?.writeText(source.textContent ?? "").then(() => {
      copy.classList.add("copied");
      setTimeout(() => copy.classList.remove("copied"), 1500);
    }, () => {});
  }, `copy ${kind}`);
  return copy;
}

/** @param {import("./types.js").NewToken} made */
export function showToken({ name, token, clients }) {
  const secret = element("pre", { class: "secret" }, token);
  const snippet = element("pre", { class: "secret snippet" });
  const where = element("p", { class: "muted small" });
  const client = element("select", { name: "client", change: showSnippet }, options(clients.map((each) => [each.client, each.title])));
  function showSnippet() {
    const { file, text } = clients[client.selectedIndex];
    fill(where, withCode(file ? say(`Add this to \`${file}\`:`, `把下面的内容加入 \`${file}\`：`)
      : say("Run this in a shell:", "在终端中执行：")));
    fill(snippet, text);
  }
  showSnippet();
  const copy = copyButton(secret, say("Copy token", "复制令牌"), "primary");
  const dialog = openDialog(say(`The token for ${name}`, `${name} 的令牌`),
    notice("warn", say("Copy it now. It cannot be shown again.", "请现在复制，之后无法再次查看。")), secret,
    element("footer", {}, copy),
    field(say("Or copy the configuration for a client", "或者复制某个客户端的配置"), client), where, snippet,
    element("footer", {}, copyButton(snippet, say("Copy configuration", "复制配置"), ""),
      button(say("Done", "完成"), () => dialog.close())));
  copy.focus();

  // The token is kept nowhere else, so neither another view nor the Back button may take the dialog away.
  dialog.classList.add("lasting");
  const stay = () => history.pushState(null, "");
  stay();
  addEventListener("popstate", stay);
  dialog.addEventListener("close", () => removeEventListener("popstate", stay));
}
