import contextlib
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.dtypes import DTYPES
from opgold.runners.execute import Setup, execute
from opgold.system.errors import InputError
from tests import helpers
from tests.helpers import CATALOGUE, ROOT, WITH_KERNELS, bundled, explicit, load, operator_named, shaped

OPERATORS = [operator_named(name) for name in WITH_KERNELS]
ON_EACH_SOC = [pytest.param(op, soc, id=f"{op.name}-{soc}") for op in OPERATORS for soc in op.dtypes]


def rules_without_a_negative(operator, soc, cases):
    broken_alone = {case.validation.broken for case in cases if case.op == operator.name}
    return [rule.name for rule in operator.contract if soc in rule.socs and (rule.name,) not in broken_alone]


@pytest.mark.parametrize(("operator", "soc"), ON_EACH_SOC)
def test_every_rule_has_a_negative_that_breaks_it_alone(operator, soc):
    takes_every_dtype = set(operator.dtypes[soc]) == set(DTYPES)
    assert rules_without_a_negative(operator, soc, bundled(soc)) == (["dtype"] if takes_every_dtype else [])


@pytest.mark.parametrize("soc", SOCS)
def test_no_bundled_negative_breaks_two_rules(soc):
    assert {case.id: case.validation.broken for case in bundled(soc) if len(case.validation.broken) > 1} == {}


def test_a_missing_negative_is_noticed():
    cases = [case for case in bundled() if case.id != "arg_max_grad/d_limit"]
    assert rules_without_a_negative(operator_named("arg_max_grad"), "ascend950", cases) == ["axis_length"]


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda operator: operator.name)
def test_rules_are_distinct_complete_and_documented(operator):
    """A rule that is needed but not in the contract would silently switch off those that need it."""
    names = [rule.name for rule in operator.contract]
    assert len(set(names)) == len(names)
    needy = (*operator.contract, *operator.inputs, *operator.outputs)
    assert {getattr(need, "name", need) for each in needy for need in each.needs} <= set(names)
    page = (ROOT / "docs" / "operators" / f"{operator.name}.md").read_text(encoding="utf-8")
    rules = (*operator.contract, *(limit for api in operator.apis for limit in api.limits))
    assert [rule.name for rule in rules if f"| `{rule.name}` | {rule.text} |" not in page] == []


def test_no_other_module_names_an_operator():
    sources = [path for folder in ("golden", "cases", "runners", "reports") for path in (ROOT / folder).rglob("*.py")]
    sources += [path.resolve() for path in (ROOT / "opgold").rglob("*.py")]
    of_aten = (ROOT / "golden/traced/rules", ROOT / "cases/importers/models")  # they name ATen's, and map them to ours
    of_aten += (ROOT / "golden/traced/tracer.py",)
    sources = [path for path in sources if path.parent not in of_aten and path not in of_aten]
    # A short name, such as sum, is an ordinary word too. NumPy has some of the longer ones, such as logical_or.
    operators = list(map(operator_named, CATALOGUE.names))
    names = [each.name for each in operators if "_" in each.name] + [
        api.name for each in operators for api in each.apis
    ]
    pattern = re.compile(rf"(?<!np\.)\b({'|'.join(names)})\b")
    naming = {path.parent.parent for path in sources if pattern.search(path.read_text("utf-8"))}
    assert naming == {ROOT / "golden/ops", ROOT / "golden/defects"}


@pytest.mark.parametrize(
    ("case_id", "soc", "statuses"),
    [
        ("arg_max_grad/null_indices", "ascend950", (161001,)),
        ("arg_max_grad/dtype-bfloat16", "ascend950", (161002,)),
        ("arg_max_grad/indices_shape-6_5", "ascend950", (561002,)),
        ("repeat_interleave_grad/rank-9", "ascend950", (561002,)),
        ("repeat_interleave_grad/rank-9", "ascend910b", ()),
        ("repeat_interleave_grad/axis-3", "ascend950", ()),
        ("repeat_interleave_grad/axis_beyond_with_single_count", "ascend950", (561002,)),
        ("repeat_interleave_grad/counts_sum_long", "ascend950", ()),
        ("repeat_interleave_grad/single_count_with_remainder", "ascend950", (561002,)),
        ("pad_v2/paddings-too_many", "ascend950", (161002,)),
        ("pad_v2/paddings-too_few", "ascend950", ()),
        ("pad_v2/float4.shape-odd_row", "ascend950", (561103,)),
        ("circular_pad_grad/null_self", "ascend950", (161001, 561103)),
        ("circular_pad_grad/padding-beyond_left", "ascend950", (161002, 561103)),
        ("circular_pad_grad/padding-beyond_left", "ascend910b", ()),
        ("conv2d/hifloat8_weight_alone", "ascend950", (561103,)),
        ("conv2d/dtype-float32", "ascend310p", (161002,)),
    ],
)
def test_statuses(case_id, soc, statuses):
    [case] = [case for case in bundled(soc) if case.id == case_id]
    assert (case.expect, case.validation.statuses) == ("reject", statuses)


def test_tiling_checks_nothing_when_the_output_is_empty():
    lines = {"indices": shaped("int32", 7), "updates": shaped("int8", 7)}
    case = explicit("arg_max_grad", var=shaped("int8", 0, 3), **lines, dimension=1, expect="reject")
    assert (case.validation.broken, case.validation.statuses) == (("indices_count",), ())


def test_the_longest_axis_is_valid():
    lines = {"indices": shaped("int32", 1), "updates": shaped("int8", 1)}
    assert explicit("arg_max_grad", var=shaped("int8", 1, 2**31 - 1), **lines, dimension=1).expect == "ok"


def test_the_api_follows_the_call_and_may_refuse_a_valid_one():
    validations = {case.id: case.validation for case in bundled()}
    assert validations["circular_pad_grad/base"].api == "aclnnCircularPad2dBackward"
    assert validations["circular_pad_grad/3d.base"].api == "aclnnCircularPad3dBackward"
    limited = {name: validation.api_limits for name, validation in validations.items() if validation.api_limits}
    assert limited.pop("pad_v2/paddings-crop_to_zero_and_pad") == ("no_empty_padded_output",)
    assert set(limited.values()) == {("channels_first",)}


SMALL = st.integers(-2, 4)
TENSORS = st.builds(
    lambda dtype, shape: shaped(dtype, *shape),
    st.sampled_from(["float16", "float32", "int32", "hifloat8", "float4_e2m1", "bool"]),
    st.lists(st.integers(0, 3), max_size=5),
)
DAMAGE = (
    st.none() | TENSORS | SMALL | st.lists(SMALL, max_size=7) | st.lists(SMALL).map(lambda v: helpers.given("int32", v))
)
VALID_CALLS = {
    "arg_max_grad": {
        "var": shaped("int8", 2, 3),
        "indices": shaped("int32", 2),
        "updates": shaped("int8", 2),
        "dimension": 1,
    },
    "repeat_interleave_grad": {"y_grad": shaped("float32", 3, 4), "repeats": helpers.given("int32", [2]), "axis": 1},
    "pad_v2": {"x": shaped("float32", 3), "paddings": helpers.given("int32", [1, 1]), "constant_values": None},
    "circular_pad_grad": {"grad_output": shaped("float32", 2, 7, 7), "padding": [1, 1, 1, 1]},
    "conv2d": {"x": shaped("float16", 1, 2, 3, 3), "weight": shaped("float16", 2, 2, 1, 1)},
}


@pytest.mark.parametrize("op", VALID_CALLS)
@given(st.sampled_from(SOCS), st.data())
def test_any_call_is_refused_clearly_or_runs(op, soc, data):
    operator = operator_named(op)
    names = [each.name for each in (*operator.inputs, *operator.attributes, *operator.outputs)]
    arguments = VALID_CALLS[op] | data.draw(st.dictionaries(st.sampled_from(names), DAMAGE, max_size=2))
    for expect in ("ok", "reject"):
        with contextlib.suppress(InputError):
            [case] = load(yaml.safe_dump({"op": op, "cases": {"it": arguments | {"expect": expect}}}), soc=soc)
            result = execute(case, Setup())
            assert result.outcome == ("pass" if case.available else "skip"), result.message
