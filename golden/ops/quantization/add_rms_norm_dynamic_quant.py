"""AddRmsNormDynamicQuant: add `x1` and `x2`, normalise the sum, and quantise each row by its largest magnitude."""

import math
from typing import Any

from opgold import declare
from opgold.declare import DType, Flag, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _dynamic, _norm, _quantized, _versions

Mask = tuple[Flag, ...] | None
_HEAD = (
    "aclTensor *x1, aclTensor *x2, aclTensor *gamma, aclTensor *smoothScale1Optional, aclTensor *smoothScale2Optional"
)
_TAIL = "aclTensor *y1Out, aclTensor *y2Out, aclTensor *xOut, aclTensor *scale1Out, aclTensor *scale2Out"
_LATE: dict[str, Any] = {"wrong_shape": _norm.BY_TILING, "wrong_dtype": _norm.BY_TILING}
_INPUTS = {
    "x1": declare.tensor("*rows n", _quantized.from_a2(*_quantized.HALVES), wrong_shape=_norm.BY_TILING),
    "x2": declare.like("x1", **_LATE),
    "gamma": declare.tensor("n", like="x1", **_LATE),
    **{name: declare.like("gamma", optional=True, **_LATE) for name in ("smooth_scale1", "smooth_scale2", "beta")},
}
_OUTPUTS = ("y1", "y2", "x", "scale1", "scale2")


def _is_used(path: int, given: declare.Arguments) -> bool:
    mask = given["output_mask"]
    return bool(mask[path - 1] if mask and len(mask) == 2 else path == 1 or given["smooth_scale2"] is not None)


def _output(path: int, *, is_scale: bool) -> declare.Operand:
    """One that is not used has one element, or is empty too if only the number of rows is 0."""

    def infer(x1: TensorSpec, dst_type: DType, **given: Any) -> TensorSpec:
        whole = TensorSpec(dtypes.FLOAT32, x1.shape[:-1]) if is_scale else _quantized.like_x(x1, dst_type)
        returns_early = not x1.size and x1.shape[-1] > 0  # for a last axis of 0, ascend950 launches its kernel
        return whole if _is_used(path, given) or returns_early else whole.but(shape=(whole.per_word,))

    def is_written(x1: TensorSpec, **given: Any) -> bool:
        return x1.size > 0 and _is_used(path, given)

    status = _norm.BY_TILING if path == 1 else declare.UNCHECKED
    return declare.tensor(infer, written=is_written, wrong_shape=status, packs=None if is_scale else _quantized.PACKS)


def _scale_shape(path: int) -> declare.Rule:
    name = f"scale{path}"

    def holds(**given: Any) -> bool:
        rows = given[f"inferred_{name}"].shape
        others = ((math.prod(rows),), (*rows, 1)) if _is_used(path, given) else ()
        return given[name].shape in (rows, *others)

    text = (
        f"{name} has the shape of the rows, which may also be flattened or have a last axis of 1; if it is not "
        "used, its shape is (1)"
    )
    return declare.Rule(f"{name}_shape", text, holds, declare.UNCHECKED, uses=(name, f"inferred_{name}"))


@declare.rule("output_mask has two items, and at least one is true; the item of each given smooth scale is true")
def output_mask_fits(
    output_mask: tuple[bool, ...], smooth_scale1: TensorSpec | None, smooth_scale2: TensorSpec | None
) -> bool:
    pairs = zip(output_mask, (smooth_scale1, smooth_scale2), strict=False)
    return len(output_mask) == 2 and any(output_mask) and all(is_on or not smooth for is_on, smooth in pairs)


@declare.rule("without output_mask, smooth_scale2 comes with smooth_scale1", _norm.BY_TILING)
def first_smooth_first(output_mask: Mask, smooth_scale1: TensorSpec | None, smooth_scale2: TensorSpec) -> bool:
    return output_mask is not None or smooth_scale1 is not None


@declare.rule("epsilon is positive, or on ascend950 also 0", declare.UNCHECKED)
def epsilon_range(epsilon: float, soc: str) -> bool:
    return epsilon >= 0 if soc == socs.ASCEND950 else _quantized.as_float(epsilon) > 0


@declare.rule("the last axis of x1 is even for int4, and a multiple of 8 if the int4 is packed", _norm.BY_TILING)
def even_last_axis(x1: TensorSpec, dst_type: DType) -> bool:
    return _quantized.even_last_axis.holds(x1, dst_type)


def rows_have_elements(x1: TensorSpec) -> bool:
    """For empty rows, aclnn_add_rms_norm_dynamic_quant.cpp writes no scale, and the function's second version does."""
    return bool(x1.size or not math.prod(x1.shape[:-1]))


def _fits_v1(beta: TensorSpec | None, dst_type: DType) -> bool:
    return beta is None and dst_type not in _quantized.INT4S


def _read_row(epsilon: float = 1e-6, output_mask: Any = (), dst_type: Any = dtypes.INT8) -> declare.Arguments:
    return {"epsilon": epsilon, "output_mask": tuple(output_mask) or None, "dst_type": dst_type}


def _write_row(epsilon: float, output_mask: Mask, dst_type: DType) -> declare.Arguments:
    if _quantized.is_packed(dst_type):
        raise declare.NotCoveredError(*_quantized.NOT_PACKED)
    return {"epsilon": epsilon, "output_mask": list(output_mask or ()), "dst_type": dst_type}


def _results(
    x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor | None, soc: str, epsilon: float, built_in: bool, **given: Any
) -> tuple[Any, ...]:
    total, found = declare.bounded(x1) + declare.bounded(x2), {name: _norm.unwritten(given[name]) for name in _OUTPUTS}
    if total.size:
        values = _norm.normalized(total if built_in else total.cast(x1.dtype), gamma, epsilon, soc)
        values = values if beta is None else values + _norm.flat(beta)
        for path in (path for path in (1, 2) if _is_used(path, given)):
            smooth, y, scale = (f"{name}{path}" for name in ("smooth_scale", "y", "scale"))
            smoothed = values if given[smooth] is None else values * _norm.flat(given[smooth])
            found[y], found[scale] = _dynamic.symmetric(smoothed, given[y], given[scale])
    return tuple((found | {"x": total}).values())


@declare.operator(
    aclnn=[
        _versions.function(
            "v1",
            f"aclnnAddRmsNormDynamicQuant({_HEAD}, double epsilon, {_TAIL})",
            when=_fits_v1,
            read=_norm.read_dst_type,
            given={"output_mask": None},
        ),
        _versions.function(
            "v2",
            f"aclnnAddRmsNormDynamicQuantV2({_HEAD}, aclTensor *betaOptional, double epsilon, "
            f"aclBoolArray *outputMaskOptional, {_TAIL})",
            read=_norm.read_dst_type,
        ),
    ],
    graph=declare.Kernel(
        "add_rms_norm_dynamic_quant",
        {name: name for name in _INPUTS},
        _read_row,
        _write_row,
        node=declare.Node(attribute_types={**_quantized.DST_TYPE_AS_CODE, "output_mask": "ListBool"}),
    ),
    inputs=_INPUTS,
    outputs={
        "y1": _output(1, is_scale=False),
        "y2": _output(2, is_scale=False),
        "x": declare.like("x1", wrong_shape=_norm.BY_TILING),
        "scale1": _output(1, is_scale=True),
        "scale2": _output(2, is_scale=True),
    },
    attributes=[_versions.attribute("v1", "v2")],
    rules=[
        declare.rank_in("x1", range(2, 9), _norm.BY_TILING).but(needs=["x1_shape"]),
        declare.dtype_supported("dst_type", _dynamic.RESULTS, _norm.BY_TILING),
        output_mask_fits,
        first_smooth_first,
        epsilon_range,
        even_last_axis,
        *(_quantized.has_inferred_dtype(name, declare.UNCHECKED) for name in _OUTPUTS),
        *map(_scale_shape, (1, 2)),
        _quantized.unblocked(*_INPUTS, *_OUTPUTS),
    ],
    dtype_status=_norm.UNLESS_EMPTY,
    accuracy="sum",
    skips_empty=True,
    quantities=[_norm.row_count, declare.size_of("row_length", "gamma")],
    well_defined=[rows_have_elements],
    notes=(
        _quantized.STEP_NOTE,
        _quantized.PACKED_NOTE,
        _norm.SUM_NOTE + " CANN's own kernels are checked against the error bound of float32.",
        "`output_mask` says which of the two quantisers run. Without `output_mask`, the second runs if there is a "
        "`smooth_scale2`. The outputs of a quantiser that does not run have one element, and are unjudged.",
        _versions.NOTE,
        "The kernel AddRmsNormDynamicQuantV2, which only a fusion of a graph makes, is not modelled.",
    ),
)
def add_rms_norm_dynamic_quant(
    epsilon: float = 1e-6, output_mask: Mask = None, dst_type: DType = dtypes.INT8, **given: Any
) -> tuple[Any, ...]:
    return _results(epsilon=epsilon, output_mask=output_mask, **given, built_in=False)


@add_rms_norm_dynamic_quant.built_in_reference
def _built_in(**given: Any) -> tuple[Any, ...]:
    return _results(**given, built_in=True)


@add_rms_norm_dynamic_quant.in_torch
def _in_torch(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    gamma: "torch.Tensor",
    beta: "torch.Tensor | None",
    epsilon: float,
    **given: Any,
) -> tuple["torch.Tensor", ...]:
    total = x1.float() + x2.float()
    found = {name: total if name == "x" else _norm.unwritten_in_torch(x1, given[name]) for name in _OUTPUTS}
    if total.numel():
        values = _norm.normalized_in_torch(total, gamma, epsilon) + (0 if beta is None else beta.float())
        for path in (path for path in (1, 2) if _is_used(path, given)):
            smooth, y, scale = (f"{name}{path}" for name in ("smooth_scale", "y", "scale"))
            smoothed = values if given[smooth] is None else values * given[smooth].float()
            found[y], found[scale] = _dynamic.symmetric_in_torch(smoothed, given[y], given[scale])
    return tuple(found.values())


@add_rms_norm_dynamic_quant.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    smooth_scale1: Flag = True,
    smooth_scale2: Flag = True,
    beta: Flag = False,
) -> declare.Arguments:
    wanted = {"smooth_scale1": smooth_scale1, "smooth_scale2": smooth_scale2}
    given = {name: _quantized.floats(dtype, shape[-1:], 0.25, 2) for name, is_wanted in wanted.items() if is_wanted}
    given |= {name: _quantized.activations(dtype, shape, range) for name in ("x1", "x2")}
    return given | ({"beta": _quantized.floats(dtype, shape[-1:], -0.5, 0.5)} if beta else {})


HISTORY = [
    declare.rewritten_checks("9.2.0-beta.2", apis="aclnnAddRmsNormDynamicQuantV2"),
    declare.rewritten_checks("9.0.0", apis="aclnnAddRmsNormDynamicQuant"),
]
