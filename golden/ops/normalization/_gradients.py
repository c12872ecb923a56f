"""The three gradients of a norm, of which `output_mask` asks for some."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import BoundedArray, DType, Operand, Rule, TensorSpec, by_name, dtypes

Mask = tuple[bool, ...]
Infer = Callable[..., TensorSpec]
OUTPUT_MASK = declare.Attribute("output_mask", tuple[declare.Flag, ...], default=(True, True, True), pointer=True)


def _asks(output_mask: Mask | None, at: int) -> bool:
    return any((output_mask or ())[at : at + 1])


def like(name: str, table: Mapping[str, Sequence[DType]]) -> Infer:
    """A wrong dtype is not handed on, or the second fault would hide the loss of the first check."""

    def infer(given: declare.Arguments) -> TensorSpec:
        spec = given[name]
        return TensorSpec(
            spec.dtype if spec.dtype in table[given["soc"]] else dtypes.FLOAT32, spec.shape, format=spec.format
        )

    return by_name.function_of("like", [name, "soc"], infer)


def outputs(names: Sequence[str], specs: Sequence[Infer]) -> dict[str, Operand]:
    """One that is not asked for is null. A mask that asks for nothing gets all, since a case needs an output."""

    def output(at: int) -> Operand:
        def infer(given: declare.Arguments) -> TensorSpec | None:
            mask = given["output_mask"]
            return by_name.call(specs[at], given) if _asks(mask, at) or not any(mask or ()) else None

        parameters = [*by_name.parameters_of(specs[at]), by_name.parameter("output_mask", Mask | None)]
        infers = by_name.function_of(names[at], parameters, infer)
        return declare.tensor(infers, optional=True, written=lambda output_mask: _asks(output_mask, at))

    return {name: output(at) for at, name in enumerate(names)}


def rules(names: Sequence[str], *, by_size: Collection[str] = (), needs: Sequence[str] = ()) -> Iterator[Rule]:
    """Of the mask and the shapes. Of the gradients in `by_size`, the API only counts the elements."""

    def asked_not_null(output_mask: Mask, **given: Any) -> bool:
        return all(given[name] for name, is_asked in zip(names, output_mask, strict=True) if is_asked)

    yield declare.count_in("output_mask", [len(names)])
    text = "no gradient that output_mask asks for is null"
    yield Rule("asked_not_null", text, asked_not_null, declare.NULL_POINTER, ["output_mask_count", "not_null"])
    for at, name in enumerate(names):
        yield if_asked(_shape_rule(name, by_size=name in by_size), at).but(needs=needs)


def _shape_rule(name: str, *, by_size: bool) -> Rule:
    def has_the_size(**given: Any) -> bool:
        return bool(given[name].size == given[f"inferred_{name}"].size)

    status = declare.unchecked_if("if it has as many elements", has_the_size) if by_size else declare.INVALID
    return declare.same_shape(name, f"inferred_{name}", status).but(text=f"{name} has the inferred shape")


def if_asked(rule: Rule, at: int) -> Rule:
    return rule.unless("it is not asked for", lambda output_mask: not _asks(output_mask, at))


def asks_for_a_gradient(output_mask: Mask) -> bool:
    """
    A mask that asks for nothing. For such a mask, aclnn_layer_norm_backward.cpp and similar files write nothing to
    judge.
    """
    return any(output_mask)


def masked(output_mask: Mask, *gradients: BoundedArray) -> tuple[BoundedArray, ...]:
    return tuple(each.unspecified(not is_asked) for each, is_asked in zip(gradients, output_mask, strict=True))
