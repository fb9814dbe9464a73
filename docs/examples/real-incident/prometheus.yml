global:
  scrape_interval: 250ms
scrape_configs:
  - job_name: prices
    # The live service and each twin keep a file here for as long as they run.
    file_sd_configs:
      - files: [targets/*.json]
        refresh_interval: 1s
