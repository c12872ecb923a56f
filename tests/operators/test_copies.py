"""Operators that select, fill or rearrange: worked examples, and wrong kernels that must fail."""

import numpy as np
import pytest

from opgold.golden.expected import generate
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, own_cases, shaped

A2 = "ascend910b"


def named(op, name, soc="ascend950"):
    return next(case for case in own_cases(op, soc) if case.name == name)


def goldens(case):
    return {name: each.golden.wide().tolist() for name, each in generate(case).expected.items()}


def outcome(case, **changes):
    """Each function gives the elements of one output, from the right ones and the inputs."""

    def call(case, inputs):
        right, arrays = cpu.call(case, inputs), {name: each.data for name, each in inputs.items()}
        changed = {name: np.asarray(change(right[name].data, **arrays)) for name, change in changes.items()}
        return {
            **right,
            **{name: Tensor(right[name].dtype, data.astype(right[name].data.dtype)) for name, data in changed.items()},
        }

    return execute(case, Setup(cpu.CpuBackend(call))).outcome


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("index", [4, 3]),
        ("embedding", [[5, 6], [1, 2], [5, 6]]),
        ("scatter_nd_update", [[1, 2, 8], [7, 5, 6]]),
        ("scatter_nd_add", [[1, 2, 11], [11, 5, 6]]),
        ("put", [[8, 2, 3], [4, 7, 6]]),
        ("put_accumulate", [[9, 2, 3], [4, 12, 6]]),
        ("take", [5, 1, 6]),
        ("gather_v2", [[[3], [1]], [[6], [4]]]),
        ("gather_nd", [4, 3]),
        ("one_hot", [[-1, -1, 7], [7, -1, -1], [-1, -1, -1], [-1, -1, -1]]),
        ("masked_fill", [[9, 2, 9], [9, 5, 9]]),
        ("masked_fill_tensor", [[9, 2, 9], [9, 5, 9]]),
        ("masked_select", [1, 3, 4, 6]),
        ("where", [[1, 0.5, 3], [4, -0.5, 6]]),
        ("fill", [[9, 9, 9], [9, 9, 9]]),
        ("fill_tensor", [[9, 9, 9], [9, 9, 9]]),
        ("copy", [[7, -8, 9], [7, -8, 9]]),
        ("stack", [[1, 4.5], [2, 5], [3, 6]]),
        ("chunk_cat", [[1, 2, 3, 4, 7], [5, 6, 0, 0, 0]]),
        ("unfold_grad", [1, 2, 7, 5, 6, 0]),
        ("batch_to_space_nd", [[4, 2, 5, 3, 6]]),
        ("matrix_set_diag", [[7, 2, 3], [4, 8, 6]]),
        ("matrix_set_diag_v2", [[9, 7, 3], [11, 10, 8]]),
        ("flip", [[3, 2, 1], [6, 5, 4]]),
        ("roll", [[5, 6, 4], [2, 3, 1]]),
        ("tril", [[1, 0, 0], [4, 5, 0]]),
        ("triu", [[1, 2, 3], [0, 5, 6]]),
        ("repeat", [[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]),
        ("expand", [[1, 1, 1], [2, 2, 2]]),
        ("slice", [[1, 3], [4, 6]]),
        ("slice_v2", [[4, 6]]),
        ("nonzero_v2", [[0, 1, 1], [1, 0, 2]]),
        ("channel_shuffle", [[[0], [3], [1], [4], [2], [5]]]),
        ("argsort", [[0, 2, 1], [1, 2, 0]]),
    ],
)
def test_worked_examples(op, expected):
    assert list(goldens(named(op, "worked_example")).values()) == [expected]


def test_the_first_extreme_comes_with_its_index():
    assert goldens(named("max_dim", "worked_example")) == {"indices": [1, 2, 3], "out": [7, 0, 8]}
    assert goldens(named("min_dim", "worked_example")) == {"indices": [0, 1, 2], "out": [1, -9, 2]}
    assert outcome(named("max_dim", "worked_example"), indices=lambda right, **_: [2, 2, 3]) == "fail"


@pytest.mark.parametrize(("row", "verdict"), [([0, -0.0], "pass"), ([0, 0], "fail")])
def test_a_maximum_is_negative_zero_only_if_the_row_has_one(row, verdict):
    case = explicit("max_dim", self=given("float32", [row, [1, 2]]), dim=1)
    assert outcome(case, out=lambda right, **_: [-0.0, 2]) == verdict


def test_a_mean_of_bags_leaves_out_the_padding():
    case = named("embedding_bag", "worked_example")
    assert goldens(case) == {
        "output": [[3, 7], [0, 0], [7, 2]],
        "offset2bag": [0, 0, 0, 2, 2],
        "bag_size": [2, 0, 1],
        "max_indices": [],
    }
    assert outcome(case, output=lambda right, **_: right * [[2 / 3], [1], [1 / 2]]) == "fail"
    assert outcome(case, bag_size=lambda right, **_: [3, 0, 2]) == "fail"


@pytest.mark.parametrize(("soc", "none", "sizes"), [("ascend950", -1, [2, 0, 0]), (A2, 0, [0, 0])])
def test_the_further_outputs_of_embedding_bag_follow_the_soc(soc, none, sizes):
    call = {
        "weight": given("float32", [[1, 4], [3, 4]]),
        "indices": given("int32", [1, 0]),
        "offsets": given("int32", [0, 2, 2]),
        "include_last_offset": True,
    }
    assert goldens(explicit("embedding_bag", soc=soc, mode=2, **call))["max_indices"] == [[1, 1], [none, none]]
    assert goldens(explicit("embedding_bag", soc=soc, mode=0, **call))["bag_size"] == sizes


def test_a_bag_that_is_summed_in_16_bits_fails():
    rows = {"indices": shaped("int32", 2000), "offsets": given("int32", [0])}
    case = explicit("embedding_bag", weight=shaped("float16", 50, 8, range=[0, 1]), **rows)
    assert outcome(case, output=lambda right, weight, indices, **_: weight[indices].cumsum(0)[-1:]) == "fail"


def test_any_update_of_an_element_may_win_but_no_other_value():
    tensors = {"indices": given("int32", [[0], [0]]), "updates": given("float32", [7, 8])}
    case = explicit("scatter_nd_update", var=given("float32", [1, 2]), **tensors)
    verdicts = [outcome(case, out=lambda right, first=first, **_: [first, 2]) for first in (7, 8, 1, 15)]
    assert verdicts == ["pass", "pass", "fail", "fail"]


def test_equal_elements_may_swap_in_argsort():
    case = explicit("argsort", self=given("int32", [5, 1, 5]))
    verdicts = [outcome(case, out=lambda right, order=order, **_: order) for order in ([1, 2, 0], [1, 0, 0], [0, 1, 2])]
    assert verdicts == ["pass", "fail", "fail"]


@pytest.mark.parametrize(("dim", "verdict"), [(1, "fail"), (0, "pass")])
def test_unfold_grad_may_add_in_16_bits_only_on_the_ai_cpu(dim, verdict):
    sizes = [2, 127, 2] if dim else [127, 2, 2]
    shape = [64 if at == dim else length for at, length in enumerate(sizes)]
    grad_out = shaped("float16", *shape, 64, range=[0, 1])
    case = explicit("unfold_grad", grad_out=grad_out, input_sizes=sizes, dim=dim, size=64, step=1)

    def in_float16(right, grad_out):
        total = np.zeros_like(right)
        for at in range(64):
            np.moveaxis(total, dim, 0)[at : at + 64] += np.moveaxis(grad_out[..., at], dim, 0)
        return total

    assert outcome(case, grad_in=in_float16) == verdict


@pytest.mark.parametrize(
    ("op", "name", "wrong"),
    [
        pytest.param("masked_select", "base", lambda right, **_: right[:-1], id="short_count"),
        pytest.param("masked_fill", "wide_value", lambda right, **_: right.astype("f8"), id="value_through_a_double"),
        pytest.param("where", "through_the_common_dtype", lambda right, **_: [2049, -0.0], id="no_common_dtype"),
        pytest.param(
            "index", "index-mixed_signs", lambda right, self, indices_0: self[indices_0.clip(0)], id="clamped"
        ),
        pytest.param("one_hot", "worked_example", lambda right, self, **_: np.eye(3)[self % 3] * 8 - 1, id="wrapped"),
        pytest.param(
            "chunk_cat", "worked_example", lambda right, **_: np.where(right == 0, 6, right), id="stale_padding"
        ),
        pytest.param("scatter_nd_add", "index-same", lambda right, var, **_: var, id="lost_updates"),
        pytest.param("tril", "nothing_kept", lambda right, self: np.tril(self), id="diagonal_in_32_bits"),
        pytest.param("roll", "one_row", lambda right, self: np.roll(self, 7), id="shift_of_the_wrong_axis"),
    ],
)
def test_a_wrong_kernel_fails(op, name, wrong):
    case = named(op, name)
    assert (outcome(case), outcome(case, out=wrong)) == ("pass", "fail")
