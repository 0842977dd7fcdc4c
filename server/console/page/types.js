// The shapes of the /admin API. The browser never loads this file.

/**
 * @typedef {"R" | "W" | "D" | "NONE"} Letter
 * @typedef {{id: string, title: string, path: string, link?: string, deleted?: boolean}} Place A notebook or a document.
 * @typedef {{permissions: Letter[], ask?: Letter[], named_only?: Letter[]}} Setting
 * @typedef {Setting & {agent: string, rule_id: string, grant_id?: string, expired?: boolean}} Standing
 * @typedef {Setting & {id: string, name: string, label: string, closed: boolean, gone: boolean, access: Standing[]}} Notebook
 * @typedef {Setting & {id: string, name: string, gone: boolean}} PageRule
 * @typedef {{id: string, name: string, children: number, rule: Setting & {id: string}, access: Standing[]}} TreeDocument
 * @typedef {{kind: "older_file" | "entry_lost" | "mistyped_id", rule: Setting & {id: string, document?: boolean}, time: string}} Slip
 * @typedef {{notebooks: Notebook[], documents: PageRule[], places: Place[], slips: Slip[],
 *   config_problem?: string, kernel_problem?: string, kernel_reason?: string}} RuleList
 * @typedef {{id: string, name: string, grants: Record<string, Letter[]>, ask?: Letter[], expires?: string,
 *   rate_per_minute?: number}} Agent
 * @typedef {{agents: Agent[], problem?: string}} AgentList
 * @typedef {{name: string, token: string, clients: {client: string, title: string, file?: string, text: string}[]}} NewToken
 *
 * @typedef {"ok" | "denied" | "error" | "pending" | "dry_run" | "replayed" | "held" | "rejected" | "expired"} Outcome
 * @typedef {"pending_approval" | "started" | "done" | "rejected" | "expired" | "failed" | "undone"} WriteStatus
 * @typedef {{kind: string, place?: string, missing?: Letter[]}} Cause
 * @typedef {{before: Letter[], after: Letter[], ask_before?: Letter[], ask_after?: Letter[], added?: boolean,
 *   removed?: boolean}} RuleChange
 * @typedef {{time: string, request_id: string, agent: string, surface: string, operation: string, outcome: Outcome,
 *   targets: string[], targets_omitted?: number, places: Place[], causes?: Cause[], status?: number, code?: string,
 *   operation_id?: string, write_status?: WriteStatus, interrupted?: boolean,
 *   change?: {notebook?: RuleChange, token?: Agent}, duration_ms: number}} AuditRecord
 * @typedef {{records: AuditRecord[], next_cursor?: string, newer_cursor: string, kernel_problem?: string}} RecordPage
 * @typedef {{start: string, allowed: number, denied: number, failed: number, held: number}} Bucket
 * @typedef {{total: number, places: (Place & {calls: number})[]}} Tally
 * @typedef {{calls: number, read: Tally, changed: Tally, denied: Tally, kernel_problem?: string}} Summary
 * @typedef {{code: string, reason?: string, detail: string}} Refusal
 * @typedef {{id: string, tool: string, agent: string, time: string, status: WriteStatus, expires?: string, places: Place[],
 *   asked?: string, diff: string, final?: string, undoable: boolean, obstacle?: Refusal}} Operation
 *
 * @typedef {{check: string, level: "ok" | "warning" | "failure" | "skipped", summary: string, detail?: string,
 *   fix?: string}} Finding
 * @typedef {{version: string, findings: Finding[]}} Report
 */

export {};
