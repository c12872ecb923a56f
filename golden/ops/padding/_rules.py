"""Rules for `self` and `padding`, which the pads share with their gradients."""

from opgold import declare
from opgold.declare import Ints, TensorSpec

from ._axes import axis_pads, is_batched, resized


@declare.rule("self has one or two axes before the padded axes", needs=["padding_count"])
def rank(self: TensorSpec, padding: Ints) -> bool:
    return self.rank - len(padding) // 2 in (1, 2)


@declare.rule("only the first axis of self may be empty", needs=[rank])
def only_first_axis_empty(self: TensorSpec) -> bool:
    return 0 not in self.shape[1:]


@declare.rule("the two pads of an axis together crop no more than its length", needs=[rank])
def crop_within_axis(self: TensorSpec, padding: Ints) -> bool:
    return all(self.shape[axis] + left + right >= 0 for axis, left, right in axis_pads(padding))


SHAPE_RULES = (declare.count_in("padding", (2, 4, 6)), rank, only_first_axis_empty, crop_within_axis)


@declare.rule("without a batch axis, self is neither empty nor cropped to nothing", needs=SHAPE_RULES)
def unbatched_not_empty(self: TensorSpec, padding: Ints) -> bool:
    return is_batched(self, padding) or 0 not in resized(self.shape, padding)


@declare.rule("each pad is less than the length of its axis in self", needs=[only_first_axis_empty])
def pad_below_length(self: TensorSpec, padding: Ints) -> bool:
    return all(max(left, right) < self.shape[axis] for axis, left, right in axis_pads(padding))


@declare.rule("no single pad crops more than the length of its axis", needs=SHAPE_RULES)
def lone_crop_within_axis(self: TensorSpec, padding: Ints) -> bool:
    return all(self.shape[axis] + min(left, right) >= 0 for axis, left, right in axis_pads(padding))
