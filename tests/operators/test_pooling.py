"""Max and average pools, and their gradients."""

import csv
import itertools
from dataclasses import replace

import numpy as np
import pytest

from opgold.cases.importers.exporting import kernel_row
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.expected import evaluate, generate, generate_inputs
from opgold.golden.ops.pooling._windows import windows_of
from opgold.golden.store.fingerprint import case_hash
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, only_expected, own_cases, shaped, tensor


def named(op, name, soc="ascend950"):
    return next(case for case in own_cases(op, soc) if case.name == name)


def goldens(case):
    return [each.golden.wide().tolist() for each in generate(case).expected.values()]


def outcome(case, call):
    return execute(case, Setup(cpu.CpuBackend(call))).outcome


def answering(case, *outputs):
    made = {
        name: Tensor(spec.dtype, np.array(values, spec.dtype.storage).reshape(spec.shape))
        for (name, spec), values in zip(case.outputs.items(), outputs, strict=True)
    }
    return outcome(case, lambda case, inputs: made)


def with_attributes(**changes):
    return lambda case, inputs: cpu.compute(
        case.operator, inputs, case.attributes | changes, case.outputs, case.soc, case.arithmetic
    )


@pytest.mark.parametrize(
    ("op", "wanted"),
    [
        ("max_pool", [[[[-1, -2], [-3, -1]]], [[[0, 2], [5, 10]]]]),
        ("max_pool_backward", [[[[0, 0, 0, 4], [0, 19, 0, 0], [8, 0, 0, 32]]]]),
        ("avg_pool", [[[[0.75, 1.75, 2.5], [9, 11, 12.5]]]]),
        ("avg_pool_backward", [[[[1, 1, 0, 2, 2], [5, 5, 0, 10, 10], [4, 4, 0, 8, 8]]]]),
    ],
)
def test_worked_examples(op, wanted):
    assert goldens(named(op, "worked_example")) == wanted


def test_ceil_mode_drops_the_window_that_starts_in_the_padding():
    assert named("max_pool", "ceil_mode_drops_a_window").outputs["out"].shape == (2, 2, 3)


def test_channels_last_indices_count_within_a_plane():
    self = given("float32", [[[1, 8], [2, 7]], [[4, 6], [3, 5]]]) | {"format": "NHWC"}
    assert goldens(explicit("max_pool", self=self, kernel_size=[2])) == [[[[4, 8]]], [[[2, 0]]]]


@pytest.mark.parametrize(
    ("out", "indices", "wanted"),
    [
        ([-1, -1], [0, 2], "pass"),
        ([-1, -1], [5, 7], "pass"),  # other maxima of the same windows
        ([-1, -1], [2, 2], "fail"),  # an equal value outside the window
        ([-1, -1], [1, 2], "fail"),  # the right value, but a lesser element's index
        ([-3, -1], [1, 2], "fail"),  # a lesser element and its index
        ([-1, -1], [8, 2], "fail"),  # beyond the plane
        ([-1, -1], [0, -1], "fail"),
    ],
)
def test_any_maximum_of_the_window_passes(out, indices, wanted):
    case = explicit("max_pool", self=given("float32", [[[-1, -3, -1, -4], [-2, -1, -5, -1]]]), kernel_size=[2])
    assert answering(case, out, indices) == wanted


def test_the_value_is_the_one_at_the_index():
    case = explicit("max_pool", self=given("float32", [[[-0.0, 0.0]]]), kernel_size=[1, 2])
    answers = [(-0.0, 0), (0.0, 1), (0.0, 0)]
    assert [answering(case, *answer) for answer in answers] == ["pass", "pass", "fail"]


@pytest.mark.parametrize("soc", ["ascend950", "ascend910b"])
def test_nan_and_minus_infinity_are_judged_only_on_950(soc):
    self = given("float32", [[["-inf", "nan", "nan", 1, "-inf"]]])
    case = explicit("max_pool", soc, self=self, kernel_size=[1, 2], padding=[0, 1])
    nan, low, open_question = np.nan, -np.inf, "fail" if soc == "ascend950" else "pass"
    assert answering(case, [low, -nan, 1], [0, 1, 3]) == "pass"
    assert answering(case, [low, nan, 1], [-1, 2, 3]) == open_question  # an index in the padding
    assert answering(case, [low, 1, 1], [0, 2, 3]) == open_question
    assert answering(case, [low, nan, low], [0, 2, 4]) == "fail"


@pytest.mark.parametrize("seed", range(6))
def test_the_nearest_answer_against_brute_force(seed):
    chance = np.random.default_rng(seed)
    shape, ceil_mode = chance.integers(4, 7, 2), bool(seed % 2)
    kernel, stride, dilation, pad = (chance.integers(low, low + 2, 2) for low in (2, 1, 1, 0))
    dilation = np.where(kernel == 3, 1, dilation)
    plane = chance.choice([-np.inf, -1, -1, 2, 2, np.nan], shape)
    lists = {"kernel_size": kernel, "stride": stride, "padding": pad, "dilation": dilation}
    lists = {name: items.tolist() for name, items in lists.items()}
    case = explicit("max_pool", self=given("float32", [plane.tolist()]), ceil_mode=ceil_mode, **lists)
    inputs, out, indices = generate_inputs(case), *case.outputs.values()

    def winners(window):
        taps = (window * stride - pad + tap * dilation for tap in np.array(list(np.ndindex(*kernel))))
        places = [int(at[0] * shape[1] + at[1]) for at in taps if (at >= 0).all() and (at < shape).all()]
        values = plane.ravel()[places]
        return {place for place, value in zip(places, values, strict=True) if np.isnan(value) or value == values.max()}

    legal = [winners(np.array(window)) for window in np.ndindex(*out.shape[1:])]
    for claim in range(-2, plane.size + 2):
        near = {"out": tensor(out.dtype, np.zeros(out.shape))}
        near["indices"] = Tensor(indices.dtype, np.full(out.shape, claim, np.int32))
        answer = evaluate(case, inputs, near)
        chosen = answer["indices"].golden.data.ravel().tolist()
        assert [(each in own, each == claim) for each, own in zip(chosen, legal, strict=True)] == [
            (True, claim in own) for own in legal
        ]
        np.testing.assert_array_equal(answer["out"].golden.data.ravel(), plane.ravel()[chosen])


@pytest.mark.parametrize("name", ["data-negative", "data-lowest"])
def test_padding_taken_as_zero_fails(name):
    def call(case, inputs):
        outputs = dict(cpu.call(case, inputs))
        data = outputs["out"].data.copy()
        data[..., 0, :] = np.maximum(data[..., 0, :], 0)
        return outputs | {"out": Tensor(outputs["out"].dtype, data)}

    assert outcome(named("max_pool", name), call) == "fail"


def test_generated_indices_are_legal_varied_and_fixed():
    for case in (case for case in own_cases("max_pool_backward") if case.expect == "ok"):
        windows, indices = windows_of(case.inputs["self"], case.attributes), generate_inputs(case)["indices"].data
        assert windows.holds(indices).all()
        assert np.array_equal(generate_inputs(replace(case, seed=9))["indices"].data, indices)
    base, last = (named("max_pool_backward", name) for name in ("base", "indices-last"))
    rows, columns = np.divmod(generate_inputs(base)["indices"].data[..., 1:3, 1:], 11)
    taps = zip((rows - [[1], [3]]).ravel(), (columns - [2, 5, 8]).ravel(), strict=True)
    assert set(taps) == set(itertools.product(range(3), range(2)))
    assert case_hash(base) != case_hash(replace(base, arguments=last.arguments))


def test_indices_from_a_range_are_refused():
    indices = shaped("int32", 1, 2, 2, range=[0, 15])
    call = {"self": shaped("float32", 1, 4, 4), "indices": indices, "kernel_size": [2]}
    assert explicit("max_pool_backward", **call, expect="reject").validation.unchecked == ("indices_in_windows",)


def scattering(write):
    """A gradient that visits the windows in turn. `write` gives an element's next value."""

    def call(case, inputs):
        spec, grads = case.outputs["grad_input"], inputs["grad_output"].wide()
        windows = windows_of(spec, case.attributes)
        planes = np.zeros((spec.size // windows.plane_size, windows.plane_size))
        grads, rows = grads.reshape(len(planes), -1), np.arange(len(planes))[:, None]
        height, width = windows.axes[-2:]
        for at in range(grads.shape[1]):
            if "indices" in inputs:
                places, share = inputs["indices"].data.reshape(grads.shape)[:, [at]], 1
            else:
                tops = zip((height, width), divmod(at, width.count), strict=True)
                ys, xs = (
                    np.arange(max(top := axis.starts()[n], 0), min(top + axis.kernel, axis.length)) for axis, n in tops
                )
                places, share = (ys[:, None] * width.length + xs).reshape(1, -1), height.kernel * width.kernel
            planes[rows, places] = write(planes[rows, places], grads[:, [at]] / share, spec.dtype)
        return {"grad_input": tensor(spec.dtype, planes.reshape(spec.shape))}

    return call


@pytest.mark.parametrize(
    ("op", "name"),
    [
        ("max_pool_backward", "long_sums.base"),
        ("max_pool_backward", "long_sums.dtype-bfloat16"),
        ("avg_pool_backward", "long_sums"),
    ],
)
def test_a_gradient_must_add_in_float32(op, name):
    case = named(op, name)
    assert outcome(case, scattering(lambda old, new, dtype: (old + new).astype(np.float32))) == "pass"
    assert outcome(case, scattering(lambda old, new, dtype: dtype.nearest(old + new))) == "fail"


@pytest.mark.parametrize("op", ["max_pool_backward", "avg_pool_backward"])
def test_a_gradient_must_add_and_clear(op):
    def leaves_gaps(case, inputs):
        [(name, result)] = cpu.call(case, inputs).items()
        return {name: tensor(result.dtype, np.where(result.wide() == 0, 1e-6, result.wide()))}

    case = named(op, "base")
    assert outcome(case, scattering(lambda old, new, dtype: old + new)) == "pass"
    assert outcome(case, scattering(lambda old, new, dtype: new)) == "fail"
    assert outcome(case, leaves_gaps) == "fail"


@pytest.mark.parametrize(("accumulator", "wanted"), [(np.float32, "pass"), (np.float16, "fail")])
@pytest.mark.parametrize("soc", ["ascend950", "ascend310p"])
def test_a_mean_must_add_in_float32(accumulator, wanted, soc):
    def call(case, inputs):
        padded = np.pad(inputs["self"].data, [(0, 0), (0, 0), (2, 2), (2, 2)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (33, 65), (2, 3))[:, :, ::4, ::4]
        sums = windows.reshape(*windows.shape[:4], -1).cumsum(-1, accumulator)[..., -1]
        return {"out": tensor(inputs["self"].dtype, sums.astype(np.float64) / (33 * 65))}

    assert outcome(named("avg_pool", "large_kernel", soc), call) == wanted


@pytest.mark.parametrize("soc", ["ascend950", "ascend910b"])
@pytest.mark.parametrize("op", ["avg_pool", "avg_pool_backward"])
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("base", {"count_include_pad": False}),
        ("count_include_pad-false", {"count_include_pad": True}),
        ("divisor_override-5", {"divisor_override": 0}),
        ("divisor_override-neg3", {"divisor_override": 3}),
        ("3d.base", {"divisor_override": 18}),  # counts what ceil_mode adds
    ],
)
def test_a_wrong_divisor_fails(op, soc, name, changes):
    assert outcome(named(op, name, soc), with_attributes(**changes)) == "fail"


def test_the_error_of_a_float16_reciprocal_is_allowed_only_on_the_cube_unit():
    self = given("float16", [[[1.3125] * 7] * 7]) | {"format": "NCL"}
    cases = (explicit("avg_pool", soc, self=self, kernel_size=[3]) for soc in ("ascend910b", "ascend950"))
    on_cube, on_950 = (3 * only_expected(case).unrounded.scale.max() / 1.3125 for case in cases)
    assert 2**-10 < on_cube < 2**-9
    assert on_950 < 2**-19


@pytest.mark.parametrize(
    ("op", "name", "kernel"),
    [
        ("max_pool", "channels_last.base", "max_pool_with_argmax_v3"),
        ("max_pool", "3d.base", "max_pool3d_with_argmax_v2"),
        ("max_pool_backward", "channels_last.base", "max_pool_grad_with_argmax_v3"),
        ("max_pool_backward", "3d.base", "max_pool3d_grad_with_argmax"),
        ("avg_pool", "3d.base", "avg_pool3_d"),
        ("avg_pool_backward", "3d.base", "avg_pool3_d_grad"),
    ],
)
def test_a_kernel_row_comes_back_as_the_same_call(op, name, kernel, tmp_path):
    case, table = named(op, name), tmp_path / "ttk_kernel_rows.csv"
    cells = kernel_row(case).cells
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([cells, cells.values()])
    [again] = load_suite([table], Selection())
    assert again.skip_reason is None
    assert (cells["op_name"], again.op, again.attributes["form"]) == (kernel, op, case.attributes["form"])
    assert windows_of(again.inputs["self"], again.attributes) == windows_of(case.inputs["self"], case.attributes)
    assert execute(again, Setup()).outcome == "pass"
