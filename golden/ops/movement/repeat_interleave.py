"""RepeatInterleave: repeat each slice along one axis, or each element of the flattened tensor."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Arguments, DTypeName, Flag, Int, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _counts
from ._movement import keeps_format

DTYPES = declare.on_socs((*dtypes.BASIC, dtypes.BFLOAT16), on_950=dtypes.WIDE_UNSIGNED, without=socs.BEFORE_A2)
Pattern = Literal["no_zero", "zero_first", "zero_last", "every_other_zero", "zeros_all_but_one", "one_long"]
_COUNTABLE = ("repeats_length", "int_not_negative", "counts_not_negative")
_NO_AXIS = 1000  # the kernel's default
_NODE = declare.Node("y", {socs.ASCEND950: DTYPES[socs.ASCEND950]}, checks={"dim_range": True})


def _total(self: TensorSpec, repeats: TensorSpec | None, int_repeats: int | None, dim: int | None) -> int:
    counts = _counts.of_tensor(repeats) if repeats else [int_repeats or 0]
    return _counts.total(counts) * (1 if len(counts) != 1 else self.size if dim is None else self.shape[dim])


def _wrong_shape(
    self: TensorSpec,
    repeats: TensorSpec | None,
    int_repeats: int | None,
    dim: int | None,
    output_size: int | None,
    out: TensorSpec,
) -> declare.ErrorStatus:
    """
    161002; 561103 where the API only copies self. Unchecked if the API finds nothing to write, and if out agrees with a
    wrong output_size.
    """
    total = _output_size(self, repeats, int_repeats, dim, output_size, out)
    if self.size == 0 or (out.size if dim is None else total) == 0:
        return UNCHECKED
    if int_repeats == 1 or (repeats and repeats.size == 1 and dim is None and total == self.size):
        copied = (self.size,) if dim is None else self.shape
        return UNCHECKED if self.size == out.size == 1 or out.shape == copied else declare.INNER_ERROR
    trusted = (total,) if dim is None else shapes.with_length(self.shape, dim, total)
    return UNCHECKED if out.shape == trusted else declare.INVALID


@declare.rule("repeats has one count, or one for each slice", needs=["one_way", "repeats_rank", "dim_range"])
def repeats_length(self: TensorSpec, repeats: TensorSpec | None, dim: int | None) -> bool:
    return repeats is None or repeats.size in (1, shapes.around(self.shape, dim)[1])


@declare.rule("output_size is the length of the repeated axis", UNCHECKED)
def output_size_fits(inferred_out: TensorSpec, dim: int | None, output_size: int) -> bool:
    return output_size == inferred_out.shape[dim or 0]


def _infer(self: TensorSpec, repeats: TensorSpec | None, int_repeats: int | None, dim: int | None) -> TensorSpec:
    total = _total(self, repeats, int_repeats, dim)
    return TensorSpec(self.dtype, (total,) if dim is None else shapes.with_length(self.shape, dim, total))


def _build(
    dtype: DTypeName,
    shape: declare.Shape,
    rank: declare.Rank | None = None,
    dim: Int = 0,
    flat: Flag = False,
    repeats: Pattern | Int | declare.Ints = "no_zero",
    as_tensor: Flag = False,
    repeats_dtype: DTypeName = dtypes.INT64,
) -> Arguments:
    """
    `flat` omits `dim`.

    `repeats` is a pattern of counts, a list, or one number. One number is passed as `int_repeats`, or with `as_tensor`
    as a tensor of rank 0. Along `dim`, a list of several counts sets the length of the axis.
    """
    shape, dim = shapes.with_rank_around(shape, dim, rank)
    if isinstance(repeats, tuple) and len(repeats) > 1 and not flat and shapes.has_axis(len(shape), dim):
        shape = shapes.with_length(shape, dim, len(repeats))
    self, axis = TensorSpec(dtype, shape), None if flat else dim
    if isinstance(repeats, int) and not as_tensor:
        return {"self": self, "dim": axis, "int_repeats": repeats}
    counts = _counts.of_level(repeats, shapes.around(shape, axis)[1])
    return {"self": self, "dim": axis, "repeats": _counts.tensor(repeats_dtype, repeats, counts)}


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
    is_countable = self and (repeats or int_repeats is not None) and (dim is None or shapes.has_axis(self.rank, dim))
    is_countable = is_countable and (repeats is None or repeats.dtype in (dtypes.INT32, dtypes.INT64))
    if self and is_countable and 0 <= (total := _total(self, repeats, int_repeats, dim)) < 2**63:
        return total
    return shapes.around(out.shape, dim)[1] if out else 1


def _api(name: str, parameters: str) -> declare.Prototype:
    """`parameters` are those in which the four functions differ."""
    by_int, with_dim = "int64_t repeats" in parameters, "int64_t dim" in parameters

    def when(int_repeats: int | None, dim: int | None) -> bool:
        return (int_repeats is not None, dim is not None) == (by_int, with_dim)

    prototype = f"{name}(aclTensor *self, {parameters}, int64_t outputSize, aclTensor *out)"
    names: Arguments = {"repeats": "int_repeats" if by_int else "repeats", "outputSize": _output_size}
    return declare.aclnn(prototype, names, when=when, read=_counts.read_output_size, worked_out=("outputSize",))


def _read_kernel(axis: int = _NO_AXIS) -> Arguments:
    return {} if axis == _NO_AXIS else {"dim": axis}


def _write_kernel(int_repeats: int | None, dim: int | None) -> Arguments:
    if dim is None:
        raise declare.NotCoveredError("the API flattens self before the kernel sees it")
    return {"axis": dim} | ({} if int_repeats is None else {"repeats": declare.constant(dtypes.INT64, [int_repeats])})


@declare.operator(
    aclnn=[
        _api("aclnnRepeatInterleave", "aclTensor *repeats"),
        _api("aclnnRepeatInterleaveWithDim", "aclTensor *repeats, int64_t dim"),
        _api("aclnnRepeatInterleaveInt", "int64_t repeats"),
        _api("aclnnRepeatInterleaveIntWithDim", "int64_t repeats, int64_t dim"),
    ],
    graph=declare.Kernel(
        "repeat_interleave", {"x": "self", "repeats": "repeats"}, _read_kernel, _write_kernel, node=_NODE
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, copied=True),
        "repeats": declare.tensor(optional=True, read_by_contract=True),
    },
    outputs={"out": declare.tensor(_infer, needs=_COUNTABLE, wrong_shape=_wrong_shape)},
    attributes=[declare.Attribute(name, Int, optional=True) for name in ("int_repeats", "dim", "output_size")],
    rules=[
        *declare.exactly_one("repeats", "int_repeats", names=("repeats_not_null", "one_way")),
        declare.dtype_in("repeats", declare.indices.DTYPES).if_given("repeats"),
        declare.rank_in("repeats", (0, 1)).if_given("repeats"),
        declare.rank_at_most(["self"]),
        declare.axis_in_range("dim", "self").if_given("dim"),
        repeats_length,
        declare.at_least("int_repeats", 0).if_given("int_repeats").but(name="int_not_negative"),
        _counts.counts_not_negative,
        output_size_fits,
    ],
    build=_build,
    quantities=declare.around_axis("self", "dim", "number_of_slices"),
    well_defined=[keeps_format],
    notes=(
        "A case gives the tensor `repeats` or the number `int_repeats`. Without `dim`, self is flattened.",
        "`output_size` is the length of the repeated axis, and is computed unless the case gives it. Unlike torch, "
        "the APIs do not verify it, and do not check for negative counts in a tensor.",
        "uint16, uint32 and uint64 on ascend950 follow the code; the docs omit them.",
    ),
)
def repeat_interleave(self: Tensor, repeats: Tensor | None, int_repeats: int | None, dim: int | None) -> declare.Array:
    return np.repeat(self.data, repeats.data.reshape(-1) if repeats else int_repeats or 0, dim)


@repeat_interleave.in_torch
def _in_torch(
    self: "torch.Tensor", repeats: "torch.Tensor | None", int_repeats: int | None, dim: int | None
) -> "torch.Tensor":
    return self.repeat_interleave(int_repeats or 0 if repeats is None else repeats, dim)
