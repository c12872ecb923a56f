"""EmbeddingBag: the sum, mean or maximum of the rows of `weight` that each bag of `indices` names."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, Count, DType, DTypeName, Flag, MaskedResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _bags as bags
from ._bags import MAX, MEAN, SUM, is_max

_KERNEL = declare.NameMap(
    "embedding_bag",
    {"weight": "weight", "indices": "indices", "offsets": "offsets", "per_sample_weight": "per_sample_weights"},
    defaults={"mode": "mean"},
    codes={"mode": ["sum", "mean", "max"]},
    not_exported={
        "the API takes the mode {mode} for the maximum": lambda mode: mode not in (SUM, MEAN, MAX),
        "the API casts narrow indices": lambda indices, offsets: min(indices.dtype.bits, offsets.dtype.bits) < 32,
    },
    node=declare.Node(
        ["y", "offset2bag", "bag_size", "max_indices"],
        declare.on_950(*dtypes.FLOATS),
        renamed={"per_sample_weight": "per_sample_weights"},
        constants=(),
        takes_empty=True,  # max_indices is, except for a maximum
        not_sent={"the API returns at once for an empty input": lambda weight, indices: not weight.size * indices.size},
    ),
)


def _is_computed(weight: TensorSpec, indices: TensorSpec, offsets: TensorSpec) -> bool:
    """
    An empty input, for which aclnn_embedding_bag.cpp leaves all outputs unwritten, whereas torch gives zeros. Also
    indices or offsets of rank 0, which aclnnEmbeddingBag.md allows in one place and rejects in another.
    """
    return bool(indices.rank and offsets.rank and (weight.size * indices.size or not (indices.size or offsets.size)))


def _maxima(weight: Tensor, rows: Array, owners: Array, counts: Array, soc: str) -> tuple[MaskedResult, MaskedResult]:
    """The first of equal maxima wins. A NaN wins only as the first of its bag."""
    values, firsts = weight.dtype.widen(weight.data[rows]), (np.cumsum(counts) - counts)[counts > 0]
    shape = counts.size, weight.shape[1]
    output, has_nan = np.zeros(shape, weight.dtype.storage), np.zeros(shape, np.bool_)
    winners = np.full(shape, -1 if soc == socs.ASCEND950 else 0)
    if values.size:
        best = np.zeros(shape)
        best[counts > 0] = np.fmax.reduceat(values, firsts)
        places = np.minimum.reduceat(np.where(values == best[owners], np.arange(rows.size)[:, None], rows.size), firsts)
        winners[counts > 0] = chosen = rows[np.where(np.isnan(values[firsts]), firsts[:, None], places)]
        output[counts > 0] = np.take_along_axis(weight.data, chosen, 0)
        has_nan[counts > 0] = np.logical_or.reduceat(np.isnan(values), firsts)
    undefined = has_nan & (soc != socs.ASCEND950)
    return MaskedResult(output, undefined, np.isnan(weight.dtype.widen(output))), MaskedResult(winners, undefined)


def _as(spec: TensorSpec, numbers: Array) -> Array:
    """offset2bag may be empty, and on ascend950 bag_size has a 0 for the last offset."""
    return np.append(numbers, 0)[: spec.size].astype(spec.dtype.storage).reshape(spec.shape)


@declare.operator(
    aclnn="aclnnEmbeddingBag(aclTensor *weight, aclTensor *indices, aclTensor *offsets, bool scaleGradByFreq, "
    "int64_t mode, bool sparse, aclTensor *perSampleWeights, bool includeLastOffset, int64_t paddingIdx, "
    "aclTensor *output, aclTensor *offset2bag, aclTensor *bagSize, aclTensor *maxIndices)",
    graph=_KERNEL,
    inputs={
        "weight": declare.tensor(dtypes=declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])),
        "indices": declare.tensor(dtypes=bags.INDEX_DTYPES, fill=bags.any_row),
        "offsets": declare.tensor(dtypes=bags.INDEX_DTYPES, read_by_contract=True, fill=bags.uneven_starts),
        "per_sample_weights": declare.tensor(like="weight", optional=True),
    },
    outputs={
        "output": declare.tensor(bags.table_shape, like="weight", is_copy=is_max),
        "offset2bag": declare.tensor(bags.offset2bag, accuracy="exact"),
        "bag_size": declare.tensor(bags.bag_size, accuracy="exact"),
        "max_indices": declare.tensor(
            bags.max_indices, accuracy="exact", written=lambda mode, soc: is_max(mode) or soc != socs.ASCEND950
        ),
    },
    attributes=[declare.Attribute(name, Flag, default=False) for name in ("scale_grad_by_freq", "sparse")],
    rules=bags.RULES,
    accuracy="sum",
    no_factors=["scale_grad_by_freq", "sparse"],
    quantities=[bags.number_of_bags, declare.size_of("number_of_indices", "indices")],
    work=lambda weight, indices, output: weight.size + output.size + indices.size * math.prod(weight.shape[1:]),
    well_defined=[_is_computed],
    notes=(
        "`mode` is 0 for a sum, 1 for a mean and anything else for a maximum. Sums are checked against the error "
        "bound of a float32 accumulator. A bag without a row gives zeros.",
        "An index equal to `padding_idx` is excluded from its bag. A negative `padding_idx` names no row. That "
        "follows the kernels. Upstream's golden counts a negative `padding_idx` from the end, including the default "
        "of -1.",
        "Among equal maxima, the first is chosen. On ascend950, as in torch, a NaN is chosen only if it is the first "
        "in its bag. The older kernels replace the NaN with the next row, and no document defines this. So on those "
        "SoCs, a maximum over a NaN is not judged.",
        "The other outputs follow the kernels of each SoC. On ascend950, max_indices is -1 for a bag without a row "
        "and is written only for a maximum. Before ascend950, max_indices is 0 for such a bag. If the mode is not a "
        "maximum, max_indices there is a copy of bag_size, which is all zeros for a sum.",
        "Upstream's golden follows torch for the other outputs instead: zeros in bag_size for a sum, no element there "
        "for the last offset, and 0 in max_indices for a bag without a row.",
        "Only ascend950 accepts a matrix of indices. Each row is then a bag, whatever offsets contains. ascend950 "
        "also accepts per_sample_weights for a mean or a maximum, and ignores them.",
        "`scale_grad_by_freq` and `sparse` have no effect in the code. The document requires both to be false, so "
        "they are not factors.",
    ),
)
def embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    per_sample_weights: Tensor | None,
    output: TensorSpec,
    offset2bag: TensorSpec,
    bag_size: TensorSpec,
    max_indices: TensorSpec,
    soc: str,
    mode: int = SUM,
    include_last_offset: bool = False,
    padding_idx: int = -1,
) -> tuple[Any, ...]:
    (count, width), named = output.shape, indices.data.reshape(-1).astype(np.int64)
    starts = np.arange(count) * indices.shape[1] if len(indices.shape) == 2 else offsets.data.reshape(-1)[:count]
    owners = np.repeat(np.arange(count), np.diff(starts.astype(np.int64), append=named.size).astype(np.int64))
    kept = named != padding_idx
    counts = np.bincount(owners[kept], minlength=count)
    reported = _as(bag_size, counts * (mode != SUM or soc == socs.ASCEND950))
    if is_max(mode):
        maxima, winners = _maxima(weight, named[kept], owners[kept], counts, soc)
        winners = MaskedResult(_as(max_indices, winners.elements), winners.undefined)
        return maxima, _as(offset2bag, owners), reported, winners
    terms = declare.bounded(Tensor(weight.dtype, weight.data[named[kept]]))
    if per_sample_weights is not None and mode == SUM:
        terms = terms * declare.bounded(per_sample_weights).reshape(-1)[kept][:, None]
    divisor = np.maximum(counts, 1)[:, None] if mode == MEAN else 1
    sums = declare.add_at(output.shape, owners[kept, None] * width + np.arange(width), terms, divisor=divisor)
    copy = np.resize(reported, max_indices.shape).astype(max_indices.dtype.storage)
    return sums, _as(offset2bag, owners), reported, MaskedResult(copy, np.full(copy.shape, soc == socs.ASCEND950))


@embedding_bag.in_torch
def _in_torch(
    weight: "torch.Tensor",
    indices: "torch.Tensor",
    offsets: "torch.Tensor",
    per_sample_weights: "torch.Tensor | None",
    mode: int,
    padding_idx: int,
    soc: str,
    **outputs: Any,
) -> tuple["torch.Tensor", ...]:
    count, rows = outputs["output"].shape[0], indices.long().flatten()
    places = torch.arange(len(rows), device=rows.device)
    starts = (
        places.new_ones(count).cumsum(0).sub(1) * indices.shape[1]
        if indices.dim() == 2
        else offsets.long().flatten()[:count]
    )
    owners = torch.searchsorted(starts, places, right=True) - 1
    sizes = rows.new_zeros(count + 1).index_add(0, owners, rows.ne(padding_idx).long())
    output = weight.new_zeros(outputs["output"].shape, dtype=torch.float32)
    winners = output.long()
    if len(rows) and output.numel():
        scales = per_sample_weights.float().flatten() if per_sample_weights is not None and mode == SUM else None
        skipped = padding_idx if 0 <= padding_idx < len(weight) else -1
        kind = MAX if is_max(mode) else mode
        output, _, _, winners = torch.ops.aten._embedding_bag(
            weight.float(), rows, starts, False, kind, False, scales, False, skipped
        )
    if is_max(mode):
        winners = winners.masked_fill(sizes[:count, None] == 0, -1 if soc == socs.ASCEND950 else 0)
    sizes = sizes * (mode != SUM or soc == socs.ASCEND950)

    def laid_out(name: str, numbers: "torch.Tensor") -> "torch.Tensor":
        spec = outputs[name]
        flat = torch.cat([numbers.flatten(), numbers.new_zeros(spec.size)])
        return flat[: spec.size].reshape(spec.shape).to(declare.torch_dtype(spec.dtype))

    last = laid_out("max_indices", winners if is_max(mode) else sizes)
    return output, laid_out("offset2bag", owners), laid_out("bag_size", sizes), last


@embedding_bag.factors
def _factors(
    dtype: DType,
    shape: declare.Shape,
    include_last_offset: bool,
    bag_count: Count = 5,
    bag_length: Count = 3,
    sizes: bags.Sizes = "uneven",
    matrix: Flag = False,
    index: declare.indices.Pattern = "random",
    indices_dtype: DTypeName = dtypes.INT64,
    offsets_dtype: DTypeName = dtypes.INT64,
    weighted: Flag = False,
) -> declare.Arguments:
    """
    `shape` is the shape of weight. There are `bag_count` times `bag_length` indices with the pattern `index`, and
    `sizes` says how they are divided among the bags. With `matrix`, each bag is a row. `weighted` gives
    per_sample_weights.
    """
    total, count = bag_count * bag_length, bag_count + include_last_offset
    lengths = (bag_count, bag_length) if matrix else (total,)
    rows = declare.indices.tensor(indices_dtype, lengths, math.prod(shape[:1]), index)
    starts = bags.starts(offsets_dtype, count, total, "equal" if matrix else sizes, with_end=include_last_offset)
    return {
        "indices": rows if indices_dtype in declare.indices.DTYPES else TensorSpec(indices_dtype, lengths),
        "offsets": TensorSpec(offsets_dtype, (count,), starts),
        "per_sample_weights": TensorSpec(dtype, lengths) if weighted else None,
    }


HISTORY = [declare.added_check("9.1.0", "one_index_dtype"), declare.rewritten_checks("9.0.0", socs=socs.ASCEND950)]
