"""EmbeddingDenseBackward: add each row of `grad` to the row of a zeroed table that its index names."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import BoundedResult, accumulate, unit_roundoff
from opgold.golden.ops.indexing import _indices
from opgold.golden.ops.indexing._indices import INDEX_DTYPES, Pattern
from opgold.golden.spec.constraints import dtype_in, no_private_format, rank_at_most
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND910, ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, FLOAT16, FLOAT32, FLOAT64, INT64
from opgold.golden.tensor.number_types import Array, Float, Integer
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

FLOATS = (FLOAT16, BFLOAT16, FLOAT32)
_CAST_TO_INDEX = (*BASIC, FLOAT64)
_WHOLE_IN_FLOAT16 = 2048
# From these sizes on, Atlas A2 and A3 do not widen grad, unless they scale.
_ROWS_KEPT_NARROW, _ELEMENTS_KEPT_NARROW = 512, 50 * 2**20

indices_dtype = dtype_in("indices", _CAST_TO_INDEX)


@rule("grad has an axis", UNCHECKED)
def min_rank(grad: TensorSpec) -> bool:
    return grad.rank > 0


@rule("indices has one element for each row of grad, unless the rows are empty", INVALID, needs=[min_rank])
def indices_size(grad: TensorSpec, indices: TensorSpec) -> bool:
    return grad.shape[-1] == 0 or indices.size == number_of_rows(grad)


@rule("each element of indices is in [0, num_weights - 1]", UNCHECKED, needs=[indices_dtype])
def indices_range(indices: TensorSpec, num_weights: int) -> bool:
    values = indices.dtype.widen(indices.elements())
    return values.size == 0 or bool(values.min().item() >= 0 and values.max().item() < num_weights)


def number_of_rows(grad: TensorSpec) -> int:
    return math.prod(grad.shape[:-1])


def infer(grad: TensorSpec, num_weights: int) -> TensorSpec:
    return TensorSpec(grad.dtype, (num_weights, grad.shape[-1]))


def _rounded_to(grad: TensorSpec, out: TensorSpec, is_scaled: bool, soc: str) -> Float | None:
    """A kernel that gets a 16-bit grad gives its table in that dtype, and the API casts it to that of out."""
    is_large = number_of_rows(grad) >= _ROWS_KEPT_NARROW and grad.size + out.size >= _ELEMENTS_KEPT_NARROW
    stays_narrow = soc == ASCEND950 or (soc in A2_A3 and is_large and not is_scaled)
    assert isinstance(grad.dtype, Float)
    return grad.dtype if stays_narrow and grad.dtype not in (FLOAT32, out.dtype) else None


def reference(
    grad: Tensor, indices: Tensor, padding_idx: int, scale_grad_by_freq: bool, out: TensorSpec, soc: str
) -> BoundedResult:
    if out.size == 0:
        return BoundedResult(np.zeros(out.shape), np.zeros(out.shape))
    rows, width = indices.wide().astype(np.int64).ravel(), out.shape[1]
    kept = rows != padding_idx
    # Only the rows that get a term are computed: a table is mostly zeros.
    used, places, counts = np.unique(rows[kept], return_inverse=True, return_counts=True)
    targets = _indices.flat_by_slice((used.size, width), 0, Tensor(INT64, places)).ravel()
    divisors = counts[:, None] if scale_grad_by_freq else np.ones((used.size, 1))

    def fold(terms: Array) -> Array:
        return np.bincount(targets, terms.ravel(), used.size * width).reshape(used.size, width).astype(np.float64)

    def table(values: Array) -> Array:
        whole = np.zeros(out.shape, values.dtype)
        whole[used] = values
        return whole

    sums = accumulate(
        fold,
        [grad.wide().reshape(-1, width)[kept]],
        independent=grad.independent,
        term_error=2 * unit_roundoff(FLOAT32) * scale_grad_by_freq,  # the reciprocal, and the product with it
        extra_error=(divisors > 1) * divisors**2 * float(FLOAT32.ulp(np.zeros(()))) / 2,  # a scaled term may underflow
    )
    return replace(
        sums,
        value=table(sums.value / divisors),
        scale=table(np.where(counts[:, None] > 1, sums.scale / divisors, 0)),
        overflow=None if sums.overflow is None else table(sums.overflow),
        via=_rounded_to(grad.spec, out, scale_grad_by_freq, soc),
    )


def in_torch(
    grad: "torch.Tensor", indices: "torch.Tensor", padding_idx: int, scale_grad_by_freq: bool, out: TensorSpec, soc: str
) -> "torch.Tensor":
    import torch

    if grad.numel() == 0:
        return torch.zeros(out.shape)
    rows, positions = grad.float().reshape(-1, out.shape[1]), indices.long().reshape(-1)
    sums = torch.ops.aten.embedding_dense_backward(rows, positions, out.shape[0], padding_idx, scale_grad_by_freq)
    table: torch.Tensor = sums.to(grad.dtype).float() if soc == ASCEND950 else sums
    return table


def _fill_indices(indices: TensorSpec, num_weights: int) -> fills.Fill:
    """Other dtypes than the index types get a few whole numbers that they hold."""
    dtype = indices.dtype
    if dtype in INDEX_DTYPES or dtype not in _CAST_TO_INDEX:
        return _indices.index_fill(dtype, num_weights)
    last = min(max(num_weights - 1, 0), dtype.bounds[1] if isinstance(dtype, Integer) else _WHOLE_IN_FLOAT16)
    return fills.among(dtype, [last * step // 7 for step in range(8)])


def _derive_indices(grad: TensorSpec, num_weights: int) -> TensorSpec:
    return _indices.indices(INT64, grad.shape[:-1], num_weights)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    num_weights: Count = 9,
    indices: Pattern = "random",
    indices_dtype: DTypeName = INT64,
    padding_idx: Int = -1,
    scale_grad_by_freq: Flag = False,
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """`shape` is that of grad. `indices` is their pattern, which only int32 and int64 follow."""
    shape = with_rank(shape, rank)
    rows = _indices.indices(indices_dtype, shape[:-1], num_weights, indices)
    return {
        "grad": random_tensor(dtype, shape, range, FLOATS),
        "indices": rows if indices_dtype in INDEX_DTYPES else replace(rows, fill=None),
        "num_weights": num_weights,
        "padding_idx": padding_idx,
        "scale_grad_by_freq": scale_grad_by_freq,
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


def _has_documented_ranks(grad: TensorSpec, indices: TensorSpec) -> bool:
    return grad.rank >= 2 and indices.rank >= 1


def _fits_first_series(grad: TensorSpec, num_weights: int, scale_grad_by_freq: bool, soc: str) -> bool:
    """With scaling, a row and a core's share of the counts must fit on the chip. This much does on 30 to 32 cores."""
    needed = 36 * math.prod(grad.shape[-1:]) + 8 * (num_weights // 30 + 32)
    return soc != ASCEND910 or not scale_grad_by_freq or needed < 180192


def _unsigned(padding_idx: int) -> int:
    return padding_idx % 2**64


def _read_api(paddingIdx: int) -> Arguments:
    return {"padding_idx": (paddingIdx + 2**63) % 2**64 - 2**63}


def _write_kernel(
    grad: TensorSpec, indices: TensorSpec, num_weights: int, padding_idx: int, scale_grad_by_freq: bool, out: TensorSpec
) -> Arguments:
    if indices.dtype not in INDEX_DTYPES or out.dtype != grad.dtype:
        raise NotCoveredError("the API casts indices or out, which the kernel does not")
    return {"num_weights": num_weights, "padding_idx": padding_idx, "scale_grad_by_freq": scale_grad_by_freq}


API = Api(
    "aclnnEmbeddingDenseBackward",
    (
        Parameter("grad", CType.TENSOR, "grad"),
        Parameter("indices", CType.TENSOR, "indices"),
        Parameter("numWeights", CType.UINT64, "num_weights"),
        Parameter("paddingIdx", CType.UINT64, _unsigned),
        Parameter("scaleGradByFreq", CType.BOOL, "scale_grad_by_freq"),
        Parameter("out", CType.TENSOR, "out"),
    ),
    read=_read_api,
    worked_out=("indices",),
)

OPERATOR = Operator(
    name="embedding_backward",
    inputs=(Input("grad"), Input("indices", read_by_contract=True, fill=_fill_indices, derive=_derive_indices)),
    attributes=(
        Attribute("num_weights", Count),
        Attribute("padding_idx", Int, default=-1),
        Attribute("scale_grad_by_freq", Flag, default=False),
    ),
    outputs=(Output("out", infer, "sum", needs=(min_rank,), free_dtype=True),),
    dtypes={ASCEND910: (FLOAT16, FLOAT32), **dict.fromkeys((*A2_A3, ASCEND950), FLOATS)},
    rules=(
        indices_dtype,
        rank_at_most(["grad", "indices"]),
        min_rank,
        indices_size,
        no_private_format(["grad", "indices", "out"]),
        indices_range,
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(number_of_rows,),
    well_defined=(_has_documented_ranks, _fits_first_series),
    kernels=(Kernel("embedding_dense_grad", {"grad": "grad", "indices": "indices"}, write=_write_kernel),),
    summary=__doc__,
    notes=(
        "The sums are held to a float32 accumulator: the API widens a 16-bit grad, or the kernel does. Rows that no "
        "index names, and the row `padding_idx`, must be exactly 0.",
        "`scale_grad_by_freq` divides each row by the count of its index. Two more roundings are allowed for that.",
        "A negative `padding_idx` names no row, and is passed as its two's complement.",
        "Unlike torch, it takes narrow integers, bools and floats as indices; a fraction is cut off. Only their number "
        "must fit grad, not their shape. A case that leaves them out gets random ones, as upstream's ATK cases do.",
        "An index that is negative or too large is not refused, and its result is undefined.",
        "The code lets out have another dtype than grad, which the document does not. On ascend950 the sum is then "
        "rounded to the dtype of grad first, as it is on Atlas A2 and A3 for tensors of 100 MiB.",
        "Generated cases keep off a grad of rank 1 and indices of rank 0, which the code takes and the document does "
        "not. On ascend910 they keep off scaling rows and tables near the document's limit, which depends on the chip.",
    ),
)
