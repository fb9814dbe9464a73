.PHONY: build browser demo test test-long lint race

# The program is static, and tests and linters then share its compiled packages.
export CGO_ENABLED = 0

# Property tests draw the same inputs in each run, so a commit has one result. `make properties` draws new ones.
export RAPID_SEED ?= 1

build:
	go build -o bin/crosscheck .

# Installs Chromium if there is none.
browser:
	@.ci/install-browser

demo: browser build
	bin/crosscheck demo store

# These would take CI past ten minutes. The last is the shim's half of the browser's tests.
LONG = PastALimit|RealIncidentExample|^TestProbe$$|ForksBranchAndAreLimited|DemoOutage|PracticeExamplesEndAsShown/docs/probe|./^shim$$

test:
	go test -vet=off -p 3 -skip '$(LONG)' ./...

test-long:
	go test -vet=off ./...

lint:
	go vet ./...
	golangci-lint run ./...

# Instrumenting SQLite and the browser's protocol takes minutes, so the default is what needs neither. RACE=./... is all.
RACE ?= ./runner/gate ./runner/command ./tui/console/screen ./witness/mask

race:
	CGO_ENABLED=1 go test -race -vet=off $(RACE)

-include .ci/*.mk docs/media/media.mk
