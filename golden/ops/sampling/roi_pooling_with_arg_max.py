"""RoiPoolingWithArgMax: cut each box of `rois` into bins, and give the largest pixel of each with its position."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Attribute, DType, MaskedResult, Shape, Tensor, TensorSpec, dtypes, torch

from . import _regions

_SCALES = ("spatial_scale_h", "spatial_scale_w")
_SIZES = ("pooled_h", "pooled_w")
_ROUNDOFFS = 8  # of an edge: those of both corners, their difference, a quotient, a product and a sum


def _positive(name: str) -> declare.Rule:
    return declare.Rule(f"{name}_range", f"{name} is positive", lambda **given: not given[name] <= 0)


def scales_are_usual(spatial_scale_h: float, spatial_scale_w: float) -> bool:
    """A scale outside 2^-10 to 2^10, or NaN. aclnnRoiPoolingWithArgMax.md gives no range, and edges may overflow."""
    return all(each <= 0 or 2.0**-10 <= each <= 2.0**10 for each in (spatial_scale_h, spatial_scale_w))


def _shape(x: TensorSpec, rois: TensorSpec, pooled_h: int, pooled_w: int) -> Shape:
    return rois.shape[0], x.shape[1], pooled_h, pooled_w


def _runs(first: float, last: float, scale: float, count: int, length: int) -> list[tuple[Array, Array]]:
    """The starts and stops of the bins along one axis. The first pair is by plain float32, and any others may be."""
    single = np.float32
    start, stop = single(first) * single(scale), (single(last) + single(1)) * single(scale)
    held = np.arange(count + 1, dtype=single) * ((stop - start) / single(count)) + start
    low, high = first * float(single(scale)), (last + 1) * float(single(scale))
    step = (high - low) / count
    edges = low + np.arange(count + 1) * step
    # Sums of few bits are exact in any order.
    error = (
        _ROUNDOFFS
        * 2.0**-24
        * max(abs(low), abs(high))
        * bool((np.array([low, step]) * 2**6 % 1).any() or high > 2**17)
    )
    errors = np.where((np.arange(count + 1) == 0) & (start == low), 0, error)
    sides = (held, edges - errors, edges + errors)
    starts, stops = (
        {each.tobytes(): each for each in (whole(side[part]).clip(0, length).astype(np.int64) for side in sides)}
        for whole, part in ((np.floor, slice(-1)), (np.ceil, slice(1, None)))
    )
    found = list(itertools.product(starts.values(), stops.values()))
    return found if last + 1 > first else [(found[0][0], found[0][0])]


def _largest(planes: Array, rows: Sequence[Array], columns: Sequence[Array]) -> tuple[Array, Array]:
    """With the first position of each. A short bin repeats its last pixel."""
    down, across = (
        np.minimum(starts[:, None] + np.arange(max((stops - starts).max(), 1)), stops[:, None] - 1).clip(0)
        for starts, stops in (rows, columns)
    )
    positions = (down[:, None, :, None] * planes.shape[2] + across[:, None]).reshape(len(down), len(across), -1)
    bins = planes.reshape(len(planes), -1)[:, positions]
    best = bins.argmax(-1)[..., None]
    is_empty = (rows[1] <= rows[0])[:, None] | (columns[1] <= columns[0])
    values, places = (np.take_along_axis(each, best, -1)[..., 0] for each in (bins, positions[None]))
    return np.where(is_empty, 0, values), np.where(is_empty, -1, places)


def _answers(planes: Array, box: Array, given: Arguments) -> Iterator[tuple[Array, Array]]:
    axes = (
        _runs(box[2 - at], box[4 - at], given[_SCALES[at]], given[_SIZES[at]], planes.shape[1 + at]) for at in (0, 1)
    )
    return (_largest(planes, rows, columns) for rows, columns in itertools.product(*axes))


def _write(x: TensorSpec, **given: Any) -> Arguments:
    return {name: given[name] for name in (*_SIZES, *_SCALES)} | {"pool_channel": x.shape[1]}


def _work(x: TensorSpec, rois: TensorSpec, y: TensorSpec, pooled_h: int, pooled_w: int) -> int:
    per_box = x.size // max(x.shape[0], 1) + 1000 * (4 + max(pooled_h, 0) + max(pooled_w, 0))
    return 4 * (rois.size // 5 * per_box + 4 * y.size)


_NEEDS = ["x_rank", "rois_shape", "pooled_h_range", "pooled_w_range"]


@declare.operator(
    aclnn="""aclnnRoiPoolingWithArgMax(aclTensor *x, aclTensor *rois, int64_t pooled_h, int64_t pooled_w,
        float spatial_scale_h, float spatial_scale_w, aclTensor *y, aclTensor *argmax)""",
    graph=declare.Kernel(
        "roi_pooling_with_arg_max",
        {"x": "x", "rois": "rois", "roi_actual_num": None},
        write=_write,
        node=declare.Node(constants=(), in_tables=False),
    ),
    inputs={"x": declare.tensor(dtypes=_regions.DTYPES), "rois": declare.tensor(like="x", read_by_contract=True)},
    attributes=[*_regions.POOLED, *map(Attribute, _SCALES, [declare.Real] * 2, (0.25, 0.3))],
    outputs={
        "y": declare.tensor(_shape, like="x", needs=_NEEDS),
        "argmax": declare.tensor(_shape, dtypes.INT32, needs=_NEEDS),
    },
    rules=[
        *(declare.rank_in("x", [4]), _regions.rois_shape, _regions.rois_values, *map(_positive, (*_SIZES, *_SCALES))),
        declare.format_in(["x", "rois", "y", "argmax"], ["ND"]),
    ],
    accuracy="exact",
    several_answers=True,
    work=_work,
    well_defined=[_regions.sizes_fit, scales_are_usual],
    notes=(
        *_regions.NOTES,
        "A box runs from x1 to x2 + 1, times the scale. A bin has the pixels from the floor of its start to the "
        "ceiling of its end. An edge that is within float32 error of a whole number may be rounded to either side.",
        "Among equal pixels, the first is chosen. A NaN is never chosen, and a bin with only NaN and -Inf is "
        "undefined. A bin without a pixel gives 0.",
    ),
)
def roi_pooling_with_arg_max(x: Tensor, rois: Tensor, y: TensorSpec, **given: Any) -> list[MaskedResult]:
    images, actual = np.nan_to_num(x.wide(), nan=-np.inf, posinf=np.inf, neginf=-np.inf), given.get("actual_y")
    seen = (
        None if actual is None or given.get("actual_argmax") is None else (actual.wide(), given["actual_argmax"].wide())
    )
    values, places = np.zeros(y.shape), np.zeros(y.shape, np.int32)
    for at, box in enumerate(rois.wide()):
        answers = _answers(images[int(box[0])], box, given)
        values[at], places[at] = next(answers)
        for value, place in answers if seen else ():
            assert seen
            is_chosen = (value == seen[0][at]) & (place == seen[1][at])
            values[at], places[at] = np.where(is_chosen, value, values[at]), np.where(is_chosen, place, places[at])
    return [MaskedResult(each, values == -np.inf) for each in (declare.float_of(y.dtype).round(values), places)]


@roi_pooling_with_arg_max.in_torch
def _in_torch(x: "torch.Tensor", rois: "torch.Tensor", y: TensorSpec, **given: Any) -> tuple[Any, Any]:
    def bins(first: "torch.Tensor", last: "torch.Tensor", at: int) -> list[slice]:
        count, scale = given[_SIZES[at]], given[_SCALES[at]]
        edges = (first * scale).lerp((last + 1) * scale, torch.arange(count + 1, device=x.device) / count)
        ends = (each.clamp(0, x.shape[2 + at]).int().tolist() for each in (edges[:-1].floor(), edges[1:].ceil()))
        return [slice(start, stop if last + 1 > first else start) for start, stop in zip(*ends, strict=True)]

    images = x.float().masked_fill(x.isnan(), -torch.inf)
    values, places = images.new_zeros(y.shape), images.new_full(y.shape, -1, dtype=torch.int32)
    for at, box in enumerate(rois.float()):
        columns = {k: each for k, each in enumerate(bins(box[1], box[3], 1)) if each.stop > each.start}
        if not (found := [images[int(box[0]), :, :, each].max(-1) for each in columns.values()]):
            continue
        in_rows = torch.stack([each.values for each in found], -1)
        across = torch.stack(
            [best.indices + each.start for best, each in zip(found, columns.values(), strict=True)], -1
        )
        for k, rows in enumerate(bins(box[2], box[4], 0)):
            if rows.stop > rows.start:
                value, down = in_rows[:, rows].max(1)
                place = (down + rows.start) * x.shape[3] + across[:, rows].gather(1, down[:, None])[:, 0]
                values[at, :, k, list(columns)], places[at, :, k, list(columns)] = value, place.int()
    return values, places


@roi_pooling_with_arg_max.factors
def _factors(
    dtype: DType,
    shape: Shape,
    spatial_scale_h: float,
    spatial_scale_w: float,
    boxes: declare.Count = 5,
    whole_corners: declare.Flag = True,
    ties: declare.Flag = False,
) -> Arguments:
    """With `ties`, x has only four values."""
    rois = _regions.boxes(dtype, boxes, shape, (spatial_scale_h, spatial_scale_w), whole=whole_corners)
    is_tied = ties and dtype in _regions.FLOATS
    return {
        "rois": rois,
        **({"x": TensorSpec(dtype, shape, declare.fills.among(dtype, [-4, -3, -2, -1]))} if is_tied else {}),
    }


HISTORY = [declare.added_function("9.0.0")]
