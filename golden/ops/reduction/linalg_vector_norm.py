"""LinalgVectorNorm and Norm: the norm of order `ord` along the axes in `dim`."""

import math

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Ints, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _axes, _plain

_RESULTS = declare.on_socs(declare.FLOATS, without=[socs.ASCEND310P])
_DTYPES = declare.on_socs(_plain.COMPARABLE, without=[socs.ASCEND310P]) | {socs.ASCEND950: declare.FLOATS}
_USUAL_ORDERS = (0, 1, 2, 3, math.inf, -math.inf)
_LATE = declare.unchecked_if(
    "before ascend950, unless aclnnLinalgVectorNorm gets a complex one",
    lambda dtype, norm, soc: soc != socs.ASCEND950 and (norm or not isinstance(dtype, declare.Complex)),
)


def _read_call(out: TensorSpec | None = None) -> Arguments:
    return {"dtype": out.dtype} if out else {}


_NORM = declare.aclnn(
    "aclnnNorm(aclTensor *self, aclScalar *pScalar, aclIntArray *dim, bool keepdim, aclTensor *out)",
    {"pScalar": "ord"},
    given={"norm": True},
    when=lambda dtype, out: not out or out.dtype == dtype,
    read=_read_call,
)
_VECTOR_NORM = declare.aclnn(
    """aclnnLinalgVectorNorm(aclTensor *self, aclScalar *ord, aclIntArray *dims, bool keepDims, aclDataType dtype,
        aclTensor *out)""",
    {"dims": "dim", "keepDims": "keepdim"},
)


@declare.rule(
    "dtype is the dtype of self, or float32",
    declare.unchecked_if("by aclnnNorm", lambda norm: norm),
    needs=["dtype", "target_dtype"],
    socs=[socs.ASCEND950],
)
def only_widened(self: TensorSpec, dtype: DType) -> bool:
    return dtype in (self.dtype, dtypes.FLOAT32)


def order_is_known(ord: complex, self: TensorSpec, dim: Ints, soc: str) -> bool:
    """
    An order other than 0, an infinity, or a magnitude from 1/4 to 8. Before ascend950, any order that
    aclnn_linalg_vector_norm.cpp does not list. Also a negative or infinite order with no elements: the API gives 0, and
    torch rejects the call.
    """
    if isinstance(ord, complex) or not (shapes.count_of(self.shape, dim) or 0 <= ord < math.inf):
        return False
    return ord in _USUAL_ORDERS or (soc == socs.ASCEND950 and 0.25 <= abs(ord) <= 8)


def _write_row(self: TensorSpec, ord: float, dim: Ints, keepdim: bool, dtype: DType) -> Arguments:
    if not (self.size and self.rank and self.dtype == dtype and dtype in declare.FLOATS):
        raise declare.NotCoveredError(f"a graph does not give the norm of {self} in {dtype}")
    return {"p": float(ord), "axes": dim, "keepdim": keepdim, "epsilon": 0.0}


def _norm(sizes: BoundedArray, order: float, axes: declare.Shape) -> BoundedArray:
    if order == 0:  # a kernel may count NaN or not
        counts = declare.bounded(1.0 * (sizes.value != 0)).sum(axes)
        return counts.unspecified(np.isnan(sizes.value).any(axes))
    if math.isinf(order):
        return sizes.max(axes) if order > 0 else sizes.min(axes)
    if order == 1:
        return sizes.sum(axes)
    total = (sizes**order).flushed().sum(axes)
    return declare.sqrt(total) if order == 2 else total ** (1 / order)


@_plain.operator(
    _DTYPES,
    _plain.reduced(like="dtype"),
    aclnn=[_NORM, _VECTOR_NORM],
    graph=declare.Kernel(
        "lp_norm_v2",
        {"x": "self"},
        write=_write_row,
        node=declare.Node("y", declare.on_950(*declare.FLOATS), in_tables=False),
    ),
    attributes=[
        declare.Attribute("ord", declare.Number, default=2, pointer=True),
        *(_axes.DIM, _axes.KEEPDIM, _axes.dtype_attribute(_RESULTS)),
        declare.Attribute("norm", declare.Flag, optional=True),
    ],
    rules=[
        declare.dtype_supported("dtype", _RESULTS, _LATE).but(name="target_dtype"),
        *(only_widened, declare.rank_at_most(["self"]), *_axes.DIM_RULES),
    ],
    dtype_status=declare.unchecked_if(
        "before ascend950 by aclnnNorm, or for bfloat16",
        lambda self, norm, soc: soc != socs.ASCEND950 and (norm or self.dtype == dtypes.BFLOAT16),
    ),
    accuracy="sum",
    well_defined=[order_is_known],
    notes=(
        f"{_plain.EVERY_AXIS} Order 0 counts the elements that are not zero. The norm of no elements is 0.",
        "`norm` chooses aclnnNorm, which takes `dtype` from `out`. Its document also names ascend310p, which is not "
        "modelled.",
        "The powers and their sum are checked against the error bound of float32. Before ascend950, the API casts any "
        "other real `self` to float32.",
        "The kernel LpNormV2 makes each result at least its `epsilon`, so its TTK rows need their own plugin.",
        "Upstream's golden.py raises an error for bfloat16.",
    ),
)
def linalg_vector_norm(self: Tensor, ord: float, dim: Ints, out: TensorSpec) -> BoundedArray:
    if not self.data.size:
        return declare.bounded(np.zeros(out.shape))
    sizes = abs(declare.rounded_input(self, dtypes.FLOAT32))
    return _norm(sizes, float(ord), shapes.axes_of(self.shape, dim)).reshape(out.shape)


@linalg_vector_norm.in_torch
def _in_torch(self: "torch.Tensor", ord: float, dim: Ints, out: TensorSpec) -> "torch.Tensor":
    if not self.numel():
        return self.new_zeros(out.shape, dtype=torch.float32)
    found: torch.Tensor = torch.linalg.vector_norm(self.float(), float(ord), dim or None)
    return found.reshape(out.shape)


@linalg_vector_norm.factors
def _factors(
    dtype: DType, shape: declare.Shape, range: declare.Range | None, to: declare.DTypeName | None = None
) -> Arguments:
    """`to` is the attribute `dtype`."""
    bounds = range or ((0, 9) if isinstance(dtype, declare.Integer) and dtype != dtypes.BOOL else None)
    return {"self": declare.random_tensor(dtype, shape, bounds, _plain.COMPARABLE), **({"dtype": to} if to else {})}


def _is_complex(self: TensorSpec) -> bool:
    """A complex self."""
    return isinstance(self.dtype, declare.Complex)


@declare.rule("ord is 0, 1, 2, 3 or infinite")
def usual_order(ord: float) -> bool:
    return ord in (0, 1, 2, 3, float("inf"), float("-inf"))


@declare.rule("out has the dtype of self, or float32")
def widened_everywhere(self: TensorSpec, out: TensorSpec) -> bool:
    return out.dtype in (self.dtype, dtypes.FLOAT32)


def _is_to_complex(dtype: DType) -> bool:
    """A complex dtype."""
    return isinstance(dtype, declare.Complex)


HISTORY = [
    declare.added_check("9.1.0", "target_dtype", socs=socs.A2_A3, when=_is_to_complex),
    declare.added_check("9.1.0", "dtype", when=_is_complex),
    declare.dropped_check("9.0.0", usual_order, apis="aclnnLinalgVectorNorm"),
    declare.dropped_check("9.0.0", widened_everywhere, apis="aclnnLinalgVectorNorm"),
    declare.added_dtypes("9.0.0", ["self", "out"], [*dtypes.INTEGERS, dtypes.BOOL, dtypes.FLOAT64]),
]
