"""The declaration and the first suite of an aclnn function. What its header or page does not say is guessed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opgold.cli.scaffold.functions import Argument, Function, read_function, stem
from opgold.cli.scaffold.layout import Brackets, Code, Words, after, call, laid_out, quoted
from opgold.cli.scaffold.spelling import dtype_code, dtypes_code, modules_in, option, python_name
from opgold.golden.spec.prototypes import snake_case
from opgold.golden.spec.signature import CType
from opgold.golden.tensor import dtypes
from opgold.golden.tensor.number_types import DType
from opgold.system.templates import source_template

_DEFAULTS = {
    CType.SCALAR: "1",
    CType.SCALAR_LIST: "(1,)",
    CType.INT_ARRAY: "(0,)",
    CType.FLOAT_ARRAY: "(1.0,)",
    CType.BOOL_ARRAY: "(True,)",
    CType.STRING: '""',
    CType.BOOL: "False",
    CType.FLOAT: "1.0",
    CType.DOUBLE: "1.0",
    CType.DTYPE: "dtypes.FLOAT32",
}


def drafted(name: str, file: Path, api: str | None) -> dict[str, str]:
    """The text of each file, by its name."""
    draft = Draft(name, read_function(file, name, api))
    templates = {kind: source_template(Path(__file__).with_name(f"operator.{kind}.jinja")) for kind in ("py", "yaml")}
    return {f"{name}.{kind}": each.render(draft=draft, function=draft.function) for kind, each in templates.items()}


@dataclass(frozen=True)
class Draft:
    """The parts that the two templates put together."""

    name: str
    function: Function

    @cached_property
    def main(self) -> Argument:
        return self.function.inputs[0]

    @property
    def python_name(self) -> str:
        return python_name(self.name)

    @property
    def twin(self) -> str:
        """An output of another dtype could not lie where the input does."""
        return "" if self._own_dtype(self.function.outputs[0]) else self.function.twin

    def dtype_of(self, tensor: Argument) -> DType:
        """In the first cases."""
        choices = tensor.dtypes or self.main.dtypes or dtypes.FLOATS
        usual = [] if tensor is self.main else [self.dtype_of(self.main)]
        return next(each for each in (*usual, dtypes.FLOAT32, dtypes.FLOAT16, choices[0]) if each in choices)

    def wrong_dtype_of(self, output: Argument) -> DType:
        return dtypes.INT16 if self.dtype_of(output) == dtypes.INT8 else dtypes.INT8

    @property
    def imports(self) -> str:
        return modules_in(self.inputs + self.outputs + self.reference)

    @property
    def aclnn(self) -> str:
        arguments = self.function.arguments
        if any(each.in_place != each.parameter.endswith("Ref") for each in arguments if each.is_tensor):
            return option("aclnn", self._api())
        parameters = (f"{each.kind.value} {each.parameter}".replace("* ", " *") for each in arguments)
        prototype = Words("", f"{self.function.name}({', '.join(parameters)})")
        names = [f"{quoted(each.parameter)}: {quoted(each.name)}" for each in arguments if not self._is_found(each)]
        in_place = self.twin and f"in_place={True if self.twin == 'selfRef' else quoted(self.twin)}"
        options = [Brackets("{", names, "}") if names else "", in_place]
        return option("aclnn", call("declare.aclnn", prototype, *options) if any(options) else prototype)

    @property
    def inputs(self) -> str:
        items = [after(f"{quoted(each.name)}: ", self._input(each)) for each in self.function.inputs]
        return option("inputs", Brackets("{", items, "}"))

    @property
    def outputs(self) -> str:
        items = [after(f"{quoted(each.result)}: ", self._output(each)) for each in self.function.outputs]
        return option("outputs", Brackets("{", items, "}"))

    @property
    def reference(self) -> str:
        defaults = [
            f"{each.name}={None if each.optional else _DEFAULTS.get(each.kind, 0)}" for each in self.function.attributes
        ]
        names = [each.name for each in self.function.inputs]
        return laid_out(call(f"def {self.python_name}", *names, *defaults), end=":")

    @property
    def in_torch(self) -> str:
        names = [each.name for each in (*self.function.inputs, *self.function.attributes)]
        return laid_out(call("def _", *names), end=":")

    def _is_found(self, argument: Argument) -> bool:
        """Whether the prototype leads from the parameter to its argument without help."""
        names = {name for each in self.function.arguments for name in (each.name, each.result)}
        spellings = (argument.parameter, snake_case(argument.parameter), stem(argument.parameter))
        return next((each for each in spellings if each in names), "") == argument.name

    def _api(self) -> Code:
        """A prototype takes only a name that ends in Ref for a tensor that is changed in place."""
        parameters = [
            call(
                "declare.Parameter",
                quoted(each.parameter),
                f"declare.CType.{each.kind.name}",
                quoted(each.name),
                f"becomes=({quoted(each.result)},)" * each.in_place,
            )
            for each in self.function.arguments
        ]
        listed = Brackets("(", parameters, ")") if parameters[1:] else call("tuple", Brackets("[", parameters, "]"))
        return call("declare.Api", quoted(self.function.name), listed)

    def _input(self, tensor: Argument) -> Code:
        main, options = self.main, _options(tensor)
        if tensor is main:
            table = dtypes_code(main.dtypes or dtypes.FLOATS, several=bool(self.function.unsupported_socs))
            if without := [f"socs.{soc.upper()}" for soc in self.function.unsupported_socs]:
                table = call("declare.on_socs", table, Brackets("without=[", without, "]"))
            return call("declare.tensor", after("dtypes=", table), *options)
        own = dtypes_code(tensor.dtypes) if tensor.dtypes and {*tensor.dtypes} != {*main.dtypes} else ""
        if tensor.is_list or main.is_list:  # `like` would want one shape for all the members
            return call("declare.tensor", after("dtypes=", own) if own else f"like={quoted(main.name)}", *options)
        return call("declare.like", quoted(main.name), own, *options)

    def _output(self, tensor: Argument) -> Code:
        source, options = tensor if tensor.in_place else self.main, _options(tensor)
        own, name = self._own_dtype(tensor), source.name
        if tensor.is_list == source.is_list:
            return call("declare.like", quoted(name), own, *options)
        if source.is_list:
            return call("declare.tensor", f"lambda {name}: {name}[0].shape", own or f"like={quoted(name)}", *options)
        spec = f"declare.TensorSpec({own or f'{name}.dtype'}, {name}.shape)"
        return call("declare.tensor", f"lambda {name}: ({spec},)", *options)

    def _own_dtype(self, output: Argument) -> str:
        """Empty where it follows an input."""
        dtype = self.dtype_of(output)
        is_fixed = len(output.dtypes) == 1 and output.dtypes != self.main.dtypes
        return dtype_code(dtype) if not output.in_place and (is_fixed or dtype != self.dtype_of(self.main)) else ""


def _options(tensor: Argument) -> tuple[str, ...]:
    return "listed=True" * tensor.is_list, "optional=True" * tensor.optional
