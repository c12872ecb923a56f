"""What an elementwise call must look like, and the APIs and kernels that take it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from opgold.golden.ops.elementwise._elementwise_values import common_dtype
from opgold.golden.spec import by_name
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import Flag, Int, Int8, Ints, Real, Shape, Text
from opgold.golden.spec.operator import Api, Arguments, Attribute, Kernel
from opgold.golden.spec.rules import INVALID, Rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.promotion import can_cast
from opgold.golden.tensor.shapes import broadcast_shape
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError

_C_TYPES = {Int: CType.INT64, Int8: CType.INT8, Flag: CType.BOOL, Real: CType.DOUBLE, Text: CType.STRING}


@dataclass(frozen=True)
class Contract:
    """The fields are explained at `unary`."""

    inputs: tuple[str, ...]
    dtypes: Mapping[str, tuple[DType, ...]]
    result_dtype: Callable[..., DType]
    casts_out: bool
    in_place: bool

    @cached_property
    def supported(self) -> frozenset[DType]:
        return frozenset(dtype for dtypes in self.dtypes.values() for dtype in dtypes)

    def inferred(self, given: Arguments) -> TensorSpec | None:
        specs = [given[name] for name in self.inputs]
        if not all(specs):
            return None
        first, shape = specs[0], self._shape(given)
        if given.get("in_place"):
            return TensorSpec(first.dtype, first.shape, format=first.format)
        label = first.format if len(specs) == 1 else None
        return None if shape is None else TensorSpec(self._result(given), shape, format=label)

    def rules(self) -> Iterator[Rule]:
        inputs, both = self.inputs, " and ".join(self.inputs)
        typed: tuple[Rule, ...] = ()
        for name in inputs:
            typed += (self._supported(name, typed),)
        yield from typed[1:]  # the operator has the first by itself
        yield rank_at_most(inputs)

        def made(name: str, text: str, holds: Callable[[Arguments], bool], *needs: Rule, out: bool = False) -> Rule:
            uses = (*inputs, "out") if out else inputs
            return Rule(name, text, lambda **given: holds(given), INVALID, needs, uses=uses)

        if len(inputs) > 1:
            yield (broadcast := made("broadcast", f"{both} broadcast", lambda given: self._shape(given) is not None))
            if self.in_place:
                yield made("in_place_shape", "in place, they broadcast to the shape of self", self._fits, broadcast)
            if any(common_dtype([one, other]) is None for one in self.supported for other in self.supported):
                typed += (
                    made("promotion", f"{both} have a common dtype", lambda given: bool(self._common(given)), *typed),
                )
                yield typed[-1]
        if self.casts_out:
            yield (
                cast := made("can_cast", "the result can be cast to the dtype of out", self._casts, *typed, out=True)
            )
            yield made("out_dtype", "the SoC supports the dtype of out", self._out_is_supported, cast, out=True)
        else:
            yield made("out_dtype", "out has the dtype of the result", self._out_is_same, *typed, out=True)

    def _supported(self, name: str, needs: tuple[Rule, ...]) -> Rule:
        def holds(soc: str, **given: Any) -> bool:
            return given[name].dtype in self.dtypes[soc]

        label = "dtype" if name == "self" else f"{name}_dtype"
        return Rule(label, f"the SoC supports the dtype of {name}", holds, INVALID, needs, uses=(name,))

    def _shape(self, given: Arguments) -> Shape | None:
        return broadcast_shape(*(given[name].shape for name in self.inputs))

    def _common(self, given: Arguments) -> DType | None:
        return common_dtype([given[name].dtype for name in self.inputs])

    def _result(self, given: Arguments) -> DType:
        """For an unsupported input, one that breaks no further rule."""
        if (common := self._common(given)) not in self.supported:
            return FLOAT32 if self.casts_out else given["self"].dtype
        return by_name.call(self.result_dtype, {**given, "promoted": common})

    def _fits(self, given: Arguments) -> bool:
        return not given["in_place"] or self._shape(given) == given["self"].shape

    def _casts(self, given: Arguments) -> bool:
        return can_cast(self._result(given), given["out"].dtype)

    def _out_is_supported(self, given: Arguments) -> bool:
        return given["out"].dtype in ([given["self"].dtype] if given.get("in_place") else self.dtypes[given["soc"]])

    def _out_is_same(self, given: Arguments) -> bool:
        allowed = {self._result(given), *([given["self"].dtype] if given.get("in_place") else [])}
        return allowed == {given["out"].dtype}


def tensor(name: str) -> Parameter:
    return Parameter(name, CType.TENSOR, name)


def plain_api(name: str, inputs: Sequence[str], attributes: Sequence[Attribute]) -> Api:
    def parameter(attribute: Attribute) -> Parameter:
        kind = CType.INT_ARRAY if attribute.type == Ints else CType.SCALAR if attribute.pointer else None
        if not (kind := kind or _C_TYPES.get(attribute.type)):
            raise ValueError(f"the C type of {attribute.name} is not evident; give `api` as a list of Api")
        head, *words = attribute.name.split("_")
        return Parameter(head + "".join(map(str.capitalize, words)), kind, attribute.name)

    return Api(name, (*map(tensor, inputs), *map(parameter, attributes), tensor("out")))


def fixed_kernel(name: str, inputs: Sequence[str], fixed: Arguments) -> Kernel:
    """One without attributes, which stands for these values of the operator's."""

    def write(**given: Any) -> Arguments:
        if other := [key for key, value in fixed.items() if given[key] != value]:
            raise NotCoveredError(f"the kernel {name} has no {other[0]} of {given[other[0]]}")
        return {}

    names = ("x",) if len(inputs) == 1 else ("x1", "x2")
    return Kernel(name, dict(zip(names, inputs, strict=True)), lambda: fixed, write)


def without_casts(kernel: Kernel, contract: Contract, attributes: Sequence[Attribute]) -> Kernel:
    """It is the API that promotes and casts, so only a call in one dtype can be exported."""

    def write(**given: Any) -> Arguments:
        if len({given[name].dtype for name in (*contract.inputs, "out")}) > 1:
            raise NotCoveredError(f"the kernel {kernel.name} does not cast")
        return (
            by_name.call(kernel.write, given) if kernel.write else {each.name: given[each.name] for each in attributes}
        )

    return replace(kernel, write=write)
