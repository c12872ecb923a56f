"""index_put, index_add, index_copy, index_fill and embedding_backward."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.tensor.dtypes import FLOAT32, INT64
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from opgold.system.errors import InputError
from tests.helpers import explicit, given, only_expected, own_cases, shaped, tensor

PAIR = given("int32", [[1, 2, 3], [4, 5, 6]])
WHOLE_AXIS = shaped("int64", 0)


def named(op, name, soc="ascend950"):
    return next(case for case in own_cases(op, soc) if case.name == name)


def golden(case):
    return only_expected(case).golden.wide().tolist()


def outcome(case, call):
    return execute(case, Setup(cpu.CpuBackend(call))).outcome


def answering(data):
    return lambda case, _: {"out": Tensor(case.outputs["out"].dtype, np.array(data, case.outputs["out"].dtype.storage))}


def with_attributes(**changes):
    return lambda case, inputs: cpu.call(replace(case, arguments={**case.arguments, **changes}), inputs)


def adding_in(dtype, terms):
    """Into row 0, one term after another, with each sum rounded."""

    def call(case, inputs):
        sums = inputs["self"].wide()[0] if "self" in inputs else 0
        for row in inputs[terms].wide():
            sums = (dtype or inputs[terms].dtype).nearest(sums + row)
        return {"out": tensor(inputs[terms].dtype, [sums])}

    return call


@pytest.mark.parametrize(
    ("op", "wanted"),
    [
        ("index_copy", [[9, 10], [3, 4], [7, 8]]),
        ("index_add", [[61, 82], [3, 4], [125, 166]]),
        ("index_fill", [[9, 2, 9], [9, 5, 9]]),
        ("index_put", [[1, 2, 8], [7, 5, 6]]),
        ("index_put_accumulate", [[21, 2, 3], [4, 5, 46]]),
        ("embedding_backward", [[3, 4], [0, 0], [3, 4], [0, 0]]),
    ],
)
def test_worked_examples(op, wanted):
    assert golden(named(op, "worked_example")) == wanted


@pytest.mark.parametrize(
    "arguments",
    [
        {"op": "index_copy", "index": given("int64", [1, 1])},
        {"op": "index_put", "indices": [given("int64", [1, -1])]},
    ],
)
def test_each_element_is_that_of_one_of_its_writers(arguments):
    op, source = arguments["op"], "source" if "index" in arguments else "values"
    rest = {name: value for name, value in arguments.items() if name != "op"}
    case = explicit(op, self=given("int8", [[1, 2], [3, 4]]), **{source: given("int8", [[5, 6], [7, 8]])}, **rest)
    candidates = itertools.product([1, 5], [3, 5, 6, 7, 12], [4, 6, 7, 8])
    passed = {each for each in candidates if outcome(case, answering([[each[0], 2], each[1:]])) == "pass"}
    assert passed == {(1, 5, 6), (1, 5, 8), (1, 7, 6), (1, 7, 8)}


def test_a_writer_must_keep_its_bits():
    case = explicit(
        "index_put", self=given("float32", [1]), indices=[given("int32", [0, 0])], values=given("float32", [0, 2])
    )
    assert [outcome(case, answering([value])) for value in (0.0, -0.0)] == ["pass", "fail"]


def test_an_empty_index_takes_a_whole_axis():
    case = explicit(
        "index_put", self=PAIR, indices=[WHOLE_AXIS, given("int64", [2])], values=given("int32", [[7], [8]])
    )
    assert golden(case) == [[1, 2, 7], [4, 5, 8]]
    assert golden(explicit("index_put", self=PAIR, indices=[WHOLE_AXIS], values=given("int32", 7))) == PAIR["values"]


def test_indices_apart_put_their_shape_first():
    assert named("index_put", "axes-apart").inputs["values"].shape == (4, 6)
    assert named("index_put", "axes-second").inputs["values"].shape == (7, 4, 5)


def test_a_mask_takes_values_in_row_major_order():
    mask = given("bool", [[False, True, False], [True, False, True]])
    case = explicit("index_put", self=PAIR, indices=[mask], values=given("int32", [7, 8, 9]))
    assert golden(case) == [[1, 7, 3], [8, 5, 9]]


def test_unknown_letters_in_axes_are_refused():
    with pytest.raises(InputError, match="letters"):
        named("index_put", "base").operator.build(FLOAT32, (2,), axes="x")


@pytest.mark.parametrize(
    ("op", "name", "statuses"),
    [
        ("index_add", "index-beyond", ()),
        ("index_add", "index-negative", ()),
        ("index_copy", "index-negative", ()),
        ("index_put", "index-beyond", ()),
        ("embedding_backward", "indices-beyond", ()),
        ("index_fill", "list.index-beyond", (161002,)),
        ("index_fill", "list.index-below", (161002,)),
    ],
)
def test_only_an_index_on_the_host_has_a_status(op, name, statuses):
    case = named(op, name)
    assert (case.expect, case.validation.statuses) == ("reject", statuses)


@pytest.mark.parametrize(
    ("soc", "dtype", "dim", "narrow"),
    [
        ("ascend950", "float16", 0, "pass"),
        ("ascend950", "bfloat16", 0, "pass"),
        ("ascend910b", "float16", 0, "fail"),
        ("ascend910b", "float16", -2, "pass"),
        ("ascend910b", "bfloat16", -2, "fail"),
    ],
)
def test_index_add_may_add_in_16_bits_only_where_upstream_does(soc, dtype, dim, narrow):
    source = shaped(dtype, 200, 8, range=[0, 1])
    case = explicit("index_add", soc=soc, self=shaped(dtype, 1, 8), dim=dim, index=shaped("int32", 200), source=source)
    assert [outcome(case, adding_in(each, "source")) for each in (None, FLOAT32)] == [narrow, "pass"]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_the_other_sums_need_float32(dtype):
    terms, zeros = shaped(dtype, 700, 8, range=[0, 1]), shaped("int32", 700, range=[0, 0])
    cases = {
        "values": explicit("index_put_accumulate", self=shaped(dtype, 1, 8), indices=[zeros], values=terms),
        "grad": explicit("embedding_backward", grad=terms, indices=zeros, num_weights=1),
    }
    for name, case in cases.items():
        assert [outcome(case, adding_in(each, name)) for each in (None, FLOAT32)] == ["fail", "pass"]


@pytest.mark.parametrize("name", ["base", "dtype-float16", "dtype-bfloat16", "dtype-int8"])
def test_a_lost_duplicate_fails(name):
    def racing(case, inputs):
        self, index, source = (inputs[each] for each in ("self", "index", "source"))
        kept = np.unique(index.data, return_index=True)[1]
        assert kept.size < index.data.size
        fewer = {"index": Tensor(INT64, index.data[kept]), "source": Tensor(source.dtype, source.data[:, kept])}
        return cpu.call(case, {"self": self, **fewer})

    case = named("index_add", name)
    twice = replace(case.inputs["index"], fill=named("index_add", "index-few").inputs["index"].fill)
    assert outcome(replace(case, arguments={**case.arguments, "index": twice}), racing) == "fail"


def test_integers_wrap_and_alpha_loses_its_fraction():
    arguments = {"self": given("int8", [100]), "index": given("int32", [0]), "source": given("int8", [20])}
    assert golden(explicit("index_add", alpha=2.9, **arguments)) == [-116]


@pytest.mark.parametrize(
    ("op", "name", "changes"),
    [
        ("index_add", "first_axis.alpha-2.7", {"alpha": 2}),
        ("index_fill", "base", {"value": 7}),
        ("index_fill", "wide_value_and_index", {"value": 2**53}),
        ("embedding_backward", "padding_idx-0", {"padding_idx": -1}),
        ("embedding_backward", "base", {"padding_idx": 8}),  # -1 does not count from the end
        ("embedding_backward", "scaled.base", {"scale_grad_by_freq": False}),
    ],
)
def test_a_misread_attribute_fails(op, name, changes):
    assert outcome(named(op, name), with_attributes(**changes)) == "fail"


def test_no_soc_may_take_the_value_through_float32():
    arguments = {"self": given("int32", [1, 2]), "index": given("int64", [1]), "value": 2**24 + 1}
    rounded = answering([1, 2**24])
    outcomes = {
        (soc, as_list): outcome(explicit("index_fill", soc=soc, as_list=as_list, **arguments), rounded)
        for soc, as_list in itertools.product(("ascend910b", "ascend950"), (False, True))
    }
    assert set(outcomes.values()) == {"fail"}


def test_a_row_without_terms_must_be_zero():
    case = named("embedding_backward", "worked_example")
    assert outcome(case, answering([[3, 4], [0, 1e-30], [3, 4], [0, 0]])) == "fail"


def test_a_row_with_indices_too_large_to_read_is_skipped(tmp_path):
    def item(dtype, *shape):
        return {"name": "", "type": "tensor", "dtype": dtype, "shape": shape, "range_values": [0, 1]}

    flag = {"name": "", "type": "attr", "dtype": "bool", "shape": None, "range_values": False}
    inputs = [item("fp32", 2), [item("int64", 2**24 + 1)], item("fp32"), flag, flag]
    file = tmp_path / "atk_aclnnIndexPutImpl.json"
    file.write_text(json.dumps([{"inputs": inputs}]), encoding="utf-8")
    [case] = load_suite([file], Selection())
    assert (case.left_out.outcome, case.left_out.reason) == ("skip", "not_supported")
