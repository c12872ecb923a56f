"""What max pool shares with its gradient: dilation, the dtype of the indices, and the rows of their kernels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from opgold.golden.ops.pooling import _pooling
from opgold.golden.ops.pooling._pooling import CHANNELS_LAST, FLOATS, POOLED_AXES, Form, windows_of
from opgold.golden.ops.pooling._pooling_rules import WINDOW_RULES
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.operator import Api, Arguments, Attribute
from opgold.golden.spec.rules import INVALID, UNCHECKED, Rule, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import INT32, INT64
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError

DTYPES = dict.fromkeys((*A2_A3, ASCEND950), FLOATS)
ATTRIBUTES = (
    _pooling.FORM,
    _pooling.KERNEL_SIZE,
    _pooling.STRIDE,
    _pooling.PADDING,
    Attribute("dilation", Ints, default=(1,), pointer=True),
    _pooling.CEIL_MODE,
)
PARAMETERS = (
    *_pooling.WINDOW_PARAMETERS,
    Parameter("dilation", CType.INT_ARRAY, "dilation"),
    Parameter("ceilMode", CType.BOOL, "ceil_mode"),
)
INDEX_NOTE = "An index counts through the pooled axes of its own plane in row-major order, in either format."
_CHANNELS_FIRST = {"2d": "NCHW", "3d": "NCDHW"}


def apis(suffix: str, parameters: tuple[Parameter, ...], worked_out: tuple[str, ...] = ()) -> tuple[Api, ...]:
    names = {"2d": "aclnnMaxPool2dWithIndices", "3d": "aclnnMaxPool3dWithArgmax"}
    return tuple(
        Api(name + suffix, parameters, given={"form": form}, worked_out=worked_out) for form, name in names.items()
    )


@rule("dilation has one value, or one for each pooled axis", INVALID)
def dilation_count(dilation: Ints, form: Form) -> bool:
    return len(dilation) in (1, POOLED_AXES[form])


@rule("each dilation is positive on ascend950, and 1 elsewhere", INVALID, needs=[dilation_count])
def dilation_range(dilation: Ints, soc: str) -> bool:
    return min(dilation) > 0 and (soc == ASCEND950 or max(dilation) == 1)


def windows_reach_data(fits: Rule) -> Rule:
    def holds(self: TensorSpec, **given: Any) -> bool:
        """Only a dilation can step over a whole axis, from a start in the padding."""
        axes = (axis for axis in windows_of(self, given).axes if axis.dilation > axis.length)
        return all(
            start % axis.dilation < axis.length
            for axis in axes
            for start in range(-axis.pad, 0, axis.stride)[: axis.count]
        )

    text = "each window has an element outside the padding"
    return Rule("windows_reach_data", text, holds, UNCHECKED, (fits,), socs=(ASCEND950,))


RULES = (*WINDOW_RULES, dilation_count, dilation_range)


def has_index_dtype(indices: TensorSpec, *, wide: bool) -> bool:
    return indices.dtype == INT32 or (wide and indices.dtype == INT64)


def from_row(
    form: Form, data_format: str | None, lists: Sequence[Ints], ceil_mode: bool, **tensors: TensorSpec
) -> Arguments:
    """A kernel goes by `data_format`, and an API by the formats of its tensors."""
    data_format = data_format or _CHANNELS_FIRST[form]
    if data_format not in (_CHANNELS_FIRST[form], CHANNELS_LAST[form]):
        raise NotCoveredError(f"it has no data_format {data_format!r}")
    attributes = dict(zip(("kernel_size", "stride", "padding", "dilation"), lists, strict=True))
    labelled = {name: replace(spec, format=data_format) for name, spec in tensors.items()}
    return {"form": form, "ceil_mode": ceil_mode, **attributes, **labelled}


def to_row(form: Form, self: TensorSpec, given: Arguments) -> dict[str, Any]:
    if given["form"] != form or self.rank != POOLED_AXES[form] + 2 or (form == "2d" and given["soc"] != ASCEND950):
        raise NotCoveredError("its kernels need a batch axis, and only ascend950 has one for 2d")
    lists = windows_of(self, given).lists("kernel", "stride", "pad", "dilation")
    row: dict[str, Any] = dict(zip(("ksize", "strides", "pads", "dilation"), lists, strict=True))
    row["ceil_mode"] = given["ceil_mode"]
    if given["soc"] == ASCEND950:
        row["data_format"] = self.format if self.format == CHANNELS_LAST[form] else _CHANNELS_FIRST[form]
    return row
