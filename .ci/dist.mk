.PHONY: dist

DIST ?= dist
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# One archive for each platform, and their checksums; see docs/reference/install.md.
dist:
	.ci/dist "$(DIST)" "$(VERSION)" $(PLATFORMS)
