// The frame around the views, and which of them shows.

import { showActivity } from "./activity.js";
import { signIn, signOut, signedIn } from "./api.js";
import { showApprovals, waitingCount, watchWaiting } from "./approvals.js";
import { showDiscover } from "./discover.js";
import { button, element, refill } from "./dom.js";
import { language, say, switchLanguage } from "./language.js";
import { showPermissions } from "./permissions.js";
import { showSignIn, signInFailure } from "./signin.js";
import { showStatus } from "./status.js";

/** @type {{name: string, title: () => string, show: (main: HTMLElement, signal: AbortSignal) => void}[]} */
const views = [
  { name: "permissions", title: () => say("Permissions", "权限"), show: showPermissions },
  { name: "approvals", title: () => say("Approvals", "审批"), show: showApprovals },
  { name: "activity", title: () => say("Activity", "活动"), show: showActivity },
  { name: "discover", title: () => say("Discover", "发现"), show: showDiscover },
  { name: "status", title: () => say("Status", "状态"), show: showStatus },
];

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const header = element("header", { class: "top" });
/** Ends the requests and the polling of the view that shows. */
let shown = new AbortController();

function isDark() {
  return (localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light")) === "dark";
}

function currentView() {
  return views.find((view) => location.hash === `#${view.name}`) ?? views[0];
}

function drawHeader() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  refill(header,
    element("span", { class: "brand" }, element("img", { src: "/console/icon.svg", alt: "" }), "gatewayd"),
    signedIn() && element("nav", { "aria-label": say("Views", "视图") }, views.map((view) =>
      element("a", { href: `#${view.name}`, "data-key": view.name, "aria-current": view === currentView() && "page" },
        view.title(), view.name === "approvals" && waitingCount() > 0 && element("span", { class: "count" }, String(waitingCount()))))),
    element("div", { class: "settings" },
      button(say("中文", "English"), () => { switchLanguage(); draw(); }, "plain", "language"),
      button(isDark() ? say("Light", "浅色") : say("Dark", "深色"), () => {
        localStorage.setItem("theme", isDark() ? "light" : "dark");
        drawHeader();
      }, "plain", "theme"),
      signedIn() && button(say("Sign out", "退出"), leave, "plain", "sign-out")));
}

function leave() {
  let warned = false;
  signOut(() => {
    warned = true;
    if (!signedIn()) draw(say("This tab has forgotten its session, but the gateway has not confirmed its end. Still trying…",
      "本标签页已清除会话，但网关尚未确认会话结束。仍在重试…"));
  }).then(() => warned && !signedIn() && draw());
  draw();
}

/** @param {string} [reason] Why the owner is not signed in. */
function draw(reason) {
  shown.abort();
  shown = new AbortController();
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  document.title = `${signedIn() ? currentView().title() : say("Sign in", "登录")} · gatewayd`;
  document.querySelectorAll("main, dialog:not(.lasting)").forEach((old) => old.remove());
  drawHeader();
  const main = element("main", { class: "stack" });
  header.after(main);
  if (signedIn()) {
    currentView().show(main, shown.signal);
    watchWaiting(shown.signal, drawHeader);
  } else {
    showSignIn(main, reason, draw);
  }
}

async function route() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code === null) return draw();
  history.replaceState(null, "", "/");
  await signIn(code).then(() => draw(), (error) =>
    draw(signInFailure(error, say("That link has been used or has expired.", "这个链接已被使用或已过期。"))));
}

document.body.append(header);
addEventListener("hashchange", route);
addEventListener("sessionend", () => draw(say("Your session has ended.", "会话已结束。")));
prefersDark.addEventListener("change", drawHeader);
route();
