"""AddRmsNormQuantV2: AddRmsNormQuant with a bias, which can also give the normalised values."""

from typing import Any

from opgold import declare
from opgold.declare import DType, Flag, Rank, Shape, TensorSpec, by_name, dtypes, shapes

from . import _add_norm, _norm, _quantized

_INPUTS = _add_norm.inputs(declare.on_950(*dtypes.FLOATS), _norm.BY_TILING)
_KERNEL = declare.NameMap(
    "add_rms_norm_quant_v2",
    {"bias" if name == "beta" else name: name for name in _INPUTS},
    ignored={"axis": -1, "output_res": True},
    not_exported={"the kernel has a place for each output": lambda **given: not (given["x"] and given["rms_norm"])},
    node=declare.Node(
        ["y1", "y2", "x", "resOut"],
        attribute_types=_quantized.DST_TYPE_AS_CODE,
        not_sent={"the node infers one element for an unused y2": lambda **given: not given["scales2"]},
    ),
)


def gamma_is_no_matrix(x1: TensorSpec, gamma: TensorSpec, beta: TensorSpec | None) -> bool:
    """
    aclnn_add_rms_norm_quant_v2.cpp reshapes a `gamma` or a `beta` of rank 2 to one row, which the documents do not say.
    """
    if 2 not in (gamma.rank, beta and beta.rank):
        return True
    return gamma.shape == x1.shape[-2:] == (1, *x1.shape[-1:]) and (not beta or beta.shape == gamma.shape)


def _further_factors(
    dtype: DType, shape: Shape, axes: Rank = 1, beta: Flag = True, x: Flag = True, rms_norm: Flag = True
) -> declare.Arguments:
    row = ((shapes.ADDED_AXIS,) * axes + shape)[len(shape) :]
    left_out = {name: None for name, is_wanted in (("x", x), ("rms_norm", rms_norm)) if not is_wanted}
    return {**left_out, **({"beta": _quantized.floats(dtype, row, -0.5, 0.5)} if beta else {})}


@declare.operator(
    aclnn=declare.aclnn(
        f"aclnnAddRmsNormQuantV2({_add_norm.HEAD}, aclTensor *betaOptional, {_add_norm.TAIL}, aclTensor *rmsNormOut)",
        _add_norm.LAST_AXIS,
        read=_norm.read_dst_type,
    ),
    graph=_KERNEL,
    inputs=_INPUTS,
    outputs={
        "y1": declare.tensor(_add_norm.like_x1, wrong_shape=_norm.BY_TILING),
        "y2": declare.tensor(_add_norm.like_x1, written=_add_norm.is_dual, wrong_shape=_norm.BY_TILING),
        "x": declare.like("x1", optional=True, wrong_shape=_norm.BY_TILING),
        "rms_norm": declare.like("x1", optional=True, wrong_shape=_norm.BY_TILING),
    },
    rules=_add_norm.rules("rms_norm"),
    dtype_status=_norm.UNLESS_EMPTY,
    accuracy="sum",
    skips_empty=True,
    in_torch=_add_norm.results_in_torch,
    factors=by_name.merged(_add_norm.factors, _further_factors),
    quantities=[_norm.row_count, declare.size_of("row_length", "gamma")],
    well_defined=[_add_norm.second_output_has_scales, gamma_is_no_matrix],
    notes=(
        *_add_norm.NOTES,
        "`rms_norm` does not include `beta`.",
        "Only ascend950 is modelled. On other SoCs the function chooses between two kernels with other contracts.",
    ),
)
def add_rms_norm_quant_v2(
    epsilon: float = 1e-6, div_mode: bool = True, dst_type: DType = dtypes.INT8, **given: Any
) -> tuple[Any, ...]:
    return _add_norm.results(epsilon=epsilon, div_mode=div_mode, **given)


@add_rms_norm_quant_v2.built_in_reference
def _built_in(**given: Any) -> tuple[Any, ...]:
    return _add_norm.results(**given, built_in=True)


@declare.rule("x is given, and rms_norm is null")
def x_without_rms_norm(x: TensorSpec | None, rms_norm: TensorSpec | None) -> bool:
    return x is not None and rms_norm is None


HISTORY = [declare.dropped_limit("9.2.0-beta.2", x_without_rms_norm), declare.rewritten_checks("9.2.0-beta.2")]
