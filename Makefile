PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: run test nightly verdicts docs lint env

run: $(READY)
	$(BIN)/opgold gen --out "$(OUT)/goldens"
	$(BIN)/opgold run --backend cpu --data "$(OUT)/goldens" --out "$(OUT)/results"

test: $(READY)
	$(BIN)/pytest -n auto

nightly: $(READY)
	$(BIN)/opgold run --tier nightly --backend cpu --out "$(OUT)/nightly-cpu"
	$(BIN)/opgold run --tier nightly --op circular_pad --soc ascend910b --out "$(OUT)/nightly-cpu-a2"
	$(BIN)/opgold run --tier nightly --backend sim --out "$(OUT)/nightly-sim"

verdicts: $(READY)
	$(BIN)/python -m benchmarks.verdicts

docs: $(READY)
	$(BIN)/opgold ops --pages docs/operators

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

env: $(READY)

$(READY): pyproject.toml constraints.txt
	@echo "Making $(VENV); the first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,plugins]"
	touch $@
