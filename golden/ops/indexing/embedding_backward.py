"""EmbeddingDenseBackward: add each row of `grad` to the row of a zeroed table that its index names."""

import math
from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, Float, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

from ._by_slice import flat_by_slice

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P])
_CAST_TO_INDEX = (*dtypes.BASIC, dtypes.FLOAT64)
_WHOLE_IN_FLOAT16 = 2048
# From these sizes on, Atlas A2 and A3 do not widen grad, unless they scale.
_ROWS_KEPT_NARROW, _ELEMENTS_KEPT_NARROW = 512, 50 * 2**20


@declare.rule("indices has one element for each row of grad, unless the rows are empty", needs=["min_rank"])
def indices_size(grad: TensorSpec, indices: TensorSpec) -> bool:
    return grad.shape[-1] == 0 or indices.size == number_of_rows(grad)


@declare.rule("each element of indices is in [0, num_weights - 1]", declare.UNCHECKED, needs=["indices_dtype"])
def indices_range(indices: TensorSpec, num_weights: int) -> bool:
    values = indices.dtype.widen(indices.elements())
    return values.size == 0 or bool(values.min().item() >= 0 and values.max().item() < num_weights)


def number_of_rows(grad: TensorSpec) -> int:
    return math.prod(grad.shape[:-1])


def _table_shape(grad: TensorSpec, num_weights: int) -> Shape:
    return num_weights, grad.shape[-1]


def _rounded_to(grad: TensorSpec, out: TensorSpec, is_scaled: bool, soc: str) -> Float | None:
    """A kernel that gets a 16-bit grad gives its table in that dtype, and the API casts it to that of out."""
    is_large = number_of_rows(grad) >= _ROWS_KEPT_NARROW and grad.size + out.size >= _ELEMENTS_KEPT_NARROW
    stays_narrow = soc == socs.ASCEND950 or (soc in socs.A2_A3 and is_large and not is_scaled)
    return declare.float_of(grad.dtype) if stays_narrow and grad.dtype not in (dtypes.FLOAT32, out.dtype) else None


def _fill(indices: TensorSpec, num_weights: int) -> fills.Fill:
    """Other dtypes than the index types get a few whole numbers that they hold."""
    dtype = indices.dtype
    if dtype in declare.indices.DTYPES or dtype not in _CAST_TO_INDEX:
        return declare.indices.default_fill(dtype, num_weights)
    last = min(max(num_weights - 1, 0), dtype.bounds[1] if isinstance(dtype, declare.Integer) else _WHOLE_IN_FLOAT16)
    return fills.among(dtype, [last * step // 7 for step in range(8)])


def _derive(grad: TensorSpec, num_weights: int) -> TensorSpec:
    return declare.indices.tensor(dtypes.INT64, grad.shape[:-1], num_weights)


def _has_documented_ranks(grad: TensorSpec, indices: TensorSpec) -> bool:
    """A grad of rank 1 or indices of rank 0, which the code accepts and aclnnEmbeddingDenseBackward.md does not."""
    return grad.rank >= 2 and indices.rank >= 1


def _fits_first_series(grad: TensorSpec, num_weights: int, scale_grad_by_freq: bool, soc: str) -> bool:
    """Scaling on ascend910 near the limit in aclnnEmbeddingDenseBackward.md, which depends on the number of cores."""
    needed = 36 * math.prod(grad.shape[-1:]) + 8 * (num_weights // 30 + 32)
    return soc != socs.ASCEND910 or not scale_grad_by_freq or needed < 180192


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnEmbeddingDenseBackward(aclTensor *grad, aclTensor *indices, uint64_t numWeights, uint64_t paddingIdx, "
        "bool scaleGradByFreq, aclTensor *out)",
        {"paddingIdx": lambda padding_idx: padding_idx % 2**64},
        read=lambda paddingIdx: {"padding_idx": (paddingIdx + 2**63) % 2**64 - 2**63},
        worked_out=("indices",),
    ),
    graph=declare.NameMap(
        "embedding_dense_grad",
        not_exported={
            "the API casts indices": lambda indices: indices.dtype not in declare.indices.DTYPES,
            "the API casts out": lambda grad, out: out.dtype != grad.dtype,
        },
        node=declare.Node("y", declare.on_950(*dtypes.FLOATS), constants=(), least_rank=2),
    ),
    inputs={
        "grad": declare.tensor(dtypes=DTYPES),
        "indices": declare.tensor(dtypes=_CAST_TO_INDEX, read_by_contract=True, fill=_fill, derive=_derive),
    },
    outputs={"out": declare.tensor(_table_shape, like="grad", needs=["min_rank"], free_dtype=True)},
    rules=[
        declare.rank_at_most(["grad", "indices"]),
        declare.rank_at_least(["grad"], status=declare.UNCHECKED),
        indices_size,
        declare.no_private_format(["grad", "indices", "out"]),
        indices_range,
    ],
    accuracy="sum",
    skips_empty=True,
    defaults={"num_weights": 9},
    quantities=[number_of_rows],
    well_defined=[_has_documented_ranks, _fits_first_series],
    notes=(
        "The sums are checked against the error bound of a float32 accumulator: the API widens a 16-bit grad, or the "
        "kernel widens it. Rows that no index names, and the row `padding_idx`, must be exactly 0.",
        "`scale_grad_by_freq` divides each row by the count of its index. Two more roundings are allowed for that.",
        "A negative `padding_idx` names no row, and is passed as its two's complement.",
        "Unlike torch, the operator accepts narrow integers, bools and floats as indices; a fraction is truncated. "
        "Only the number of indices must match grad, not their shape. A case that omits the indices gets random "
        "indices, as upstream's ATK cases do.",
        "An index that is negative or too large is not rejected, and its result is undefined.",
        "The code lets out have another dtype than grad, but the document does not allow that. On ascend950 the sum "
        "is then rounded to the dtype of grad first. The same happens on Atlas A2 and A3 for tensors of 100 MiB.",
    ),
)
def embedding_backward(
    grad: Tensor,
    indices: Tensor,
    out: TensorSpec,
    soc: str,
    num_weights: int,
    padding_idx: int = -1,
    scale_grad_by_freq: bool = False,
) -> BoundedArray:
    rows, width = indices.wide().astype(np.int64).ravel(), out.shape[1]
    kept = rows != padding_idx
    # Only the rows that get a term are computed: a table is mostly zeros.
    used, places, counts = np.unique(rows[kept], return_inverse=True, return_counts=True)
    targets = flat_by_slice((used.size, width), 0, Tensor(dtypes.INT64, places)).ravel()
    divisors = counts[:, None] if scale_grad_by_freq else np.ones((used.size, 1))

    def table(values: Array) -> Array:
        whole = np.zeros((num_weights, width), values.dtype)
        whole[used] = values
        return whole

    terms = declare.bounded(grad).reshape(-1, width)[kept].reshape(-1)
    sums = declare.add_at((used.size, width), targets, terms, divisor=divisors).moved(table)
    return sums.cast(via) if (via := _rounded_to(grad.spec, out, scale_grad_by_freq, soc)) else sums


@embedding_backward.in_torch
def _in_torch(
    grad: "torch.Tensor", indices: "torch.Tensor", padding_idx: int, scale_grad_by_freq: bool, out: TensorSpec, soc: str
) -> "torch.Tensor":
    if grad.numel() == 0:
        return torch.zeros(out.shape)
    rows, positions = grad.float().reshape(-1, out.shape[1]), indices.long().reshape(-1)
    sums = torch.ops.aten.embedding_dense_backward(rows, positions, out.shape[0], padding_idx, scale_grad_by_freq)
    table: torch.Tensor = sums.to(grad.dtype).float() if soc == socs.ASCEND950 else sums
    return table


@embedding_backward.factors
def _factors(
    shape: Shape,
    num_weights: int,
    indices: declare.indices.Pattern = "random",
    indices_dtype: declare.DTypeName = dtypes.INT64,
    scale_grad_by_freq: declare.Flag = False,
) -> Arguments:
    """`shape` is the shape of grad. `indices` is the pattern of the indices, and applies only to int32 and int64."""
    rows = declare.indices.tensor(indices_dtype, shape[:-1], num_weights, indices)
    return {"indices": rows if indices_dtype in declare.indices.DTYPES else replace(rows, fill=None)}
