"""FusedSgd: a step of stochastic gradient descent on lists of parameters, gradients and momentum buffers, in place."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Count, DType, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

DTYPES = declare.on_socs(dtypes.FLOATS, without=socs.BEFORE_A2)
Specs = tuple[TensorSpec, ...]
_LISTS = ("params", "grads", "momentum_buffers")
_MOST_TENSORS = 1024
_NEGLIGIBLE = np.float32(1e-6)  # the API takes a smaller momentum or dampening for 0


def _wrong_buffers(**given: Any) -> declare.ErrorStatus:
    """161002; or 161001, if one of several buffers is null."""
    return declare.ErrorStatus((161001, 161002)) if "momentum_buffers_1" in given else declare.INVALID


@declare.rule(
    "momentum_buffers is given if momentum is 1e-6 or more, and only then", _wrong_buffers, needs=["momentum_range"]
)
def buffers_with_momentum(momentum_buffers: Specs | None, momentum: float, **given: Any) -> bool:
    if momentum_buffers is None:
        return "momentum_buffers_1" not in given and bool(momentum < _NEGLIGIBLE)
    return bool(momentum >= _NEGLIGIBLE)


@declare.rule("nesterov has a positive momentum, and a dampening within 1e-6 of 0", needs=["momentum_range"])
def nesterov_momentum(nesterov: bool, momentum: float, dampening: float) -> bool:
    return not nesterov or bool(momentum > 0 and abs(dampening) < _NEGLIGIBLE)


@declare.rule("all tensors of the lists have one dtype")
def same_dtype(params: Specs, grads: Specs, momentum_buffers: Specs | None) -> bool:
    return len({each.dtype for each in (*params, *grads, *(momentum_buffers or ()))}) == 1


@declare.rule("the lists have the same number of tensors, with the same shapes")
def same_shapes(params: Specs, grads: Specs, momentum_buffers: Specs | None) -> bool:
    return len({tuple(each.shape for each in group) for group in (params, grads, momentum_buffers or params)}) == 1


@declare.rule("a parameter has an element", declare.UNCHECKED)
def has_elements(params: Specs) -> bool:
    return any(each.size for each in params)


@declare.rule("grad_scale has one element, or none", declare.UNCHECKED)
def grad_scale_shape(grad_scale: TensorSpec) -> bool:
    return grad_scale.size <= 1


def _differs(params: Specs, momentum_buffers: Specs | None, grad_scale: TensorSpec | None) -> bool:
    is_cast = bool(grad_scale and grad_scale.dtype != dtypes.FLOAT32)
    return is_cast or not momentum_buffers or not all(each.rank and each.size for each in params)


def _updated(name: str) -> declare.Operand:
    def infer(**given: Any) -> Specs | None:
        """In a negative case, the tensors beside a null one are still described."""
        members = [given[each] for each in declare.lists.members(name, given)]
        first = next(filter(None, members), None)
        return tuple(TensorSpec((each or first).dtype, (each or first).shape) for each in members) if first else None

    return declare.tensor(
        infer, listed=True, optional=name == "momentum_buffers", checks_dtype=False, checks_shape=False
    )


@declare.rule("each list after the call describes the same list before the call", declare.UNCHECKED)
def updated_in_place(**given: Any) -> bool:
    def described(name: str) -> list[object]:
        return [(each.dtype, each.shape) for each in given[name]]

    return all(
        not given[name] or (given[f"new_{name}"] and described(f"new_{name}") == described(name)) for name in _LISTS
    )


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnFusedSgd(aclTensorList *paramsRef, aclTensorList *gradsRef, "
        "aclTensorList *momentumBufferListOptionalRef, aclTensor *gradScaleOptional, float weightDecay, "
        "float momentum, float lr, float dampening, bool nesterov, bool maximize, bool isFirstStep)",
        {"momentumBufferListOptionalRef": "momentum_buffers"},
    ),
    graph=declare.NameMap(
        "fused_sgd",
        {"params": "params", "grads": "grads", "x": "momentum_buffers", "grad_scale": "grad_scale"},
        not_exported={"the API does not hand these tensors to fused_sgd as they are": _differs},
        node=declare.Node(["params", "grads", "y"], in_tables=False),
    ),
    inputs={
        "params": declare.tensor(dtypes=DTYPES, listed=True),
        "grads": declare.tensor(listed=True),
        "momentum_buffers": declare.tensor(listed=True, optional=True),
        "grad_scale": declare.tensor(dtypes=dtypes.FLOATS, wrong_dtype=declare.UNCHECKED, optional=True),
    },
    outputs={f"new_{name}": _updated(name) for name in _LISTS},
    rules=[
        *(declare.at_least(name, 0, declare.unchecked_if_nan(name)) for name in ("weight_decay", "momentum", "lr")),
        nesterov_momentum,
        buffers_with_momentum,
        same_dtype,
        same_shapes,
        declare.rank_at_most(["params"]),
        has_elements,
        grad_scale_shape,
        updated_in_place,
    ],
    quantities=[declare.size_of("tensor_count", "params")],
    notes=(
        "`new_params`, `new_grads` and `new_momentum_buffers` are the contents of the three lists after the call. The "
        "gradients are divided by `grad_scale`, and otherwise are unchanged.",
        "The step is computed in float32, from the gradient and the momentum before they are rounded.",
        "An empty `grad_scale` counts as none. The code also accepts empty tensors in the lists and a negative "
        "`dampening`, which the document does not allow.",
    ),
)
def fused_sgd(
    params: tuple[Tensor, ...],
    grads: tuple[Tensor, ...],
    momentum_buffers: tuple[Tensor, ...] | None,
    grad_scale: Tensor | None,
    weight_decay: float = 0.0,
    momentum: float = 0.0,
    lr: float = 1e-3,
    dampening: float = 0.0,
    nesterov: bool = False,
    maximize: bool = False,
    is_first_step: bool = False,
) -> tuple[list[BoundedArray], ...]:
    decay, kept, rate, damped = (declare.bounded(np.float32(each)) for each in (weight_decay, momentum, lr, dampening))
    gradients = [declare.bounded(each) for each in grads]
    if grad_scale and grad_scale.data.size:
        scale = declare.bounded(grad_scale).reshape(())
        gradients = [declare.either(each / scale, each * (1 / scale)) for each in gradients]
    steps = [-each if maximize else each for each in gradients]
    if decay.value:
        steps = [step + decay * param for step, param in zip(steps, params, strict=True)]
    buffers = []
    for at, old in enumerate(momentum_buffers or ()):
        buffers.append(new := steps[at] if is_first_step else kept * old + (1 - damped) * steps[at])
        steps[at] = steps[at] + kept * new if nesterov else new
    return [declare.bounded(param) - rate * step for param, step in zip(params, steps, strict=True)], gradients, buffers


@fused_sgd.in_torch
def _in_torch(grad_scale: "torch.Tensor | None", **given: Any) -> tuple[list["torch.Tensor"], ...]:
    params, grads, buffers = ([each.to(torch.float32, copy=True) for each in given[name] or ()] for name in _LISTS)
    decay, momentum, lr, dampening = (
        torch.tensor(given[name], dtype=torch.float32) for name in ("weight_decay", "momentum", "lr", "dampening")
    )
    for at, (param, grad) in enumerate(zip(params, grads, strict=True)):
        if grad_scale is not None and grad_scale.numel():
            grad.div_(grad_scale.float().reshape(()))
        step = -grad if given["maximize"] else grad
        step = step + param * decay if decay else step
        if buffers:
            buffers[at] = step if given["is_first_step"] else buffers[at].mul_(momentum).add_(step * (1 - dampening))
            step = step + buffers[at] * momentum if given["nesterov"] else buffers[at]
        param.sub_(step * lr)
    return params, grads, buffers


@fused_sgd.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    momentum: float,
    others: tuple[Count, ...] = (7,),
    count: Count | None = None,
    scale: Range | None = None,
) -> Arguments:
    """
    `shape` is the shape of the first tensor, and `others` has the length of each further tensor. `count` repeats or
    shortens that list. `scale` is the range of grad_scale, if there is one.
    """
    shapes: Iterator[Shape] = cycle([shape, *((length,) for length in others)])
    wanted = 1 + len(others) if count is None else count
    if wanted > _MOST_TENSORS:
        raise declare.InputError(f"a case has lists of at most {_MOST_TENSORS} tensors")
    tensors = tuple(declare.random_tensor(dtype, each, range, dtypes.FLOATS) for each in islice(shapes, wanted))
    grad_scale = scale and declare.random_tensor(dtypes.FLOAT32, (1,), scale, dtypes.FLOATS)
    buffers = tensors if momentum >= _NEGLIGIBLE else None
    return {"params": tensors, "grads": tensors, "momentum_buffers": buffers, "grad_scale": grad_scale}


HISTORY = [declare.added_function("9.1.0")]
