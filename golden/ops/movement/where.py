"""Where: take each element from `self` where `condition` is true, and otherwise from `other`."""

from opgold import declare
from opgold.declare import Arguments, DType, DTypeName, MaskedResult, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _conversions as conversions
from . import _masks as masks
from ._movement import STANDARD

DTYPES = declare.on_socs(STANDARD, without=[socs.ASCEND310B])
_ON_CORE = declare.on_950(*dtypes.FLOATS, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)
_NO_CAST = declare.unchecked_if_empty("out", otherwise=declare.ErrorStatus((161002, 561103)))


def _wrong_dtype(name: str) -> declare.Status:
    def is_let_through(soc: str, **given: TensorSpec) -> bool:
        return soc == socs.ASCEND310P and given[name].dtype == dtypes.BFLOAT16

    return declare.unchecked_if("for bfloat16 on ascend310p, which gets the dtypes of Atlas A2", is_let_through)


@declare.rule("self and other have a common dtype", _NO_CAST, needs=["dtype", "other_dtype"])
def promotion(self: TensorSpec, other: TensorSpec) -> bool:
    return declare.promoted(self.dtype, other.dtype) is not None


@declare.rule("the three inputs broadcast together")
def broadcast(condition: TensorSpec, self: TensorSpec, other: TensorSpec) -> bool:
    return declare.shapes.broadcast_shape(condition.shape, self.shape, other.shape) is not None


def _infer(condition: TensorSpec, self: TensorSpec, other: TensorSpec, soc: str) -> TensorSpec:
    common = declare.promoted(self.dtype, other.dtype)
    shape = declare.shapes.broadcast_shape(condition.shape, self.shape, other.shape)
    return TensorSpec(
        common if common and common in DTYPES[soc] else dtypes.FLOAT32, self.shape if shape is None else shape
    )


def _converts_as_usual(self: TensorSpec, other: TensorSpec, out: TensorSpec) -> bool:
    """
    An out of a lower kind than the inputs, or a rare pair of dtypes, which aclnnSWhere.md does not mention. Also two
    bools to another dtype, for which aclnn_s_where.cpp has no cast.
    """
    common = declare.promoted(self.dtype, other.dtype) or out.dtype
    pairs = ((self.dtype, common), (other.dtype, common), (common, out.dtype))
    return all(conversions.is_usual(*each) for each in pairs) and (common != dtypes.BOOL or out.dtype == common)


@declare.operator(
    aclnn="aclnnSWhere(aclTensor *condition, aclTensor *self, aclTensor *other, aclTensor *out)",
    graph=declare.NameMap(
        "select_v2",
        {"condition": "condition", "x1": "self", "x2": "other"},
        not_exported={
            "the API casts before and after the kernel": lambda condition, self, other, out: (
                condition.dtype != dtypes.BOOL or not self.dtype == other.dtype == out.dtype
            )
        },
        node=declare.Node("result", _ON_CORE, renamed={"x1": "then", "x2": "else"}),
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, copied=True),
        "other": declare.tensor(copied=True),
        "condition": declare.tensor(dtypes=masks.MASK_DTYPES, fill=lambda condition: masks.half_true(condition.dtype)),
    },
    outputs={"out": declare.tensor(_infer, needs=[broadcast], free_dtype=True)},
    rules=[
        declare.dtype_supported("other", DTYPES, _wrong_dtype("other"), or_like="self"),
        promotion,
        declare.rank_at_most(["condition", "self", "other"]),
        broadcast,
        declare.dtype_supported("out", DTYPES, _wrong_dtype("out")).but(needs=["dtype", broadcast]),
    ],
    dtype_status=_wrong_dtype("self"),
    quantities=[declare.size_of("element_count", "out")],
    well_defined=[_converts_as_usual],
    in_chunks=True,
    notes=(
        f"{conversions.NOTE} It is converted first to the common dtype of self and other, and then to the dtype of "
        "out.",
        "Unlike in torch, a tensor of rank 0 affects the common dtype like any other tensor.",
        "Upstream's golden converts bfloat16 to float32 internally, which changes the bits of a NaN. A copy keeps "
        "them.",
    ),
)
def where(self: Tensor, other: Tensor, condition: Tensor, out: TensorSpec, soc: str) -> MaskedResult:
    common = declare.promoted(self.dtype, other.dtype)
    assert common
    parts = (conversions.through(each, common, out.dtype, soc) for each in (self, other))
    return conversions.chosen(condition, *parts)


@where.in_torch
def _in_torch(
    self: "torch.Tensor", other: "torch.Tensor", condition: "torch.Tensor", out: TensorSpec, dtypes: Arguments
) -> "torch.Tensor":
    common = declare.promoted(dtypes["self"], dtypes["other"])
    assert common
    first, second = (
        conversions.torch_converted(each, dtypes[name], common) for name, each in (("self", self), ("other", other))
    )
    return conversions.torch_converted(torch.where(condition.bool(), first, second), common, out.dtype)


@where.factors
def _factors(
    dtype: DType,
    shape: Shape,
    condition: masks.Pattern = "half",
    condition_extent: masks.Extent = "full",
    self_extent: masks.Extent = "full",
    other_extent: masks.Extent = "full",
    condition_dtype: DTypeName = dtypes.BOOL,
    other_dtype: DTypeName | None = None,
) -> Arguments:
    """`condition` says how many of its elements are true. The extents say which axes of `shape` each input has."""
    return {
        "self": TensorSpec(dtype, masks.thinned(shape, self_extent)),
        "other": TensorSpec(other_dtype or dtype, masks.thinned(shape, other_extent)),
        "condition": masks.mask_of(condition_dtype, masks.thinned(shape, condition_extent), condition),
    }
