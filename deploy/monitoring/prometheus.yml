global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  # The rules and the dashboard know the gateway by this job name. /metrics needs no token.
  - job_name: gatewayd
    static_configs:
      - targets: ["127.0.0.1:6807"]
