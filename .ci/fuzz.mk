.PHONY: fuzz properties steadiness

FUZZTIME ?= 30s
FUZZFLAGS ?=
CHECKS ?= 20000
ROUNDS ?= 65
JOBS ?= 12

# Runs each fuzz target in turn. A failing input lands in its package's testdata/fuzz, where `go test` replays it.
fuzz:
	@grep -rHoE --include='*_test.go' '^func Fuzz\w+' . | sort | { failed=0; while IFS=' ' read -r file name; do \
		echo "$${file%/*} $$name"; \
		go test "$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 200x $(FUZZFLAGS) || failed=1; \
	done; exit $$failed; }

# Runs the packages that have property tests on a random seed, which a failure prints.
properties:
	RAPID_SEED=0 RAPID_CHECKS=$(CHECKS) go test -vet=off -count=1 $(sort $(dir $(shell grep -rl --include='*_test.go' 'rapid\.Check' .)))

# With every core kept busy, no honest scenario may fail or be inconclusive, and no faulty one may pass.
# React 18 is the last that a page can load with no bundler.
steadiness: build
	npm install --prefix bin/steadiness --ignore-scripts --no-audit --no-fund --save-exact react@18.3.1 react-dom@18.3.1
	NODE_MODULES=$(CURDIR)/bin/steadiness/node_modules CROSSCHECK=$(CURDIR)/bin/crosscheck go test -tags steadiness ./tui/cli/steadiness -count=1 -timeout=0 -v -rounds=$(ROUNDS) -jobs=$(JOBS)

# Explores the test apps with each of their faults, and without any.
.PHONY: explore-faults
explore-faults:
	go test -tags steadiness ./runner/evals/explore -count=1 -timeout=0 -run TestEvery
