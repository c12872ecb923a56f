"""Nearest upsampling. Kernels find a source in float32 by several formulas, which can differ at a step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, Tensor, TensorSpec, socs

from . import _axis_maps, _scales
from ._axis_maps import AxisMap
from ._scales import Axis

NOTE = (
    "New pixel i comes from old pixel floor(i / scale). Where that index changes, the result must follow one of these "
    "formulas, the same on all axes. The first is a product with the ratio in float32, which torch and the golden "
    "use. The second is a division in float32, and the third is the exact value. A backward function may also find "
    "the first new pixel of each old pixel by a product with the scale."
)
PRODUCTS_NOTE = (
    "With a scale, A2 and A3 multiply by matrices of zeros and ones. A NaN or an infinity then makes its plane "
    "undefined."
)
Formula = Callable[[Axis], Array]
_F = np.float32


def _products(ratio: Callable[[Axis], float]) -> Formula:
    return lambda axis: np.arange(axis.new, dtype=_F) * _F(ratio(axis))


def _runs(scale: Callable[[Axis], float]) -> Formula:
    def formula(axis: Axis) -> Array:
        starts = np.ceil(np.arange(axis.old, dtype=_F) * _F(scale(axis)))
        return np.asarray(np.searchsorted(starts, np.arange(axis.new), "right") - 1)

    return formula


def _scale(axis: Axis) -> float:
    return axis.scale if axis.scale > 0 else axis.new / axis.old


def _exact(axis: Axis) -> Array:
    return np.arange(axis.new) / axis.scale if axis.scale > 0 else np.arange(axis.new) * axis.old // axis.new


_FORWARD: tuple[Formula, ...] = (
    _products(lambda axis: axis.ratio),
    _products(lambda axis: 1 / float(_F(axis.scale)) if axis.scale > 0 else axis.ratio),
    lambda axis: np.arange(axis.new, dtype=_F) / _F(_scale(axis)),
    _exact,
)
_BACKWARD = (*_FORWARD, _runs(_scale), _runs(lambda axis: 1 / float(_F(axis.ratio))))


def _choices(axes: Sequence[Axis], formulas: Sequence[Formula]) -> Iterator[list[Array]]:
    """The sources along each axis, by each formula that gives others. A kernel may ignore a scale that adds nothing."""
    seen = set()
    for form in (axes, [axis._replace(scale=0) if axis.is_by_sizes else axis for axis in axes]):
        for formula in formulas:
            sources = [np.minimum(formula(axis), axis.old - 1).astype(np.int64) for axis in form]
            if (key := b"".join(each.tobytes() for each in sources)) not in seen:
                seen.add(key)
                yield sources


def sampled(self: Tensor, out: TensorSpec, actual: Tensor | None, given: Arguments) -> Array:
    axes = _scales.axes_of(replace(out, shape=self.shape), out, given)

    def taken(sources: list[Array]) -> Array:
        data = self.data
        for axis, each in sorted(zip(axes, sources, strict=True), key=lambda pair: pair[0].new / pair[0].old):
            data = data.take(each, axis.at)
        return data

    answers = map(taken, _choices(axes, _FORWARD))
    if actual is None:
        return next(answers)
    bits = f"u{self.data.itemsize}"
    return min(answers, key=lambda each: np.count_nonzero(each.view(bits) != actual.data.view(bits)))


def gradient(grad_output: Tensor, grad_input: TensorSpec, actual: Tensor | None, given: Arguments) -> BoundedArray:
    axes = _scales.axes_of(grad_input, replace(grad_input, shape=grad_output.shape), given)
    values = np.asarray(grad_output.wide(), np.float64)

    def maps_of(sources: list[Array]) -> list[AxisMap]:
        return [
            AxisMap(axis.at, axis.new, axis.old, np.arange(axis.new), each)
            for axis, each in zip(axes, sources, strict=True)
        ]

    def distance(maps: list[AxisMap]) -> tuple[int, float]:
        assert actual
        sums, found = declare.float_of(grad_input.dtype).nearest(_axis_maps.applying(maps)(values)), actual.wide()
        gaps = np.abs(sums - found) / np.fmax(np.abs(sums), np.abs(found))
        return int(np.count_nonzero(np.isfinite(sums) != np.isfinite(found))), float(np.nansum(gaps))

    choices = map(maps_of, _choices(axes, _BACKWARD))
    maps = next(choices) if actual is None else min(choices, key=distance)
    sums = declare.fold(_axis_maps.applying(maps), grad_output, count=_axis_maps.term_counts(maps, grad_input.rank))
    has_products = given["soc"] in socs.A2_A3 and len(axes) < 3 and any(axis.scale > 0 for axis in axes)
    return _axis_maps.spoiled_by_products(sums, values, maps) if has_products else sums
