.PHONY: docs docs-check

# Writes docs/reference from the code.
docs:
	go test ./tui/reference -count=1 -run TestTheReferenceIsCurrent -update

# The part of `make test` that holds the docs to the code.
docs-check:
	go test ./tui/reference ./tui/examples -count=1
