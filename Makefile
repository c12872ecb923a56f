PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: run test nightly verdicts bench bench-size docs lint env bytecode

run: $(READY)
	$(BIN)/opgold gen --out "$(OUT)/goldens"
	$(BIN)/opgold run --backend cpu --data "$(OUT)/goldens" --out "$(OUT)/results"

test: bytecode
	$(BIN)/pytest -n auto

nightly: $(READY)
	$(BIN)/opgold run --tier nightly --backend cpu --out "$(OUT)/nightly-cpu"
	$(BIN)/opgold run --tier nightly --op circular_pad --soc ascend910b --out "$(OUT)/nightly-cpu-a2"
	$(BIN)/opgold run --tier nightly --backend sim --out "$(OUT)/nightly-sim"

verdicts: $(READY)
	$(BIN)/python -m benchmarks.verdicts

bench: bytecode
	$(BIN)/python -m benchmarks.speed

bench-size: bytecode
	$(BIN)/python -m benchmarks.size

docs: $(READY)
	$(BIN)/opgold ops --pages docs/operators

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

env: $(READY)

# As an installed copy has it. Under PYTHONDONTWRITEBYTECODE, each of many processes would compile the sources again.
bytecode: $(READY)
	$(BIN)/python -m compileall -q golden cases runners reports opgold

$(READY): pyproject.toml constraints.txt
	@echo "Making $(VENV); the first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,plugins]"
	touch $@
