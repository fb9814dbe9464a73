# The MCP conformance suite, against the shared box's HTTP endpoint. It needs Node 22 or later.
CONFORMANCE_VERSION := 0.1.16
CONFORMANCE_DIR ?= $(CURDIR)/bin/conformance

.PHONY: conformance
conformance:
	npm install --prefix "$(CONFORMANCE_DIR)" --ignore-scripts --no-audit --no-fund --save-exact @modelcontextprotocol/conformance@$(CONFORMANCE_VERSION)
	MCP_CONFORMANCE="$(CONFORMANCE_DIR)/node_modules/.bin/conformance" go test -tags conformance -count=1 -v -run TestConformance ./runner/server/httpapi
