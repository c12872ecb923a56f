"""What every operator has to pass. `make test OP=name` chooses one."""

import csv
import re
from contextlib import closing
from functools import partial

import numpy as np
import pytest
import yaml

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.writing import entry_of
from opgold.golden.spec.socs import DEFAULT_SOC
from opgold.golden.spec.traits import work_of
from opgold.golden.store.fingerprint import identity
from opgold.golden.store.reading import replay
from opgold.golden.store.writing import store
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.tensors import Tensor
from opgold.quality.lint import lint
from opgold.runners.execute import Setup, execute
from opgold.runners.memory.launches import left_alone
from opgold.runners.torch import cpu
from tests.aclnn.helpers import job_of, run_all
from tests.helpers import CATALOGUE, ROOT, home_soc, load, operator_named, own_cases

pytestmark = pytest.mark.parametrize("op", CATALOGUE.names)


@pytest.fixture(scope="module")
def simulated():
    setup = job_of("sim").setup
    with closing(setup.backend):
        yield setup


def not_green(cases):
    results = ((case, execute(case, Setup())) for case in cases if case.available)
    return [(result.case, result.soc, result.message) for case, result in results if not is_green(case, result)]


def is_green(case, result):
    """A case that says it is degenerate may have nothing to judge, as when a SoC saturates its NaN."""
    is_small_sample = case.generated and case.operator.is_random and result.message.startswith("a constant would pass")
    has_no_terms = case.generated and case.main_input and not case.main_input.size  # as in an integer mean of nothing
    may_show_nothing = result.reason == "inconclusive" and (case.degenerate or is_small_sample or has_no_terms)
    return result.outcome == "pass" or may_show_nothing


def test_what_nightly_leaves_out_names_its_evidence(op):
    texts = {each.__name__: each.__doc__ or "" for each in operator_named(op).well_defined}
    assert [name for name, text in texts.items() if not re.search(r"\w\.(md|cpp|h)\b", text)] == []


@pytest.mark.slow
def test_lint_is_clean_on_each_soc(op):
    """So each rule has a negative that breaks it alone, and each dtype a valid case."""
    assert {soc: list(map(str, lint(own_cases(op, soc)))) for soc in operator_named(op).dtypes} == {
        soc: [] for soc in operator_named(op).dtypes
    }


def test_each_other_dtype_is_rejected(op):
    for soc, supported in operator_named(op).dtypes.items():
        rejected = {case.main_input.dtype for case in own_cases(op, soc) if case.validation.broken == ("dtype",)}
        assert rejected >= set(DTYPES) - set(supported)


def test_the_rules_are_distinct_and_complete(op):
    """A rule that is needed but not in the contract would silently switch off those that need it."""
    operator = operator_named(op)
    names = [rule.name for rule in operator.contract]
    assert len(set(names)) == len(names)
    needy = (*operator.contract, *operator.inputs, *operator.outputs)
    assert {getattr(need, "name", need) for each in needy for need in each.needs} <= set(names)
    assert list(operator.problems()) == []


def test_each_api_has_a_valid_case(op):
    operator = operator_named(op)
    called = {case.api.name for soc in operator.dtypes for case in own_cases(op, soc) if case.expect == "ok"}
    assert called == ({api.name for api in operator.apis} or {""})


@pytest.mark.slow
def test_the_core_tier_is_green_on_the_other_socs(op):
    socs = [soc for soc in operator_named(op).dtypes if soc != DEFAULT_SOC]
    assert not_green(case for soc in socs for case in own_cases(op, soc) if case.expect == "ok") == []


def test_each_call_goes_through_ctypes_and_back(op, simulated):
    if not operator_named(op).apis:
        pytest.skip("it has no aclnn function")
    cases = [case for case in own_cases(op, home_soc(op)) if case.available]
    results = [execute(case, simulated) for case in cases] if home_soc(op) == DEFAULT_SOC else run_all(cases)
    left_out = [
        bool(case.validation.api_limits or (case.validation.broken and not case.validation.statuses)) for case in cases
    ]
    assert [
        (each.case, each.message)
        for case, each, is_left_out in zip(cases, results, left_out, strict=True)
        if not (each.outcome == "skip" if is_left_out else is_green(case, each))
    ] == []


def test_a_wrong_element_of_any_output_fails(op):
    def last_is_wrong(name, case, inputs):
        outputs = dict(cpu.call(case, inputs))
        output = outputs[name]
        raw = output.data.copy().reshape(-1).view(np.uint8)
        raw[-1] ^= 1 if output.dtype.bits <= 8 and output.dtype.storage != np.uint8 else 4
        if any(each.seeded_by for each in case.operator.outputs if each.name == name):  # another value is as right
            raw[-64:] = 0xFF
        return outputs | {name: Tensor(output.dtype, raw.view(output.data.dtype).reshape(output.shape))}

    base = own_cases(op, home_soc(op))[0]
    assert execute(base, Setup()).outcome == "pass"
    for name in base.outputs.keys() - left_alone(base).keys():
        assert execute(base, Setup(cpu.CpuBackend(partial(last_is_wrong, name)))).reason == "mismatch", name


@pytest.mark.slow
def test_cases_survive_yaml_and_the_store(op, tmp_path):
    soc = home_soc(op)
    cases = [case for case in own_cases(op, soc) if work_of(case.operator, case.arguments, case.validation) < 2**14][
        ::3
    ]
    text = yaml.safe_dump({"op": op, "cases": {case.name: entry_of(case) for case in cases}}, sort_keys=False)
    again = load(text, soc=soc)
    assert [case.validation for case in again] == [case.validation for case in cases]
    for case in cases:
        store(tmp_path, case)
        assert replay(tmp_path, case).expected.keys() == (case.outputs.keys() if case.expect == "ok" else set())
        assert execute(case, Setup(data=tmp_path)).outcome == "pass"


@pytest.mark.slow
def test_a_sample_of_the_nightly_tier_is_green(op):
    """The strategies that take longest to generate are left to `make nightly`."""
    ids = [f"{op}/{strategy}-" for strategy in ("argument", "empty", "data", "view")]
    cases = [case for case in load_strategies(op, ids) if case.generated]
    assert len(cases) > 100
    assert all(
        len(case.validation.broken) <= 1 and not (case.validation.unchecked or case.validation.api_limits)
        for case in cases
    )
    sample = [case for case in cases[::7] if work_of(case.operator, case.arguments, case.validation) < 2**16]
    assert not_green(sample) == []
    assert changed_since_the_release(op, [*own_cases(op, home_soc(op)), *cases]) == []


def changed_since_the_release(op, cases):
    """On the cpu backend, a negative case meets only today's contract. The record is what release 0.1.0 said."""
    now = {
        case.id: [identity(case), " ".join(case.validation.broken), " ".join(map(str, case.validation.statuses))]
        for case in cases
    }
    with (ROOT / "tests/stored/released_cases.csv").open(newline="") as file:
        released = {case: rest for case, *rest in csv.reader(file) if case.startswith(f"{op}/")}
    return [(case, then, now.get(case)) for case, then in released.items() if now.get(case) != then]


def load_strategies(op, ids):
    return load_file(CATALOGUE.source_of(op).suite, Selection(ids=ids, soc=home_soc(op)))
