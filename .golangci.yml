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
        below-runner:
          files: ["**/scenarios/**", "**/data/**", "**/witness/**"]
          deny:
            - {pkg: crosscheck/runner, desc: imports point down from runner}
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
