name: price service
site: http://127.0.0.1:18080/
sources: {prometheus: "http://127.0.0.1:19090", alertmanager: "http://127.0.0.1:19093"}
observe:
  service: {http: /state}
fork:
  url: "http://127.0.0.1:${fork.port}/"
  start: [./service, serve, -listen, "127.0.0.1:${fork.port}", -fork, "${fork.id}", -copy, "http://127.0.0.1:18080"]
  replay: false
incident:
  title: Price requests fail
  window: 5m
  step: 1s
  horizon: 10s
  metrics:
    error_rate:
      prometheus: >-
        100 * sum(rate(http_requests_total{fork="${fork.id}",code="500"}[2s]))
        / sum(rate(http_requests_total{fork="${fork.id}"}[2s]))
      unit: "%"
    throughput:
      prometheus: sum(rate(http_requests_total{fork="${fork.id}",code="200"}[2s]))
      unit: /s
      worse: lower
    failed_requests:
      prometheus: sum(rate(http_requests_total{fork="${fork.id}",code="500"}[2s]))
      unit: /s
  alerts: {alertmanager: 'fork="${fork.id}"'}
  logs: {http: /logs}
  deploys: {http: /deploys}
  recovered:
    for: 2s
    checks:
      - {path: error_rate, at_most: 1}
  loss: {metric: failed_requests, per: 1s}
  actions:
    rollback:
      description: Go back to the previous release.
      args: {version: "1.4.0"}
      risk: low
      confidence: 0.95
      reversible: true
    disable_unit_prices:
      description: Turn the new release's feature flag off.
      command: [./service, flag, "http://127.0.0.1:18080", "off"]
      in_fork: [./service, flag, "http://127.0.0.1:${fork.port}", "off"]
      risk: low
      confidence: 0.7
      reversible: true
      leaves: the faulty release stays deployed
    restart_workers:
      description: Drop the open connections and start new ones.
      args: {count: 4}
      risk: medium
      confidence: 0.3
      reversible: false
tools:
  rollback:
    changes: [service.release]
    expect: {path: service.release, equals: "1.4.0"}
  restart_workers:
    changes: [service.restarts]
    expect: {path: service.restarts, changed: true}
