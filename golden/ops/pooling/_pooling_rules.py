"""The rules that all pools have. Each operator says where its functions refuse otherwise than with 161002."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from opgold.golden.ops.pooling._pooling import POOLED_AXES, Form, windows_of
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.tensor.tensors import TensorSpec


def in_2d(form: Form) -> ErrorStatus:
    """161002 in 2d; unchecked in 3d."""
    return INVALID if form == "2d" else UNCHECKED


def in_3d(form: Form) -> ErrorStatus:
    """161002 in 3d; unchecked in 2d."""
    return INVALID if form == "3d" else UNCHECKED


def refusing(rules: Sequence[Rule], **statuses: ErrorStatus | Callable[..., ErrorStatus]) -> tuple[Rule, ...]:
    """With other refusals, by the names of the rules."""
    return tuple(replace(each, status=statuses[each.name]) if each.name in statuses else each for each in rules)


def same_format(names: Sequence[str], status: ErrorStatus | Callable[..., ErrorStatus]) -> Rule:
    def holds(**given: Any) -> bool:
        return len({given[name].format for name in names}) == 1

    return Rule("same_format", f"{', '.join(names)} have one format", holds, status, uses=tuple(names))


@rule("self has one or two axes besides those that are pooled", INVALID)
def rank(self: TensorSpec, form: Form) -> bool:
    return self.rank - POOLED_AXES[form] in (1, 2)


@rule("no pooled axis is empty, nor in 2d that of the channels", INVALID, needs=[rank])
def not_empty(self: TensorSpec, **given: Any) -> bool:
    windows = windows_of(self, given)
    return windows.plane_size > 0 and (given["form"] == "3d" or self.shape[windows.channel_axis] > 0)


@rule("kernel_size has one value, or one for each pooled axis", INVALID)
def kernel_count(kernel_size: Ints, form: Form) -> bool:
    return len(kernel_size) in (1, POOLED_AXES[form])


@rule("stride has no value, one, or one for each pooled axis", INVALID)
def stride_count(stride: Ints, form: Form) -> bool:
    return len(stride) in (0, 1, POOLED_AXES[form])


@rule("padding has one value, or one for each pooled axis", INVALID)
def padding_count(padding: Ints, form: Form) -> bool:
    return len(padding) in (1, POOLED_AXES[form])


@rule("each value of kernel_size is positive", INVALID, needs=[kernel_count])
def kernel_positive(kernel_size: Ints) -> bool:
    return min(kernel_size) > 0


@rule("each stride is positive", INVALID, needs=[stride_count])
def stride_positive(stride: Ints) -> bool:
    return min(stride, default=1) > 0


@rule("no pad is negative", INVALID, needs=[padding_count])
def padding_not_negative(padding: Ints) -> bool:
    return min(padding) >= 0


@rule("no pad is more than half of the kernel's size", INVALID, needs=[kernel_positive, padding_count])
def padding_within_half(self: TensorSpec, **given: Any) -> bool:
    return all(axis.pad <= axis.kernel // 2 for axis in windows_of(self, given).axes)


WINDOW_RULES = (
    rank,
    not_empty,
    kernel_count,
    stride_count,
    padding_count,
    kernel_positive,
    stride_positive,
    padding_not_negative,
    padding_within_half,
)


def window_fits(status: ErrorStatus | Callable[..., ErrorStatus], needs: Sequence[Rule] = ()) -> Rule:
    def holds(self: TensorSpec, **given: Any) -> bool:
        return all(axis.count > 0 for axis in windows_of(self, given).axes)

    return Rule("window_fits", "each pooled axis has room for a window", holds, status, (*WINDOW_RULES, *needs))


def grad_output_shape(status: Callable[..., ErrorStatus], fits: Rule) -> Rule:
    def holds(grad_output: TensorSpec, self: TensorSpec, **given: Any) -> bool:
        return grad_output.shape == windows_of(self, given).pooled_shape

    return Rule("grad_output_shape", "grad_output has the shape of the pool's result", holds, status, (fits,))
