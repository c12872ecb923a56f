"""What max pool shares with its gradient: dilation, the pair of functions, and the rows of their kernels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from opgold import declare
from opgold.declare import Arguments, Attribute, Ints, NotCoveredError, TensorSpec, socs

from . import _windows
from ._rules import WINDOW_RULES, value_count
from ._windows import CHANNELS_LAST, POOLED_AXES, Form, windows_of

DTYPES = dict.fromkeys(socs.FROM_A2, declare.FLOATS)
ATTRIBUTES = (*_windows.ATTRIBUTES, Attribute("dilation", Ints, default=(1,), pointer=True), _windows.CEIL_MODE)
PARAMETERS = f"{_windows.PARAMETERS}, aclIntArray *dilation, bool ceilMode"
INDEX_NOTE = "An index is the row-major position within the pooled axes of its own plane, in either format."
_CHANNELS_FIRST = {"2d": "NCHW", "3d": "NCDHW"}
operator = partial(_windows.operator, attributes=ATTRIBUTES)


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


def kernel(
    name: str,
    type: str,
    form: Form,
    inputs: Mapping[str, str],
    tensors: Callable[..., Arguments],
    *,
    has_dtype: bool = True,
) -> declare.Kernel:
    """`tensors` gives those of a row under our names. The attribute `dtype` repeats that of the indices."""

    def read(dilation: Ints = (1,), data_format: str | None = None, dtype: int | None = None, **row: Any) -> Arguments:
        """A kernel goes by `data_format`, and an API by the formats of its tensors."""
        if (label := data_format or _CHANNELS_FIRST[form]) not in (_CHANNELS_FIRST[form], CHANNELS_LAST[form]):
            raise NotCoveredError(f"it has no data_format {label!r}")
        specs = {key: replace(spec, format=label) for key, spec in declare.by_name.call(tensors, row).items()}
        outputs = {key: declare.changes_of(spec) for key, spec in specs.items() if key not in inputs.values()}
        return {"form": form, "dilation": dilation, **specs, **outputs}

    def write(self: TensorSpec, indices: TensorSpec, soc: str, **given: Any) -> Arguments:
        if given["form"] != form or self.rank != POOLED_AXES[form] + 2 or (form == "2d" and soc != socs.ASCEND950):
            raise NotCoveredError("its kernels need a batch axis, and only ascend950 has one for 2d")
        ksize, strides, pads, dilation = windows_of(self, given).lists("kernel", "stride", "pad", "dilation")
        row = {"ksize": ksize, "strides": strides, "pads": pads, "dilation": dilation, "ceil_mode": given["ceil_mode"]}
        if soc == socs.ASCEND950:
            row["data_format"] = self.format if self.format == CHANNELS_LAST[form] else _CHANNELS_FIRST[form]
            row |= {"dtype": indices.dtype} if has_dtype else {}
        return row

    outputs = ["y"] if "argmax" in inputs else ["y", "argmax"]
    node = declare.Node(outputs, declare.on_950(*declare.FLOATS), type=type, attribute_types={"dtype": "Int"})
    return declare.Kernel(name, inputs, declare.by_name.merged(tensors, read, _windows.read_window), write, node=node)
