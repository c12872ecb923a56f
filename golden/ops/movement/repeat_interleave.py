"""RepeatInterleave: repeat each slice along one axis, or each element of the flattened tensor."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Flag, Int, Ints, Rank, Shape
from opgold.golden.spec.input_specs import listed
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INNER_ERROR, INVALID, NULL_POINTER, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, INT32, INT64, WIDE_UNSIGNED
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import around, has_axis, with_length, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec, check_readable
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

Pattern = Literal["no_zero", "zero_first", "zero_last", "every_other_zero", "zeros_all_but_one", "one_long"]
_NO_AXIS = 1000  # the kernel's default


def _length(self: TensorSpec, dim: int | None) -> int:
    return self.size if dim is None else self.shape[dim]


def _total(self: TensorSpec, repeats: TensorSpec | None, int_repeats: int | None, dim: int | None) -> int:
    counts = repeats.integers() if repeats else [int_repeats or 0]
    return counts[0] * _length(self, dim) if len(counts) == 1 else sum(counts)


def _wrong_shape(
    self: TensorSpec, repeats: TensorSpec | None, int_repeats: int | None, dim: int | None, out: TensorSpec
) -> ErrorStatus:
    """161002; 561103 where the API only copies self. Unchecked where it finds nothing to write."""
    total = _total(self, repeats, int_repeats, dim)
    if self.size == 0 or (out.size if dim is None else total) == 0:
        return UNCHECKED
    if int_repeats == 1 or (repeats and repeats.size == 1 and dim is None and total == self.size):
        return UNCHECKED if self.size == out.size == 1 else INNER_ERROR
    return INVALID


@rule("without int_repeats, repeats is not null", NULL_POINTER)
def repeats_not_null(repeats: TensorSpec | None, int_repeats: int | None) -> bool:
    return repeats is not None or int_repeats is not None


@rule("repeats and int_repeats are not both given", UNCHECKED, needs=[repeats_not_null])
def one_way(repeats: TensorSpec | None, int_repeats: int | None) -> bool:
    return repeats is None or int_repeats is None


@rule("repeats is int32 or int64", INVALID)
def repeats_dtype(repeats: TensorSpec | None) -> bool:
    return repeats is None or repeats.dtype in (INT32, INT64)


@rule("repeats has rank 0 or 1", INVALID)
def repeats_rank(repeats: TensorSpec | None) -> bool:
    return repeats is None or repeats.rank <= 1


@rule("dim is in [-rank, rank - 1]", INVALID)
def dim_range(self: TensorSpec, dim: int | None) -> bool:
    return dim is None or has_axis(self.rank, dim)


@rule("repeats has one count, or one for each slice", INVALID, needs=[one_way, repeats_rank, dim_range])
def repeats_length(self: TensorSpec, repeats: TensorSpec | None, dim: int | None) -> bool:
    return repeats is None or repeats.size in (1, _length(self, dim))


@rule("int_repeats is not negative", INVALID)
def int_not_negative(int_repeats: int | None) -> bool:
    return (int_repeats or 0) >= 0


@rule("no count in repeats is negative", UNCHECKED, needs=[repeats_dtype])
def counts_not_negative(repeats: TensorSpec | None) -> bool:
    return repeats is None or bool(repeats.elements().min(initial=0) >= 0)


_COUNTABLE = (repeats_length, int_not_negative, counts_not_negative)


@rule("output_size is the length of the repeated axis", UNCHECKED, needs=_COUNTABLE)
def output_size_fits(
    self: TensorSpec, repeats: TensorSpec | None, int_repeats: int | None, dim: int | None, output_size: int | None
) -> bool:
    return output_size is None or output_size == _total(self, repeats, int_repeats, dim)


def infer(self: TensorSpec, repeats: TensorSpec | None, int_repeats: int | None, dim: int | None) -> TensorSpec:
    total = _total(self, repeats, int_repeats, dim)
    return TensorSpec(self.dtype, (total,) if dim is None else with_length(self.shape, dim, total))


def reference(self: Tensor, repeats: Tensor | None, int_repeats: int | None, dim: int | None) -> Array:
    return np.repeat(self.data, repeats.data.reshape(-1) if repeats else int_repeats or 0, dim)


def in_torch(
    self: "torch.Tensor", repeats: "torch.Tensor | None", int_repeats: int | None, dim: int | None
) -> "torch.Tensor":
    return self.repeat_interleave(int_repeats or 0 if repeats is None else repeats, dim)


def _counts(pattern: Pattern, length: int) -> Array:
    check_readable(length)
    counts, middle = np.resize([2, 3, 1, 5, 4], length), length // 2
    zeros = {
        "zero_first": [slice(1)],
        "zero_last": [slice(-1, None)],
        "every_other_zero": [slice(1, None, 2)],
        "zeros_all_but_one": [slice(middle), slice(middle + 1, None)],
    }
    for span in zeros.get(pattern, ()):
        counts[span] = 0
    if pattern == "one_long":  # half of the work falls to one slice
        counts[middle : middle + 1] = counts.sum()
    return counts


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    flat: Flag = False,
    repeats: Pattern | Int | Ints = "no_zero",
    as_tensor: Flag = False,
    repeats_dtype: DTypeName = INT64,
) -> Arguments:
    """
    `flat` leaves `dim` out.

    `repeats` is a pattern of counts, a list, or one number. That goes as `int_repeats`, or `as_tensor` of rank 0. Along
    `dim`, a list of several counts sets the length of the axis.
    """
    shape, dim = with_rank_around(shape, dim, rank)
    if isinstance(repeats, tuple) and len(repeats) > 1 and not flat and has_axis(len(shape), dim):
        shape = with_length(shape, dim, len(repeats))
    self = TensorSpec(dtype, shape)
    given = {"self": self, "dim": None if flat else dim}
    if isinstance(repeats, int):
        return given | ({"repeats": listed(repeats_dtype, (), [repeats])} if as_tensor else {"int_repeats": repeats})
    counts = repeats if isinstance(repeats, tuple) else _counts(repeats, _slices(self, None if flat else dim)).tolist()
    return given | {"repeats": listed(repeats_dtype, (len(counts),), counts)}


def _slices(self: TensorSpec, dim: int | None) -> int:
    return self.size if dim is None else around(self.shape, dim)[1]


def outer_size(self: TensorSpec, dim: int | None) -> int:
    return 1 if dim is None else around(self.shape, dim)[0]


def number_of_slices(self: TensorSpec, dim: int | None) -> int:
    return _slices(self, dim)


def inner_size(self: TensorSpec, dim: int | None) -> int:
    return 1 if dim is None else around(self.shape, dim)[2]


def _output_size(
    self: TensorSpec | None,
    repeats: TensorSpec | None,
    int_repeats: int | None,
    dim: int | None,
    output_size: int | None,
    out: TensorSpec | None,
) -> int:
    """Where a negative case leaves nothing to count, it agrees with out, so that only the broken rule is at fault."""
    if output_size is not None:
        return output_size
    is_countable = self and (repeats or int_repeats is not None) and (dim is None or has_axis(self.rank, dim))
    is_countable = is_countable and (repeats is None or repeats.dtype in (INT32, INT64))
    if self and is_countable and 0 <= (total := _total(self, repeats, int_repeats, dim)) < 2**63:
        return total
    return _slices(out, dim) if out else 1


def _read_api(outputSize: int | None = None) -> Arguments:
    return {} if outputSize is None else {"output_size": outputSize}


def _api(name: str, *, by_int: bool, with_dim: bool) -> Api:
    def when(int_repeats: int | None, dim: int | None) -> bool:
        return (int_repeats is not None, dim is not None) == (by_int, with_dim)

    parameters = (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("repeats", CType.INT64, "int_repeats") if by_int else Parameter("repeats", CType.TENSOR, "repeats"),
        *[Parameter("dim", CType.INT64, "dim")] * with_dim,
        Parameter("outputSize", CType.INT64, _output_size),
        Parameter("out", CType.TENSOR, "out"),
    )
    return Api(name, parameters, when, read=_read_api, worked_out=("outputSize",))


def _read_kernel(axis: int = _NO_AXIS) -> Arguments:
    return {} if axis == _NO_AXIS else {"dim": axis}


def _write_kernel(int_repeats: int | None, dim: int | None) -> Arguments:
    if dim is None:
        raise NotCoveredError("the API flattens self before the kernel sees it")
    return {"axis": dim} | ({} if int_repeats is None else {"repeats": listed(INT64, (1,), [int_repeats])})


def _plain_format(self: TensorSpec, out: TensorSpec) -> bool:
    """The APIs have no check of formats, though their last copy may refuse a pair."""
    return self.format == out.format


OPERATOR = Operator(
    name="repeat_interleave",
    inputs=(Input("self", copied=True), Input("repeats", optional=True, read_by_contract=True)),
    attributes=(
        Attribute("int_repeats", Int, optional=True),
        Attribute("dim", Int, optional=True),
        Attribute("output_size", Int, optional=True),
    ),
    outputs=(Output("out", infer, "exact", needs=_COUNTABLE, wrong_shape=_wrong_shape),),
    dtypes={**dict.fromkeys(A2_A3, (*BASIC, BFLOAT16)), ASCEND950: (*BASIC, BFLOAT16, *WIDE_UNSIGNED)},
    rules=(
        repeats_not_null,
        one_way,
        repeats_dtype,
        repeats_rank,
        rank_at_most(["self"]),
        dim_range,
        repeats_length,
        int_not_negative,
        counts_not_negative,
        output_size_fits,
    ),
    apis=(
        _api("aclnnRepeatInterleave", by_int=False, with_dim=False),
        _api("aclnnRepeatInterleaveWithDim", by_int=False, with_dim=True),
        _api("aclnnRepeatInterleaveInt", by_int=True, with_dim=False),
        _api("aclnnRepeatInterleaveIntWithDim", by_int=True, with_dim=True),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, number_of_slices, inner_size),
    well_defined=(_plain_format,),
    kernels=(Kernel("repeat_interleave", {"x": "self", "repeats": "repeats"}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "The result is a copy, compared bit for bit.",
        "A case gives the tensor `repeats` or the number `int_repeats`. Without `dim`, self is flattened.",
        "`output_size` is the length of the repeated axis, and is worked out unless the case gives it. Unlike torch, "
        "the APIs trust it, and do not look for negative counts in a tensor.",
        "uint16, uint32 and uint64 on ascend950 follow the code; the docs leave them out.",
    ),
)
