"""What a header tells of an operator."""

import keyword
import re
from dataclasses import dataclass
from pathlib import Path

import jinja2

from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec import headers
from opgold.golden.spec.signature import CType
from opgold.system.errors import InputError, unknown_name

# The attribute's type, and a value for the first case.
_ATTRIBUTES = {
    CType.SCALAR: ("Number", "1"),
    CType.SCALAR_LIST: ("tuple[Number, ...]", "(1,)"),
    CType.INT_ARRAY: ("Ints", "(0,)"),
    CType.FLOAT_ARRAY: ("tuple[Real, ...]", "(1.0,)"),
    CType.BOOL_ARRAY: ("tuple[Flag, ...]", "(True,)"),
    CType.STRING: ("Text", '""'),
    CType.BOOL: ("Flag", "False"),
    CType.INT8: ("Int8", "0"),
    CType.FLOAT: ("Real", "1.0"),
    CType.DOUBLE: ("Real", "1.0"),
    CType.DTYPE: ("DTypeName", "dtypes.FLOAT32"),
}
_OUTPUT_NAME = re.compile(r"(out|output|result|y|gradInput)\d*|.*(Out|Output)(Optional)?")
_TAKEN = (
    "dtype",
    "shape",
    "rank",
    "soc",
    "hf32",
    "dtypes",
    "data",
    "np",
    "torch",
    "expect",
    "rule",
    "tier",
    "socs",
    "tolerance",
)


@dataclass(frozen=True)
class Argument:
    name: str
    parameter: str
    kind: CType
    is_output: bool

    @property
    def is_tensor(self) -> bool:
        return self.kind in (CType.TENSOR, CType.TENSOR_LIST)

    @property
    def is_list(self) -> bool:
        return self.kind is CType.TENSOR_LIST

    @property
    def in_place(self) -> bool:
        return self.is_tensor and self.parameter.endswith("Ref")

    @property
    def optional(self) -> bool:
        return self.parameter.endswith("Optional")

    @property
    def is_pointer(self) -> bool:
        return self.kind.value.endswith("*")

    @property
    def annotation(self) -> str:
        return _ATTRIBUTES.get(self.kind, ("Int", "0"))[0]

    @property
    def example(self) -> str:
        return _ATTRIBUTES.get(self.kind, ("Int", "0"))[1]


def drafted(name: str, header: Path, api: str | None) -> dict[str, str]:
    """The text of each file, by its name."""
    declarations = list(headers.parse(header.read_text(encoding="utf-8", errors="replace"), header))
    api = _chosen(name, header, api, declarations)
    arguments = _arguments(header, api, headers.parameters_of(api, declarations) or [])
    inputs = [each for each in arguments if each.is_tensor and not each.is_output]
    outputs = [each for each in arguments if each.is_output or each.in_place]
    if not inputs or inputs[0].optional:
        raise InputError(f"{header}: an operator starts with an input tensor that is not optional, and {api} has none")
    if lists := [each.parameter for each in inputs if each.is_list and each.in_place]:
        raise InputError(f"{header}: {lists[0]} is a list that is changed in place, which an operator cannot declare")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    attributes = [each for each in arguments if not each.is_tensor]
    known = {
        "name": name,
        "api": api,
        "arguments": arguments,
        "inputs": inputs,
        "outputs": outputs,
        "attributes": attributes,
    }
    return {
        f"{name}.{kind}": environment.get_template(f"operator.{kind}.jinja").render(known) for kind in ("py", "yaml")
    }


def _chosen(name: str, header: Path, asked: str | None, declarations: list[headers.Declaration]) -> str:
    phases = (each.name for each in declarations if each.name.endswith(headers.PHASE_1_SUFFIX))
    apis = list(dict.fromkeys(each.removesuffix(headers.PHASE_1_SUFFIX) for each in phases))
    if not apis:
        raise InputError(f"{header} declares no aclnn...{headers.PHASE_1_SUFFIX} function")
    if asked and asked not in apis:
        raise unknown_name("function", asked, apis)
    namesakes = [each for each in apis if plain_name(each) == plain_name(f"aclnn{name}")]
    if not (asked or namesakes or len(apis) == 1):
        raise InputError(f"{header} declares {', '.join(apis)}; choose one with --api")
    return asked or (namesakes or apis)[0]


def _arguments(header: Path, api: str, parameters: list[tuple[str, str]]) -> list[Argument]:
    """`const` does not tell an output: generated headers have it on those too."""
    kinds = {each.value: each for each in CType}
    if unknown := [f"{kind} {name}" for name, kind in parameters if kind not in kinds]:
        raise InputError(f"{header}: {api} takes {unknown[0]}, a type that opgold cannot pass")
    tensors = [at for at, (_, kind) in enumerate(parameters) if kind.startswith("aclTensor")]
    # Outputs come last, so the gradOutput of a backward function is none.
    outputs = []
    for at in reversed(tensors[1:]):
        if not _OUTPUT_NAME.fullmatch(parameters[at][0]):
            break
        outputs.append(at)
    if not (outputs or any(parameters[at][0].endswith("Ref") for at in tensors)):
        outputs = tensors[-1:]
    arguments: list[Argument] = []
    for at, (parameter, kind) in enumerate(parameters):
        stem = re.sub(r"(Ref|Optional)$", "", parameter) or f"argument{at}"
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", stem).lower()
        while keyword.iskeyword(name) or name in (*_TAKEN, *(each.name for each in arguments)):
            name += "_"
        arguments.append(Argument(name, parameter, kinds[kind], at in outputs))
    return arguments
