.PHONY: build browser programs linter demo test lint vet race race-build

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

# Installs the browser, Prometheus, ssh and tmux where they are missing.
programs: browser
	@.ci/install-programs

# Most tests wait on a browser, so three packages at once fit two cores.
test: programs
	go test -vet=off -p 3 -timeout 20m ./...

LINTER_VERSION = 2.12.2
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/crosscheck-ci

linter:
	@.ci/install-linter $(LINTER_VERSION) "$(TOOLS)"

lint: linter vet
	"$(TOOLS)/bin/golangci-lint" run ./...

# Vet reads only the types of what it has compiled, so other systems' packages are not optimised.
vet:
	go vet ./...
	GOOS=darwin go vet -gcflags='all=-N -l -dwarf=false' ./...
	GOOS=windows go vet -gcflags='all=-N -l -dwarf=false' ./...

# The packages whose goroutines share state. RACE=./... is all.
RACE ?= ./runner/engine ./runner/browser ./runner/gate ./runner/command ./runner/server/httpapi ./runner/agent/mcpserver ./runner/network \
	./data/ledger ./tui/sshd/... ./witness/mask
RACE_TEST = CGO_ENABLED=1 go test -race -vet=off -p 2 -timeout 20m

race: programs
	$(RACE_TEST) $(RACE)

# Compiles what `make race` runs, which takes minutes on an empty cache.
race-build:
	$(RACE_TEST) -exec true $(RACE)

-include .ci/*.mk docs/media/media.mk
