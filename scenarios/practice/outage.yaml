name: checkout outage
site: practice:outage
sources: {prometheus: /prometheus, alertmanager: /alertmanager, loki: /loki}
observe:
  service: {http: /api/service}
fork: {url: "practice:outage"}
incident:
  title: Checkout errors on web
  window: 1h
  step: 1m
  horizon: 15m
  clock: {http: /api/clock, path: now, advance: "/api/clock/advance?seconds=${seconds}"}
  metrics:
    error_rate: {prometheus: "web:errors:percent", unit: "%"}
    p95_latency: {prometheus: "web:latency_p95:milliseconds", unit: ms}
    throughput: {prometheus: "web:checkouts:per_minute", unit: /min, worse: lower}
    db_cpu: {prometheus: "db:cpu:percent", unit: "%"}
    failed_requests: {prometheus: "web:failed_requests:per_minute", unit: /min}
  logs: {loki: '{app="web"}'}
  alerts: {alertmanager: true}
  deploys: {http: /api/deploys}
  recovered:
    for: 3m
    checks:
      - {path: error_rate, at_most: 1}
      - {path: p95_latency, at_most: 500}
  loss: {metric: failed_requests, per: 1m}
  actions:
    rollback_deploy:
      description: Roll web back to the release before the latest deploy.
      risk: low
      confidence: 0.95
      reversible: true
      leaves: the features of 2.14.0 are withdrawn
    bypass_response_cache:
      description: Send every request past the response cache, straight to the database.
      risk: medium
      confidence: 0.8
      reversible: true
      leaves: the faulty release stays deployed
    scale_web:
      description: Double web from 6 replicas to 12.
      risk: low
      confidence: 0.3
      reversible: true
      leaves: six more replicas to pay for
    purge_edge_cache:
      description: Drop every entry of the edge cache.
      risk: high
      confidence: 0.4
      reversible: false
      leaves: the purged entries cannot be brought back
tools:
  rollback_deploy:
    changes: [service.version]
    expect: {path: service.version, equals: "2.13.4"}
  bypass_response_cache:
    changes: [service.cache]
    expect: {path: service.cache, equals: bypassed}
  scale_web:
    changes: [service.replicas]
    expect: {path: service.replicas, equals: 12}
  purge_edge_cache:
    changes: [service.purges]
    expect: {path: service.purges, equals: 1}
