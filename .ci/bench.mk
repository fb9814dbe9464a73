.PHONY: bench

# WEBMCP_TOOLS, WEBMCP_EVALS and DEVTOOLS_MCP name the peers; see docs/performance.md.
bench: build
	CROSSCHECK=$(CURDIR)/bin/crosscheck go test ./tui/bench -run '^$$' -bench Suite -benchtime 2x -timeout 30m
	CROSSCHECK=$(CURDIR)/bin/crosscheck go test ./tui/bench -run '^$$' -bench 'Call|Keys|History|Forks' -benchtime 1x -timeout 30m
