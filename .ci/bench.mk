.PHONY: bench

# WEBMCP_TOOLS, WEBMCP_EVALS and DEVTOOLS_MCP name the peers; see docs/performance.md.
bench: build
	CROSSCHECK=$(CURDIR)/bin/crosscheck go test ./tui/bench -run '^$$' -bench . -benchtime 1x -timeout 30m
