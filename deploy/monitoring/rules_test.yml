# promtool test rules rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a burst on a label set that is new
    interval: 1m
    input_series:
      - &scraped {series: 'up{job="gatewayd", instance="a"}', values: 1x40}
      - &longRunning {series: 'process_start_time_seconds{job="gatewayd", instance="a"}', values: -9000x40}
      - series: &denials 'gatewayd_audit_denials_total{job="gatewayd", instance="a", client="bot", notebook="1"}'
        values: _x10 12x30
      - series: &deniedCalls 'gatewayd_audit_decisions_total{job="gatewayd", instance="a", client="bot", decision="denied"}'
        values: _x10 12x30
    alert_rule_test:
      - {eval_time: 9m, alertname: GatewaydDenialBurst}
      - &burst
        eval_time: 10m
        alertname: GatewaydDenialBurst
        exp_alerts:
          - exp_labels: {job: gatewayd, instance: a, client: bot, severity: warning}
            exp_annotations: {summary: bot was denied 10 times or more in 5 minutes. The audit log shows what it tried.}
      - {<<: *burst, eval_time: 13m}
      - {eval_time: 16m, alertname: GatewaydDenialBurst}

  - name: a burst that is spread over a known label set and a new one
    interval: 1m
    input_series:
      - *scraped
      - *longRunning
      - {series: *denials, values: 50x9 56x30}
      - {series: 'gatewayd_audit_denials_total{job="gatewayd", instance="a", client="bot", notebook="2"}', values: _x10 6x30}
      - {series: *deniedCalls, values: 50x9 62x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: GatewaydDenialBurst}
      - *burst

  - name: a burst between a start and the first scrape
    interval: 1m
    input_series:
      - {series: 'up{job="gatewayd", instance="a"}', values: 0x9 1x30}
      - {series: 'process_start_time_seconds{job="gatewayd", instance="a"}', values: _x10 590x30}
      - {series: *denials, values: _x10 12x30}
      - {series: *deniedCalls, values: _x10 12x30}
    alert_rule_test:
      - *burst
      - {eval_time: 16m, alertname: GatewaydDenialBurst}

  - name: old denials are no burst when scraping begins, or resumes after a gap
    interval: 1m
    input_series:
      - {series: 'up{job="gatewayd", instance="a"}', values: 1x4 0x9 1x20}
      - *longRunning
      - {series: *denials, values: 500x4 stale _x9 500x20}
      - {series: *deniedCalls, values: 500x4 stale _x9 500x20}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname="GatewaydDenialBurst"}[30m])', eval_time: 30m}

  - name: a trickle is no burst
    interval: 1m
    input_series:
      - *scraped
      - *longRunning
      - {series: *denials, values: 0+1x40}
      - {series: *deniedCalls, values: 0+1x40}
    alert_rule_test:
      - {eval_time: 30m, alertname: GatewaydDenialBurst}

  - name: one call that many notebooks deny is no burst
    interval: 1m
    input_series:
      - *scraped
      - *longRunning
      - {series: *denials, values: _x10 25x30}
      - {series: *deniedCalls, values: _x10 1x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: GatewaydDenialBurst}

  - name: a burst of wrong tokens
    interval: 1m
    input_series:
      - *scraped
      - *longRunning
      - series: 'gatewayd_audit_decisions_total{job="gatewayd", instance="a", operation="authenticate", decision="denied"}'
        values: _x9 3 12x30
    alert_rule_test:
      - {eval_time: 9m, alertname: GatewaydRejectionBurst}
      - eval_time: 10m
        alertname: GatewaydRejectionBurst
        exp_alerts:
          - exp_labels: &warning {job: gatewayd, instance: a, severity: warning}
            exp_annotations: {summary: "10 requests or more in 5 minutes were turned away for their token, Host or Origin."}

  - name: the audit log fails for a while, and later between two scrapes
    interval: 1m
    input_series:
      - {series: 'gatewayd_audit_log_failing{job="gatewayd", instance="a"}', values: 0x4 1x9 0x25}
      - {series: 'gatewayd_audit_write_failures_total{job="gatewayd", instance="a"}', values: 0x4 1x19 2x15}
    alert_rule_test:
      - {eval_time: 4m, alertname: GatewaydAuditLogFailing}
      - &auditFailing
        eval_time: 14m
        alertname: GatewaydAuditLogFailing
        exp_alerts:
          - exp_labels: &critical {job: gatewayd, instance: a, severity: critical}
            exp_annotations: {summary: "The audit log could not be written, and calls are refused while it cannot. Check the disk and the state folder."}
      - {eval_time: 20m, alertname: GatewaydAuditLogFailing}
      - {<<: *auditFailing, eval_time: 25m}

  - name: a fault of one scrape is let pass, and a lasting one is not
    interval: 1m
    input_series:
      - {series: 'up{job="gatewayd", instance="a"}', values: &blipThenFault 1 0 1 1 0x9}
      - {series: 'up{job="other", instance="b"}', values: 0x13}
      - {series: 'gatewayd_kernel_up{job="gatewayd", instance="a"}', values: *blipThenFault}
      - {series: 'gatewayd_config_valid{job="gatewayd", instance="a"}', values: *blipThenFault}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[4m])', eval_time: 4m}
    alert_rule_test:
      - eval_time: 6m
        alertname: GatewaydDown
        exp_alerts:
          - exp_labels: *critical
            exp_annotations: {summary: Prometheus cannot scrape the gateway.}
      - eval_time: 6m
        alertname: GatewaydKernelDown
        exp_alerts:
          - exp_labels: *warning
            exp_annotations: {summary: "SiYuan cannot be used. /readyz says why."}
      - eval_time: 5m
        alertname: GatewaydConfigInvalid
        exp_alerts:
          - exp_labels: *critical
            exp_annotations: {summary: "config.json or agents.json is invalid, so the latest edit is not in force. The gateway's log names the cause."}

  - name: a write waits for over an hour, until it is decided
    interval: 1m
    input_series:
      - {series: 'gatewayd_approvals_oldest_seconds{job="gatewayd", instance="a"}', values: 0+60x70 0x10}
    alert_rule_test:
      - {eval_time: 60m, alertname: GatewaydApprovalWaiting}
      - eval_time: 61m
        alertname: GatewaydApprovalWaiting
        exp_alerts:
          - exp_labels: *warning
            exp_annotations: {summary: "A write has waited for approval for over an hour. Run gatewayd approvals, or open the console."}
      - {eval_time: 72m, alertname: GatewaydApprovalWaiting}

  - name: a stale catalog is a fault only once a fetch has failed
    interval: 1m
    input_series:
      - {series: 'gatewayd_catalog_state{job="gatewayd", instance="a", state="stale"}', values: 1x80}
      - {series: 'gatewayd_catalog_state{job="gatewayd", instance="a", state="unavailable"}', values: 0x80}
      - {series: 'gatewayd_catalog_fetch_failing{job="gatewayd", instance="a"}', values: 0x39 1x40}
    alert_rule_test:
      - {eval_time: 69m, alertname: GatewaydCatalogStale}
      - eval_time: 70m
        alertname: GatewaydCatalogStale
        exp_alerts:
          - exp_labels: {job: gatewayd, instance: a, state: stale, severity: info}
            exp_annotations: {summary: "The plugin catalog is stale, and the latest fetch failed."}
