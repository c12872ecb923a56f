"""What max pool shares with its gradient: dilation, the pair of functions, and the rows of their kernels."""

from dataclasses import replace
from typing import Any

from opgold import declare
from opgold.declare import Arguments, Attribute, Ints, NotCoveredError, TensorSpec, socs

from . import _windows
from ._rules import WINDOW_RULES, value_count
from ._windows import CHANNELS_LAST, POOLED_AXES, Form, windows_of

DTYPES = dict.fromkeys(socs.FROM_A2, declare.FLOATS)
ATTRIBUTES = (*_windows.ATTRIBUTES, Attribute("dilation", Ints, default=(1,), pointer=True), _windows.CEIL_MODE)
PARAMETERS = f"{_windows.PARAMETERS}, aclIntArray *dilation, bool ceilMode"
INDEX_NOTE = "An index counts through the pooled axes of its own plane in row-major order, in either format."
_CHANNELS_FIRST = {"2d": "NCHW", "3d": "NCDHW"}


@declare.rule("each dilation is positive on ascend950, and 1 elsewhere", needs=["dilation_count"])
def dilation_range(dilation: Ints, soc: str) -> bool:
    return min(dilation) > 0 and (soc == socs.ASCEND950 or max(dilation) == 1)


RULES = (*WINDOW_RULES, value_count("dilation_count", "dilation"), dilation_range)


@declare.rule(
    "each window has an element outside the padding", declare.UNCHECKED, needs=["window_fits"], socs=[socs.ASCEND950]
)
def windows_reach_data(self: TensorSpec, **given: Any) -> bool:
    """Only a dilation can step over a whole axis, from a start in the padding."""
    axes = (axis for axis in windows_of(self, given).axes if axis.dilation > axis.length)
    return all(
        start % axis.dilation < axis.length for axis in axes for start in range(-axis.pad, 0, axis.stride)[: axis.count]
    )


def functions(in_2d: str, in_3d: str, parameters: str, **options: Any) -> list[declare.Prototype]:
    names = {"2d": in_2d, "3d": in_3d}
    return [declare.aclnn(f"{name}({parameters})", given={"form": form}, **options) for form, name in names.items()]


def labelled(spec: TensorSpec, form: Form, data_format: str | None) -> TensorSpec:
    """A kernel goes by `data_format`, and an API by the formats of its tensors."""
    if data_format and data_format not in (_CHANNELS_FIRST[form], CHANNELS_LAST[form]):
        raise NotCoveredError(f"it has no data_format {data_format!r}")
    return replace(spec, format=data_format or _CHANNELS_FIRST[form])


def read_row(ksize: Ints, strides: Ints, pads: Ints, dilation: Ints = (1,), ceil_mode: bool = False) -> Arguments:
    return {"kernel_size": ksize, "stride": strides, "padding": pads, "dilation": dilation, "ceil_mode": ceil_mode}


def write_row(form: Form, self: TensorSpec, given: Arguments) -> dict[str, Any]:
    if given["form"] != form or self.rank != POOLED_AXES[form] + 2 or (form == "2d" and given["soc"] != socs.ASCEND950):
        raise NotCoveredError("its kernels need a batch axis, and only ascend950 has one for 2d")
    ksize, strides, pads, dilation = windows_of(self, given).lists("kernel", "stride", "pad", "dilation")
    row = {"ksize": ksize, "strides": strides, "pads": pads, "dilation": dilation, "ceil_mode": given["ceil_mode"]}
    if given["soc"] == socs.ASCEND950:
        row["data_format"] = self.format if self.format == CHANNELS_LAST[form] else _CHANNELS_FIRST[form]
    return row
