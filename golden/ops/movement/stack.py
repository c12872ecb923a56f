"""Stack: join any number of tensors of one shape along a new axis, in their common dtype."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, MaskedResult, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _conversions as conversions
from ._movement import STANDARD, Specs, cycled, joined_dtype

DTYPES = declare.on_socs(STANDARD, without=[socs.ASCEND310B])


def _common(tensors: Specs | tuple[Tensor, ...]) -> DType | None:
    return joined_dtype(each.dtype for each in tensors)


@declare.rule("the SoC supports the dtype of each further tensor", needs=["dtype"])
def others_dtype(tensors: Specs, soc: str) -> bool:
    return all(each.dtype in DTYPES[soc] for each in tensors)


@declare.rule("the tensors have a common dtype", needs=[others_dtype])
def promotion(tensors: Specs) -> bool:
    return _common(tensors) is not None


@declare.rule(
    "the kind of out is not lower than the kind of the common dtype; the order is bool, integer, float, complex",
    needs=[promotion, "out_dtype"],
)
def out_kind(tensors: Specs, out: TensorSpec) -> bool:
    return declare.can_cast(_common(tensors) or out.dtype, out.dtype)


@declare.rule("dim is in [-rank - 1, rank]")
def dim_range(tensors: Specs, dim: int) -> bool:
    return declare.shapes.has_axis(tensors[0].rank + 1, dim)


@declare.rule("the tensors have the same shape")
def shapes_agree(tensors: Specs) -> bool:
    return len({each.shape for each in tensors}) == 1


def _infer(tensors: Specs, dim: int, soc: str) -> TensorSpec:
    shape, at, common = tensors[0].shape, dim % (tensors[0].rank + 1), _common(tensors)
    return TensorSpec(
        common if common and common in DTYPES[soc] else dtypes.FLOAT32, (*shape[:at], len(tensors), *shape[at:])
    )


def _has_a_path(tensors: Specs, out: TensorSpec) -> bool:
    """An out of rank 9, or a cast between a rare pair of dtypes. aclnn_stack.cpp leaves both to later kernels."""
    common = _common(tensors) or out.dtype
    pairs = {(common, out.dtype), *((each.dtype, common) for each in tensors)}
    is_refused = not declare.can_cast(common, out.dtype)
    return tensors[0].rank != 8 and (is_refused or all(conversions.is_usual(*each) for each in pairs))


@declare.operator(
    aclnn="aclnnStack(aclTensorList *tensors, int64_t dim, aclTensor *out)",
    graph=declare.NameMap(
        "pack",
        {"x": "tensors"},
        {"axis": "dim"},
        ignored={"N": lambda tensors: len(tensors)},
        not_exported={"the API casts": lambda tensors, out: any(each.dtype != out.dtype for each in tensors)},
        node=declare.Node("y", declare.on_950(*(each for each in STANDARD if each != dtypes.COMPLEX128))),
    ),
    inputs={"tensors": declare.tensor(dtypes=DTYPES, listed=True, copied=True)},
    outputs={"out": declare.tensor(_infer, needs=[dim_range], free_dtype=True)},
    rules=[
        others_dtype,
        promotion,
        out_kind,
        declare.rank_at_most(["tensors"]),
        dim_range,
        shapes_agree,
        declare.loose_shape(
            "out", declare.unchecked_if("if the tensors are empty", lambda tensors: not tensors[0].size)
        ),
    ],
    null_status=declare.ErrorStatus((161001, 561103)),
    quantities=[declare.size_of("number_of_tensors", "tensors"), *declare.around_axis("out", "dim")],
    well_defined=[_has_a_path],
    notes=(
        f"{conversions.NOTE} It is converted first to the common dtype, and then to the dtype of out.",
        "For a null pointer, the code gives 561103 and the document 161001. Both statuses pass.",
    ),
)
def stack(tensors: tuple[Tensor, ...], out: TensorSpec, soc: str, dim: int = 0) -> MaskedResult:
    parts = (conversions.through(each, _common(tensors) or out.dtype, out.dtype, soc) for each in tensors)
    return conversions.moved(lambda *arrays: np.stack(arrays, dim).reshape(out.shape), *parts)


@stack.in_torch
def _in_torch(tensors: tuple["torch.Tensor", ...], dim: int, out: TensorSpec, dtypes: Arguments) -> "torch.Tensor":
    kinds = [dtypes[name] for name in declare.lists.members("tensors", dtypes)]
    common = joined_dtype(kinds) or out.dtype
    parts = [conversions.torch_converted(*each, common, out.dtype) for each in zip(tensors, kinds, strict=True)]
    return torch.stack(parts, dim).reshape(out.shape)


@stack.factors
def _factors(
    dtype: DType, shape: Shape, count: declare.Count = 3, other_dtype: declare.DTypeName | None = None
) -> Arguments:
    """There are `count` tensors. Every second tensor has `other_dtype`."""
    kinds = (dtype, other_dtype or dtype)
    return {"tensors": tuple(TensorSpec(kinds[at % 2], each) for at, each in enumerate(cycled([shape], count)))}
