"""Split: cut a tensor along one axis into a list of chunks, of one size or of given sizes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from opgold.golden.numerics.casts import cast
from opgold.golden.numerics.sums import MaskedResult
from opgold.golden.numerics.torch_tensors import torch_cast, torch_values
from opgold.golden.ops.movement._movement import pieces
from opgold.golden.spec import lists
from opgold.golden.spec.constraints import alike, rank_at_most
from opgold.golden.spec.fields import Count, DTypeName, Int, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import listed, random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output, as_list
from opgold.golden.spec.rules import INNER_ERROR, INVALID, NULL_POINTER, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import (
    BASIC,
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    INT8,
    INT32,
    INT64,
    UINT8,
    WIDE,
    WIDE_UNSIGNED,
)
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import around, has_axis, with_length, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec, check_readable
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

_EVERYWHERE = (*BASIC, BFLOAT16, *WIDE)
DTYPES = {**dict.fromkeys((ASCEND310P, ASCEND910, *A2_A3), _EVERYWHERE), ASCEND950: (*_EVERYWHERE, *WIDE_UNSIGNED)}
_LOOPED_PAST_32 = (FLOAT16, FLOAT32, INT64, INT8, UINT8)
Specs = tuple[TensorSpec, ...]


def _wrong_count(self: TensorSpec, split_sections: int | None, out: Specs, inferred_out: Specs) -> ErrorStatus:
    """161002. aclnnSplitTensor does not check for too many, nor at all if self is empty."""
    return INVALID if split_sections is None or (self.size and len(out) < len(inferred_out)) else UNCHECKED


def _wrong_shape(self: TensorSpec, split_sections: int | None, dim: int, out: Specs, soc: str) -> ErrorStatus:
    """161002; 561103 where the API copies chunk by chunk, as for one or very many. Unchecked if self is empty."""
    if self.size == 0:
        return UNCHECKED
    if len(out) > 512 or (len(out) == 1 and split_sections in (None, self.shape[dim])):
        return INNER_ERROR
    loops = soc != ASCEND950 and (self.dtype in _LOOPED_PAST_32 or (self.dtype == BFLOAT16 and soc in A2_A3))
    if len(out) <= 32 or not loops:
        return INVALID
    has_second_kernel = split_sections is None and len(out) <= 64 and soc in A2_A3  # for some large shapes
    return ErrorStatus((161002, 561103)) if has_second_kernel else INNER_ERROR


@rule("without split_sections, split_size is not null", NULL_POINTER)
def sizes_not_null(split_sections: int | None, split_size: Ints | None) -> bool:
    return split_sections is not None or split_size is not None


@rule("split_sections and split_size are not both given", UNCHECKED, needs=[sizes_not_null])
def one_way(split_sections: int | None, split_size: Ints | None) -> bool:
    return split_sections is None or split_size is None


@rule("dim is in [-rank, rank - 1]", INVALID)
def dim_range(self: TensorSpec, dim: int) -> bool:
    return has_axis(self.rank, dim)


@rule("split_sections is 0 exactly if the axis is empty", INVALID, needs=[one_way, dim_range])
def sections_zero(self: TensorSpec, split_sections: int | None, dim: int) -> bool:
    return split_sections is None or (split_sections == 0) == (self.shape[dim] == 0)


@rule("split_size adds up to the length of the axis", INVALID, needs=[one_way, dim_range])
def sizes_sum(self: TensorSpec, split_size: Ints | None, dim: int) -> bool:
    return split_size is None or sum(split_size) == self.shape[dim]


@rule("split_size has one item or more, and no negative one", UNCHECKED, needs=[sizes_sum])
def sizes_usable(split_size: Ints | None) -> bool:
    return split_size is None or min(split_size, default=-1) >= 0


@rule("the SoC supports the dtype of each of out", INVALID)
def out_dtype(self: TensorSpec, out: Specs, soc: str) -> bool:
    return self.dtype not in DTYPES[soc] or {each.dtype for each in out} <= set(DTYPES[soc])


@rule("with split_sections, all of out have one dtype", INVALID, needs=[out_dtype])
def out_dtypes_agree(split_sections: int | None, out: Specs) -> bool:
    return split_sections is None or len({each.dtype for each in out}) == 1


@rule("out has one tensor for each chunk", _wrong_count)
def out_count(self: TensorSpec, out: Specs, inferred_out: Specs) -> bool:
    return len(out) == len(inferred_out)


@rule("each of out has the shape of its chunk", _wrong_shape, needs=[out_count])
def out_shape(out: Specs, inferred_out: Specs) -> bool:
    return all(map(alike, out, inferred_out))


def _sizes(length: int, split_sections: int | None, split_size: Ints | None) -> Ints:
    if not split_sections:
        return split_size or (length,)
    whole, rest = divmod(length, split_sections)
    check_readable(whole)
    return (split_sections,) * whole + (rest,) * (rest > 0) or (0,)


def infer(self: TensorSpec, split_sections: int | None, split_size: Ints | None, dim: int) -> Specs:
    sizes = _sizes(self.shape[dim], split_sections, split_size)
    chunks = {size: TensorSpec(self.dtype, with_length(self.shape, dim, size), format=self.format) for size in {*sizes}}
    return tuple(chunks[size] for size in sizes)


def reference(
    self: Tensor, split_sections: int | None, split_size: Ints | None, dim: int, out: Specs, soc: str
) -> tuple[MaskedResult, ...]:
    chunks = np.split(self.data, np.cumsum(_sizes(self.shape[dim], split_sections, split_size))[:-1], dim)
    return tuple(
        cast(Tensor(self.dtype, chunk.reshape(spec.shape).copy()), spec.dtype, soc)
        for chunk, spec in zip(chunks, out, strict=True)
    )


def in_torch(
    self: "torch.Tensor",
    split_sections: int | None,
    split_size: Ints | None,
    dim: int,
    out: Specs,
    dtypes: Mapping[str, DType],
) -> tuple["torch.Tensor", ...]:
    import torch

    dtype, size = dtypes["self"], min(split_sections or 0, self.shape[dim])
    chunks = torch.split(self, size if split_size is None else list(split_size), dim)
    return tuple(
        (chunk if spec.dtype == dtype else torch_cast(torch_values(chunk, dtype), spec.dtype))
        .contiguous()
        .reshape(spec.shape)
        for chunk, spec in zip(chunks, out, strict=True)
    )


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    by: Literal["sizes", "sections"] = "sizes",
    others: tuple[Count, ...] = (2,),
    count: Count | None = None,
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """
    `shape` is that of the first chunk, and `others` has the length on `dim` of each further one.

    `count` repeats or cuts that list of chunks. `by` chooses the API: with `sections`, every chunk is like the first,
    except that the last may be shorter.
    """
    shape, dim = with_rank_around(shape, dim, rank)
    on_axis = has_axis(len(shape), dim)
    sizes = [each[dim] if on_axis else 1 for each in pieces(shape, dim, others, count)]
    if by == "sections":
        sizes = [*sizes[:1] * (len(sizes) - 1), min(sizes[0], sizes[-1] or sizes[0])] if sizes[0] else [0]
    return {
        "self": random_tensor(
            dtype, with_length(shape, dim, sum(sizes)) if on_axis else shape, range, DTYPES[ASCEND950]
        ),
        **({"split_sections": sizes[0]} if by == "sections" else {"split_size": tuple(sizes)}),
        "dim": dim,
        **({"out": ({"dtype": out_dtype},) * len(sizes)} if out_dtype else {}),
    }


def number_of_chunks(out: Specs) -> int:
    return len(out)


def outer_size(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[0]


def inner_size(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[2]


def _has_no_null_member(split_sections: int | None, **given: Any) -> bool:
    """aclnnSplitTensor reads through a null member."""
    members = [given[name] for name in lists.members("out", given)]
    return split_sections is None or len(members) == 1 or all(members)


def _same_format(self: TensorSpec, out: Specs) -> bool:
    """The APIs have no check of formats, though their last copy may refuse a pair."""
    return all(each.format == self.format for each in out)


def _read_split_v(size_splits: TensorSpec, split_dim: TensorSpec, num_split: int | None = None) -> Arguments:
    return {"split_size": tuple(size_splits.integers()), "dim": split_dim.integers()[0]}


def _write_split_v(
    self: TensorSpec, split_sections: int | None, split_size: Ints | None, dim: int, out: Specs
) -> Arguments:
    if any(each.dtype != self.dtype for each in out):
        raise NotCoveredError("the API casts the chunks after the kernel has made them")
    sizes = _sizes(self.shape[dim], split_sections, split_size)
    return {
        "size_splits": listed(INT64, (len(sizes),), sizes),
        "split_dim": listed(INT32, (1,), [dim % self.rank]),
        "num_split": len(sizes),
    }


def _read_split(x: TensorSpec, split_dim: TensorSpec, num_split: int) -> Arguments:
    dim = split_dim.integers()[0]
    if not has_axis(x.rank, dim) or num_split < 1 or x.shape[dim] % num_split:
        raise NotCoveredError("num_split must divide the length of an axis")
    return {"split_size": (x.shape[dim] // num_split,) * num_split, "dim": dim}


def _write_split() -> Arguments:
    """Neither API calls this kernel, so it is asked only about what split_v cannot take."""
    raise NotCoveredError("the API casts the chunks after the kernel has made them")


def _api(name: str, sizes: Parameter, *, by_sections: bool) -> Api:
    def when(split_sections: int | None) -> bool:
        return (split_sections is not None) == by_sections

    self, dim = Parameter("self", CType.TENSOR, "self"), Parameter("dim", CType.INT64, "dim")
    return Api(name, (self, sizes, dim, Parameter("out", CType.TENSOR_LIST, "out")), when)


OPERATOR = Operator(
    name="split",
    inputs=(Input("self", copied=True),),
    attributes=(
        Attribute("split_sections", Count, optional=True),
        Attribute("split_size", Ints, pointer=True, optional=True),
        Attribute("dim", Int, default=0),
    ),
    outputs=(
        as_list(
            Output("out", infer, "exact", needs=(sections_zero, sizes_usable), checks_dtype=False, checks_shape=False)
        ),
    ),
    dtypes=DTYPES,
    rules=(
        sizes_not_null,
        one_way,
        rank_at_most(["self", "out"]),
        dim_range,
        sections_zero,
        sizes_sum,
        sizes_usable,
        out_dtype,
        out_dtypes_agree,
        out_count,
        out_shape,
    ),
    apis=(
        _api("aclnnSplitTensor", Parameter("splitSections", CType.UINT64, "split_sections"), by_sections=True),
        _api("aclnnSplitWithSize", Parameter("splitSize", CType.INT_ARRAY, "split_size"), by_sections=False),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(number_of_chunks, outer_size, inner_size),
    well_defined=(_has_no_null_member, _same_format),
    kernels=(
        Kernel("split_v", {"x": "self", "size_splits": None, "split_dim": None}, _read_split_v, _write_split_v),
        Kernel("split", {"split_dim": None, "x": "self"}, _read_split, _write_split),
    ),
    summary=__doc__,
    notes=(
        "The chunks are copies, compared bit for bit. `split_sections` is the size of a chunk, not their number.",
        "Unlike in torch, an out of another dtype gets its chunk converted as by cast, and an empty axis takes only "
        "`split_sections` 0.",
        "The dtypes follow the code. The docs add uint16, uint32 and uint64 before ascend950, and leave out bfloat16 "
        "on ascend310p and ascend910.",
        "The docs do not offer aclnnSplitWithSize on ascend310p, nor before ascend950 for more than 32 chunks of "
        "float64 or a complex dtype. The code refuses neither.",
        "A null member of out crashes upstream's aclnnSplitTensor, so no bundled or generated case has one.",
    ),
)
