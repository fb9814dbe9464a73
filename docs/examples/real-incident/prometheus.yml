global:
  scrape_interval: 250ms
  evaluation_interval: 1s
scrape_configs:
  - job_name: prices
    # The live service and each twin keep a file here for as long as they run.
    file_sd_configs:
      - files: [targets/*.json]
        refresh_interval: 1s
rule_files: [rules.yml]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["127.0.0.1:19093"]}]
