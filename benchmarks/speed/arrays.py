"""The rows that work on large arrays, in this process."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np
import torch

from benchmarks.speed.timing import Row, medians
from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.golden.compare.judge import judge
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.expected import Expected, evaluate, generate_inputs
from opgold.golden.numerics.results import within
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32
from opgold.golden.tensor.fills import Uniform
from opgold.golden.tensor.number_types import Array, Float
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.threads import shared_out

_COUNT = 2**24
_NUMPY_TYPES: dict[Float, type] = {FLOAT32: np.float32, FLOAT16: np.float16, BFLOAT16: ml_dtypes.bfloat16}
_PRODUCTS = """
op: conv2d
cases:
  layer:
    x: {dtype: DTYPE, shape: [8, 64, 56, 56]}
    weight: {dtype: DTYPE, shape: [64, 64, 3, 3]}
    padding: [1, 1]
---
op: matmul
cases:
  square:
    self: {dtype: DTYPE, shape: [1024, 1024]}
    mat2: {dtype: DTYPE, shape: [1024, 1024]}
    cube_math_type: 0
"""


def _over_dtypes(times: Callable[[Float], list[float]]) -> tuple[float, float]:
    ours, baseline = map(statistics.geometric_mean, zip(*map(times, _NUMPY_TYPES), strict=True))
    return ours, baseline


def _drawn(dtype: Float) -> Tensor:
    return generate_tensor(TensorSpec(dtype, (_COUNT,), Uniform(-1.0, 1.0)), 0, "bench/case", "x")


def second_core(_folder: Path) -> Iterator[Row]:
    """What threads can gain on this machine at best. The raw bits alone are the floor of generating."""

    def raw_bits(numbers: range) -> None:
        np.random.SFC64(0).random_raw(len(numbers) * _COUNT // 32, output=False)

    both, one = medians(lambda: shared_out(raw_bits, 16), lambda: raw_bits(range(16)), turns=31)
    yield Row("Random bits for 2^24 values, on two threads against one", both, one)


def random_data(_folder: Path) -> Iterator[Row]:
    def times(dtype: Float) -> list[float]:
        return medians(partial(_drawn, dtype), lambda: np.random.uniform(-1, 1, _COUNT).astype(_NUMPY_TYPES[dtype]))

    yield Row("Generate 2^24 values", *_over_dtypes(times), times_faster=5)


def verdict(_folder: Path) -> Iterator[Row]:
    def times(dtype: Float, *, unrounded: bool) -> list[float]:
        golden, budget = _drawn(dtype), Tolerances().budget(dtype)
        bits = golden.data.view(f"u{dtype.bits // 8}")
        actual = Tensor(dtype, (bits ^ (golden.wide() != 0)).view(dtype.storage))
        sums = within(golden.wide(), 2.0**-22 * np.abs(golden.wide())) if unrounded else None
        expected = Expected(golden, sums)
        left: Array = actual.data.view(_NUMPY_TYPES[dtype])
        right: Array = golden.data.view(_NUMPY_TYPES[dtype])
        found = judge(actual, expected, budget)
        assert found.passed
        assert found.errors.ulp_histogram[0] < 100  # only zeros are left as they are
        return medians(
            lambda: judge(actual, expected, budget),
            lambda: np.isclose(left.astype(np.float64), right.astype(np.float64), 2.0**-7, 1e-8).all(),
            turns=5,
        )

    yield Row("Verdict and all metrics, against a golden", *_over_dtypes(partial(times, unrounded=False)), 3)
    yield Row("The same, with a reference and its scale", *_over_dtypes(partial(times, unrounded=True)), 3)


def exact(_folder: Path) -> Iterator[Row]:
    def times(dtype: Float) -> list[float]:
        actual, golden = _drawn(dtype), _drawn(dtype)
        copies = np.empty((2, _COUNT), dtype.storage)

        def copy_both() -> None:
            copies[0], copies[1] = actual.data, golden.data

        assert judge(actual, Expected(golden), None).passed
        return medians(lambda: judge(actual, Expected(golden), None), copy_both, turns=15)

    yield Row("Exact comparison", *_over_dtypes(times), at_most=1)


def products(folder: Path) -> Iterator[Row]:
    def times(op: str, baseline: Callable[..., torch.Tensor], dtype: Float) -> list[float]:
        (folder / "products.yaml").write_text(_PRODUCTS.replace("DTYPE", dtype.name))
        (case,) = load_file(folder / "products.yaml", Selection(ops=[op]))
        inputs = generate_inputs(case)
        wide: list[Array] = [tensor.wide() for tensor in inputs.values()]
        return medians(
            lambda: evaluate(case, inputs),
            lambda: baseline(*map(torch.from_numpy, wide)),
            turns=5,
        )

    conv2d = partial(torch.nn.functional.conv2d, padding=1)
    yield Row("Conv2D golden with its scale", *_over_dtypes(partial(times, "conv2d", conv2d)), at_most=6)
    yield Row("Matmul golden with its scale", *_over_dtypes(partial(times, "matmul", torch.matmul)), at_most=6)
