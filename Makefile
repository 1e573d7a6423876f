PYTHON ?= python3
BIN := .venv/bin
RULEWRIGHT := $(BIN)/rulewright
PACKS := $(sort $(patsubst packs/%/pack.toml,%,$(wildcard packs/*/pack.toml)))
EXAMPLES := $(sort $(dir $(wildcard examples/*/pack.toml examples/*/*/pack.toml)))

.PHONY: docs examples install conformance scenarios gate test lint check-packs unit ties
.NOTPARALLEL:

install: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Rulewright needs Python 3.11 or later: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# Every bundled pack's scenarios, then the requirement gate.
conformance: scenarios gate

scenarios: install
	$(RULEWRIGHT) test $(PACKS)

# Each pack's own rows. An overlay's base is gated by itself.
gate: install
	@status=0; for pack in srd5 'srd5-house house.' pf2e 'pf2e-as-listed listed.'; do \
		$(RULEWRIGHT) requirements --gate $$pack || status=1; \
	done; exit $$status

# Every check.
test: lint check-packs unit ties conformance

# Speed, as ratios to a peer. It writes build/bench.json.
.PHONY: bench
bench: install
	PYTHONPATH=dsl $(BIN)/python -m benchmarks

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

check-packs: install
	@for pack in $(PACKS) $(EXAMPLES); do \
		printf '%s: ' $$pack; $(RULEWRIGHT) check --strict $$pack || exit 1; \
	done
	$(RULEWRIGHT) fmt --check stdlib packs conformance examples

unit: install
	$(BIN)/pytest -n 2 -q

ties: install
	$(RULEWRIGHT) test --reverse-ties srd5 srd5-house pf2e conformance/pf2e-as-listed/scenarios

# Every example with all that it inherits. `make test` samples what they inherit from pf2e.
examples: install
	$(RULEWRIGHT) test --brief $(EXAMPLES)

# The manual and every bundled rulebook, in site/.
docs: install
	$(RULEWRIGHT) docs --manual docs --out site --strict
