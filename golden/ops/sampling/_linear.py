"""Linear upsampling along one, two or three axes, with the error of places that are computed in float32."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, Tensor, TensorSpec, dtypes, results, socs

from . import _axis_maps, _scales
from ._axis_maps import AxisMap, applying
from ._scales import Axis

NOTES = (
    "New pixel i is at (i + 0.5) / scale - 0.5 in the old axis. With `align_corners`, the first and the last pixels "
    "of the two axes are aligned, and scales are ignored. That position, and so each weight, may have the error of "
    "float32.",
    "A result is undefined where a NaN or an infinity is multiplied by a weight of 0. Before ascend950 its whole "
    "plane is undefined, since those kernels multiply by matrices of weights.",
)
ATOMIC_NOTE = (
    "Where no axis {grows}, ascend950 adds the terms in the dtype of the result. A rounding of each term and each sum "
    "is then allowed."
)
_ROUNDOFF = results.unit_roundoff(dtypes.FLOAT32)


def ratio_of(axis: Axis, align_corners: bool) -> float:
    return (axis.old - 1) / max(axis.new - 1, 1) if align_corners else axis.ratio


def _map(axis: Axis, align_corners: bool) -> AxisMap:
    ratio, offset = ratio_of(axis, align_corners), 0 if align_corners else 0.5
    is_held = float(np.float32(ratio)) == ratio and (align_corners or float(np.float32(axis.scale)) == axis.scale)
    pixels = np.arange(axis.new)
    found = declare.bounded(np.array(ratio), 0 if is_held else 2 * _ROUNDOFF * ratio) * (pixels + offset) - offset
    place, error, last = found.value, found.error, axis.old - 1
    error = np.where((place + error <= 0) | (place - error >= last), 0, error)
    cell, fraction = np.divmod(place.clip(0, last), 1)
    # The third source is one that a kernel reads if its place is on the other side of a pixel.
    sources = np.stack([cell, cell + 1, np.where(fraction < 0.5, cell - 1, cell + 2)], 1).clip(0, last)
    weights = np.stack([1 - fraction, fraction, 0 * fraction], 1)
    is_read = np.ones(weights.shape, np.bool_)
    is_read[:, 2] = (error > 0) & (np.minimum(fraction, 1 - fraction) <= error)
    if axis.old == axis.new:  # torch then gives the weight of 0 to the pixel itself
        sources[:, 2], is_read[:, 2] = cell, True
    targets = np.nonzero(is_read)[0]
    slack = (error + 2 * _ROUNDOFF)[targets]
    return AxisMap(axis.at, axis.old, axis.new, sources[is_read].astype(np.int64), targets, weights[is_read], slack)


def _summed(x: Tensor, maps: Sequence[AxisMap], soc: str, accumulator: declare.DType | None = None) -> BoundedArray:
    values, arithmetic = np.asarray(x.wide(), np.float64), results.arithmetic_of(x.dtype)
    is_finite = np.isfinite(values)
    sizes, counts = np.where(is_finite, np.abs(values), 0), _axis_maps.term_counts(maps, values.ndim)
    of_products = 2 * len(maps) * (results.unit_roundoff(arithmetic) * sizes + results.least_subnormal(arithmetic))
    sums = declare.fold(applying(maps), declare.bounded(x, of_products * (sizes > 0)), count=counts)

    def reweighted(weights: Sequence[Array]) -> list[AxisMap]:
        return [replace(each, weights=new) for each, new in zip(maps, weights, strict=True)]

    pairs = [(np.asarray(each.weights), np.asarray(each.slack)) for each in maps]
    usual, most = applying(maps)(sizes), applying(reweighted([weight + slack for weight, slack in pairs]))(sizes)
    sums = sums.widened(most - usual + counts * results.least_subnormal(arithmetic) * (most > 0))
    if isinstance(accumulator, declare.Ieee) and accumulator.bits < 32:
        each_term = results.unit_roundoff(accumulator) * most + results.least_subnormal(accumulator) * (most > 0)
        sums = sums.widened(np.minimum(counts, 3 * np.sqrt(counts)) * each_term)
        sums = sums.unspecified((most > accumulator.bounds[1]) & (counts > 1))
    add = applying(_axis_maps.unweighted(maps))
    if sizes.max(initial=0) > arithmetic.bounds[1] / counts.max():  # a kernel may subtract two pixels first
        sums = sums.unspecified(add(sizes) > arithmetic.bounds[1])
    if is_finite.all():
        return sums
    if soc != socs.ASCEND950:
        return _axis_maps.spoiled_by_products(sums, values, maps)
    surely = applying(reweighted([1.0 * (weight > slack) for weight, slack in pairs]))
    return sums.unspecified(add(1.0 * ~is_finite) > surely(1.0 * ~is_finite))


def sampled(self: Tensor, out: TensorSpec, given: Arguments) -> BoundedArray:
    axes = _scales.axes_of(replace(out, shape=self.shape), out, given)
    return _summed(self, [_map(axis, given["align_corners"]) for axis in axes], given["soc"])


def gradient(
    grad_output: Tensor, grad_input: TensorSpec, given: Arguments, atomic_from: float = math.inf
) -> BoundedArray:
    """ascend950 adds atomically where no ratio is below `atomic_from`."""
    axes = _scales.axes_of(grad_input, replace(grad_input, shape=grad_output.shape), given)
    ratios = [ratio_of(axis, given["align_corners"]) for axis in axes]
    is_atomic = given["soc"] == socs.ASCEND950 and not any(0 < ratio < atomic_from for ratio in ratios)
    maps = [_map(axis, given["align_corners"]).transposed() for axis in axes]
    return _summed(grad_output, maps, given["soc"], grad_input.dtype if is_atomic else None)
