"""Split: cut a tensor along one axis into a list of chunks, of one size or of given sizes."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Count, DTypeName, Ints, Tensor, TensorSpec, dtypes, shapes, socs, torch

from ._movement import Specs, keeps_format, pieces

_EVERYWHERE: tuple[declare.DType, ...] = (*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE)
DTYPES = dict.fromkeys((socs.ASCEND310P, socs.ASCEND910, *socs.A2_A3), _EVERYWHERE)
DTYPES[socs.ASCEND950] = (*_EVERYWHERE, *dtypes.WIDE_UNSIGNED)
_NODE = declare.Node("y", declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE_UNSIGNED))
_LOOPED_PAST_32 = (dtypes.FLOAT16, dtypes.FLOAT32, dtypes.INT64, dtypes.INT8, dtypes.UINT8)


def _wrong_count(self: TensorSpec, split_sections: int | None, out: Specs, inferred_out: Specs) -> declare.ErrorStatus:
    """161002. aclnnSplitTensor does not check for too many tensors, and does not check at all if self is empty."""
    is_checked = split_sections is None or (self.size and len(out) < len(inferred_out))
    return declare.INVALID if is_checked else declare.UNCHECKED


def _wrong_shape(self: TensorSpec, split_sections: int | None, dim: int, out: Specs, soc: str) -> declare.ErrorStatus:
    """
    161002; 561103 where the API copies chunk by chunk, as it does for one chunk or very many chunks. Unchecked if self
    is empty.
    """
    if self.size == 0:
        return declare.UNCHECKED
    if len(out) > 512 or (len(out) == 1 and split_sections in (None, self.shape[dim])):
        return declare.INNER_ERROR
    loops = self.dtype in _LOOPED_PAST_32 or (self.dtype == dtypes.BFLOAT16 and soc in socs.A2_A3)
    if len(out) <= 32 or soc == socs.ASCEND950 or not loops:
        return declare.INVALID
    has_second_kernel = split_sections is None and len(out) <= 64 and soc in socs.A2_A3  # for some large shapes
    return declare.ErrorStatus((161002, 561103)) if has_second_kernel else declare.INNER_ERROR


@declare.rule("split_sections is 0 if and only if the axis is empty", needs=["one_way", "dim_range"])
def sections_zero(self: TensorSpec, split_sections: int | None, dim: int) -> bool:
    return split_sections is None or (split_sections == 0) == (self.shape[dim] == 0)


@declare.rule("split_size adds up to the length of the axis", needs=["one_way", "dim_range"])
def sizes_sum(self: TensorSpec, split_size: Ints | None, dim: int) -> bool:
    return split_size is None or sum(split_size) == self.shape[dim]


@declare.rule("split_size has one item or more, and no negative item", declare.UNCHECKED, needs=[sizes_sum])
def sizes_usable(split_size: Ints | None) -> bool:
    return split_size is None or min(split_size, default=-1) >= 0


@declare.rule("the SoC supports the dtype of each tensor of out")
def out_dtype(self: TensorSpec, out: Specs, soc: str) -> bool:
    return self.dtype not in DTYPES[soc] or {each.dtype for each in out} <= set(DTYPES[soc])


@declare.rule("with split_sections, all tensors of out have the same dtype", needs=[out_dtype])
def out_dtypes_agree(split_sections: int | None, out: Specs) -> bool:
    return split_sections is None or len({each.dtype for each in out}) == 1


@declare.rule("out has one tensor for each chunk", _wrong_count)
def out_count(self: TensorSpec, out: Specs, inferred_out: Specs) -> bool:
    return len(out) == len(inferred_out)


@declare.rule("each tensor of out has the shape of its chunk", _wrong_shape, needs=[out_count])
def out_shape(out: Specs, inferred_out: Specs) -> bool:
    return all(map(declare.alike, out, inferred_out))


def _sizes(length: int, split_sections: int | None, split_size: Ints | None) -> Ints:
    if not split_sections:
        return split_size or (length,)
    whole, rest = divmod(length, split_sections)
    declare.check_readable(whole)
    return (split_sections,) * whole + (rest,) * (rest > 0) or (0,)


def _infer(self: TensorSpec, split_sections: int | None, split_size: Ints | None, dim: int) -> Specs:
    sizes = _sizes(self.shape[dim], split_sections, split_size)
    chunk_shapes = {size: shapes.with_length(self.shape, dim, size) for size in set(sizes)}
    chunks = {size: TensorSpec(self.dtype, shape, format=self.format) for size, shape in chunk_shapes.items()}
    return tuple(chunks[size] for size in sizes)


def _factors(
    dtype: declare.DType,
    shape: declare.Shape,
    dim: int,
    by: Literal["sizes", "sections"] = "sizes",
    others: tuple[Count, ...] = (2,),
    count: Count | None = None,
    out_dtype: DTypeName | None = None,
    range: declare.Range | None = None,
) -> Arguments:
    """
    `shape` is the shape of the first chunk, and `others` has the length on `dim` of each further chunk.

    `count` repeats or shortens that list of chunks. `by` chooses the API: with `sections`, every chunk is like the
    first, except that the last may be shorter.
    """
    on_axis = shapes.has_axis(len(shape), dim)
    sizes = [each[dim] if on_axis else 1 for each in pieces(shape, dim, others, count)]
    if by == "sections":
        sizes = [*sizes[:1] * (len(sizes) - 1), min(sizes[0], sizes[-1] or sizes[0])] if sizes[0] else [0]
    whole = shapes.with_length(shape, dim, sum(sizes)) if on_axis else shape
    return {
        "self": declare.random_tensor(dtype, whole, range, DTYPES[socs.ASCEND950]),
        **({"split_sections": sizes[0]} if by == "sections" else {"split_size": tuple(sizes)}),
        **({"out": ({"dtype": out_dtype},) * len(sizes)} if out_dtype else {}),
    }


def _read_split_v(size_splits: TensorSpec, split_dim: TensorSpec, num_split: int | None = None) -> Arguments:
    return {"split_size": tuple(size_splits.integers()), "dim": split_dim.integers()[0]}


def _write_split_v(
    self: TensorSpec, split_sections: int | None, split_size: Ints | None, dim: int, out: Specs
) -> Arguments:
    if any(each.dtype != self.dtype for each in out):
        raise declare.NotCoveredError("the API casts the chunks after the kernel has made them")
    sizes = _sizes(self.shape[dim], split_sections, split_size)
    split_dim = declare.constant(dtypes.INT32, [dim % self.rank])
    return {"size_splits": declare.constant(dtypes.INT64, sizes), "split_dim": split_dim, "num_split": len(sizes)}


def _read_split(x: TensorSpec, split_dim: TensorSpec, num_split: int) -> Arguments:
    dim = split_dim.integers()[0]
    if not shapes.has_axis(x.rank, dim) or num_split < 1 or x.shape[dim] % num_split:
        raise declare.NotCoveredError("num_split must divide the length of an axis")
    return {"split_size": (x.shape[dim] // num_split,) * num_split, "dim": dim}


@declare.operator(
    aclnn=[
        declare.aclnn(
            "aclnnSplitTensor(aclTensor *self, uint64_t splitSections, int64_t dim, aclTensorList *out)",
            when=lambda split_sections: split_sections is not None,
        ),
        "aclnnSplitWithSize(aclTensor *self, aclIntArray *splitSize, int64_t dim, aclTensorList *out)",
    ],
    graph=[
        declare.Kernel(
            "split_v", {"x": "self", "size_splits": None, "split_dim": None}, _read_split_v, _write_split_v, node=_NODE
        ),
        # Neither API calls this kernel. It is asked to write only what split_v cannot take, and fails alike.
        declare.Kernel("split", {"split_dim": None, "x": "self"}, _read_split, _write_split_v, node=None),
    ],
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.tensor(_infer, listed=True, needs=[sections_zero, sizes_usable])},
    attributes=[declare.Attribute("split_sections", Count, optional=True)],
    rules=[
        *declare.exactly_one("split_size", "split_sections", names=("sizes_not_null", "one_way")),
        declare.rank_at_most(["self", "out"]),
        declare.axis_in_range("dim", "self"),
        sections_zero,
        sizes_sum,
        sizes_usable,
        out_dtype,
        out_dtypes_agree,
        out_count,
        out_shape,
    ],
    factors=_factors,
    no_factors=["split_sections", "split_size"],
    axis="dim",
    quantities=[declare.size_of("number_of_chunks", "out"), *declare.around_axis("self", "dim")],
    well_defined=[keeps_format],
    notes=(
        "The chunks are copies, compared bit for bit. `split_sections` is the size of a chunk, not their number.",
        "Unlike in torch, an out of another dtype gets its chunk converted as by the operator `cast`, and an empty "
        "axis accepts only `split_sections` 0.",
        "The dtypes follow the code. The docs add uint16, uint32 and uint64 before ascend950, and omit bfloat16 on "
        "ascend310p and ascend910.",
        "The docs do not offer aclnnSplitWithSize on ascend310p, nor before ascend950 for more than 32 chunks of "
        "float64 or a complex dtype. The code rejects neither.",
        "aclnn_split_tensor.cpp dereferences a null member of out. That crash is a known failure.",
    ),
)
def split(
    self: Tensor, out: Specs, soc: str, split_sections: int | None, split_size: Ints | None = None, dim: int = 0
) -> tuple[declare.MaskedResult, ...]:
    chunks = np.split(self.data, np.cumsum(_sizes(self.shape[dim], split_sections, split_size))[:-1], dim)
    return tuple(
        declare.casts.cast(Tensor(self.dtype, chunk.reshape(spec.shape).copy()), spec.dtype, soc)
        for chunk, spec in zip(chunks, out, strict=True)
    )


@split.in_torch
def _in_torch(
    self: "torch.Tensor",
    split_sections: int | None,
    split_size: Ints | None,
    dim: int,
    out: Specs,
    dtypes: Arguments,
) -> tuple["torch.Tensor", ...]:
    dtype, size = dtypes["self"], min(split_sections or 0, self.shape[dim])
    chunks = torch.split(self, size if split_size is None else list(split_size), dim)
    return tuple(
        (chunk if spec.dtype == dtype else declare.torch_cast(declare.torch_values(chunk, dtype), spec.dtype))
        .contiguous()
        .reshape(spec.shape)
        for chunk, spec in zip(chunks, out, strict=True)
    )


HISTORY = [declare.added_check("9.1.0", "out_dtypes_agree")]
