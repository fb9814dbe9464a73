.PHONY: build browser demo test lint

build:
	CGO_ENABLED=0 go build -o bin/crosscheck .

# Installs Chromium if there is none.
browser:
	@.ci/install-browser

demo: browser build
	bin/crosscheck demo store

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run ./...

-include .ci/*.mk docs/media/media.mk
