version: "2"
run:
  build-tags: [oldbrowser, steadiness, conformance, realcli]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  settings:
    staticcheck:
      # Those left out are off by default too.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      rules:
        main:
          files: ["**/main.go", "!**/*/*/testdata/**"]
          deny:
            - {pkg: crosscheck/runner, desc: main only hands its arguments to tui}
            - {pkg: crosscheck/scenarios, desc: main only hands its arguments to tui}
            - {pkg: crosscheck/data, desc: main only hands its arguments to tui}
            - {pkg: crosscheck/witness, desc: main only hands its arguments to tui}
        below-tui:
          files: ["**/runner/**", "**/scenarios/**", "**/data/**", "**/witness/**"]
          deny:
            - {pkg: crosscheck/tui, desc: imports point down from tui}
            - {pkg: github.com/charmbracelet, desc: only tui draws}
            - {pkg: charm.land, desc: only tui draws}
        below-runner:
          files: ["**/scenarios/**", "**/data/**", "**/witness/**"]
          deny:
            - {pkg: crosscheck/runner, desc: imports point down from runner}
        # Inside runner, imports point from the wiring to the features, to agent, to the call path.
        below-wiring:
          files: ["**/runner/**", "!**/runner/server/**", "!**/runner/demo/**", "!**/runner/doctor/**", "!$test"]
          deny:
            - {pkg: crosscheck/runner/server, desc: only the wiring and tui use the wiring}
            - {pkg: crosscheck/runner/demo, desc: only the wiring and tui use the wiring}
            - {pkg: crosscheck/runner/doctor, desc: only the wiring and tui use the wiring}
        below-features:
          files: ["**/runner/{agent,engine,gate,browser,observe,network,site,command}/**", "!**/enginetest/**", "!$test"]
          deny:
            - {pkg: crosscheck/runner/evals, desc: agent and the call path import no feature}
            - {pkg: crosscheck/runner/incident, desc: agent and the call path import no feature}
            - {pkg: crosscheck/runner/claims, desc: agent and the call path import no feature}
        call-path:
          files: ["**/runner/{engine,gate,browser,observe,network,site,command}/**", "!$test"]
          deny:
            - {pkg: crosscheck/runner/agent, desc: the call path knows nothing of how agents reach it}
        evals:
          files: ["**/runner/evals/**", "!$test"]
          deny:
            - {pkg: crosscheck/runner/incident, desc: features meet only in the wiring}
            - {pkg: crosscheck/runner/claims, desc: features meet only in the wiring}
        incident:
          files: ["**/runner/incident/**", "!$test"]
          deny:
            - {pkg: crosscheck/runner/evals, desc: features meet only in the wiring}
            - {pkg: crosscheck/runner/claims, desc: features meet only in the wiring}
        claims:
          files: ["**/runner/claims/**", "!$test"]
          deny:
            - {pkg: crosscheck/runner/evals, desc: features meet only in the wiring}
            - {pkg: crosscheck/runner/incident, desc: features meet only in the wiring}
        no-data:
          files: ["**/scenarios/**", "**/witness/**"]
          deny:
            - {pkg: crosscheck/data, desc: only runner and tui use the ledger}
        no-scenarios:
          files: ["**/data/**", "**/witness/**"]
          deny:
            - {pkg: crosscheck/scenarios, desc: only runner and tui read scenarios}
        pure:
          files: ["**/witness/**", "!$test"]
          deny:
            - {pkg: os, desc: witness does no I/O}
            - {pkg: net/http, desc: witness does no I/O}
            - {pkg: math/rand, desc: witness uses no randomness}
            - {pkg: crypto/rand, desc: witness uses no randomness}
        one-browser:
          files: ["$all", "!**/runner/browser/*.go"]
          deny:
            - {pkg: github.com/chromedp, desc: only runner/browser speaks to Chromium}
        one-database:
          files: ["$all", "!**/data/ledger/*.go"]
          deny:
            - {pkg: modernc.org/sqlite, desc: only data/ledger speaks to SQLite}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [revive], text: 'exported method \w+\.Kind should have comment'}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
