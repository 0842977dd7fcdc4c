groups:
  - name: gatewayd
    rules:
      # A counter appears with its first event, and increase() misses all that came before its first scrape.
      # So it counts in full when the process started in the window, or a scrape in the window lacked it.
      - record: gatewayd:audit_denials:increase5m
        expr: |
          gatewayd_audit_denials_total
            and on (job, instance) (time() - process_start_time_seconds < 300)
          or gatewayd_audit_denials_total
            and (count_over_time(gatewayd_audit_denials_total[5m]) < on (job, instance) group_left sum_over_time(up[5m]))
          or increase(gatewayd_audit_denials_total[5m])
      - record: gatewayd:audit_decisions:increase5m
        expr: |
          gatewayd_audit_decisions_total
            and on (job, instance) (time() - process_start_time_seconds < 300)
          or gatewayd_audit_decisions_total
            and (count_over_time(gatewayd_audit_decisions_total[5m]) < on (job, instance) group_left sum_over_time(up[5m]))
          or increase(gatewayd_audit_decisions_total[5m])

      # One call is denied once for each notebook that fell short, and one call is no burst.
      - alert: GatewaydDenialBurst
        expr: |
          sum by (job, instance, client) (gatewayd:audit_denials:increase5m) >= 10
          unless sum by (job, instance, client) (gatewayd:audit_decisions:increase5m{decision="denied"}) < 10
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.client }} was denied 10 times or more in 5 minutes. The audit log shows what it tried."

      - alert: GatewaydRejectionBurst
        expr: sum by (job, instance) (gatewayd:audit_decisions:increase5m{operation="authenticate"}) >= 10
        labels:
          severity: warning
        annotations:
          summary: 10 requests or more in 5 minutes were turned away for their token, Host or Origin.

      # The counter keeps a failure that came and went between two scrapes.
      - alert: GatewaydAuditLogFailing
        expr: gatewayd_audit_log_failing == 1 or increase(gatewayd_audit_write_failures_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: The audit log could not be written, and calls are refused while it cannot. Check the disk and the state folder.

      - alert: GatewaydDown
        expr: up{job="gatewayd"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot scrape the gateway.

      - alert: GatewaydKernelDown
        expr: gatewayd_kernel_up == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: SiYuan cannot be used. /readyz says why.

      - alert: GatewaydConfigInvalid
        expr: gatewayd_config_valid == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: config.json or agents.json is invalid, so the latest edit is not in force. The gateway's log names the cause.

      # A held write expires after a day, and its agent may be standing still meanwhile.
      - alert: GatewaydApprovalWaiting
        expr: gatewayd_approvals_oldest_seconds > 3600
        labels:
          severity: warning
        annotations:
          summary: A write has waited for approval for over an hour. Run gatewayd approvals, or open the console.

      # The catalog is fetched on demand, so one that is merely old is an idle one and no fault.
      - alert: GatewaydCatalogStale
        expr: gatewayd_catalog_state{state=~"stale|unavailable"} == 1 and on (job, instance) gatewayd_catalog_fetch_failing == 1
        for: 30m
        labels:
          severity: info
        annotations:
          summary: The plugin catalog is {{ $labels.state }}, and the latest fetch failed.
