global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: chunkwright
    # Compose's DNS answers with an address for each replica.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9464
