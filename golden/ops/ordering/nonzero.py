"""Nonzero: the index of each element that is not zero, one a row, in row-major order."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950, with_bfloat16
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BFLOAT16, BOOL, FLOAT32, INT32, INT64, REALS, UINT16, UINT32, UINT64
from opgold.golden.tensor.number_types import Array, DType, Ieee, Integer
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = with_bfloat16((*REALS, BOOL)) | {ASCEND950: (*REALS, BOOL, BFLOAT16, UINT16, UINT32, UINT64)}
Mask = Literal["half", "sparse", "dense", "empty", "full", "first", "last"]


@rule("each length of self fits int32", INVALID)
def lengths_fit(self: TensorSpec) -> bool:
    return max(self.shape, default=0) <= INT32.bounds[1]


@rule("out is no view", UNCHECKED)
def out_contiguous(out: TensorSpec) -> bool:
    return not out.is_view


def infer(self: TensorSpec) -> TensorSpec:
    return TensorSpec(INT64, (self.size, self.rank))


def reference(self: Tensor) -> Array:
    if not self.shape:
        return np.zeros((1, 0), np.int64)
    return np.stack(np.unravel_index(np.flatnonzero(self.wide()), self.shape), axis=-1).astype(np.int64)


def in_torch(self: "torch.Tensor") -> "torch.Tensor":
    mask = self.bool()
    return (mask if self.dim() else mask | True).nonzero().contiguous()


def _masked(dtype: DType, shape: Shape, mask: Mask) -> TensorSpec:
    if dtype not in DTYPES[ASCEND950]:
        return TensorSpec(dtype, shape)
    zeros: list[float] = [0]
    others: list[float] = [1]
    # These become zero in a narrower type, or in an integer, or fail a test for "above zero".
    if isinstance(dtype, Ieee):
        zeros, others = [0, -0.0], [0.25, -3, float(dtype.ulp(np.zeros(()))) * 2**dtype.fraction_bits]
    elif isinstance(dtype, Integer) and dtype != BOOL:
        others = [1, 2 ** (dtype.bits - 2), dtype.bounds[0] or dtype.bounds[1]]
    if mask in ("first", "last"):
        one = fills.values(dtype, [1]).elements
        marks = ((0 if mask == "first" else -1, one),) if 0 not in shape else ()
        return TensorSpec(dtype, shape, fills.values(dtype, [0]), marks=marks)
    fill: fills.Fill
    if mask in ("sparse", "dense"):
        fill = fills.uniform(dtype, 0, 0, others) if mask == "sparse" else fills.uniform(dtype, 1, 1, zeros)
    else:
        chosen = {"empty": zeros, "full": others}.get(mask) or [*zeros * len(others), *others * len(zeros)]
        fill = fills.among(dtype, chosen)
    return TensorSpec(dtype, shape, fill)


def build(dtype: DTypeName, shape: Shape, rank: Rank | None = None, mask: Mask = "half") -> Arguments:
    """In `sparse`, one element in 64 is not zero, and in `dense` one in 64 is. `first` and `last` have only one."""
    return {"self": _masked(dtype, with_rank(shape, rank), mask)}


def element_count(self: TensorSpec) -> int:
    return self.size


def no_planted_subnormal(self: TensorSpec) -> bool:
    """No source says whether a device compares a subnormal float32 or bfloat16 as zero."""
    if self.dtype not in (FLOAT32, BFLOAT16):
        return True
    given = [element for _, element in self.marks] + [
        self.fill.elements if isinstance(self.fill, fills.Values) else b""
    ]
    sizes = np.abs(self.dtype.widen(np.frombuffer(b"".join(given), self.dtype.storage)))
    return not np.any((sizes > 0) & (sizes < np.finfo(np.float32).smallest_normal))


def _read_kernel(x: TensorSpec, transpose: bool = False, dtype: int | None = None) -> Arguments:
    """The row's own shape of the output is a guess at the count."""
    if transpose or dtype not in (None, 9):
        raise NotCoveredError("it gives int64 indices, one a row")
    return {"out": {}}


OPERATOR = Operator(
    name="nonzero",
    inputs=(Input("self"),),
    attributes=(),
    outputs=(Output("out", infer, "exact", wrong_shape=UNCHECKED, shape_from_data=True),),
    dtypes=DTYPES,
    rules=(rank_at_most(["self"]), lengths_fit, out_contiguous),
    apis=(Api("aclnnNonzero", (Parameter("self", CType.TENSOR, "self"), Parameter("out", CType.TENSOR, "out"))),),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(element_count,),
    well_defined=(no_planted_subnormal,),
    kernels=(Kernel("non_zero", {"x": "self"}, _read_kernel),),
    summary=__doc__,
    notes=(
        "`out` has room for every element, and the call reports its real shape, [count, rank]. A wrong count fails.",
        "NaN and subnormals are not zero, and -0 is, as in torch.",
        "At rank 0 nothing runs, so `out` stays [1, 0] even for a zero; torch gives [0, 0].",
    ),
)
