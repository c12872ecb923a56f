"""The strategies that cross sizes, attributes, modes and mistakes with each other."""

import itertools
import math
import re
from functools import cache
from pathlib import Path

import pytest

import opgold.cases.generate
from opgold.cases.generate.classes import LENGTHS
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.traits import traits_of, work_of
from opgold.runners.execute import Setup, execute
from tests.helpers import load

BASES = {
    "addmm": "{dtype: float16, shape: [5, 19], columns: 7}",
    "conv1d": "{dtype: float16, shape: [2, 6, 19], out_channels: 6, kernel: [3], padding: [1]}",
    "conv_transpose": "{dtype: float16, shape: [2, 4, 4, 5], out_channels: 8, kernel: [3, 2], stride: [2, 3]}",
    "exp": "{dtype: float16, shape: [3, 5]}",
    "index_copy": "{dtype: float16, shape: [3, 7], dim: 1, count: 4}",
    "mul": "{dtype: float16, shape: [3, 5]}",
    "reflection_pad": "{dtype: float16, shape: [2, 3, 5, 7], padding: [1, 2, 3, 1]}",
    "softmax": "{dtype: float16, shape: [3, 37, 5], dim: 1}",
}


def text_of(op, strategies):
    return f"op: {op}\nnightly: [{strategies}]\nbase: {BASES[op]}\n"


@cache
def generated(op, strategies, seed=0):
    return [case for case in load(text_of(op, strategies), tier="nightly", seed=seed) if case.generated]


def class_of(length):
    return next((span.name for span in LENGTHS if span.low <= length <= span.high), "longer")


def lengths_of(case):
    return (*case.inputs["mat1"].shape, case.inputs["mat2"].shape[1])


def test_a_week_has_each_affordable_triple_of_classes_and_more_than_one_night():
    nights = [
        {tuple(map(class_of, lengths_of(case))) for case in generated("addmm", "triple", seed)} for seed in range(3)
    ]
    affordable = {
        (m.name, k.name, n.name)
        for m, k, n in itertools.product(LENGTHS, repeat=3)
        if max(m.middle * k.middle, k.middle * n.middle, m.middle * n.middle) < 2**22
    }
    assert ("thousands", "hundreds", "hundreds") in affordable
    assert affordable <= set().union(*nights)
    assert all(len(night) < len(set().union(*nights)) for night in nights)


def test_all_lengths_of_a_product_are_large_and_unaligned_at_once():
    cases = generated("addmm", "balanced")
    large = [case for case in cases if all(length > 128 and length % 16 for length in lengths_of(case))]
    assert len(large) > 10
    assert {"a permuted view of mat1", "dtype float32"} <= {flag for case in large for flag in traits_of(case).flags}
    sizes = [sum(spec.nbytes for spec in (case.inputs | case.outputs).values()) for case in cases]
    assert 20 * 2**20 < max(sizes) < 256 * 2**20


def test_attributes_relative_to_each_other():
    def axis(case):
        steps = (case.attributes[name][0] for name in ("stride", "padding", "dilation"))
        return case.inputs["x"].shape[2], case.inputs["weight"].shape[2], *steps

    found = list(map(axis, generated("conv1d", "relative")))
    assert any(dilation > 1 < kernel and pad > (kernel - 1) * dilation + 1 for _, kernel, _, pad, dilation in found)
    assert any(stride > 8 and stride.bit_count() > 1 and length > 4 * stride for length, _, stride, _, _ in found)
    assert any(stride == kernel > 7 for _, kernel, stride, _, _ in found)
    assert any(length < kernel for length, kernel, *_ in found)
    assert any(pad > 255 and dilation > 64 for *_, pad, dilation in found)


def test_each_rank_and_function_gets_the_boundaries():
    for rank in (3, 5):
        shapes = [case.inputs["x"].shape for case in generated("conv_transpose", "mode") if case.expect == "ok"]
        for axis in range(rank):
            assert any(len(shape) == rank and 255 <= shape[axis] <= 257 for shape in shapes)
    in_place = [case for case in generated("index_copy", "mode") if case.api.name == "aclnnInplaceIndexCopy"]
    for lengths in zip(*((*case.inputs["self"].shape, case.inputs["index"].size) for case in in_place), strict=True):
        assert all(any(low <= each <= high for each in lengths) for low, high in ((0, 1), (255, 257), (65535, 65537)))


def test_an_illegal_value_beside_zeros_and_beside_an_empty_tensor():
    refused = [case for case in generated("reflection_pad", "cross") if case.expect == "reject"]
    assert all(len(case.validation.broken) == 1 and case.validation.statuses for case in refused)
    lone = {case.attributes["padding"] for case in refused if case.attributes["padding"]}
    assert {(7, 0, 0, 0), (0, 0, 0, 5)} <= lone
    empty = [case for case in generated("softmax", "cross") if case.expect == "reject" and case.main_input]
    assert any(not case.main_input.size for case in empty)


def test_views_special_values_and_mixed_dtypes_in_large_calls():
    large = [case for case in generated("mul", "cross") if case.name.startswith("cross-large-")]
    assert min(work_of(case.operator, case.arguments, case.validation) for case in large) > 2**16
    seen = {flag for case in large for flag in traits_of(case).flags}
    assert {"a stepped view of self", "a broadcast view of self", "NaN in other", "-Inf in self"} <= seen


def test_very_long_axes_at_exact_multiples_and_off_by_one():
    shapes = [case.inputs["self"].shape for case in generated("softmax", "long")]
    assert {2**18, 2**20 - 1, 2**21, 2**22 + 1, 2**24, 2**24 + 1} <= {shape[1] for shape in shapes}
    assert all(any(shape[axis] > 2**20 and shape[1] > 1 for shape in shapes) for axis in (0, 2))
    assert max(map(math.prod, shapes)) == 2**24 + 1


def test_a_seeded_case_is_found_again_by_its_id_with_any_seed(suite):
    path, seed = suite(text_of("exp", "triple, balanced")), 2**63 - 1
    cases = [case for case in load_suite([path], Selection(tier="nightly", seed=seed)) if case.generated]
    assert all(f"-s{seed}-" in case.name for case in cases)
    for case in (cases[0], cases[-1]):
        assert load_suite([path], Selection(tier="nightly", seed=seed, ids=[case.id])) == [case]


@pytest.mark.parametrize("op", ["addmm", "conv1d", "softmax"])
def test_a_sample_is_green(op):
    strategies = {"addmm": "balanced", "conv1d": "relative", "softmax": "cross"}[op]
    sample = [
        case for case in generated(op, strategies) if work_of(case.operator, case.arguments, case.validation) < 2**21
    ]
    results = [execute(case, Setup()) for case in sample[:: 5 if op == "softmax" else 9]]
    assert len(results) > 8
    assert [(result.case, result.message) for result in results if result.outcome != "pass"] == []


def test_the_generator_names_no_operator():
    words = {
        "add",
        "sum",
        "sort",
        "split",
        "mean",
        "exp",
        "pow",
        "cast",
        "var",
        "neg",
        "any",
        "all",
    }  # also words of Python or English
    names = "|".join(sorted(set(Catalogue.of().names) - words))
    for file in Path(opgold.cases.generate.__file__).parent.rglob("*.py"):
        assert re.findall(rf"""["']({names})["']""", file.read_text()) == []


def test_a_list_of_flags_gets_no_other_numbers():
    base = "{dtype: float32, shape: [4, 3], output_mask: [true, false, false]}"
    masks = [
        case.arguments["output_mask"]
        for case in load(f"op: batch_norm_backward\nnightly: [argument]\nbase: {base}", tier="nightly")
    ]
    assert (True, False) in masks
    assert {item for mask in masks for item in mask or ()} == {False, True}
