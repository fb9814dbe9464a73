.PHONY: build browser demo test lint race

# The program is static, and tests and linters then share its compiled packages.
export CGO_ENABLED = 0

build:
	go build -o bin/crosscheck .

# Installs Chromium if there is none.
browser:
	@.ci/install-browser

demo: browser build
	bin/crosscheck demo store

test:
	go test -vet=off -p 3 ./...

lint:
	go vet ./...
	golangci-lint run ./...

# The packages whose goroutines share state. SQLite is left uninstrumented, which saves minutes of compiling.
RACE = ./runner/gate ./runner/engine ./runner/suite ./runner/incident ./data/ledger ./tui/console/screen ./tui/sshd
RACE_TEST = CGO_ENABLED=1 go test -race -vet=off -gcflags='modernc.org/...=-race=false -d=checkptr=0 -N -l'

race:
	$(RACE_TEST) -skip 'PastALimit' $(RACE)

-include .ci/*.mk docs/media/media.mk
