"""BatchNormBackward: the gradients of BatchNorm for its input, weight and bias, in training or in inference."""

from opgold import declare
from opgold.declare import TensorSpec

from ._batch_gradients import batch_norm_backward

OPERATOR = batch_norm_backward


@declare.rule("save_mean and save_invstd are not empty in inference either")
def saved_not_empty(save_mean: TensorSpec | None, save_invstd: TensorSpec | None) -> bool:
    return not any(each and each.shape == (0,) for each in (save_mean, save_invstd))


HISTORY = [declare.dropped_check("9.0.0", saved_not_empty)]
