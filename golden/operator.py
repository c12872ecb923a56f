"""The declaration of an operator: all that the rest of opgold knows of one.

Every function in a declaration takes arguments of the operator, and `soc`, by name.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from opgold.golden.fills import Fill
from opgold.golden.number_types import DType
from opgold.golden.rules import INVALID, NULL_POINTER, Refusal, Rule
from opgold.golden.signature import Parameter
from opgold.golden.tensor import ND, TensorSpec

Accuracy = Literal["exact", "sum"]
Arguments = Mapping[str, Any]  # by name: a TensorSpec, an attribute's value, or None for a null pointer
NULL_PARAMETER = "null_parameter"  # an argument only of a call that passes null for that `required` parameter


@dataclass(frozen=True)
class Input:
    name: str
    optional: bool = False
    copied: bool = False  # its elements are only moved, so any bit pattern is fair data
    read_by_contract: bool = False  # rules and shapes depend on its values
    shape_only: bool = False  # the result does not depend on its values
    format: str = ND
    fill: Callable[..., Fill] | None = None  # for a case that names no data
    derive: Callable[..., TensorSpec] | None = None  # for a case that leaves the tensor out
    needs: tuple[Rule, ...] = ()  # `fill` and `derive` are called only if these hold


@dataclass(frozen=True)
class Attribute:
    name: str
    type: Any  # one of golden.fields
    default: Any = None  # None: a case must give it
    pointer: bool = False  # passed as an array, so it can be null


@dataclass(frozen=True)
class Output:
    name: str
    infer: Callable[..., TensorSpec]
    accuracy: Accuracy
    needs: tuple[Rule, ...] = ()  # `infer` is called only if these hold
    format: str = ND
    wrong_shape: Refusal | Callable[..., Refusal] = INVALID
    free_dtype: bool = False  # a case may ask for any supported dtype
    shape_from_data: bool = False  # `infer` gives the largest shape, and the call reports the real one


@dataclass(frozen=True)
class Api:
    """The aclnn function that reaches the operator. The statuses of the rules are this function's."""

    name: str
    parameters: tuple[Parameter, ...]  # of the first phase, without the workspace size and the executor
    when: Callable[..., bool] = lambda: True
    limits: tuple[Rule, ...] = ()  # calls that the operator takes but this function refuses
    generated: bool = False  # made from the operator's definition at build time, so a source tree has no header
    vendor_only: bool = False  # CANN has none; a custom package may
    stands_in: str = ""  # where it is not the operator's own function: what a pass through it leaves untested
    # For a row of TTK or ATK: from the parameters that a function fills, by name, to arguments of the operator.
    # It may take the others too. Without it, a row must give those parameters the values that they would get.
    read: Callable[..., Arguments] | None = None


@dataclass(frozen=True)
class Kernel:
    """
    The operator as CANN defines it, which is what a kernel row of TTK describes.

    `read` takes the kernel's inputs and attributes by name, and gives the arguments that `inputs` does not.
    `write` is its inverse. Either may raise `NotCoveredError`. Without them, attributes keep their names.
    """

    name: str
    inputs: Mapping[str, str | None]  # in order, each with the operator's input that holds the same data
    read: Callable[..., Arguments] | None = None
    write: Callable[..., Arguments] | None = None


@dataclass(frozen=True, eq=False)
class Operator:
    """
    The first input is the main one: `dtypes` is its table, and lists the SoCs that have the operator.

    `reference` takes inputs as `Tensor`, and returns per output an array in the dtype's storage ("exact") or a `Sum`.
    `counterpart` takes and returns torch tensors (see runners.cpu); it may also name `dtypes`, each input's dtype.
    Both may name `hf32`, which is what the case declares of its products: true, false or None.
    The parameters of `build` are the factors of `base` and `vary`; it returns the arguments of one case.
    """

    name: str
    inputs: tuple[Input, ...]
    attributes: tuple[Attribute, ...]
    outputs: tuple[Output, ...]
    dtypes: Mapping[str, tuple[DType, ...]]
    rules: tuple[Rule, ...]
    apis: tuple[Api, ...]
    reference: Callable[..., Any]
    counterpart: Callable[..., Any]
    build: Callable[..., Arguments]
    null_refusal: Refusal = NULL_POINTER
    quantities: tuple[Callable[..., int], ...] = ()  # that a kernel would compute, under the names of the functions
    work: Callable[..., int] | None = None  # of a call, in elements, if it is far more than those of its tensors
    settled: tuple[Callable[..., bool], ...] = ()  # false where sources disagree on the result; nightly keeps off that
    kernel: Kernel | None = None

    @cached_property
    def free_inputs(self) -> tuple[Input, ...]:
        """Those for which any data is valid."""
        return tuple(each for each in self.inputs if not (each.read_by_contract or each.fill))

    @cached_property
    def contract(self) -> tuple[Rule, ...]:
        """The declared rules, with those that follow from the arguments and the dtype table."""
        main = self.inputs[0].name
        required = [
            *(declared.name for declared in self.inputs if not declared.optional),
            *(declared.name for declared in self.attributes if declared.pointer),
            *(declared.name for declared in self.outputs),
        ]
        not_null = Rule(
            "not_null",
            f"none of {', '.join(required)} is null",
            lambda **given: all(given[name] is not None for name in required) and NULL_PARAMETER not in given,
            self.null_refusal,
        )
        dtype = Rule(
            "dtype",
            f"the SoC supports the dtype of {main}",
            lambda soc, **given: given[main].dtype in self.dtypes[soc],
            INVALID,
            uses=(main,),
        )
        of_outputs = (rule for output in self.outputs for rule in self._output_rules(output, dtype))
        return (not_null, dtype, *self.rules, *of_outputs)

    def api_named(self, name: str) -> Api:
        return next(api for api in self.apis if api.name == name)

    def _output_rules(self, output: Output, main_dtype: Rule) -> tuple[Rule, Rule]:
        name, inferred = output.name, inferred_key(output)

        def has_dtype(soc: str, **given: TensorSpec) -> bool:
            return given[name].dtype in (self.dtypes[soc] if output.free_dtype else (given[inferred].dtype,))

        def has_shape(**given: TensorSpec) -> bool:
            return given[name].shape == given[inferred].shape

        dtype_text = f"the SoC supports the dtype of {name}" if output.free_dtype else f"{name} has the inferred dtype"
        uses = (name, inferred)
        return (
            Rule(f"{name}_dtype", dtype_text, has_dtype, INVALID, needs=(main_dtype,), uses=uses),
            Rule(f"{name}_shape", f"{name} has the inferred shape", has_shape, output.wrong_shape, uses=uses),
        )


def inferred_key(output: Output) -> str:
    """Under this name, rules find what the output should be."""
    return f"inferred_{output.name}"
