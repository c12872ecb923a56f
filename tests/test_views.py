"""Tensors with strides, an offset and a storage shape."""

import pytest

from opgold.golden.expected import generate
from opgold.golden.store.fingerprint import case_hash
from opgold.golden.store.manifest import read_manifest
from opgold.golden.store.writing import store
from opgold.runners.execute import Setup, execute
from opgold.system.errors import InputError
from tests.aclnn.helpers import run_all
from tests.helpers import explicit, given, shaped


def padded(x, **more):
    return explicit("pad_v2", x=x, paddings=given("int32", [[1, 0], [2, 2]]), **more)


@pytest.mark.parametrize("dtype", ["bool", "float4_e2m1", "bfloat16", "complex128"])
def test_views_of_each_kind_run(dtype):
    inputs = [{"strides": [12, 3]}, {"strides": [1, 3]}, {"offset": 6}, {"strides": [0, 1]}, {"strides": [1, 1]}]
    outputs = [{}, {"strides": [1, 5], "offset": 2}, {"strides": [9, 1], "storage_shape": [5, 9]}]
    cases = [padded(shaped(dtype, 3, 4, **x), y=y) for x in inputs for y in outputs]
    assert {result.outcome for result in [*run_all(cases), *(execute(case, Setup()) for case in cases)]} == {"pass"}


def test_elements_that_share_a_place_share_a_value_and_are_not_independent():
    case = explicit(
        "repeat_interleave_grad", y_grad=shaped("float32", 2, 3, strides=[1, 0]), repeats=given("int32", [3])
    )
    y_grad = generate(case).inputs["y_grad"]
    assert ([len(set(row)) for row in y_grad.data.tolist()], y_grad.independent) == ([1, 1], False)
    assert y_grad.data[0, 0] != y_grad.data[1, 0]


def test_files_stay_row_major_and_the_manifest_has_the_layout(tmp_path):
    x = given("int8", [[1, 2], [3, 4]])
    case = padded(x | {"strides": [1, 3], "offset": 1})
    store(tmp_path, case)
    entry = read_manifest(tmp_path / case.id).tensors[0]
    assert (entry.strides, entry.offset, entry.storage_shape) == ((1, 3), 1, (6,))
    assert (tmp_path / case.id / "x.bin").read_bytes() == bytes([1, 2, 3, 4])
    assert case_hash(case) != case_hash(padded(x))


@pytest.mark.parametrize(
    ("x", "y", "text"),
    [
        (shaped("int8", 3, 4, strides=[1]), {}, "x has rank 2, but 1 strides"),
        (shaped("int8", 3, 4, strides=[-4, 1]), {}, "strides"),
        (shaped("int8", 3, 4, offset=1, storage_shape=[3, 4]), {}, "reaches over 13 elements"),
        (shaped("int8", 3, 4, strides=[2**62, 1]), {}, "more elements than fit int64"),
        (shaped("float4_e2m1", 3, 4, offset=1), {}, "odd offset"),
        (given("int8", [[1, 2], [1, 3]]) | {"strides": [0, 1]}, {}, "their values differ"),
        (shaped("int8", 3, 4), {"strides": [7, 1]}, "strides of y put several elements in one place"),
    ],
)
def test_an_impossible_view_is_a_load_error(x, y, text):
    with pytest.raises(InputError, match=rf"suite.yaml:\d+: .*{text}"):
        padded(x, y=y)
