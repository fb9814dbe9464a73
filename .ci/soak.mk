.PHONY: soak soak-crowd soak-kill

SOAK_FOR ?= 10m
SOAK_ROUNDS ?= 100
SOAK = go test ./tui/cli/boxtest -count=1 -timeout=0 -v

# The long forms of the shared box's load tests; see docs/reference/shared-box.md.
soak: soak-crowd soak-kill

soak-crowd:
	$(SOAK) -run TestACrowd -soak.for=$(SOAK_FOR)

soak-kill:
	$(SOAK) -run TestKills -soak.rounds=$(SOAK_ROUNDS)
