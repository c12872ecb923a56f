"""The rules that all pools have. Each operator says where its functions have another error status than 161002."""

from collections.abc import Sequence
from typing import Any

from opgold import declare
from opgold.declare import Rule, Status, TensorSpec

from ._windows import POOLED_AXES, Form, windows_of

IN_2D = declare.unchecked_if("in 3d", lambda form: form == "3d")
IN_3D = declare.unchecked_if("in 2d", lambda form: form == "2d")


def value_count(name: str, attribute: str, *, may_be_empty: bool = False) -> Rule:
    def holds(form: Form, **given: Any) -> bool:
        return len(given[attribute]) in (1, POOLED_AXES[form]) or (may_be_empty and not given[attribute])

    text = f"{attribute} has {'no value, one' if may_be_empty else 'one value'}, or one for each pooled axis"
    return Rule(name, text, holds, uses=(attribute,))


@declare.rule("self has one or two axes besides the pooled axes")
def rank(self: TensorSpec, form: Form) -> bool:
    return self.rank - POOLED_AXES[form] in (1, 2)


@declare.rule("no pooled axis is empty, and in 2d the channel axis is not empty", needs=[rank])
def not_empty(self: TensorSpec, **given: Any) -> bool:
    windows = windows_of(self, given)
    return windows.plane_size > 0 and (given["form"] == "3d" or self.shape[windows.channel_axis] > 0)


@declare.rule("no pad is more than half of the kernel's size", needs=["kernel_positive", "padding_count"])
def padding_within_half(self: TensorSpec, **given: Any) -> bool:
    return all(axis.pad <= axis.kernel // 2 for axis in windows_of(self, given).axes)


WINDOW_RULES = (
    rank,
    not_empty,
    value_count("kernel_count", "kernel_size"),
    value_count("stride_count", "stride", may_be_empty=True),
    value_count("padding_count", "padding"),
    declare.at_least("kernel_size", 1).but(name="kernel_positive", needs=["kernel_count"]),
    declare.each_positive("stride"),
    declare.none_negative("padding"),
    padding_within_half,
)


def window_fits(status: Status, needs: Sequence[Rule] = ()) -> Rule:
    def holds(self: TensorSpec, **given: Any) -> bool:
        return all(axis.count > 0 for axis in windows_of(self, given).axes)

    return Rule("window_fits", "each pooled axis has space for a window", holds, status, (*WINDOW_RULES, *needs))


def grad_output_shape(status: Status) -> Rule:
    def holds(grad_output: TensorSpec, self: TensorSpec, **given: Any) -> bool:
        return grad_output.shape == windows_of(self, given).pooled_shape

    return Rule("grad_output_shape", "grad_output has the shape of the pool's result", holds, status, ["window_fits"])
