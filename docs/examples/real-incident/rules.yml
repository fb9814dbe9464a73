groups:
  - name: prices
    rules:
      # It keeps the fork label, so that Alertmanager can tell a twin's alert from the live site's.
      - alert: PriceErrors
        expr: sum by (fork) (rate(http_requests_total{code="500"}[2s])) > 5
        labels: {severity: page, service: prices}
        annotations:
          summary: More than 5 price requests a second fail
          runbook_url: https://runbooks.example.com/prices
