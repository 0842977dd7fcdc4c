// What went wrong, in the owner's language. The gateway's own sentences are English, and most are written for agents.

import { Problem, hasCode } from "./api.js";
import { button, element, notice, withCode } from "./dom.js";
import { say } from "./language.js";

/** By a problem's reason or code. @type {Record<string, [english: string, chinese: string]>} */
const sentences = {
  unreachable: ["The gateway does not answer. Is gatewayd running?", "网关没有应答。gatewayd 还在运行吗？"],
  not_received: ["No reply came, and the gateway shows no such change. Try again.", "没有收到回复，网关上也没有这项变更。请重试。"],
  unconfirmed: ["The gateway does not answer. Look again when it does.", "网关没有应答。请等它恢复后再核对。"],
  unauthorized: ["The token is missing, wrong, expired or revoked.", "令牌缺失、错误、已过期或已吊销。"],
  forbidden_host: ["The request named a host that is not allowed.", "请求使用的主机名不在允许范围内。"],
  forbidden_origin: ["The request came from a web page that is not allowed.", "请求来自不被允许的网页。"],
  rate_limited: ["Calls came faster than the limit.", "调用频率超过了限制。"],
  permission_denied: ["The permissions do not allow it.", "权限不允许这项操作。"],
  not_offered: ["The gateway does not offer this, whatever the permissions.", "无论权限如何，网关都不提供这项功能。"],
  invalid_arguments: ["The request was not valid.", "请求的内容无效。"],
  not_found: ["It no longer exists.", "它已不存在。"],
  too_large: ["It is larger than the limit.", "大小超过了限制。"],
  path_taken: ["Another document has that path.", "该路径已被其他文档占用。"],
  conflict: ["It conflicts with the present state of the notes.", "它与笔记目前的状态冲突。"],
  version_changed: ["Its target has changed since.", "目标在那之后又被改过。"],
  caller_left: ["The caller hung up.", "调用方中断了连接。"],
  internal_error: ["The gateway failed. Its log has the cause.", "网关内部出错，原因见它的日志。"],
  audit_unavailable: ["The audit log cannot be written. Free some disk space.", "审计日志无法写入。请释放磁盘空间。"],
  storage_unavailable: ["The gateway cannot use its files. Check the disk.", "网关无法读写自己的文件。请检查磁盘。"],

  kernel_failed: ["SiYuan refused or failed. Status may say why.", "思源拒绝了请求或出错。“状态”页可能有原因。"],
  kernel_unavailable: ["SiYuan could not be used. Status says how it is now.", "思源当时无法使用。“状态”页有它的现状。"],
  kernel_timeout: ["SiYuan did not answer in time.", "思源没有及时应答。"],
  kernel_unreachable: ["SiYuan does not answer. Start it.", "思源没有应答。请启动思源。"],
  kernel_booting: ["SiYuan is still starting. Wait a moment.", "思源还在启动，请稍候。"],
  kernel_busy: ["SiYuan is busy. Wait a moment.", "思源正忙，请稍候。"],
  kernel_too_old: ["SiYuan is older than 3.7.0. Update it.", "思源的版本低于 3.7.0，请升级。"],
  kernel_read_only: ["SiYuan runs in read-only mode. Start it without --readonly.", "思源处于只读模式。请去掉 --readonly 再启动。"],
  kernel_locked_out: ["SiYuan has locked this machine out after wrong tokens. Wait, and check the token.",
    "令牌多次错误，思源暂时锁定了本机。请稍候，并检查令牌。"],
  kernel_token_rejected: ["SiYuan rejects the gateway's API token. Run `gatewayd setup`.",
    "思源拒绝了网关的 API token。请运行 `gatewayd setup`。"],

  entry_changed: ["This entry was changed elsewhere meanwhile. Check it, then make your change again.",
    "这一条刚刚在别处被修改了。请核对后再重新修改。"],
  config_broken: ["The config file has a mistake. Mend it first.", "配置文件有误，请先修复。"],
  config_read_only: ["The config file is read-only.", "配置文件是只读的。"],
  name_taken: ["Another agent has that name.", "这个名称已被其他智能体使用。"],
  name_reserved: ["That name is reserved. Choose another.", "这个名称是保留的，请换一个。"],
  expiry_past: ["The expiry is in the past.", "到期时间已经过去。"],
  agent_replaced: ["That agent is gone, and a newer one has its name. The newer one is untouched.",
    "该智能体已不存在，同名的是一个新的智能体，它没有被改动。"],

  target_changed: ["What it touches has changed since.", "它涉及的内容在那之后又被改过。"],
  notebook_closed: ["Its notebook is closed. Open it in SiYuan, and try again.", "它所在的笔记本已关闭。请在思源中打开后重试。"],
  document_locked: ["Its document is locked. Unlock it in SiYuan, and try again.", "文档已锁定。请在思源中解锁后重试。"],
  already_undone: ["It has already been undone.", "它已经被撤销。"],
  not_undoable: ["This kind of write cannot be taken back.", "这类写入无法撤销。"],
  not_kept: ["Its undo record is no longer kept.", "它的撤销记录已不再保留。"],
  already_decided: ["It no longer waits.", "它已不在等待中。"],
  rules_changed: ["The permissions no longer allow it.", "现在的权限已不允许这次写入。"],
  expired: ["It waited too long, and has expired.", "它等待太久，已经过期。"],
  token_revoked: ["The agent's token has been revoked or has expired.", "该智能体的令牌已被吊销或已过期。"],
};

/** These name a file, a line or an argument, which the owner needs although it is not translated. */
const withDetail = ["config_broken", "storage_unavailable", "invalid_arguments"];

/** @param {{code?: string, reason?: string}} problem */
export function sentenceFor({ code = "", reason = "" }) {
  const sentence = sentences[reason] ?? sentences[code];
  return sentence ? say(...sentence) : code;
}

/** @param {string} text An error's own words. */
export function technical(text) {
  return element("span", { class: "id technical", lang: "en" }, text);
}

/**
 * @param {string} title Says that something did not happen, so it gives way when that is not known.
 * @param {unknown} error
 * @param {() => void} [retry]
 */
export function failure(title, error, retry) {
  const action = retry && button(say("Try again", "重试"), retry);
  if (!(error instanceof Problem)) return notice("bad", title, error instanceof Error ? error.message : String(error), action);
  const detail = [...withCode(sentenceFor(error)), withDetail.includes(error.reason ?? error.code) && technical(error.message)];
  return hasCode(error, "unconfirmed")
    ? notice("warn", say("No reply came, so it may or may not have been done.", "没有收到回复，无法确定是否已经生效。"), detail)
    : notice("bad", title, detail, action);
}
