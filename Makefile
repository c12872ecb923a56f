PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin
READY := $(VENV)/.ready
SUITE = cases/suites/*/$(OP).yaml
OF_EACH := tests/test_huge_tier.py tests/test_fingerprint.py tests/files/test_cases.py tests/importers/test_converting.py tests/importers/test_profiles.py
QUICK := tests/test_core_tier.py tests/test_declaration.py tests/test_judge.py tests/test_case_files.py cases/suites

# For test-oldest and test-aarch64. CASES and SIM_CASES take flags that select cases, such as --shard 1/10.
MAMBA ?= micromamba
OLDEST ?= $(abspath .venv-oldest)
AARCH64 ?= $(abspath .venv-aarch64)
SIM_CASES ?= $(CASES)
OLD_PYTHON := $(OLDEST)/bin/python
ARM_PYTHON := $(AARCH64)/bin/emulated-python
CREATE = $(MAMBA) create --quiet --yes --override-channels --channel conda-forge
LOWER_BOUNDS = sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([^",]*\).*/\1==\2/p' pyproject.toml
FOR_ARM = --target "$(AARCH64)/lib/python3.10/site-packages" --only-binary :all: \
	--platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64
ON_TORCH := tests/hosts tests/kernels/test_assert_matches.py tests/kernels/test_check_kernel.py \
	tests/files/test_formats.py tests/importers/test_recording.py tests/importers/test_traced_plugins.py
need = command -v $(1) >/dev/null || { echo "This target needs $(1); see docs/hosts.md."; exit 2; }

.PHONY: run quick test test-slow test-oldest test-aarch64 nightly fixes findings verdicts bench bench-size docs lint env bytecode

run: $(READY)
	$(BIN)/opgold gen --out "$(OUT)/goldens"
	$(BIN)/opgold run --backend cpu --data "$(OUT)/goldens" --out "$(OUT)/results"

quick: bytecode
	$(BIN)/ruff check .
	$(BIN)/pytest -n auto -q $(QUICK)

test: bytecode
ifdef OP
	@test -f $(SUITE) || { echo "There is no bundled operator $(OP); 'opgold ops' lists them."; exit 2; }
	$(BIN)/pytest -n auto -q tests/operators $(OF_EACH) $(SUITE) -k '[$(OP)] or [$(OP)- or $(OP).yaml'
else
	$(BIN)/pytest -n auto --dist worksteal -m 'not slow'
endif

test-slow: bytecode
	$(BIN)/pytest -n auto --dist worksteal -m slow tests

test-oldest: $(READY) $(OLDEST)/.ready
	rm -rf "$(OUT)/oldest"
	$(OLD_PYTHON) -m compileall -q golden cases runners reports opgold
	$(BIN)/opgold gen $(CASES) --out "$(OUT)/goldens"
	$(OLD_PYTHON) -m opgold gen $(CASES) --out "$(OUT)/oldest/goldens"
	$(BIN)/python -m tests.hosts.same_bytes "$(OUT)/goldens" "$(OUT)/oldest/goldens"
	$(OLD_PYTHON) -m opgold run $(CASES) --backend cpu --out "$(OUT)/oldest/cpu"
	$(OLD_PYTHON) -m opgold run $(SIM_CASES) --backend sim --out "$(OUT)/oldest/sim"
	$(OLD_PYTHON) -m pytest -n auto --dist worksteal -q -m 'not slow' $(ON_TORCH)

# In a copy of the sources, since the compiled loops are built among them.
test-aarch64: ARM = $(abspath $(OUT))/aarch64
test-aarch64: EMULATED = cd "$(ARM)/source" && PYTHONPATH= $(ARM_PYTHON)
test-aarch64: $(READY) $(AARCH64)/.ready
	rm -rf "$(ARM)" && mkdir -p "$(ARM)/source"
	tar -c --exclude '*.so' --exclude __pycache__ golden cases runners reports opgold tests benchmarks \
		conftest.py pyproject.toml setup.py README.md | tar -x -C "$(ARM)/source"
	cd "$(ARM)/source" && $(OLD_PYTHON) -m compileall -q golden cases runners reports opgold
	$(EMULATED) setup.py --quiet build_ext --inplace
	$(BIN)/opgold gen $(CASES) --out "$(OUT)/goldens"
	$(EMULATED) -m opgold gen $(CASES) --out "$(ARM)/goldens"
	$(BIN)/python -m tests.hosts.same_bytes "$(OUT)/goldens" "$(ARM)/goldens"
	$(EMULATED) -m opgold run $(CASES) --backend cpu --out "$(ARM)/cpu"
	$(EMULATED) -m opgold run $(SIM_CASES) --backend sim --timeout 3000 --out "$(ARM)/sim"
	$(EMULATED) -m pytest -q -m 'not slow' tests/loops

nightly: $(READY)
	$(BIN)/opgold run --tier nightly --backend cpu --out "$(OUT)/nightly-cpu"
	$(BIN)/opgold run --tier nightly --op circular_pad --soc ascend910b --out "$(OUT)/nightly-cpu-a2"
	$(BIN)/opgold run --tier nightly --backend sim --out "$(OUT)/nightly-sim"

fixes: bytecode
	$(BIN)/python -m benchmarks.fixes

findings: $(READY)
	$(BIN)/python -m benchmarks.findings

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

$(READY): pyproject.toml constraints.txt setup.py $(wildcard opgold/system/loops/c/*)
	@echo "Making $(VENV); the first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,plugins]"
	touch $@

# Each other dependency is at the lower bound that pyproject.toml declares.
$(OLDEST)/.ready: pyproject.toml setup.py $(wildcard opgold/system/loops/c/*)
	@$(call need,$(MAMBA))
	rm -rf "$(OLDEST)"
	$(CREATE) --prefix "$(OLDEST)" python=3.10 numpy=1.26 'pytorch=2.1.2=cpu_generic*' pip
	{ $(LOWER_BOUNDS) | grep -v -e ^torch= -e ^numpy=; echo 'numpy==1.26.*'; } >"$(OLDEST)/lowest.txt"
	$(OLD_PYTHON) -m pip install --quiet --constraint "$(OLDEST)/lowest.txt" --editable . hypothesis safetensors
	touch $@

# pip reads markers for this machine, and would add CUDA to torch. So the dependencies of torch are named here.
$(AARCH64)/.ready: $(OLDEST)/.ready tests/hosts/emulated-python
	@$(call need,$(MAMBA)); $(call need,qemu-aarch64); $(call need,aarch64-linux-gnu-gcc)
	rm -rf "$(AARCH64)"
	$(CREATE) --prefix "$(AARCH64)" --platform linux-aarch64 python=3.10 setuptools
	$(OLD_PYTHON) -m pip install --quiet $(FOR_ARM) $$($(LOWER_BOUNDS) | grep -v ^torch=) hypothesis sympy networkx fsspec
	$(OLD_PYTHON) -m pip install --quiet $(FOR_ARM) --no-deps torch==2.1.2
	$(OLD_PYTHON) -m compileall -q -x '/(site-packages|test|lib2to3)/' "$(AARCH64)/lib/python3.10"
	cp tests/hosts/emulated-python $(ARM_PYTHON)
	touch $@
